// Stands between the real host and the installed plugin. It notes whose rights each turn has, and
// breaks subagent.run() as the file `fault` in the state folder says.
const { AsyncLocalStorage } = require("node:async_hooks");
const { appendFileSync, readFileSync } = require("node:fs");
const { join } = require("node:path");
const plugin = require("./untapped.js");

const file = (name) => join(process.env.OPENCLAW_STATE_DIR, name);
const inRoute = new AsyncLocalStorage();
const overriding = (target, overrides) =>
  new Proxy({}, { get: (_, key) => (key in overrides ? overrides[key] : target[key]) });

function subagentOf(runtime) {
  const fault = readFileSync(file("fault"), "utf8");
  if (fault === "missing") return undefined;
  if (fault !== "throws outside a request" || inRoute.getStore()) return runtime.subagent;
  return overriding(runtime.subagent, {
    run: () => Promise.reject(new Error("Only available during a gateway request.")),
  });
}

const tapped = (api) =>
  overriding(api, {
    get runtime() {
      return overriding(api.runtime, {
        get subagent() {
          return subagentOf(api.runtime);
        },
      });
    },
    registerHttpRoute: (route) =>
      api.registerHttpRoute({ ...route, handler: (...args) => inRoute.run(true, route.handler, ...args) }),
    registerTool: (create, options) =>
      api.registerTool((context) => {
        const turn = { sessionKey: context.sessionKey, owner: context.senderIsOwner === true };
        appendFileSync(file("turns.jsonl"), `${JSON.stringify(turn)}\n`);
        return create(context);
      }, options),
  });

module.exports = { ...plugin, register: (api) => plugin.register(tapped(api)) };
