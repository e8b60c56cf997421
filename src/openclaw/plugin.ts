import { call } from "../board/call.ts";
import { TOOLS } from "../board/operations/index.ts";
import { BulletinError } from "../common/errors.ts";
import { registerBulletinCommand } from "./chat/register.ts";
import { registerDashboard } from "./dashboard/tab.ts";
import { registerGuards } from "./guard-calls.ts";
import { focus, guardFocusedWake } from "./wakes/focus.ts";
import { createHostBoard } from "./host/host-board.ts";
import { PLUGIN_ID, type PluginApi } from "./host/host.ts";
import type { Service } from "./service.ts";
import { type CallTool, createTool } from "./tools.ts";
import { wakeMethod, wakeRoute } from "./wakes/wake-route.ts";
import { parseWakeSession } from "./wakes/sessions.ts";

const SHARED = Symbol.for("bulletin-tools.service");

/** The host loads this module several times over, and the copies share only the global object. */
function shared(): { service?: Service | undefined } {
  const global = globalThis as { [SHARED]?: { service?: Service } };
  return (global[SHARED] ??= {});
}

function running(): Service {
  const { service } = shared();
  if (service) return service;
  throw new BulletinError(
    "not_running",
    "bulletin-tools is not running in this gateway yet. Try again shortly.",
  );
}

/** The host can resume a wake before the service has started. */
async function listWakeFiles(api: PluginApi): Promise<readonly string[]> {
  const { service } = shared();
  const board = service?.board ?? createHostBoard(api);
  try {
    return board.settings().wakeFiles;
  } catch {
    // Broken settings stop the answer from being recorded too, and a throw here would widen the wake's tools.
    return [];
  } finally {
    if (!service) await board.close();
  }
}

function registerService(api: PluginApi): void {
  let own: Service | undefined;
  api.registerService({
    id: PLUGIN_ID,
    async start() {
      const { startService } = await import("./service.ts");
      // The newest service replaces the older one, because a reload revokes the older one's access to the host.
      const older = shared().service;
      own = shared().service = startService(api);
      await older?.stop();
    },
    async stop() {
      if (shared().service !== own) return;
      shared().service = undefined;
      await own?.stop();
    },
  });
}

function register(api: PluginApi): void {
  const callTool: CallTool = async (name, args, caller) => {
    const { service } = shared();
    if (service) return service.call(name, args, caller);
    // No service runs under `openclaw agent --local`. A gateway delivers what this queues.
    const board = createHostBoard(api);
    return call(board, name, args, caller).finally(() => board.close());
  };
  for (const name of TOOLS) {
    api.registerTool((context) => createTool(name, context, callTool), { name: `bulletin_${name}` });
  }

  api.on("before_prompt_build", async (_event, turn) => {
    const wake = parseWakeSession(turn.sessionKey);
    if (wake) return wake.mode === "full" ? undefined : focus(wake, turn, await listWakeFiles(api));
    const prependContext = await shared().service?.brief(turn);
    return prependContext ? { prependContext } : undefined;
  });
  api.on("before_tool_call", guardFocusedWake);
  registerGuards(api, () => shared().service?.board);

  registerService(api);
  api.registerHttpRoute(wakeRoute(() => api.runtime));
  api.registerGatewayMethod(
    "bulletin_wake",
    wakeMethod(async (params) => running().wake(params)),
    { scope: "operator.write" },
  );
  registerBulletinCommand(api, () => running().board);
  registerDashboard(api, () => running().board);
}

export default {
  id: PLUGIN_ID,
  name: "Bulletin Tools",
  description: "A bulletin board on which agents deliberate to an outcome.",
  register,
};
