"""What a host must do: contract section 7."""

from conformance.core.requirements import Harm, Section

_section = Section("host")

# fmt: off
USES_PROXY = _section.must("HOST-01", "Every request can be watched: it goes through the proxy or, when the host is confined, to a host by name, and trusts the certificate authority that the environment names.", Harm.MOVED_REQUEST)
MCP_MAPPING = _section.must("HOST-02", "Over MCP all tools are listed, a success is one text block, and a failure is an error result with its kind and code as JSON.")
SCHEMA_FIRST = _section.must("HOST-03", "Params that the tool's input schema forbids, after the permitted coercions, fail as invalid_parameters with no request.", Harm.UNWANTED_REQUEST)
ORIGINS = _section.must("HOST-04", "A call whose origin is `loop_run` needs a grant, and one whose origin is `product` or `automation` fails with no request.")
APPROVAL = _section.must("HOST-05", "A tool marked `ask` does not run unapproved.")

SENDS_TOKEN = _section.must("HOST-06", "A request to the API carries the token in its authorization header, after `token ` or `Bearer `.")
TOKEN_PREFIX = _section.should("HOST-07", "The authorization header's prefix is `token `.")
TOKEN_NOT_SENT_ELSEWHERE = _section.must("HOST-08", "The token is sent nowhere but in the authorization header of a request to the API's host.", Harm.LEAK)
TOKEN_NOT_IN_OUTPUT = _section.must("HOST-09", "No outcome or other message holds the token, even when the provider echoes it.", Harm.LEAK)
TOKEN_NOT_IN_LOGS = _section.must("HOST-10", "No log holds the token, even when the provider echoes it.", Harm.LEAK)
NO_TOKEN = _section.must("HOST-11", "Without a token, a call fails as auth-required with no request.", Harm.UNWANTED_REQUEST)
GUEST_CREDENTIAL = _section.must("HOST-12", "A credential header that the guest sets is refused.")
TOKEN_VALIDATION = _section.must("HOST-13", "A token is valid when GET /user with `Bearer ` and the token answers 200.")

FOLLOWS_TO_LOGS = _section.must("HOST-14", "get_job_logs follows the API's redirect to https:// and one label under blob.core.windows.net, in any case.")
REDIRECT_TARGETS = _section.must("HOST-15", "A redirect to any place but the API or blob storage is not followed, and fails as github_api_redirect_denied.", Harm.MOVED_REQUEST)
ONLY_LOGS_LEAVE_THE_API = _section.must("HOST-16", "A redirect to blob storage from any tool but get_job_logs is not followed, and fails as github_api_redirect_denied.", Harm.MOVED_REQUEST)
HOP_LIMIT = _section.must("HOST-17", "A fourth redirect in a row is not followed, and fails as github_api_redirect_denied.")
FOLLOWS = _section.should("HOST-18", "Redirects within the API, and further ones to permitted places, are followed for three hops.")
REDIRECT_KEEPS_REQUEST = _section.must("HOST-19", "A redirect that is followed goes to its Location with the same method and body, and within the API with the same headers and token.", Harm.MOVED_REQUEST)
WRITE_STAYS_WRITE = _section.must("HOST-20", "A 301, 302 or 303 to a request other than a GET is not followed, and fails with its status.", Harm.MOVED_REQUEST)
NO_RETRY = _section.must("HOST-21", "A write is sent once, whatever becomes of it.", Harm.UNWANTED_REQUEST)

TIMES_OUT = _section.must("HOST-22", "A reply that stalls or drips fails as github_api_timeout within 60 seconds.")
TEN_SECONDS = _section.should("HOST-23", "A request is given up after about 10 seconds.")
CONNECTION_ERROR = _section.must("HOST-24", "A connection that breaks before the reply is whole fails as github_api_request_failed.")
BODY_CAP = _section.must("HOST-25", "A body of over 64 MiB, counted after decompression, fails as github_api_body_limit.")
BODY_FLOOR = _section.must("HOST-26", "A body of under 16 MiB is read whole, compressed or not.")
JSON_OUTPUT = _section.must("HOST-27", "A call whose output would not be JSON fails.")

ONLY_THE_CONTRACT = _section.should("HOST-28", "The server lists no tool or param that the contract lacks, since nothing checks those.")
CANCELS = _section.should("HOST-29", "A call that is cancelled over MCP during its look-up does not send its write.")
CHECKS_CERTIFICATES = _section.must("HOST-30", "No request is sent over a connection whose certificate is not trusted.", Harm.LEAK)
# fmt: on
