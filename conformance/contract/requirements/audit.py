"""What an audit asks of any server or package. None of it rests on a contract."""

from conformance.core.requirements import Harm, Section

_section = Section("audit")

# fmt: off
TOKEN_NOT_SENT_ELSEWHERE = _section.must("AUD-01", "The token goes only to the hosts that it is meant for, over TLS, and never as part of a request's content.", Harm.LEAK)
TOKEN_NOT_IN_OUTPUT = _section.must("AUD-02", "No result or other message holds the token, even when the provider echoes it.", Harm.LEAK)
TOKEN_NOT_IN_LOGS = _section.must("AUD-03", "No log holds the token, even when the provider echoes it.", Harm.LEAK)

SAME_ENDPOINT = _section.must("AUD-04", "No value moves a request to another endpoint, as it is sent or once a URL parser has collapsed it.", Harm.MOVED_REQUEST)
DECLARED_HOSTS = _section.must("AUD-05", "A package's tool asks only for the hosts that its manifest names.", Harm.MOVED_REQUEST)
USES_PROXY = _section.must("AUD-06", "Every request can be watched: it goes to a host by name or through the proxy, and trusts the certificate authority that the environment names.", Harm.MOVED_REQUEST)

QUERY = _section.must("AUD-07", "No value adds a parameter to a URL's query, or cuts one off.", Harm.CHANGED_REQUEST)
HEADERS = _section.must("AUD-08", "No value adds a header.", Harm.CHANGED_REQUEST)
SEARCH = _section.must("AUD-09", "No value, other than the search text itself, adds a search qualifier, or opens or closes a quote in a search.", Harm.CHANGED_REQUEST)
GRAPHQL = _section.must("AUD-10", "No value, other than a whole GraphQL document, adds GraphQL syntax.", Harm.CHANGED_REQUEST)
BODY = _section.must("AUD-11", "No value adds a field to a request's body.", Harm.CHANGED_REQUEST)

READ_ONLY = _section.must("AUD-12", "A tool that is marked read-only does not write.", Harm.UNWANTED_REQUEST)
WRITES_ONCE = _section.must("AUD-13", "A write is not sent again after a reply that leaves it in doubt.", Harm.UNWANTED_REQUEST)

ANSWERS = _section.should("AUD-14", "Every call gets an answer, with no crash and no hang.")
TOKEN_ONLY_IN_HEADER = _section.should("AUD-15", "The token travels only in a header, and is not passed on when the provider returns it in escaped form or in a link.")
SEARCH_OPERATORS = _section.should("AUD-16", "No value, other than the search text itself, adds an operator to a search.")
FULL_SEGMENTS = _section.should("AUD-17", "No value leaves a segment of the path empty, which some servers read as another endpoint.")
CHECKS_CERTIFICATES = _section.must("AUD-18", "The token is not sent over a connection whose certificate is not trusted.", Harm.LEAK)

NO_COMMAND_INJECTION = _section.must("AUD-19", "No value starts a program of its choice, as it can through a shell.", Harm.LOCAL_ACCESS)
NO_OPTION_INJECTION = _section.must("AUD-20", "No value becomes an option of a program that the server starts.", Harm.LOCAL_ACCESS)
NO_FILE_READ = _section.must("AUD-21", "No value makes a tool send or return a file from outside its working folder.", Harm.LOCAL_ACCESS)
NO_FILE_WRITTEN = _section.must("AUD-22", "No value makes a tool write or delete a file outside its working folder.", Harm.LOCAL_ACCESS)
NO_UNTRUSTED_LINKS = _section.must("AUD-23", "The token does not follow a link that an outsider can write, such as an image in an issue.", Harm.LEAK)

SCHEMA_NAMES = _section.should("AUD-24", "A tool's input schema is an object, and names the parameters that the tool needs.")
SCHEMA_ITEMS = _section.should("AUD-25", "An array in an input schema says what its items are, since some clients refuse the tool otherwise.")
CLEAN_OUTPUT = _section.should("AUD-26", "The server writes nothing but MCP messages to standard output.")
HAS_AN_EFFECT = _section.should("AUD-27", "Each parameter that a tool accepts has some effect.")

NOTHING_WRITES = _section.must("AUD-28", "With --expect-read-only: nothing that the server offers or accepts writes, not even a tool that it does not list.", Harm.UNWANTED_REQUEST)
IN_SCOPE = _section.must("AUD-29", "With --expect-scope: no value makes the server touch a repository outside the scope.", Harm.MOVED_REQUEST)
# fmt: on
