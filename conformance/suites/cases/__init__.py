"""The fixed checks of a guest, which are generated from the contract, and the reader of case files."""
