import pytest

from conformance.targets.wasm import WasmTarget
from tests.wasm.components import RELAY, component


@pytest.fixture
def start(tmp_path):
    sessions = []

    def start(abi="0.4.1", execute=RELAY, *, extra="", beside="", sandbox=False, timeout=30):
        path = tmp_path / "my tool.wasm"
        path.write_bytes(component(abi, execute, extra, beside))
        sessions.append(WasmTarget(path, sandbox, timeout).open())
        return sessions[-1].guest

    yield start
    for session in sessions:
        session.close()
