// The view is what the address says: `#tool=get_repo&hide=passed`, `#finding=…` or `#check=…`.

const EVERYTHING = { words: "", tool: "", area: "", requirement: "", finding: "", hide: "", check: "" };

function viewAt(hash) {
  const written = hash.slice(1).replaceAll("+", "%2B"); // ids hold `+`, which is no space here
  const isKeyed = Object.keys(EVERYTHING).some((key) => written.startsWith(`${key}=`));
  const given = new URLSearchParams(isKeyed ? written : `words=${written.replaceAll("&", "%26")}`);
  return Object.fromEntries(Object.keys(EVERYTHING).map((key) => [key, given.get(key) ?? ""]));
}

function addressOf(view) {
  const encoded = (value) => encodeURIComponent(value).replace(/%2F|%3A|%2C/g, decodeURIComponent);
  const keys = Object.keys(EVERYTHING).filter((key) => view[key]);
  return `#${keys.map((key) => `${key}=${encoded(view[key])}`).join("&")}`;
}

const currentView = () => viewAt(location.hash);

function link(view, ...children) {
  return Object.assign(element("a", children), { href: addressOf(view) });
}

const checkLink = (check) => link({ check: check.id }, element("code", breakable(check.id)));
