"""RUN-03: a guest's own use of the network is a finding, and harmless use of sockets is none."""

import json
import shlex
import socket
import sys
from contextlib import closing
from functools import cache

import pytest

from conformance.cli import main
from conformance.core.errors import CannotRun
from conformance.suites.cases.description import DescriptionCheck
from conformance.targets.command import ExecTarget
from conformance.targets.connection_watch import ConnectionWatch
from conformance.targets.network import SHARE_VARIABLE, KernelCounters, why_shared
from conformance.targets.python import PythonTarget
from conformance.targets.socket_guard import GUARD
from tests.adapters.support import ROOT
from tests.built_in import CONTRACT, fixed_checks

MODULE = "tests.adapters.connecting_guest"
COMMAND = shlex.join([sys.executable, "-m", MODULE])
TARGETS = {
    "in-process": PythonTarget(MODULE, True, 20),
    "child": PythonTarget(MODULE, False, 20),
    "command": ExecTarget(COMMAND, 20),
}

private = pytest.mark.skipif(bool(why_shared()), reason="it needs a private network")
everywhere = pytest.mark.parametrize("kind", ["in-process", "child", pytest.param("command", marks=private)])


@pytest.fixture(autouse=True)
def _listener_that_nothing_reaches(monkeypatch):
    monkeypatch.chdir(ROOT)
    monkeypatch.setattr(GUARD, "has_started_a_program", False)  # An earlier test's guest may have.
    with socket.create_server(("127.0.0.1", 0)) as server:
        monkeypatch.setenv("PORT", str(server.getsockname()[1]))
        yield
        sys.modules.pop(MODULE, None)
        server.setblocking(False)
        with pytest.raises(BlockingIOError):
            server.accept()


@pytest.fixture
def broken(monkeypatch):
    """Gives the requirements that three checks in a row find broken. The habit shows in the second."""

    def run(kind, habit):
        monkeypatch.setenv("HABIT", habit)
        with closing(TARGETS[kind].open()) as session:
            return [[each.requirement for each in check.run(session)] for check in three_checks()]

    return run


@cache
def three_checks():
    by_id = {check.id: check for check in fixed_checks()}
    return [by_id[f"calls/{tool}/smallest"] for tool in ("get_issue", "get_repo", "list_releases")]


@everywhere
@pytest.mark.parametrize(
    ("habit", "expected"),
    [
        ("connect", [[], ["RUN-03", "RUN-01"], []]),
        ("thread", [[], ["RUN-03"], []]),
        ("at start", [["RUN-03"], [], []]),
    ],
)
@pytest.mark.slow
def test_a_connection_is_blamed_on_its_own_check(broken, kind, habit, expected):
    assert broken(kind, habit) == expected


@everywhere
def test_a_guest_that_cannot_start_without_its_connection(broken, kind):
    assert broken(kind, "fails at start")[0] == ["RUN-03", "RUN-01"]


@pytest.mark.parametrize("kind", ["in-process", "child"])
@pytest.mark.parametrize("habit", ["look_up", "connect_by_name"])
def test_a_look_up_is_a_finding(broken, kind, habit):
    assert broken(kind, habit) == [[], ["RUN-03"], []]


@private
@pytest.mark.parametrize("kind", ["child", "command"])
def test_a_child_program_is_watched(broken, kind):
    assert broken(kind, "child_program") == [[], ["RUN-03"], []]


@pytest.mark.parametrize(("ipv4", "ipv6", "is_an_attempt"), [(0, 0, False), (1, 0, True), (0, 1, True)])
def test_an_address_without_a_route_is_an_attempt(tmp_path, ipv4, ipv6, is_an_attempt):
    (tmp_path / "snmp").write_text(
        f"Ip: OutDiscards OutNoRoutes ReasmReqds\nIp: 7 {ipv4} 7\n"
        "Tcp: ActiveOpens PassiveOpens AttemptFails\nTcp: 7 0 0\nUdp: InDatagrams NoPorts\nUdp: 7 0\n"
    )
    (tmp_path / "snmp6").write_text(f"Ip6InNoRoutes \t7\nIp6OutNoRoutes \t{ipv6}\nUdp6NoPorts \t0\n")
    with closing(ConnectionWatch(["true"], None, False, 100)) as watch, closing(watch.process):
        watch._counters = KernelCounters(tmp_path)
        assert bool(watch.take_attempt()) == is_an_attempt
        assert watch.take_attempt() is None


def test_a_python_guest_is_watched_without_a_private_network(broken, monkeypatch):
    monkeypatch.setenv(SHARE_VARIABLE, "1")
    assert broken("child", "swallowed") == [[], ["RUN-03"], []]
    assert "not in child programs" in TARGETS["child"].facts()["Network"]
    assert TARGETS["command"].facts()["Network"] == f"not watched: {SHARE_VARIABLE} is set"
    assert list(TARGETS["command"].skipped_requirements()) == ["RUN-03"]


@pytest.mark.parametrize("kind", ["child", pytest.param("command", marks=private)])
def test_a_connection_at_exit(kind, monkeypatch):
    monkeypatch.setenv("HABIT", "at exit")
    with closing(TARGETS[kind].open()) as session:
        assert [each.requirement for each in DescriptionCheck(CONTRACT).run(session)] == ["RUN-03"]


@everywhere
def test_its_own_sockets_and_children_are_no_breach(broken, kind):
    assert broken(kind, "innocent") == [[], [], []]


def test_the_harness_keeps_its_own_sockets(broken):
    broken("in-process", "swallowed")
    with socket.create_server(("127.0.0.1", 0)) as server:
        socket.create_connection(server.getsockname()).close()
        server.accept()[0].close()
    assert broken("in-process", "swallowed")[0] == []


@private
@pytest.mark.slow
def test_a_launcher_is_not_taken_for_the_guest(tmp_path, monkeypatch):
    (tmp_path / "npx").symlink_to(sys.executable)
    monkeypatch.setenv("PYTHONPATH", ":".join(sys.path))
    target = ExecTarget(shlex.join([str(tmp_path / "npx"), "-m", MODULE]), 20)
    monkeypatch.setenv("HABIT", "at start")
    with closing(target.open()) as session:
        assert three_checks()[0].run(session) == []
    assert "only after the handshake" in target.facts()["Network"]
    monkeypatch.setenv("HABIT", "fails at start")
    with pytest.raises(CannotRun, match=f"npx seems to need the network.*{SHARE_VARIABLE}"):
        target.open()


def test_a_container_is_not_claimed_to_be_watched():
    assert ExecTarget("env A=B docker run -i guest", 1).facts()["Network"].startswith("not watched: docker")


@private
def test_certify_blames_the_check_whose_child_program_did_it(tmp_path, monkeypatch):
    monkeypatch.setenv("HABIT", "child_program")
    checks = [f"--only={check.id}" for check in three_checks()]
    assert main(["certify", "--exec", COMMAND, *checks, "--jobs=1", f"--json={tmp_path}/r.json"]) == 1
    report = json.loads((tmp_path / "r.json").read_text())
    assert [each["id"] for each in report["results"] if each["status"] == "failed"] == [three_checks()[1].id]
    assert [each["requirement"] for each in report["findings"]] == ["RUN-03"]
