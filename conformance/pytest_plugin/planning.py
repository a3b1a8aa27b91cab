"""Makes the plan that `ghconform certify` would make in the folder where pytest was started."""

import os
from pathlib import Path

import pytest
from msgspec.structs import replace

from conformance.app.planning import make_plan
from conformance.core.errors import CannotRun
from conformance.core.settings import Settings, find_settings, with_flags
from conformance.engine.plan import Plan
from conformance.targets.python import PythonTarget


def settings_for(config: pytest.Config) -> tuple[Settings, bool]:
    """Returns the settings, and whether a settings file was found."""
    # An editor may start pytest outside the project, so pytest's root folder is searched too.
    from_file = find_settings(config.invocation_params.dir) or find_settings(config.rootpath)
    flags = {name: config.getoption(f"ghconform_{name}", None) for name in Settings.__struct_fields__}
    return with_flags(from_file or Settings(), flags, dashes="--ghconform-"), from_file is not None


def plan_for(config: pytest.Config) -> Plan:
    settings, has_file = settings_for(config)
    if not settings.names_a_target:  # The reference would pass, and say nothing of this project.
        raise CannotRun(
            "name your implementation in [tool.ghconform] in pyproject.toml, or with --ghconform-python, "
            "--ghconform-exec, --ghconform-wasm, --ghconform-package, --ghconform-mcp or "
            "--ghconform-mcp-config"
        )
    plan = make_plan(settings, lambda line: None, has_file=has_file)
    return replace(plan, run=replace(plan.run, command=(*_import_path(plan, config), *plan.run.command)))


def _import_path(plan: Plan, config: pytest.Config) -> list[str]:
    """Returns an `env PYTHONPATH=…` prefix if a rerun needs one to import the guest as pytest did."""
    folder = plan.target.import_folder() if isinstance(plan.target, PythonTarget) else None
    if not folder or folder == Path.cwd() or not folder.is_relative_to(config.rootpath):
        return []
    paths = filter(None, [os.path.relpath(folder), os.environ.get("PYTHONPATH")])
    return [] if folder.name == "site-packages" else ["env", f"PYTHONPATH={os.pathsep.join(paths)}"]
