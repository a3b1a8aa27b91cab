"""Checks that a guest is stateless: in a sequence of calls, no call may affect a later one."""
