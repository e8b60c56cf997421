/** One program with its arguments, as a shell would start it. Quotes are gone, and variables are as typed. */
export interface SimpleCommand {
  words: string[];
  /** The files to which its output is redirected. */
  outputs: string[];
  /** Its here-documents and here-strings. */
  inputs: string[];
}

const MOST_NESTED = 16;
const REDIRECTION = /<<<|<<-?|&>>?|>[>|&]?|<[>&]?/y;
const PLAIN = /[^\s'"\\`$;&|()<>]+/y;

function matchAt(pattern: RegExp, text: string, at: number): string | undefined {
  pattern.lastIndex = at;
  return pattern.exec(text)?.[0];
}

function findOrEnd(text: string, wanted: string, from: number): number {
  const at = text.indexOf(wanted, from);
  return at < 0 ? text.length : at;
}

/**
 * The simple commands of a script, with those inside `$(…)` and backticks. It reads the text once, and never
 * refuses it: what a shell would reject is read as well as it can be.
 */
export function splitCommands(script: string): SimpleCommand[] {
  const commands: SimpleCommand[] = [];
  let at = 0;

  /** Reads a substitution if one starts here. What it prints is unknown, as a variable's value is. */
  function readSubstitution(depth: number): string | undefined {
    const opener = ["$(", "`"].find((each) => script.startsWith(each, at));
    if (!opener || depth >= MOST_NESTED) return undefined;
    at += opener.length;
    readList(opener === "`" ? "`" : ")", depth + 1);
    return "$_";
  }

  function readDoubleQuoted(depth: number): string {
    let text = "";
    while (at < script.length && script[at] !== '"') {
      if (script[at] === "\\" && /["$`\\]/.test(script.charAt(at + 1))) text += script.charAt((at += 2) - 1);
      else text += readSubstitution(depth) ?? script.charAt(at++);
    }
    at++;
    return text;
  }

  function readWord(closer: string, depth: number): string {
    let word = "";
    while (at < script.length && script[at] !== closer && !/[\s;&|()<>]/.test(script.charAt(at))) {
      const plain = matchAt(PLAIN, script, at);
      if (plain) {
        word += plain;
        at += plain.length;
      } else if (script[at] === "'") {
        const end = findOrEnd(script, "'", at + 1);
        word += script.slice(at + 1, end);
        at = end + 1;
      } else if (script[at] === '"') {
        at++;
        word += readDoubleQuoted(depth);
      } else if (script[at] === "\\") word += script.charAt((at += 2) - 1).replace("\n", "");
      else word += readSubstitution(depth) ?? script.charAt(at++);
    }
    return word;
  }

  function readHereDocument(mark: string): string {
    const start = at;
    while (at < script.length) {
      const [from, end] = [at, findOrEnd(script, "\n", at)];
      at = end + 1;
      if (script.slice(from, end).trim() === mark) return script.slice(start, from);
    }
    return script.slice(start);
  }

  function readList(closer: string, depth: number): void {
    let command: SimpleCommand = { words: [], outputs: [], inputs: [] };
    let redirection: string | undefined;
    let openBrackets = 0;
    const documents: { mark: string; owner: SimpleCommand }[] = [];
    function endCommand(): void {
      if (command.words.length + command.outputs.length > 0) commands.push(command);
      command = { words: [], outputs: [], inputs: [] };
      redirection = undefined;
    }

    while (at < script.length && (script[at] !== closer || openBrackets > 0)) {
      const character = script.charAt(at);
      const operator = matchAt(REDIRECTION, script, at);
      if (operator) {
        redirection = operator;
        at += operator.length;
      } else if (/[\n;&|()]/.test(character)) {
        at++;
        endCommand();
        if (character === "(") openBrackets++;
        else if (character === ")") openBrackets = Math.max(0, openBrackets - 1);
        else if (character === "\n")
          for (const { mark, owner } of documents.splice(0)) owner.inputs.push(readHereDocument(mark));
      } else if (/\s/.test(character) || character === closer) at++;
      else if (script.startsWith("\\\n", at)) at += 2;
      else if (character === "#") at = findOrEnd(script, "\n", at);
      else {
        const word = readWord(closer, depth);
        if (redirection === "<<<") command.inputs.push(word);
        else if (redirection?.startsWith("<<")) documents.push({ mark: word, owner: command });
        else if (redirection?.includes(">")) command.outputs.push(word);
        // The 2 of 2>&1 is no argument.
        else if (!redirection && !(/^\d$/.test(word) && /[<>]/.test(script.charAt(at))))
          command.words.push(word);
        redirection = undefined;
      }
    }
    at++;
    endCommand();
  }

  readList("", 0);
  return commands;
}

/** Words as a POSIX shell must be given them. */
export const joinWords = (words: readonly string[]): string =>
  words.map((word) => (/^[\w./:@+-]+$/.test(word) ? word : `'${word.replaceAll("'", "'\\''")}'`)).join(" ");

/** Every value that `--NAME` is given, in either spelling. */
export function listFlagValues(words: readonly string[], name: string): string[] {
  return words.flatMap((word, index) => {
    if (word === `--${name}`) return words[index + 1] ?? "";
    return word.startsWith(`--${name}=`) ? word.slice(name.length + 3) : [];
  });
}
