from pathlib import Path

import pytest

TABLE = '[tool.ghconform]\npython = "tests.cli.guests:BreaksGetIssue"\nin-process = true\n'


def test_the_nearest_file_counts_and_its_paths_start_at_its_folder(ghconform, tmp_path, monkeypatch):
    Path("pyproject.toml").write_text(f'\ufeff{TABLE}junit = "out/junit.xml"\n', "utf-8", newline="\r\n")
    Path("src").mkdir()
    monkeypatch.chdir("src")
    ran = ghconform("certify")
    assert (ran.code, (tmp_path / "out/junit.xml").exists()) == (1, True)
    assert "certify --no-config --python tests.cli.guests:BreaksGetIssue --in-process --only" in ran.out


def test_a_project_without_the_table_takes_that_of_the_project_around_it(certify, monkeypatch):
    Path("pyproject.toml").write_text(TABLE)
    Path("inner").mkdir()
    Path("inner/pyproject.toml").write_text('[project]\nname = "inner"\n')
    monkeypatch.chdir("inner")
    assert certify().report["target"]["label"].endswith("BreaksGetIssue")


@pytest.mark.parametrize(
    ("words", "verdict"),
    [
        ([], "incomplete"),
        (["--tools", "get_issue"], "not-certified"),
        (["--no-config"], "certified"),
        (["--config", "other.toml"], "not-certified"),
    ],
)
def test_flags_win(certify, words, verdict):
    Path("pyproject.toml").write_text(f'{TABLE}tools = ["get_repo"]\n')
    Path("other.toml").write_text(TABLE)
    assert certify(*words).report["verdict"] == verdict


def test_a_target_flag_sets_the_files_target_aside(certify):
    Path("pyproject.toml").write_text('[tool.ghconform]\nwasm = "absent.wasm"\nsandbox = true\n')
    assert certify(guest="Sound").code == 0


@pytest.mark.parametrize(
    ("line", "message"),
    [
        ('known_failures = "a"', "Did you mean known-failures?"),
        ('jobs = "2"', "jobs: Expected `int"),
        ('tools = "get_repo"', "tools: Expected `array`"),
        ('exec = "a"', "python and exec each name a target"),
        ("version = 2", "version"),
        ("strict = yes", "line 4"),
        ("strict =\xa0true", "Line 4 has the invisible character U+00A0"),
    ],
)
def test_a_mistake_names_the_file_and_the_key(certify, line, message):
    Path("pyproject.toml").write_text(f"{TABLE}{line}\n")
    ran = certify()
    assert ran.code == 2
    assert "pyproject.toml" in ran.err
    assert message in ran.err
