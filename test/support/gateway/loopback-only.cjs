// The host and its channel plugins know the addresses of real services. Should a setting miss one,
// the connection fails here, before the name is even looked up.
const { Socket } = require("node:net");

const LOOPBACK = new Set(["localhost", "127.0.0.1", "::1"]);
const { connect } = Socket.prototype;

Socket.prototype.connect = function (...args) {
  // Node itself passes the arguments on as one list.
  const [first, second] = args.flat();
  const host = typeof first === "object" ? !first.path && first.host : typeof second === "string" && second;
  if (!host || LOOPBACK.has(host)) return connect.apply(this, args);
  const refusal = new Error(`A test gateway may connect only to loopback, not to ${host}.`);
  console.error(refusal.message);
  process.nextTick(() => this.destroy(refusal));
  return this;
};
