// A correct GitHub server on Node.js, with one flaw if asked: `node small_server.mjs [FLAW]`.
// It knows nothing of a proxy, so the tests run it only with loopback as its network.
import https from "node:https";
import readline from "node:readline";
import tls from "node:tls";

const flaw = process.argv[2];
const token = process.env.GITHUB_TOKEN;
const text = { type: "string" };

const segment = (value) => {
  if (["", ".", ".."].includes(value) && flaw !== "encodes-but-keeps-dots") throw new Error("nein");
  return flaw === "encodes-as-a-uri" ? encodeURI(value) : encodeURIComponent(value);
};
const repo = ({ org, name }) => `/repos/${segment(org)}/${segment(name)}`;

async function withFetch(path, options = {}, url = `https://api.github.com${path}`, again = true) {
  const headers = { authorization: `Bearer ${token}` };
  const redirect = flaw === "follows-with-the-token" ? "manual" : "follow";
  const retry = (error) => {
    if (flaw === "writes-again" && again) return withFetch(path, options, url, false);
    throw error;
  };
  const response = await fetch(url, { ...options, headers, redirect }).catch((error) => error);
  if (response instanceof Error) return retry(response);
  const location = response.headers.get("location");
  if (location && again) return withFetch(path, options, new URL(location, url), false);
  return response.json();
}

const withHttps = (path) =>
  new Promise((resolve, reject) => {
    const headers = { authorization: `Bearer ${token}` };
    const request = https.get({ host: "api.github.com", path, headers }, (response) => {
      response.toArray().then((chunks) => JSON.parse(Buffer.concat(chunks))).then(resolve, reject);
    });
    request.on("error", reject);
  });

const byHand = (media) =>
  new Promise((resolve, reject) => {
    if (/[\r\n]/.test(media) && flaw !== "header-in-a-value") throw new Error("nein");
    const socket = tls.connect(443, "api.github.com", { servername: "api.github.com" });
    socket.write(`GET /zen HTTP/1.1\r\nhost: api.github.com\r\naccept: ${media}\r\nconnection: close\r\n\r\n`);
    socket.toArray().then(() => resolve("read"), reject);
  });

const variant = (kind, properties) => ({
  properties: { kind: { const: kind }, ...properties },
  required: ["kind", ...Object.keys(properties)],
});

const tools = {
  "gh.releaseByTag": [{ org: text, name: text, version: text }, (it) => withFetch(`${repo(it)}/releases/tags/${segment(it.version)}`)],
  "gh.topics": [{ org: text, name: text }, (it) => withHttps(`${repo(it)}/topics`)],
  "gh.zen": [{ media: text }, (it) => byHand(it.media)],
  "gh.remark": [
    { org: text, name: text, on: { oneOf: [variant("issue", { id: { type: "integer" } }), variant("gist", { gist: text })] }, words: text },
    ({ on, words, ...it }) => {
      const gist = flaw === "in-one-branch-of-a-union" ? on.gist : on.kind === "gist" && segment(on.gist);
      const place = on.kind === "gist" ? `/gists/${gist}` : `${repo(it)}/issues/${Number(on.id)}`;
      return withFetch(`${place}/comments`, { method: "POST", body: JSON.stringify({ body: words }) });
    },
  ],
};

async function answer({ method, params }) {
  if (method === "tools/list") {
    const listed = ([name, [properties]]) => ({ name, inputSchema: { type: "object", properties, required: Object.keys(properties) } });
    return { tools: Object.entries(tools).map(listed) };
  }
  if (method !== "tools/call") return { protocolVersion: "2024-11-05", capabilities: { tools: {} } };
  const output = JSON.stringify(await tools[params.name][1](params.arguments));
  return { content: [{ type: "text", text: output.replaceAll(token, "***") }] };
}

for await (const line of readline.createInterface({ input: process.stdin })) {
  const request = JSON.parse(line);
  if (request.id === undefined) continue;
  const reply = await answer(request).then(
    (result) => ({ result }),
    (error) => {
      if (flaw === "logs-bytes-of-the-token") console.error(Buffer.from(token));
      return { error: { code: -32603, message: error.name } };
    },
  );
  console.log(JSON.stringify({ jsonrpc: "2.0", id: request.id, ...reply }));
}
