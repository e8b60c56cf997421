import { existsSync } from "node:fs";
import { join } from "node:path";
import { callerFrom } from "../board/access/identity.ts";
import type { Board } from "../board/board.ts";
import { reportFailure } from "../board/call.ts";
import { settleOverdue } from "../board/change/settle.ts";
import { findButtonObstacle } from "../chat/buttons/obstacle.ts";
import { checkChat } from "../chat/connect/check.ts";
import { findStateDir } from "../config/home.ts";
import { type HostConfig, readHostConfig } from "../config/host-config.ts";
import { redact } from "../config/redact.ts";
import { type Env, GROUPS_FILE, listClosures, type Settings, SETTINGS_FILE } from "../config/settings.ts";
import { listHostedAgents, listLiveWorkers, type WorkerPresence } from "../store/workers.ts";
import { checkAgents } from "./agents.ts";
import { checkDatabase } from "./database.ts";
import { type Check, error, type Finding, ok, orOk, warning } from "./finding.ts";
import { checkGuards, listGatewayHooks } from "./guards.ts";
import { checkHost } from "./host.ts";
import { checkOutbox, checkWorkers, hasGateway } from "./outbox.ts";

/** Going without buttons is no fault, since the typed commands do as much. */
export function checkButtons(settings: Settings, workers: WorkerPresence[]): Finding[] {
  if (![...settings.boards.values()].some(({ escalationChannel }) => escalationChannel)) return [];
  const obstacle = findButtonObstacle(settings, workers);
  const message = obstacle
    ? `Alerts carry no buttons, because ${obstacle.cause}. ${obstacle.fix ?? "Type the commands that they show."}`
    : "Alerts carry buttons. OpenClaw must admit each operator in the escalation channel.";
  return [ok("chat", message)];
}

const AGAIN = "Put that right, then run bulletin doctor again.";

function checkSettings(settings: Settings, home: string): Finding[] {
  const closures = new Set(listClosures(settings));
  const edit = "Edit the file. The change applies at once.";
  const findings = settings.warnings.map((message) => {
    if (closures.has(message)) return error("settings", "doubtful_access", message, edit);
    if (!settings.unsetWarnings.includes(message))
      return warning("settings", "settings_warning", message, edit);
    const fix = "Put it in .env, which the gateway and the command line both read.";
    return error("settings", "unset_reference", message, fix);
  });
  const files = [SETTINGS_FILE, GROUPS_FILE].filter((name) => existsSync(join(home, name)));
  const read =
    files.length > 0
      ? `Read ${files.join(" and ")} in ${home}.`
      : `${home} has no settings, so the defaults apply.`;
  return orOk(findings, "settings", read);
}

async function checkChannels(settings: Settings): Promise<Finding[]> {
  const checks = await checkChat(settings);
  if (checks.length === 0)
    return [ok("chat", "Chat is not set up, so escalations show in bulletin list and the dashboard only.")];
  const findings = checks.map(({ ok: passed, setting, message }) =>
    passed
      ? ok("chat", `${setting}: ${message}`)
      : error("chat", "chat_failed", message, `Check ${setting} in ${SETTINGS_FILE}.`),
  );
  if ([...settings.boards.values()].some(({ escalationChannel }) => escalationChannel)) return findings;
  const message = "No escalationChannel is set, so no operator is alerted when a bulletin needs one.";
  return [
    ...findings,
    warning("chat", "no_escalation_channel", message, `Set escalationChannel in ${SETTINGS_FILE}.`),
  ];
}

/** The host is this mailroom's if its plugin would open this folder, or has registered its agents here. */
function findHost(
  home: string,
  env: Env,
  registered: string[],
): { host: HostConfig | null; findings: Finding[] } {
  const stateDir = findStateDir(home, env);
  const host = readHostConfig(stateDir, env);
  const isOurs =
    home === join(stateDir, "mailroom") || host?.agents.every(({ id }) => registered.includes(id));
  if (host && isOurs) return { host, findings: [] };
  const why = host
    ? `the OpenClaw in ${stateDir} uses another mailroom`
    : `${stateDir} has no OpenClaw settings`;
  const elsewhere = host ? " To check that other mailroom, unset BULLETIN_HOME and leave out --home." : "";
  const message = `OpenClaw was not checked: ${why}. If this board has one, set OPENCLAW_STATE_DIR to its folder.${elsewhere}`;
  return { host: null, findings: [ok("plugin", message)] };
}

/** Runs every check that can be run. One that fails outright becomes a finding, and stops only those that need it. */
export async function examine(board: Board, env: Env): Promise<Finding[]> {
  const findings: Finding[] = [];
  async function attempt<Result>(
    check: Check,
    step: () => Result | Promise<Result>,
  ): Promise<Result | undefined> {
    try {
      return await step();
    } catch (cause) {
      const { code, message } = reportFailure(board, cause);
      findings.push(error(check, code, message, AGAIN));
      return undefined;
    }
  }

  const settings = await attempt("settings", () => board.settings());
  if (settings) findings.push(...checkSettings(settings, board.home));
  const stored =
    settings &&
    (await attempt("database", async () => {
      // An empty write shows that writing is possible, without holding the lock through the long reads.
      await board.store.write(() => Promise.resolve());
      await settleOverdue(board);
      return board.store.read(async (tx) => ({
        database: await checkDatabase(tx, board.home),
        outbox: await checkOutbox(tx, settings, callerFrom(undefined, env)),
        workers: await listLiveWorkers(tx),
        agents: await listHostedAgents(tx),
      }));
    }));
  findings.push(...(stored?.database ?? []));

  const found = await attempt("plugin", () => findHost(board.home, env, stored?.agents ?? []));
  const host = found?.host;
  findings.push(...(found?.findings ?? []));
  if (host)
    findings.push(
      ...checkHost(host, findStateDir(board.home, env), hasGateway(stored?.workers ?? []), settings),
    );
  if (!settings) return findings;

  const hostAgents = [...(host?.agents.map(({ id }) => id) ?? []), ...(stored?.agents ?? [])];
  findings.push(...checkAgents(settings, hostAgents));
  if (stored) findings.push(checkWorkers(stored.workers, settings, hostAgents.length > 0), ...stored.outbox);
  if (stored)
    findings.push(
      ...((await attempt("guards", () => checkGuards(board, listGatewayHooks(stored.workers), env))) ?? []),
    );
  findings.push(...((await attempt("chat", () => checkChannels(settings))) ?? []));
  if (stored) findings.push(...checkButtons(settings, stored.workers));
  return findings.map((finding) => ({ ...finding, message: redact(finding.message, settings.secrets) }));
}
