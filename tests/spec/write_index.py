"""Writes conformance/descriptions/data/ from the pinned descriptions: `python -m tests.spec.write_index`."""

import gzip
import json
import re
from functools import cache

import graphql
import msgspec

from conformance.descriptions import DATA
from conformance.descriptions.graphql_api import SCHEMA_FILE
from conformance.descriptions.index import api_versions_of, at_api_version, index_of
from conformance.descriptions.rest import index_file
from conformance.suites.recordings.archives import members
from conformance.suites.recordings.pins import pins


@cache
def published(spec):
    """The text of each file that we take from the pinned package."""
    wanted = r"(?:generated/)?(api\.github\.com\.json|schema\.graphql|LICENSE)(?:\.md)?"
    return {name: data.decode() for name, data in members(pins().specs[spec], wanted)}


@cache
def description(api_version):
    return at_api_version(json.loads(published("openapi")["api.github.com.json"]), api_version)


def _index(api_version):
    """A repository's permissions get the one order in which checks have always served them.

    The order decides which variants share a reply, and users' known failures hold digests of replies.
    """
    index = index_of(description(api_version))
    order = index.schemas["full-repository"]["properties"]["permissions"]["properties"]
    for name in ("repository", "nullable-repository"):
        permissions = index.schemas[name]["properties"]["permissions"]
        permissions["properties"] = {key: permissions["properties"][key] for key in order}
    return msgspec.json.encode(index)


def _schema_without_prose():
    without_descriptions = re.sub(r'""".*?"""', "", published("graphql")["schema.graphql"], flags=re.DOTALL)
    return graphql.strip_ignored_characters(without_descriptions)


def _licences():
    notices = (
        f"{pins().specs[spec]}\n\n{published(spec)['LICENSE'].strip()}\n" for spec in ("openapi", "graphql")
    )
    return "\n\n".join(notices)


def contents():
    """What each file holds, before it is compressed."""
    versions = api_versions_of(json.loads(published("openapi")["api.github.com.json"]))
    indexes = {index_file(each): _index(each) for each in versions}
    return indexes | {SCHEMA_FILE: _schema_without_prose().encode(), DATA / "LICENSE": _licences().encode()}


if __name__ == "__main__":
    for path, content in contents().items():
        path.write_bytes(gzip.compress(content, mtime=0) if path.suffix == ".gz" else content)
