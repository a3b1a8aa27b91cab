"""Two guests against each other: who departs from the contract, and what changed between them."""
