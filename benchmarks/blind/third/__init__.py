"""The third set of faulty guests: ordinary faults, eight of each kind, not tuned for difficulty."""
