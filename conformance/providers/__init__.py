"""What answers an implementation's requests over a real connection."""
