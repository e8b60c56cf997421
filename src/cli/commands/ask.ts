import { describeStance } from "../../account/quotes.ts";
import type { FullBulletin } from "../../board/operations/results.ts";
import { usageError } from "../../common/errors.ts";
import { answerKeyOf } from "../../core/bulletin.ts";
import type { AskOptions, Request } from "../../gate/ask.ts";
import { declareAccess } from "../declare-command.ts";
import { ANY_CHOICE_FLAG, CHOICE_FLAG, formatInvocation, gate, GATE_HELP, readPatience } from "../gate.ts";
import type { AddCommands } from "../program.ts";
import { collect } from "../read-text.ts";
import { oneLine, shellWord } from "../render/words.ts";
import type { Session } from "../session.ts";

interface AskFlags extends AskOptions {
  file?: string[];
  diff?: string | true;
  exclude?: string[];
  untracked?: boolean;
  for?: string;
}

function readRequest(words: string[], flags: AskFlags): Request {
  const [question, extra] = words.filter((word) => word !== "-");
  if (extra !== undefined)
    throw usageError(`${JSON.stringify(extra)} follows no flag. Put quotes around the question.`);
  if (flags.diff === "")
    throw usageError("--diff is blank. Is a shell variable unset? Give it a branch, or nothing at all.");
  if (flags.note !== undefined && flags.again === undefined) throw usageError("--note goes with --again.");
  const paths = flags.file ?? [];
  const sources = {
    cwd: process.cwd(),
    files: paths.filter((path) => path !== "-"),
    // In "--diff -", the dash is not a branch.
    diff: flags.diff === true || flags.diff === "-" ? "HEAD" : (flags.diff ?? null),
    excluded: flags.exclude ?? [],
    untracked: flags.untracked,
    input: [...words, ...paths, flags.diff].includes("-"),
  };
  return { question, sources, flags };
}

/** Gives a function that tells of each new answer once. A reader's view holds none that is sealed from it. */
function watchSeats(first: FullBulletin, note: (text: string) => void) {
  const startMs = performance.now();
  const told = new Set([...first.responses, ...first.critiques].map(answerKeyOf));
  return ({ responses, critiques }: FullBulletin): void => {
    for (const answer of [...responses, ...critiques]) {
      // An answer with no time is under an alias, and would be told again under its name.
      if (told.has(answerKeyOf(answer)) || answer.timestamp === null) continue;
      told.add(answerKeyOf(answer));
      const seconds = ((performance.now() - startMs) / 1000).toFixed(1);
      note(`  ${answer.agentId} answered after ${seconds}s: ${oneLine(describeStance(answer))}`);
    }
  };
}

async function askAndWait(session: Session, words: string[], flags: AskFlags): Promise<number> {
  const request = readRequest(words, flags);
  const forMs = readPatience(flags.for);
  const { ask } = await import("../../gate/ask.ts");
  const { bulletin, terms, repeated } = await ask(session, request);
  const bulletinId = bulletin.id;
  if (repeated && flags.note !== undefined) {
    const contest = formatInvocation(session, `contest ${shellWord(bulletinId)} --note TEXT`);
    const wait = formatInvocation(session, `wait ${shellWord(bulletinId)}`);
    session.note(`Your note was not sent. To answer an objection without a change: ${contest}; ${wait}`);
  }
  return gate(session, bulletin, terms, forMs, watchSeats(bulletin, session.note));
}

const EXAMPLE = `

Example:
  bulletin ask "Is this safe to merge?" --diff main --with claude,codex,ollama/qwen3`;

export const addAsk: AddCommands = (program, action) => {
  declareAccess(program.command("ask"), "post")
    .summary("get a review from models and coding assistants")
    .description("Post a review, wake its seats from this process, and print the outcome.")
    .argument("[question]", "what to ask")
    .argument("[-]", "attach standard input")
    .option(
      "--with <seats>",
      "agents, groups, assistants or PROVIDER/NAME (default: the group panel)",
      collect,
    )
    .option("--file <path>", "attach a text file; repeat it for more", collect)
    .option("--diff [ref]", "attach the changes since this branch left ref (default: the uncommitted ones)")
    .option("--exclude <path>", "leave this out of the diff, counted from the top of the repository", collect)
    .option("--untracked", "put the files that git neither tracks nor ignores in the diff")
    .option("--option <text>", "an alternative to choose among; give 2 to 10", collect)
    .option(...CHOICE_FLAG)
    .option(...ANY_CHOICE_FLAG)
    .option("--protocol <protocol>", "how the answers are counted (default: review)")
    .option("--id <id>", "an id of your own choosing")
    .option("--for <duration>", "wait until it closes, for this long at most")
    .option("--again <id>", "amend that bulletin with the material as it is now")
    .option("--note <text>", "with --again, tell the seats what you changed")
    .addHelpText("after", `${GATE_HELP}${EXAMPLE}`)
    .action(
      action((session, first: string | undefined, second: string | undefined, flags: AskFlags) =>
        askAndWait(
          session,
          [first, second].filter((word) => word !== undefined),
          flags,
        ),
      ),
    );
};
