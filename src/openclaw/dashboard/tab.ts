import type { HttpRoute, PluginApi } from "../host/host.ts";
import type { Board } from "../../board/board.ts";
import type { TabHandler } from "./route.ts";

const ROOT = "/bulletin/dashboard";

interface TabDescriptor {
  surface: "tab";
  id: string;
  label: string;
  description: string;
  icon: string;
  group: "control" | "agent";
  path: string;
  requiredScopes: string[];
}

interface Controls {
  session: { controls?: { registerControlUiDescriptor(descriptor: TabDescriptor): void } };
}

/** Adds the dashboard, read-only, to OpenClaw's Control UI. */
export function registerDashboard(api: PluginApi & Controls, board: () => Board): void {
  let loading: Promise<TabHandler> | undefined;
  const route: HttpRoute = {
    path: ROOT,
    match: "prefix",
    auth: "gateway",
    async handler(request, response) {
      loading ??= import("./route.ts").then(({ tabHandler }) => tabHandler(ROOT, board));
      const { status, headers, body } = await (await loading)(request.method, request.url);
      response.writeHead(status, headers).end(body);
      return true;
    },
  };
  api.registerHttpRoute(route);
  api.session.controls?.registerControlUiDescriptor({
    surface: "tab",
    id: "bulletins",
    label: "Bulletins",
    description: "What your agents are deciding, and what waits on you.",
    icon: "messageSquare",
    group: "control",
    path: `${ROOT}/`,
    requiredScopes: ["operator.read"],
  });
}
