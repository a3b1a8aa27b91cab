"""A command's digest follows the program's own source, and nothing else."""

import shutil
from pathlib import Path

import pytest

from conformance.targets.command import command_digest
from conformance.targets.digest import files_in

FILES = {
    "pkg/__main__.py": "from . import tools\nimport helper",
    "pkg/tools.py": "",
    "helper.py": "",
    "script.py": "import os, helper",
    "unrelated.py": "",
    "env/bin/serve": "#!ROOT/env/bin/python\nimport sys\nfrom installed.cli import main\nsys.exit(main())",
    "env/bin/develop": "#!ROOT/env/bin/python\nimport sys\nfrom edited import main\nsys.exit(main())",
    "env/lib/python3.11/site-packages/installed/cli.py": "",
    "env/lib/python3.11/site-packages/edited.pth": "ROOT/src",
    "src/edited/__init__.py": "",
    "app/package.json": "{}",
    "app/dist/index.js": "import {a} from '../lib/a.js'",
    "app/dist/tools/computed.js": "",
    "app/lib/a.js": "require('./b')",
    "app/lib/b.js": "",
    "node_modules/server/package.json": "{}",
    "node_modules/server/bin/cli": "#!/usr/bin/env node\nrequire('..')",
    "node_modules/server/main.js": "",
    "run.sh": '#!/bin/sh\nexec node "$(dirname "$0")/app/dist/index.js" "$@"',
    "main.go": "",
    "binary": "\0",
}


def install(root):
    for name, text in FILES.items():
        (root / name).parent.mkdir(parents=True, exist_ok=True)
        (root / name).write_text(text.replace("ROOT", str(root)))
    (root / "node_modules/.bin").mkdir()
    (root / "node_modules/.bin/server").symlink_to("../server/bin/cli")
    return root


@pytest.mark.parametrize(
    ("command", "source"),
    [
        ("python -m pkg", "pkg/tools.py"),
        ("env -u X A=B python3 -m pkg", "helper.py"),
        ("python ROOT/script.py", "helper.py"),
        ("ROOT/env/bin/serve", "env/lib/python3.11/site-packages/installed/cli.py"),
        ("env/bin/develop", "src/edited/__init__.py"),
        ("node app/dist/index.js", "app/lib/b.js"),
        ("node ROOT/app/dist/index.js", "app/dist/tools/computed.js"),
        ("node_modules/.bin/server", "node_modules/server/main.js"),
        ("npx -y server@1.0", "node_modules/server/main.js"),
        ("ROOT/run.sh", "app/lib/a.js"),
        ("sh -c 'A=B python script.py'", "script.py"),
        ("go run .", "main.go"),
        ("./binary stdio", "binary"),
    ],
)
def test_it_follows_the_source_and_not_the_place(command, source, tmp_path, monkeypatch):
    def digest_in(root):
        monkeypatch.chdir(root)
        return command_digest(command.replace("ROOT", str(root)))

    here = install(tmp_path / "here")
    before = digest_in(here)
    assert digest_in(install(tmp_path / "some" / "where")) == before
    for folder in (here, here / "pkg", here / "app/dist", (here / source).parent):
        shutil.copy(Path(__file__).parents[1] / "released/v1/reports/failed.json", folder)
        (folder / "known.toml").write_text("# Known failures\nversion = 1\n")
        (folder / "report.html").write_text("")
        (folder / "ghconform-arguments-2.yaml").write_text("tools: {}")
    (here / "unrelated.py").write_text("changed")
    assert digest_in(here) == before
    (here / source).write_text(FILES[source] + "\n")
    assert digest_in(here) != before


@pytest.mark.parametrize(
    "command",
    [
        "env ANY=%s server",
        "server --token %s",
        "server --api-key=%s",
        "server ghp_madeupmadeupmadeupmadeup%s",
        "server https://user:%s@host.invalid",
        "sh -c 'ANY=%s server'",
    ],
)
def test_a_secret_is_not_needed_to_reproduce_it(command):
    assert command_digest(command % "one") == command_digest(command % "two")


@pytest.mark.parametrize("option", ["--token-file ", "--private-key-path="])
def test_a_file_of_secrets_does_not_count(option, tmp_path):
    (file := tmp_path / "value.txt").write_text("one")
    before = command_digest(f"server {option}{file}")
    file.write_text("two")
    assert command_digest(f"server {option}{file}") == before


def test_a_log_that_the_program_writes_does_not_count(tmp_path):
    before = command_digest(f"server --log {tmp_path}/server.log")
    (tmp_path / "server.log").write_text("started")
    assert command_digest(f"server --log {tmp_path}/server.log") == before


def test_a_named_folder_is_covered_without_an_audits_arguments(tmp_path):
    for name in ("ghconform-arguments.yaml", "settings.yaml"):
        (tmp_path / name).write_text("")
    assert list(files_in([tmp_path]).values()) == [tmp_path / "settings.yaml"]


def test_other_words_count():
    assert command_digest("server --mode one") != command_digest("server --mode two")
