import { mkdirSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { BulletinError, messageOf } from "../common/errors.ts";
import { COMMA, foldName } from "./groups.ts";
import { ASSISTANTS } from "./agent-kinds/assistant.ts";
import { MODEL_RULE } from "./agent-kinds/model.ts";
import { type NamedSeat, readSeatWord } from "./seats.ts";
import { GROUPS_FILE, type Platform, PLATFORMS, SETTINGS_FILE } from "./settings.ts";
import { type Choices, groupsTemplate, NO_CHOICES, settingsTemplate } from "./template.ts";

export interface InitFlags {
  platform?: string;
  channel?: string;
  escalationChannel?: string;
  tokenName?: string;
  operators?: string;
  panel?: string;
}

/** Puts a question to the person at the terminal. A blank answer takes the default. */
export type Ask = (question: string) => Promise<string>;

const TAKES_TOKEN: readonly Platform[] = ["discord", "slack", "telegram"];

function toPlatform(text: string): Platform | null {
  const platform = PLATFORMS.find((name) => name === foldName(text));
  if (platform || ["", "none"].includes(foldName(text))) return platform ?? null;
  throw new BulletinError(
    "invalid_argument",
    `The platform must be one of ${PLATFORMS.join(", ")}, or none.`,
  );
}

function toTokenName(text: string): string | null {
  const name = text.replace(/^\$\{?|\}$/g, "");
  if (/^([A-Za-z_]\w{0,63})?$/.test(name)) return name || null;
  // Not echoed: it is likely the token itself.
  throw new BulletinError(
    "invalid_argument",
    "Give the name of a variable, such as BULLETIN_BOT_TOKEN, and not the token. The token goes in .env.",
  );
}

function toSeats(text: string): NamedSeat[] {
  const words = text.split(COMMA).filter((word) => !["", "none"].includes(foldName(word)));
  const seats = words.map((word) => {
    // The offer shows MODEL where a name belongs.
    const seat = word.trim().endsWith("/MODEL") ? null : readSeatWord(word);
    if (seat) return seat;
    throw new BulletinError(
      "invalid_argument",
      `Each seat must be ${ASSISTANTS.join(", ")} or ${MODEL_RULE}.`,
    );
  });
  return [...new Map(seats.map((seat) => [seat.id, seat])).values()];
}

/** Takes each choice from its flag, or else asks for it. With nobody to ask, it is left unset. A panel is offered only if there are `possibleSeats`. */
export async function choose(
  flags: InitFlags,
  ask: Ask | null,
  possibleSeats: string[] = [],
): Promise<Choices> {
  async function take<T>(flag: string | undefined, question: string, parse: (text: string) => T): Promise<T> {
    if (flag !== undefined || !ask) return parse(flag?.trim() ?? "");
    for (let prompt = question; ;) {
      const answer = await ask(`${prompt}: `);
      try {
        return parse(answer.trim());
      } catch (error) {
        prompt = `${messageOf(error)}\n${question}`;
      }
    }
  }
  const orNull = (text: string) => text || null;
  const wantsChat = [flags.channel, flags.escalationChannel, flags.tokenName, flags.operators].some(Boolean);
  const panel = await take(
    flags.panel ?? (possibleSeats.length > 0 ? undefined : ""),
    `Seats for "bulletin ask", with commas (found: ${possibleSeats.join(", ")}; blank for none)`,
    toSeats,
  );
  const seated = panel.length > 0 && { panel };
  const platform = await take(
    flags.platform,
    `Chat platform (${PLATFORMS.join(", ")}; blank for none)`,
    toPlatform,
  );
  if (!platform) {
    if (!wantsChat) return { ...NO_CHOICES, ...seated };
    throw new BulletinError(
      "invalid_argument",
      `Chat settings need a platform. Add --platform ${PLATFORMS.join("|")}.`,
    );
  }
  const channel = await take(flags.channel, "Id of the channel for bulletin threads", orNull);
  const escalations = await take(
    flags.escalationChannel,
    "Id of the channel for alerts (blank for the same)",
    orNull,
  );
  const tokenName = await take(
    flags.tokenName ?? (TAKES_TOKEN.includes(platform) ? undefined : ""),
    "Name of the variable that holds the bot token (blank to send through OpenClaw)",
    toTokenName,
  );
  const operators = await take(flags.operators, "Chat user ids of the operators, with commas", (text) =>
    // A space may lie inside a phone number, so only a comma parts two ids.
    text
      .split(",")
      .map((id) => (id.trim().startsWith("+") ? id.replaceAll(" ", "") : id.trim()))
      .filter(Boolean),
  );
  return { platform, channel, escalationChannel: escalations ?? channel, tokenName, operators, ...seated };
}

/** Writes whichever of the two settings files is missing, and says which it wrote and which it kept. */
export function writeSettingsFiles(home: string, choices: Choices, agents: readonly string[]) {
  const [written, kept]: [string[], string[]] = [[], []];
  const files = {
    [SETTINGS_FILE]: settingsTemplate(choices),
    [GROUPS_FILE]: groupsTemplate(agents, choices.panel),
  };
  for (const [name, text] of Object.entries(files)) {
    const path = join(home, name);
    try {
      mkdirSync(home, { recursive: true, mode: 0o700 });
      writeFileSync(path, text, { flag: "wx", mode: 0o600 });
      written.push(path);
    } catch (error) {
      const { code, syscall } = error as NodeJS.ErrnoException;
      if (code !== "EEXIST" || syscall !== "open") {
        const advice = "Check the folder's permissions and free space, or choose another with --home.";
        throw new BulletinError(
          "storage_failed",
          `${path} could not be written (${messageOf(error)}). ${advice}`,
        );
      }
      kept.push(path);
    }
  }
  return { written, kept };
}
