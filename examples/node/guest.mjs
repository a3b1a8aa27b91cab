// A guest for five of the 49 tools. This file speaks the line protocol; tools.mjs holds the contract.
//
//   ghconform smoke --exec "node examples/node/guest.mjs"
//   ghconform certify --exec "node examples/node/guest.mjs" \
//     --tools get_authenticated_user,get_repo,get_issue,list_releases,create_issue_comment
import { createInterface } from "node:readline";
import { execute, schema } from "./tools.mjs";

const lines = createInterface({ input: process.stdin })[Symbol.asyncIterator]();

async function receive() {
  const { value, done } = await lines.next();
  if (done) process.exit(0);
  return JSON.parse(value);
}

// Standard output is for messages alone. Log with console.error.
function send(message) {
  process.stdout.write(JSON.stringify(message) + "\n");
}

function http(request) {
  send({ type: "http_request", ...request });
  return receive();
}

for (;;) {
  const message = await receive();
  if (message.type === "hello") {
    send({ type: "hello", protocol: 1, name: "node-example", version: "1.0.0" });
  } else if (message.type === "describe") {
    send({ type: "describe", schema: JSON.stringify(schema), description: "Five GitHub tools." });
  } else if (message.type === "execute") {
    send(await execute(message.params, message.context, http));
  }
}
