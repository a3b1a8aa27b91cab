"""Scores a finished `mutmut run`. It fails under 98%, or on a survivor that the docs do not explain."""

import json
import re
from collections import Counter
from pathlib import Path

from mutmut.stats import status_by_exit_code

TARGET = 0.98
# A mutant that hangs or crashes fails RUN-01.
CAUGHT = ("killed", "timeout", "segfault")


def statuses():
    for file in sorted(Path("mutants/reference_impl").rglob("*.meta")):
        for name, code in json.loads(file.read_text())["exit_code_by_key"].items():
            yield name, status_by_exit_code[code]


def short_name(mutant):
    """`reference_impl.guest.schema.x_input_schema__mutmut_2` is `schema.input_schema 2`."""
    name = re.sub(r"\.x[_ǁ]", ".", mutant.removeprefix("reference_impl.guest."))
    return name.replace("ǁ", ".").replace("__mutmut_", " ")


def explained():
    rows = re.findall(r"^\| `([\w.]+)` ([\d, ]+) \|", Path("docs/mutation.md").read_text(), re.MULTILINE)
    return {f"{function} {number}" for function, numbers in rows for number in numbers.split(", ")}


def main():
    found = dict(statuses())
    survivors = {short_name(name) for name, status in found.items() if status not in CAUGHT}
    score = 1 - len(survivors) / len(found)
    print(
        f"{len(found) - len(survivors)} of {len(found)} caught ({score:.1%}): {dict(Counter(found.values()))}"
    )
    for name in sorted(survivors - explained()):
        print(f"Survives, and is not explained: {name}")
    for name in sorted(explained() - survivors):
        print(f"Is explained, and does not survive: {name}")
    return int(score < TARGET or survivors != explained())


if __name__ == "__main__":
    raise SystemExit(main())
