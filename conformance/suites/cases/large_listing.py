"""Builds large pages of pull requests from the fixtures' parts. They are the same in every run."""

import hashlib
from datetime import datetime, timedelta

import msgspec

from conformance.contract.fixtures import part
from conformance.core.jsonvalue import Json

PAGE_SIZE = 100
TYPICAL_ITEM_BYTES = 25_000

# ASCII bodies at GitHub's cap make only 8 MB a page. Multibyte and escaped text takes it past 10 MiB.
_PARAGRAPHS = (
    "## 概要\r\n潮位の予測をすべて協定世界時で保存し、表示するときにだけ現地時刻へ変換します。\r\n",
    'Проверено для всех портов: "время прилива" больше не сдвигается после перевода часов.\r\n',
    '```json\r\n{"number": 0, "title": "}],", "path": "C:\\\\tides\\\\"}\r\n```\r\n',
    "\x1b[31m失敗\x1b[0m\t🌊🌊🌊 満潮と干潮の時刻が一時間ずれる問題を修正しました。\u2028確認済み ✅\r\n",
)
_TITLES = (
    "Keep tide times in UTC",
    'Quote "port names" in C:\\tides',
    "潮位表を更新する 🌊",
    "Handle <Tromsø> & Ålesund",
    "Исправить время прилива",
)
_LABELS = ("bug", "time-zones", "documentation", "performance", "dependencies")
_TEAMS = ("forecasts", "harbour-data", "release")
_ASSOCIATIONS = ("MEMBER", "CONTRIBUTOR", "COLLABORATOR", "FIRST_TIME_CONTRIBUTOR", "NONE", "OWNER")


def large_listing(scale: int = 1) -> bytes:
    """Returns 100 pull requests in over 10 MiB. `scale` multiplies the size, past what GitHub would send."""
    return listing_of_size(12_000_000 * scale)


def listing_of_size(size: int) -> bytes:
    """Returns a page of about `size` bytes. It adds pull requests until it is full, then lengthens them."""
    page = _page(min(PAGE_SIZE, max(1, size // TYPICAL_ITEM_BYTES)))
    with_bodies = [pull for pull in page if pull["body"] is not None]
    bytes_each = max(0, size - len(msgspec.json.encode(page))) // len(with_bodies)
    for index, pull in enumerate(with_bodies):
        text = "".join(_cyclic_slice(_PARAGRAPHS, index, len(_PARAGRAPHS)))
        pull["body"] = text * round(bytes_each / len(msgspec.json.encode(text)))
    return msgspec.json.encode(page)


def _page(count: int) -> list[dict[str, Json]]:
    users = tuple(part("user", login=f"buoy-{n}-bot", user_id=90420000 + n) for n in range(11))
    labels = tuple(part("label", label=name, label_id=6390230000 + n) for n, name in enumerate(_LABELS))
    teams = tuple(part("team", slug=slug, team_id=9921500 + n) for n, slug in enumerate(_TEAMS))
    milestone, tip = part("milestone"), part("branch_tip", branch="main")
    return [
        _pull_request(index)
        | {
            "user": None if index % 17 == 5 else users[index % len(users)],
            "assignees": _cyclic_slice(users, index + 1, index % 3),
            "requested_reviewers": _cyclic_slice(users, index + 4, (index + 1) % 4),
            "requested_teams": _cyclic_slice(teams, index // 2, (index + 2) % 3),
            "labels": _cyclic_slice(labels, index, (index + 2) % 4),
            "milestone": None if index % 3 == 1 else milestone | {"title": f"Version 1.{index % 7}"},
            "head": tip | _branch(f"change/{index}"),
            "base": tip | _branch("release/1.4" if index % 9 == 4 else "main"),
        }
        for index in range(count)
    ]


def _pull_request(index: int) -> dict[str, Json]:
    """Returns one pull request. The divisors differ so that its states occur in many combinations."""
    number = 1500 - 3 * index
    closed, merged, locked = index % 4 >= 2, index % 4 == 3, index % 13 == 6
    return part(
        "pull_request_outline", number=number, pull_id=3391000000 + number, head_sha=_sha(f"change/{index}")
    ) | {
        "title": f"{_TITLES[index % len(_TITLES)]} ({number})",
        "body": None if index % 25 == 12 else "",
        "state": "closed" if closed else "open",
        "draft": index % 8 == 1,
        "locked": locked,
        "active_lock_reason": "resolved" if locked else None,
        "created_at": _time(index, 0),
        "merged_at": _time(index, 90) if merged else None,
        "closed_at": _time(index, 91) if closed else None,
        "updated_at": _time(index, 200),
        "author_association": _ASSOCIATIONS[index % len(_ASSOCIATIONS)],
    }


def _cyclic_slice(choices: tuple[Json, ...], start: int, count: int) -> list[Json]:
    return [choices[(start + offset) % len(choices)] for offset in range(count)]


def _branch(name: str) -> dict[str, str]:
    return {"label": f"lantern-works:{name}", "ref": name, "sha": _sha(name)}


def _sha(branch: str) -> str:
    return hashlib.sha256(branch.encode()).hexdigest()[:40]


def _time(index: int, minutes_later: int) -> str:
    return f"{(datetime(2026, 3, 14) + timedelta(hours=-7 * index, minutes=minutes_later)).isoformat()}Z"
