"""Every fault, by its set and its name."""

import importlib
import pkgutil

from benchmarks.blind import first, second, third
from benchmarks.blind.base import Fault


def _faults_in(package) -> dict[str, type[Fault]]:
    """A class that others extend is a shared base, and no fault."""
    modules = pkgutil.iter_modules(package.__path__, f"{package.__name__}.")
    return {
        name: value
        for module in modules
        for name, value in vars(importlib.import_module(module.name)).items()
        if isinstance(value, type) and issubclass(value, Fault) and not value.__subclasses__()
    }


SETS = {"first": _faults_in(first), "second": _faults_in(second), "third": _faults_in(third)}
FAULTS = {name: fault for faults in SETS.values() for name, fault in faults.items()}
