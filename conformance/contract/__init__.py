"""The contract as the harness knows it: requirements, the tools, and what follows from them."""
