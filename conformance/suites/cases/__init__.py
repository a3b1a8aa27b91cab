"""Fixed cases: a call, the replies it gets, and what must come of it."""
