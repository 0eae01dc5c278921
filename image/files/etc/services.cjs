// Loaded into every Node program. Node's fetch and http heed no proxy, and a sandbox has no DNS,
// so this sends their connections for the gateway's own services to the proxy's port, which takes them.
const { Socket } = require("node:net");

const connect = Socket.prototype.connect;
Socket.prototype.connect = function (...given) {
  // net.connect passes its arguments on as one array.
  const holder = Array.isArray(given[0]) ? given[0] : given;
  const { host, port } = holder[0] ?? {};
  if (/\.deckhand\.internal$/i.test(host) && Number(port) === 80) {
    holder[0] = { ...holder[0], host: "127.0.0.1", port: 3128 };
  }
  return connect.apply(this, given);
};
