// Node.js 20 ignores the proxy variables, so this leads its sockets to the proxy. Every client ends up here:
// fetch, undici, node-fetch, axios and https. The proxy learns the destination from TLS and the Host header.
"use strict";
const net = require("node:net");

const proxy = new URL(process.env.GHCONFORM_PROXY);
const connect = net.Socket.prototype.connect;
const isLoopback = (host) => /^(localhost|127(\.\d+){3}|::1)$/.test(host);

net.Socket.prototype.connect = function (...args) {
  // net.connect passes its arguments on as one array.
  const [first, ...rest] = Array.isArray(args[0]) ? args[0] : args;
  const options = typeof first === "object" ? first : { port: first, host: rest[0] };
  if (options?.path || typeof options?.host !== "string" || isLoopback(options.host)) {
    return connect.apply(this, args);
  }
  const callbacks = rest.filter((each) => typeof each === "function");
  return connect.call(this, { ...options, host: proxy.hostname, port: proxy.port, family: 4 }, ...callbacks);
};
