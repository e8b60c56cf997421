import { INHERITED_KEYS, MAILROOM_KEYS } from "./keys.ts";
import type { NamedSeat } from "./seats.ts";
import { PANEL, type Platform } from "./settings.ts";

export interface Choices {
  /** Null for a board with no chat. */
  platform: Platform | null;
  channel: string | null;
  escalationChannel: string | null;
  /** The name under which the bot token is kept, never the token. */
  tokenName: string | null;
  operators: string[];
  /** The seats that `ask` asks, unless it is told whom to. */
  panel?: NamedSeat[];
}

export const NO_CHOICES: Choices = {
  platform: null,
  channel: null,
  escalationChannel: null,
  tokenName: null,
  operators: [],
};

const KEYS = { ...MAILROOM_KEYS, ...INHERITED_KEYS };

const POLICY_KEYS = [
  "roundTimeout",
  "urgentRoundTimeout",
  "escalationTimeout",
  "dissentThreshold",
  "consensusPartialThreshold",
  "sealed",
  "anonymous",
  "wakeMode",
  "maxWakes",
  "maxPostsPerHour",
  "maxWakesPerDay",
] as const;

const json = (value: unknown): string => JSON.stringify(value);

/** A key under its description: set if there is a value, or else commented out with an example. */
function entry(key: keyof typeof KEYS, value: unknown, example: string): string {
  const line = value === null ? `// "${key}": ${example},` : `"${key}": ${json(value)},`;
  return `  // ${KEYS[key].description.replaceAll("`", "")}\n  ${line}\n`;
}

export function settingsTemplate({
  platform,
  channel,
  escalationChannel,
  tokenName,
  operators,
  panel = [],
}: Choices): string {
  const entries = [
    entry("platform", platform, '"discord"'),
    entry("bulletinBoardChannel", channel, '"CHANNEL_ID"'),
    entry("escalationChannel", escalationChannel, '"CHANNEL_ID"'),
    entry("botToken", tokenName && `\${${tokenName}}`, '"${BULLETIN_BOT_TOKEN}"'),
    entry("operators", operators.length > 0 ? operators : null, '["USER_ID"]'),
    ...POLICY_KEYS.map((key) => {
      const shown = KEYS[key].default;
      return entry(key, null, /^([\d.]+|true|false)$/.test(shown) ? shown : json(shown));
    }),
    entry("maxCostPerDay", null, "5"),
    entry("boards", null, '{ "security": { "members": ["dev", "ops"], "required": ["ops"] } }'),
    entry(
      "agents",
      panel.length > 0 ? Object.fromEntries(panel.map((seat) => [seat.id, seat.entry])) : null,
      '{ "reviewer": { "command": ["node", "reviewer.js"] } }',
    ),
    entry("database", null, '"${BULLETIN_DATABASE_URL}"'),
  ];
  return (
    "// Settings of bulletin-tools, in JSON5. Edits apply at once; check them with: bulletin doctor\n" +
    "// ${NAME} is read from the environment, or from secrets.json or .env in OpenClaw's state folder.\n" +
    `{\n${entries.join("\n")}}\n`
  );
}

export function groupsTemplate(agents: readonly string[], panel: NamedSeat[] = []): string {
  const seated = panel.length > 0 ? `  "${PANEL}": [${panel.map(({ id }) => json(id)).join(", ")}],\n` : "";
  const example = agents.length > 0 ? agents.slice(0, 3) : ["dev", "ops"];
  return (
    '// Each group is a name that stands for agents or other groups. "*" is every known agent.\n' +
    `{\n  "everyone": ["*"],\n${seated}  // "reviewers": [${example.map(json).join(", ")}],\n}\n`
  );
}
