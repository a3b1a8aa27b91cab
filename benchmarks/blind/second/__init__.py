"""A second set of faulty guests, most of which need two or three conditions at once."""
