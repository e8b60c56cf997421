import { type Flag, listFlags } from "../../board/arguments/flags.ts";
import { line } from "../../board/arguments/fields.ts";
import { ACT_COMMANDS, asCommand, type CommandDeclaration } from "../../board/operations/commands.ts";
import { bulletinId } from "../../board/operations/common-fields.ts";

export interface Act extends CommandDeclaration {
  usage: string;
  /** Whether it is about one bulletin, named first or known from the thread. */
  takesId: boolean;
  flags: Flag[];
  /** The argument that the first free word is. */
  word: string | undefined;
  /** The argument that the remaining free text is. */
  rest: string | undefined;
}

function formatUsage({ flag, input, placeholder, required, schema }: Flag, isFree: boolean): string {
  const value = schema.enum?.join("|") ?? (isFree && input === "text" ? flag : placeholder).toUpperCase();
  const typed = isFree ? value : `--${flag}${input === "switch" ? "" : ` ${value}`}`;
  return required ? typed : `[${typed}]`;
}

/** Free text is its list of names or its note. Beside a body it would be unclear which was meant, so there is none. */
function toAct(declaration: CommandDeclaration, free?: { word?: string; rest?: string }): Act {
  // A path typed in chat would name a file on the gateway's machine.
  const all = listFlags(declaration.fields).filter(({ input }) => input !== "files");
  const flags = all.filter(({ name }) => name !== "bulletinId");
  const hasBody = flags.some(({ input }) => input === "document");
  const { word, rest } = free ?? {
    word: flags.find(({ positional, input }) => positional && input === "word")?.name,
    rest: flags.find(({ positional, input }) =>
      positional ? input === "names" : input === "text" && !hasBody,
    )?.name,
  };
  const usage = [...all.filter(({ name }) => name !== rest), ...all.filter(({ name }) => name === rest)]
    .map((flag) => formatUsage(flag, ["bulletinId", word, rest].includes(flag.name)))
    .join(" ");
  return { ...declaration, usage, takesId: all.length > flags.length, flags, word, rest };
}

const list = asCommand("list");

export const ACTS: Readonly<Record<string, Act>> = {
  list: toAct(list, { word: "status" }),
  search: { ...toAct(list, { rest: "search" }), usage: "WORDS" },
  show: toAct({ ...list, fields: { bulletinId, page: { ...line(""), placeholder: "n" } } }),
  post: toAct(asCommand("post")),
  ...Object.fromEntries(Object.entries(ACT_COMMANDS).map(([name, command]) => [name, toAct(command)])),
  outbox: toAct(asCommand("outbox")),
  resend: toAct(asCommand("resend")),
};
