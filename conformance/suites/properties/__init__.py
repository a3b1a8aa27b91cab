"""Random inputs: strategies that follow the contract's rules, and the checks that use them."""
