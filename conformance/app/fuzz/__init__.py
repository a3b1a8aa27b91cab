"""Long runs of the properties: on one implementation, or on two against each other."""
