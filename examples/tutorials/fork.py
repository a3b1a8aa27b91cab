"""Two releases of a fork that adds the tool list_tags, for docs/tutorials/maintain-a-fork.md.

They stand in for your own builds, and borrow the reference's internals to stay short.
"""

from reference_impl.guest import Guest
from reference_impl.guest.api import Rest
from reference_impl.guest.declaration import Access, Tool
from reference_impl.guest.shapes import Field, Unsigned
from reference_impl.guest.tools import TOOLS
from reference_impl.guest.tools.common import PAGE_SIZE, PAGING, REPO, REPO_PATH

LIMIT, PAGE = PAGING
UNCHECKED_LIMIT = Field("limit", Unsigned(PAGE_SIZE.keywords), "Results per page.", default=30)


def with_list_tags(limit: Field) -> Guest:
    request = Rest("GET", f"{REPO_PATH}/tags")
    tool = Tool("list_tags", Access.READ, "List a repository's tags.", request, (*REPO, limit, PAGE))
    return Guest(TOOLS | {tool.name: tool})


release_1 = with_list_tags(UNCHECKED_LIMIT)
release_2 = with_list_tags(LIMIT)
