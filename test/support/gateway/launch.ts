import { once } from "node:events";
import { cp, mkdir, mkdtemp, readFile, rm, writeFile } from "node:fs/promises";
import { createServer } from "node:net";
import { tmpdir } from "node:os";
import { basename, dirname, join } from "node:path";
import { setTimeout as delay } from "node:timers/promises";
import { hostConfig, merge, personaOf, TOKEN } from "./config.ts";
import { hostNode, openclaw } from "./host.ts";
import type { Packed } from "./pack.ts";

export type GatewayOptions = {
  model: { url: string };
  agents: string[];
  /** Merged into openclaw.json. */
  config?: object;
  /** Written as bulletin-config.json. */
  settings?: object;
  /** Folders of further plugins, each named for its plugin's id. */
  plugins?: string[];
  env?: Record<string, string>;
  hookPermission?: boolean;
  /** Where its state folder is made. */
  parent?: string;
  /** Installs the tarball. The default copies an earlier install, which is quicker. */
  install?: (stateDir: string, tarball: string) => Promise<unknown>;
  /** Runs before the first start, to put files in the state folder. */
  prepare?: (folders: { stateDir: string; pluginDir: string }) => Promise<void>;
};

async function freePort() {
  const server = createServer();
  await once(server.listen(0, "127.0.0.1"), "listening");
  const { port } = server.address();
  await once(server.close(), "close");
  return port;
}

async function write(path: string, content: string | object) {
  await mkdir(dirname(path), { recursive: true });
  await writeFile(path, typeof content === "string" ? content : JSON.stringify(content, null, 2));
}

/** A real OpenClaw gateway with the packed plugin, in a state folder and on a port of its own. */
export async function launchGateway({ tarball, installed }: Packed, options: GatewayOptions) {
  const { model, agents, env, hookPermission = true, parent = tmpdir() } = options;
  const stateDir = await mkdtemp(join(parent, "bulletin-host-"));
  const mailroom = join(stateDir, "mailroom");
  const pluginDir = join(stateDir, "extensions", "bulletin-tools");
  const configPath = join(stateDir, "openclaw.json");
  const port = await freePort();
  const url = `http://127.0.0.1:${port}`;
  const workspaceOf = (agent: string) => join(stateDir, "workspaces", agent);
  const configure = async (extra: object) =>
    write(configPath, merge(JSON.parse(await readFile(configPath, "utf8")), extra));
  const writeSettings = (settings: object) => write(join(mailroom, "bulletin-config.json"), settings);

  await write(configPath, hostConfig({ port, agents, modelUrl: model.url, workspaceOf, hookPermission }));
  for (const agent of agents) {
    for (const [name, text] of Object.entries(personaOf(agent))) {
      await write(join(workspaceOf(agent), name), text);
    }
  }
  if (options.install) await options.install(stateDir, tarball);
  else await cp(installed, pluginDir, { recursive: true });
  for (const folder of options.plugins ?? []) {
    await cp(folder, join(stateDir, "extensions", basename(folder)), { recursive: true });
    await configure({ plugins: { entries: { [basename(folder)]: { enabled: true } } } });
  }
  await configure(options.config ?? {});
  if (options.settings) await writeSettings(options.settings);
  await options.prepare?.({ stateDir, pluginDir });

  let child;
  let log = "";

  async function start() {
    // With no respawn the gateway is this very process, so killing it is a true crash.
    const started = openclaw(stateDir, ["gateway", "run"], {
      env: { OPENCLAW_NO_RESPAWN: "1", ...env },
      all: true,
      buffer: false,
      // A gateway that outlives its tests is sent this as they exit.
      killSignal: "SIGKILL",
      reject: false,
    });
    child = started;
    started.all.on("data", (chunk) => (log += chunk));
    let exited = false;
    void started.then(() => (exited = true));
    while (!(await fetch(`${url}/readyz`).catch(() => undefined))?.ok) {
      if (exited) throw new Error(`The gateway did not start:\n${log}`);
      await delay(250);
    }
  }

  async function kill(signal = "SIGKILL") {
    child.kill(signal);
    await child;
  }

  const post = (path: string, body: object | string, headers = {}) =>
    fetch(url + path, {
      method: "POST",
      headers: { authorization: `Bearer ${TOKEN}`, "content-type": "application/json", ...headers },
      body: typeof body === "string" ? body : JSON.stringify(body),
    });

  async function postForJson(path: string, body: object, headers = {}) {
    const response = await post(path, body, headers);
    if (!response.ok) throw new Error(`${path}: ${response.status} ${await response.text()}`);
    return response.json();
  }

  await start();
  return {
    url,
    port,
    token: TOKEN,
    stateDir,
    mailroom,
    pluginDir,
    workspaceOf,
    log: () => log,
    clearLog: () => void (log = ""),
    pid: () => child.pid,
    start,
    kill,
    post,
    configure,
    writeSettings,

    /** Calls a tool as an agent, with no model, and gives its result object. */
    async invoke(agent: string, tool: string, args = {}, sessionKey = `agent:${agent}:main`) {
      return (await postForJson("/tools/invoke", { tool, args, sessionKey })).result.details;
    },

    /** Runs an ordinary turn, as when the owner writes to the agent, and gives the reply. */
    async turn(agent: string, content: string, sessionKey = `agent:${agent}:main`) {
      const body = { model: `openclaw/${agent}`, messages: [{ role: "user", content }] };
      const headers = { "x-openclaw-session-key": sessionKey };
      return (await postForJson("/v1/chat/completions", body, headers)).choices[0].message.content;
    },

    openclaw: (...args: string[]) => openclaw(stateDir, args, { env, reject: false }),

    /** Runs the installed `bulletin` command, which finds this gateway's mailroom by itself. */
    async bulletin(...args: string[]) {
      const { bin } = JSON.parse(await readFile(join(pluginDir, "package.json"), "utf8"));
      return hostNode(stateDir, [join(pluginDir, bin.bulletin), ...args], { env, reject: false });
    },

    async close() {
      await kill();
      await rm(stateDir, { recursive: true, force: true, maxRetries: 5 });
    },
  };
}
