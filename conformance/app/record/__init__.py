"""Records real calls as cases. The contract's model makes the requests; no implementation takes part."""
