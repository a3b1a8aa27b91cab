"""What a package must hold: contract section 8."""

from conformance.core.requirements import Harm, Section

_section = Section("package")

# fmt: off
MANIFEST = _section.must("PKG-01", "The package has a manifest.toml that is valid TOML.")
IDENTITY = _section.must("PKG-02", "The manifest has schema version reborn.extension_manifest.v3, the id `github`, a name, a version, a description and a trust class.")
RUNTIME = _section.must("PKG-03", "The manifest's runtime is of kind `wasm` and names a module.")
TOOL_SET = _section.must("PKG-04", "The manifest declares each of the contract's tools once, and no other.")
TOOL_ENTRY = _section.must("PKG-05", "A tool has a description, is visible to the model, and names its own input schema and prompt.")
ORIGIN_GATES = _section.must("PKG-06", "A tool is gated unless granted for `loop_run`, and forbidden for `product` and `automation`.", Harm.UNWANTED_REQUEST)
EFFECTS = _section.must("PKG-07", "A read has the effects `network` and `use_secret`, a write adds `external_write`, and handle_webhook has none.", Harm.UNWANTED_REQUEST)
PERMISSION = _section.must("PKG-08", "Writes, search_code and handle_webhook default to `ask`, and all other tools to `allow`.", Harm.UNWANTED_REQUEST)
CREDENTIAL = _section.must("PKG-09", "Each tool but handle_webhook has one credential: the token, as an authorization header with `token ` or `Bearer `, for the API's host.", Harm.LEAK)
TOKEN_PREFIX = _section.should("PKG-10", "A credential that has a placeholder_env is injected with the prefix `token `.")
PLACEHOLDER = _section.should("PKG-11", "Either no credential has a placeholder_env, as IronClaw at 01ded0ecf5 demands, or each names GH_TOKEN, for a later IronClaw.")
NETWORK_TARGETS = _section.must("PKG-12", "A tool's network targets are the https hosts that it downloads from: *.blob.core.windows.net for get_job_logs, and by default none.", Harm.MOVED_REQUEST)
OUTPUT_SCHEMA = _section.must("PKG-13", "Only a tool whose reply is text, as that of get_job_logs is, has an output schema, which is raw_output.v1.json and accepts a log.")
AUTH = _section.must("PKG-14", "[auth.github] asks for the token as one secret field, and validates it by GET /user with `Bearer `.")
KNOWN_KEYS = _section.must("PKG-15", "The manifest has no unknown key.")
REFS = _section.must("PKG-16", "Each file that the package names is given by a relative path, lies inside the package, and exists.")
SIZES = _section.must("PKG-17", "A manifest is at most 256 KiB, a schema 64 KiB and a prompt 16 KiB.")
SCHEMA_VALID = _section.must("PKG-18", "A schema compiles in IronClaw's validator, under the draft that it declares or else 2020-12, and can be applied with no other document. In an input schema, each $ref starts with `#` and nothing lies over 32 levels deep.")
SCHEMA_ACCEPTS = _section.must("PKG-19", "An input schema accepts what both the contract's schema and its rules allow.")
SCHEMA_REJECTS = _section.must("PKG-20", "An input schema rejects what the contract's schema forbids, unknown fields included.")
PROMPT = _section.must("PKG-21", "A prompt is UTF-8 text.")
COMPONENT = _section.must("PKG-22", "The manifest's module is a WebAssembly component of the world sandboxed-tool.")
FRESH = _section.must("PKG-23", "The digest of wasm-src/ equals the package's entry in the digests file.")
FORMS = _section.must("PKG-24", "Each value in the manifest has the type and form in which IronClaw reads it.")
LOADS = _section.must("PKG-25", "The component has ABI 0.4.1, and starts and describes itself within IronClaw's sandbox.")
USABLE = _section.should("PKG-26", "A tool's description has at most 4,096 bytes and no control character but tabs and line ends, and its max_egress_bytes leaves room for a request.")
# fmt: on
