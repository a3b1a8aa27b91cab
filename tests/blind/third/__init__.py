"""The third blind set: 64 model-written faults, eight of each kind."""
