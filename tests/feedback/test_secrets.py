"""A secret of the target is never sent, so that nothing which the harness writes can hold it."""

from pathlib import Path

import pytest

from conformance.suites.literals.dictionary import Dictionary
from conformance.suites.literals.secrets import names_a_credential
from tests.adapters.test_node_example import needs_node
from tests.built_in import CONTRACT
from tests.feedback.guests import write, write_javascript, write_python

TOKEN = "ghp_" + "Zq8" * 12
RANDOM = "x9Kq2LmZ8vB4nT7wR1pY"
SECRETS = (
    TOKEN,
    RANDOM,
    "hunter-two",
    "open-sesame",
    "from-the-variable",
    "from-the-file",
    "by-default",
    "918273",
)
OUTPUTS = "--json out/report.json --html out/report.html --save-cases out/cases --trace"

PYTHON = f"""
import os
ADMIN_PASSWORD = "hunter-two"
SETTINGS = {{"api_key": "open-sesame"}}
PIN_SECRET = 918273
fallback = os.environ.get("DEPLOY_TOKEN", "by-default")
WORDS = ["{TOKEN}", "{RANDOM}", ADMIN_PASSWORD, *SETTINGS.values(), fallback, os.environ["DOOR"]]
WORDS += [open(".env").read().split("=")[1], "Bearer " + ADMIN_PASSWORD.upper(), "plain-word"]
NUMBERS = [PIN_SECRET]
"""
JAVASCRIPT = """
const adminPassword = "hunter-two";
const settings = { apiKey: "open-sesame" };
const fallback = process.env.DEPLOY_TOKEN || "by-default";
"""


def written(out):
    files = [path for folder in ("out", "cache") for path in Path(folder).rglob("*") if path.is_file()]
    return "\n".join([out, *(path.read_text() for path in files)]).lower()


@pytest.mark.slow
@pytest.mark.parametrize(
    "command",
    [f"certify {OUTPUTS}", "fuzz --examples 400 --save-cases out/cases --corpus out/corpus --seed 1"],
)
def test_no_secret_of_a_python_guest_is_written(ghconform, monkeypatch, command):
    monkeypatch.setenv("DOOR", "from-the-variable")
    write({".env": "DOOR=from-the-file"})
    condition = 'any(p["body"] == each for each in WORDS) or p["issue_number"] in NUMBERS'
    code, out = ghconform(
        f"{command} {write_python('guarded', condition, PYTHON)} --only literals/create_issue_comment/search"
    )
    assert (code, "plain-word" in written(out)) == (1, True), out
    assert [secret for secret in SECRETS if secret.lower() in written(out)] == []


@needs_node
@pytest.mark.slow
def test_no_secret_of_a_command_is_written(ghconform):
    words = f'[adminPassword, settings.apiKey, fallback, "{TOKEN}", "{RANDOM}"]'
    target = write_javascript("guest", f'{words}.includes(p.body) ||\n\np.body === "plain-word"', JAVASCRIPT)
    code, out = ghconform(
        f"certify {OUTPUTS} {target} --only literals/create_issue_comment/search --examples 9"
    )
    assert (code, "plain-word" in written(out)) == (1, True), out
    assert [secret for secret in SECRETS if secret.lower() in written(out)] == []


def test_names_of_secrets_are_told_from_names_that_only_look_like_them():
    secret = ["GITHUB_TOKEN", "apiKey", "client_secret", "PASSWORDS", "Authorization", "x-api-key"]
    plain = ["author", "key", "cache_key", "TOKEN_PREFIX", "pass", "token_file", "a token"]
    assert [name for name in secret + plain if names_a_credential(name)] == secret


def test_a_secret_is_no_name_of_the_constant_beside_it():
    """A name may be sent as a key, in snake case."""
    source = b'found = os.environ.get("DEPLOY_TOKEN", "byDefault", "beside")'
    constants = Dictionary(CONTRACT, {Path("guest.py"): source}).constants
    names = {name for each in constants for name in each.names}
    assert ("environ" in names, "by_default" in names) == (True, False)
