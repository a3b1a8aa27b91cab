"""Measures a Python guest from the inside, by rewriting its syntax trees as they are imported.

coverage.py and `sys.monitoring` do not give the values of a comparison, and on Python 3.11 they slow down all
the code of a process. Atheris hands the values only to libFuzzer, which then owns the process.
"""
