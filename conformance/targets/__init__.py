"""The kinds of target. Each starts one form of implementation and makes calls to it."""
