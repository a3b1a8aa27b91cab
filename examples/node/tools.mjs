// Five tools, by contract sections 1 to 5. Comments mark where JavaScript's defaults would be wrong.

class Failure extends Error {
  constructor(kind, code, providerMessage = null) {
    super(code);
    this.outcome = { type: "failure", kind, code, message: providerMessage };
  }
}

function check(holds, code = "invalid_parameters") {
  if (!holds) throw new Failure("input", code);
}

// Each field has the schema that schema() shows (`ghconform contract` prints them all), and perhaps a rule.
// \s is not Unicode's White_Space.
const NOT_A_SEGMENT = /^\.?$|\.\.|[/?#\p{White_Space}\p{Cc}]/u;
const segment = {
  schema: { type: "string", minLength: 1, maxLength: 100, pattern: "^[^\\s/?#]+$", not: { pattern: "\\.\\." } },
  rule: (name) => check(!NOT_A_SEGMENT.test(name), "Invalid owner or repo name"),
};
const TOO_LONG = "Input 'body' exceeds maximum length of 65536 characters";
const body = {
  schema: { type: "string", minLength: 1, maxLength: 65536 },
  rule: (text) => check(Buffer.byteLength(text) <= 65536, TOO_LONG),
};
const POSITIVE = { type: "integer", minimum: 1 };
const page = { schema: POSITIVE, optional: true, rule: (n) => check(n >= 1, "invalid_page") };
const limit = {
  schema: { ...POSITIVE, maximum: 100, default: 30 },
  optional: true,
  rule: (n) => check(n >= 1 && n <= 100, "invalid_limit"),
};
const REPO = { owner: segment, repo: segment };
const ISSUE = { ...REPO, issue_number: { schema: POSITIVE } };

// encodeURIComponent spares these five as well.
const encode = (text) =>
  encodeURIComponent(text).replace(/[!'()*]/g, (c) => `%${c.charCodeAt(0).toString(16).toUpperCase()}`);
const repoPath = (p) => `/repos/${encode(p.owner)}/${encode(p.repo)}`;
const issuePath = (p) => `${repoPath(p)}/issues/${p.issue_number}`;
const paging = (p) => `?per_page=${p.limit ?? 30}${p.page ? `&page=${p.page}` : ""}`;

// A Map, because a plain object would also answer to "constructor".
const TOOLS = new Map([
  ["github.get_authenticated_user", [{}, () => ["GET", "/user"]]],
  ["github.get_repo", [REPO, (p) => ["GET", repoPath(p)]]],
  ["github.get_issue", [ISSUE, (p) => ["GET", issuePath(p)]]],
  ["github.list_releases", [{ ...REPO, page, limit }, (p) => ["GET", `${repoPath(p)}/releases${paging(p)}`]]],
  ["github.create_issue_comment", [{ ...ISSUE, body }, (p) => ["POST", `${issuePath(p)}/comments`, { body: p.body }]]],
]);

// dispatch/describe asks for one schema for each tool of the contract, so it fails until the last is here.
export const schema = {
  type: "object",
  oneOf: [...TOOLS].map(([title, [fields]]) => ({
    title,
    type: "object",
    additionalProperties: false,
    properties: Object.fromEntries(Object.entries(fields).map(([name, field]) => [name, field.schema])),
    required: Object.keys(fields).filter((name) => !fields[name].optional),
  })),
};

const STRING_OR_NUMBER = /"[^"\\]*(?:\\.[^"\\]*)*"|-?\d[\d.eE+-]*/g;

// JSON.parse reads 1.0 as 1 and lets a lone surrogate pass. The contract does neither.
function parseObject(text) {
  try {
    JSON.parse(text);
    const marked = text.replace(STRING_OR_NUMBER, (token) => {
      if (token.startsWith('"')) check(JSON.parse(token).isWellFormed());
      return /^("|\d+$)/.test(token) ? token : "0.5";
    });
    const value = JSON.parse(marked);
    return typeof value === "object" && !Array.isArray(value) ? value : null;
  } catch {
    return null;
  }
}

function pickTool(context) {
  check(context !== null, "missing_invocation_context");
  const { capability_id: id, ...others } = parseObject(context) ?? {};
  check(typeof id === "string" && Object.keys(others).length === 0, "invalid_invocation_context");
  check(TOOLS.has(id), "unsupported_github_capability");
  return TOOLS.get(id);
}

function readParams(text, fields) {
  const params = parseObject(text);
  check(params && Object.keys(params).every((name) => Object.hasOwn(fields, name)));
  for (const [name, { schema: { type }, optional, rule }] of Object.entries(fields)) {
    const value = params[name] ?? null;
    if (value === null && optional) continue;
    check(type === "integer" ? Number.isInteger(value) && value < 2 ** 32 : typeof value === type);
    rule?.(value);
  }
  return params;
}

const HOST_CODES = {
  "auth-required": "AuthRequired",
  input: "invalid_parameters",
  "output-too-large": "github_api_body_limit",
  executor: "github_api_executor_failed",
  "network-denied": "github_api_egress_denied",
  client: "github_api_request_failed",
};
const KINDS = [
  ["auth-required", /^(AuthRequired|github_api_error_status_401)$/],
  ["input", /^invalid_|^github_api_error_status_422_validation$/],
  ["output-too-large", /^github_api_body_limit$/],
  ["executor", /^github_api_(timeout|executor_failed)$/],
  ["network-denied", /^github_api_(egress|redirect)_denied$/],
  ["client", /^github_api_error_status_(403|429)$/],
  ["operation-failed", /^/],
];

function fail(code, message) {
  throw new Failure(KINDS.find(([, codes]) => codes.test(code))[0], code, message);
}

function readReply(reply) {
  if (reply.type === "http_failure") fail(HOST_CODES[reply.kind] ?? reply.code ?? "github_api_request_failed");
  if (reply.status >= 200 && reply.status < 300) {
    if (reply.body === undefined) fail("github_api_invalid_utf8");
    return reply.body || JSON.stringify({ status: reply.status });
  }
  const code = `github_api_error_status_${reply.status}`;
  const { message, errors } = parseObject(reply.body) ?? {};
  const said = typeof message === "string" ? message : "";
  if (reply.status === 401) {
    // trim() has its own idea of white space, and slice() on a string counts UTF-16 units.
    const trimmed = said.replace(/^\p{White_Space}+|\p{White_Space}+$/gu, "");
    fail(code, [...trimmed].slice(0, 512).join("") || null);
  }
  const listsErrors = Array.isArray(errors) && errors.length > 0;
  fail(reply.status === 422 && listsErrors && /^validation failed$/i.test(said) ? `${code}_validation` : code);
}

const HEADERS = {
  Accept: "application/vnd.github+json",
  "Content-Type": "application/json",
  "X-GitHub-Api-Version": "2026-03-10",
  "User-Agent": "node-example",
};

export async function execute(params, context, http) {
  try {
    const [fields, build] = pickTool(context);
    const [method, path, payload] = build(readParams(params, fields));
    const url = `https://api.github.com${path}`;
    const json = payload ? JSON.stringify(payload) : null;
    const reply = await http({ method, url, headers: HEADERS, body: json, timeout_ms: 10000 });
    return { type: "success", output: readReply(reply) };
  } catch (error) {
    if (error instanceof Failure) return error.outcome;
    throw error;
  }
}
