"""The pytest plugin, with its options and fixtures.

A test that uses `ghconform_check` runs once for each check. One that uses `ghconform_transcript` runs once
for each tool.

pytest loads this module in every run, so it imports the rest of the harness only once a fixture is named.
"""

from collections.abc import Callable, Generator, Iterator
from contextlib import closing
from functools import partial
from importlib.util import find_spec
from typing import TYPE_CHECKING, Any

import pytest

if TYPE_CHECKING:
    from conformance.contract import Contract
    from conformance.pytest_plugin.item_runner import ItemRunner
    from conformance.pytest_plugin.router import GitHubRouter

_TEXT_OPTIONS = {
    "python": "MODULE:ATTR",
    "exec": "COMMAND",
    "wasm": "FILE",
    "package": "DIR",
    "mcp": "COMMAND",
    "mcp-config": "FILE",
    "server": "NAME",
    "mcp-url": "URL",
    "digests": "FILE",
    "arguments": "FILE",
    "known-failures": "FILE",
}
_NUMBER_OPTIONS = {"timeout": float, "seed": int, "examples": int}
_REPEATABLE_OPTIONS = {
    "only": "PATTERN",
    "cases": "DIR",
    "contract": "FILE",
    "env": "NAME[=VALUE]",
    "token-env": "NAME",
    "mount": "PATH",
    "accept-gap": "NAME",
    "expect-scope": "OWNER/REPO",
}
_LIST_OPTIONS = ("tools", "sources", "skip-tools", "audience")
_BOOLEAN_OPTIONS = ("in-process", "sandbox", "recorded", "strict", "audit", "unconfined", "expect-read-only")

ITEM_RUNNER: "pytest.StashKey[ItemRunner]" = pytest.StashKey()
_ROUTER: "pytest.StashKey[GitHubRouter]" = pytest.StashKey()
_LAST_TRANSCRIPT = pytest.StashKey[dict[str, Any]]()


class ConformanceWarning(UserWarning):
    """The implementation breaks a requirement of level SHOULD."""


def pytest_addoption(parser: pytest.Parser) -> None:
    group = parser.getgroup("ghconform", "conformance to IronClaw's github extension")

    def add(name: str, **how: Any) -> None:
        meaning = f"overrides `{name}` in [tool.ghconform]"
        group.addoption(f"--ghconform-{name}", default=None, help=meaning, **how)

    for name, metavar in _TEXT_OPTIONS.items():
        add(name, metavar=metavar)
    for name, kind in _NUMBER_OPTIONS.items():
        add(name, metavar="N", type=kind)
    for name, metavar in _REPEATABLE_OPTIONS.items():
        add(name, metavar=metavar, action="append")
    for name in _LIST_OPTIONS:
        add(name, metavar="A,B", action="extend", type=lambda text: list(map(str.strip, text.split(","))))
    for name in _BOOLEAN_OPTIONS:
        add(name, action="store_true")


def pytest_generate_tests(metafunc: pytest.Metafunc) -> None:
    if "ghconform_check" in metafunc.fixturenames:
        metafunc.parametrize("ghconform_check", _runner(metafunc.config).item_names, indirect=True)
    if "ghconform_transcript" in metafunc.fixturenames:
        metafunc.parametrize("ghconform_transcript", _runner(metafunc.config).tools, indirect=True)


def pytest_terminal_summary(terminalreporter: pytest.TerminalReporter, config: pytest.Config) -> None:
    if runner := config.stash.get(ITEM_RUNNER, None):
        for line in runner.summary():
            terminalreporter.write_line(line)


@pytest.hookimpl(wrapper=True)
def pytest_assertrepr_compare(
    config: pytest.Config, op: str, left: object, right: object
) -> Generator[None, list[list[str]], list[list[str]]]:
    """Adds a diff by call, because syrupy's shows only the lines around a change and not the call's id."""
    explanations = yield
    transcript = config.stash.get(_LAST_TRANSCRIPT, None)
    if transcript is None or op != "==" or not (left is transcript or right is transcript):
        return explanations
    from conformance.pytest_plugin.transcripts import explain_mismatch

    ours = explain_mismatch(transcript, right if left is transcript else left)
    return [ours, *explanations] if ours else explanations


@pytest.hookimpl(wrapper=True)
def pytest_runtest_call(item: pytest.Item) -> Generator[None, None, None]:
    """Fails the test if the mock GitHub rejected a request, even in a thread or if the error was caught."""
    __tracebackhide__ = True
    yield
    router = item.stash.get(_ROUTER, None)
    if router is not None and router.refusals:
        pytest.fail("\n".join(router.refusals), pytrace=False)


@pytest.fixture
def ghconform_github(
    request: pytest.FixtureRequest, _ghconform_contract: "Contract"
) -> Iterator["GitHubRouter"]:
    """A respx router that plays GitHub from the contract, for your own tests of code that uses httpx."""
    if not find_spec("respx"):
        pytest.fail(
            "ghconform_github needs respx; install ironclaw-github-conformance[pytest]", pytrace=False
        )
    from conformance.pytest_plugin.router import GitHubRouter

    router = request.node.stash[_ROUTER] = GitHubRouter(_ghconform_contract)
    with router:
        yield router


@pytest.fixture(scope="session")
def _ghconform_contract(pytestconfig: pytest.Config) -> "Contract":
    from conformance.contract import load
    from conformance.core.errors import CannotRun
    from conformance.pytest_plugin.planning import settings_for

    try:
        return load(settings_for(pytestconfig)[0].contract)
    except CannotRun as error:
        raise pytest.fail.Exception(f"ghconform: {error}", pytrace=False) from None


@pytest.fixture
def ghconform_check(request: pytest.FixtureRequest, _ghconform_runner: "ItemRunner") -> Callable[[], None]:
    """Call it to run one check of the suite on your implementation."""
    return partial(_ghconform_runner.run_item, request.param)


@pytest.fixture
def ghconform_transcript(request: pytest.FixtureRequest, _ghconform_runner: "ItemRunner") -> dict[str, Any]:
    """What one tool of your implementation sends and returns, to compare with a syrupy snapshot."""
    transcript = request.config.stash[_LAST_TRANSCRIPT] = _ghconform_runner.transcript(request.param)
    return transcript


@pytest.fixture(scope="session")
def _ghconform_runner(pytestconfig: pytest.Config) -> Iterator["ItemRunner"]:
    with closing(_runner(pytestconfig)) as runner:
        yield runner


def _runner(config: pytest.Config) -> "ItemRunner":
    from conformance.pytest_plugin.item_runner import item_runner_for

    return item_runner_for(config)
