"""Sequences of calls, in which nothing of an earlier call may show in a later one."""
