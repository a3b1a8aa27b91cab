// Four more tools, free of faults. This text goes into the copy of tools.mjs, ahead of its schema.

const checkText = (name, text) =>
  check(Buffer.byteLength(text) <= 65536, `Input '${name}' exceeds maximum length of 65536 characters`);
const label = {
  schema: { type: "string", minLength: 1, maxLength: 100 },
  rule(name) {
    checkText("label", name);
    check(!/^\.{0,2}$/.test(name) && [...name].length <= 100, "invalid_label");
  },
};
const filePath = {
  schema: { type: "string", minLength: 1, maxLength: 65536 },
  rule(path) {
    checkText("path", path);
    for (const part of path.split("/")) {
      check(part !== "." && part !== "..", "Invalid path: relative path segments not allowed");
      check(part !== "", "Invalid path: empty segment not allowed");
    }
  },
};
const NOT_A_REF = /[:?[\\^~ \p{Cc}]|\.\.|@\{|\/\/|\/\.\/|^[/.]|[/.]$|\.lock$/u;
const ref = {
  schema: { type: "string", maxLength: 255 },
  optional: true,
  rule(name) {
    check(name !== "", "Invalid ref: cannot be empty");
    check(!NOT_A_REF.test(name), "Invalid ref: must be a valid branch, tag, or ref name");
  },
};
const flag = { schema: { type: "boolean" }, optional: true };

TOOLS.set("github.list_issue_comments", [
  { ...ISSUE, page, limit },
  (p) => ["GET", `${issuePath(p)}/comments${paging(p)}`],
]);
TOOLS.set("github.remove_issue_label", [
  { ...ISSUE, name: label },
  (p) => ["DELETE", `${issuePath(p)}/labels/${encode(p.name)}`],
]);
TOOLS.set("github.list_branches", [
  { ...REPO, protected: flag, page, limit },
  (p) => ["GET", `${repoPath(p)}/branches${paging(p)}${p.protected == null ? "" : `&protected=${p.protected}`}`],
]);
TOOLS.set("github.get_file_content", [
  { ...REPO, path: filePath, ref },
  (p) => {
    const query = p.ref ? `?ref=${encode(p.ref)}` : "";
    return ["GET", `${repoPath(p)}/contents/${p.path.split("/").map(encode).join("/")}${query}`];
  },
]);
