"""Faulty guests: each is the reference with one well-meant fault that breaks a MUST of the contract.

The faults are model-written, from the docs and public bug reports, without sight of the suite.

A `source` that is a URL names the report that shows the behaviour of GitHub, or the client's bug or fix, on
which the fault rests. It does not say that the project there has this very fault.
"""
