import io
import os
import sys

import pytest

from reference_impl.cli import main
from reference_impl.host import Host
from tests.reference.loopback import Loopback


@pytest.fixture(scope="session")
def loopback(tmp_path_factory):
    with Loopback(tmp_path_factory.mktemp("ca") / "ca.pem") as server:
        yield server
        server.shutdown()


@pytest.fixture(autouse=True)
def github(loopback, monkeypatch):
    """Every test here has the loopback proxy and a fake token, so none can reach the real GitHub."""
    for name in list(os.environ):
        if name.lower().endswith("_proxy") or name.startswith("GH_"):
            monkeypatch.delenv(name)
    for name, value in loopback.environment.items():
        monkeypatch.setenv(name, value)
    loopback.reset()
    return loopback


@pytest.fixture
def host(github):
    with Host(allow=["*"]) as granted:
        yield granted


@pytest.fixture
def ghtools(capsys, monkeypatch):
    def run(*arguments, stdin=b"", terminal=False):
        monkeypatch.setattr(sys, "stdin", io.TextIOWrapper(io.BytesIO(stdin)))
        for stream in (sys.stdin, sys.stdout, sys.stderr):
            monkeypatch.setattr(stream, "isatty", lambda: terminal)
        return main([str(argument) for argument in arguments]), *capsys.readouterr()

    return run
