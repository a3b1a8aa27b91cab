import re
from pathlib import Path

from tests.reference.loopback import reply

PAGE = Path(__file__).parents[2] / "docs/python-api.md"


def test_the_python_examples_run(github, capsys):
    github.replies = [reply({"default_branch": "main"}), reply({"number": 7}, 201)]
    for example in re.findall(r"```python\n(.*?)```", PAGE.read_text(encoding="utf-8"), re.DOTALL):
        exec(example, {})
    assert capsys.readouterr().out.splitlines() == [
        "main",
        "https://api.github.com/repos/octo/demo/issues",
        "7",
        "GET https://api.github.com/repos/octo/demo",
        """{'type': 'success', 'output': '{"id": 1}'}""",
    ]
