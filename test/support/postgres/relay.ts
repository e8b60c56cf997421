import { once } from "node:events";
import { connect, createServer } from "node:net";
import { onTestFinished } from "vitest";

/** The network between a store and the test's own server, which can be cut at a chosen moment. */
export async function startRelay(url) {
  const address = new URL(url);
  const serverPort = Number(address.port);
  const sockets = new Set();
  let down = false;
  let trap = null;

  const relay = createServer((near) => {
    if (down) return void near.destroy();
    const far = connect(serverPort, "127.0.0.1").setNoDelay();
    near.setNoDelay();
    let deaf = false;
    for (const socket of [near, far]) {
      sockets.add(socket);
      socket.on("error", () => socket.destroy());
      socket.on("close", () => [near, far].forEach((each) => sockets.delete(each.destroy())));
    }
    near.on("data", (chunk) => {
      const sprung = trap && chunk.includes(trap.text) ? trap : null;
      if (sprung) trap = null;
      if (sprung?.lose === "request") return void near.destroy();
      deaf ||= sprung !== null;
      far.write(chunk);
    });
    // The server's answer shows that it has done the work.
    far.on("data", (chunk) => (deaf ? near.destroy() : near.write(chunk)));
  }).listen(0, "127.0.0.1");
  await once(relay, "listening");
  const cut = () => sockets.forEach((socket) => socket.destroy());
  onTestFinished(() => {
    relay.close();
    cut();
  });

  address.port = String(relay.address().port);
  return {
    url: address.href,
    /** Cuts the next connection that sends `text`, losing the "request" or the "answer". */
    cutAt: (text, lose) => void (trap = { text, lose }),
    goDown() {
      down = true;
      cut();
    },
    comeUp: () => void (down = false),
  };
}
