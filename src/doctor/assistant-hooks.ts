import { existsSync } from "node:fs";
import { isAbsolute, join } from "node:path";
import { BulletinError } from "../common/errors.ts";
import { readBom } from "../config/edit-file.ts";
import { resolveHome } from "../config/home.ts";
import { isRecord, readText } from "../config/read-file.ts";
import type { Env } from "../config/settings.ts";
import {
  findHostFolder,
  findUserHome,
  HOOK_HOSTS,
  HOST_NAMES,
  type HostName,
  LAUNCHER,
} from "../guards/hook/hosts.ts";
import { type InstalledHook, listInstalledHooks, readHostSettings } from "../guards/hook/host-settings.ts";
import { canLaunch } from "../guards/hook/launcher.ts";
import { error, type Finding, warning } from "./finding.ts";

export interface ActiveHook {
  name: HostName;
  title: string;
  agentId: string;
}

interface HookCheck {
  /** The hosts in which a hook for this mailroom will run. */
  active: ActiveHook[];
  findings: Finding[];
}

function findOffSwitch({ disableAllHooks, hooksConfig }: Record<string, unknown>, { entry }: InstalledHook) {
  if (disableAllHooks === true) return "disableAllHooks";
  if (!isRecord(hooksConfig)) return undefined;
  if (hooksConfig.enabled === false) return "hooksConfig.enabled";
  const { disabled } = hooksConfig;
  return Array.isArray(disabled) && disabled.includes(entry.name ?? entry.command)
    ? "hooksConfig.disabled"
    : undefined;
}

/** Only Codex can tell whether the trust is for the hook's present text. */
const wasTrusted = (folder: string, { group, index }: InstalledHook): boolean =>
  (readText(join(folder, "config.toml")) ?? "").includes(`hooks.json:pre_tool_use:${group}:${index}"`);

function inspect(name: HostName, home: string, env: Env): HookCheck {
  const host = HOOK_HOSTS[name];
  const folder = findHostFolder(host, env);
  const file = join(folder, host.files[0]);
  const settings = readHostSettings(name, file);
  const findHome = (hook: InstalledHook): string =>
    resolveHome(
      hook.home?.replace(/^\$\{?HOME\}?/, () => findUserHome(env)),
      env,
    );
  const [hook, ...others] = listInstalledHooks(name, settings).filter((each) => findHome(each) === home);
  if (!hook) return { active: [], findings: [] };

  const subject = `The hook in ${file}`;
  const reinstall = `Run: bulletin hook install ${name}`;
  const mend = `${reinstall}, or to do without it: bulletin hook uninstall ${name}`;
  const fault = (code: string, problem: string, fix: string): HookCheck => ({
    active: [],
    findings: [error("guards", code, `${subject} ${problem}.`, fix)],
  });
  const offSwitch = findOffSwitch(settings, hook);
  if (offSwitch)
    return fault("hook_disabled", `is turned off by ${offSwitch}`, `Remove ${offSwitch} from that file.`);
  if (!host.allowsBom && readBom(file))
    return fault(
      "hook_broken",
      `never runs, since ${host.title} cannot read a file with a byte order mark`,
      reinstall,
    );
  if (host.needsTrust && !wasTrusted(folder, hook))
    return fault("hook_not_trusted", "is not trusted", host.nextStep);
  const missing = hook.words.slice(0, 2).find((word) => isAbsolute(word) && !existsSync(word));
  if (missing) return fault("hook_broken", `runs ${missing}, which is gone`, mend);
  const launcher = join(folder, LAUNCHER);
  if (hook.words.includes(launcher) && !canLaunch(launcher, env))
    return fault("hook_broken", "cannot start bulletin-tools, so it blocks every call", mend);
  if (!hook.agentId) return fault("hook_broken", "has no --as, so it blocks every call", reinstall);
  if (others.length > 0)
    return fault("hook_broken", "is there twice, and an approval can be used once", "Remove one of the two.");

  const findings: Finding[] = [];
  if (host.hasOnFailure && hook.entry.onFailure !== "block")
    findings.push(
      warning("guards", "hook_fails_open", `${subject} lets a call run if it is killed.`, reinstall),
    );
  if (typeof hook.matcher === "string" && !["", "*", ".*"].includes(hook.matcher)) {
    const message = `${subject} sees only the tools ${hook.matcher}, so others can pass a guard or edit it.`;
    findings.push(warning("guards", "hook_narrowed", message, "Remove its matcher."));
  }
  return { active: [{ name, title: host.title, agentId: hook.agentId }], findings };
}

/** Looks in the user's settings for that assistant. */
export function checkHook(name: HostName, home: string, env: Env): HookCheck {
  try {
    return inspect(name, home, env);
  } catch (cause) {
    if (!(cause instanceof BulletinError)) throw cause;
    const message = `It is not known whether ${HOOK_HOSTS[name].title} has the hook.`;
    return { active: [], findings: [warning("guards", "hook_unknown", message, cause.message)] };
  }
}

export function checkAssistantHooks(home: string, env: Env): HookCheck {
  const checks = HOST_NAMES.map((name) => checkHook(name, home, env));
  return {
    active: checks.flatMap(({ active }) => active),
    findings: checks.flatMap(({ findings }) => findings),
  };
}
