export const wordSet = (words: string): ReadonlySet<string> => new Set(words.split(/\s+/).filter(Boolean));

/** Words as a POSIX shell must be given them. */
export const joinWords = (words: readonly string[]): string =>
  words.map((word) => (/^[\w./:@+-]+$/.test(word) ? word : `'${word.replaceAll("'", "'\\''")}'`)).join(" ");

export const nameProgram = (word: string): string =>
  word
    .slice(Math.max(word.lastIndexOf("/"), word.lastIndexOf("\\")) + 1)
    .toLowerCase()
    .replace(/(?<=.)@.*|\.(?:exe|cmd|bat)$/s, "");

export const isAssignment = (word: string): boolean => /^[A-Za-z_]\w*\+?=/.test(word);

/** Whether a word has a variable or substitution whose value is unknown. */
export const isUnknown = (word: string): boolean => /[$`]/.test(word);

/** Every value that `--NAME` is given, in either spelling. */
export function listFlagValues(words: readonly string[], name: string): string[] {
  return words.flatMap((word, index) => {
    if (word === `--${name}`) return words[index + 1] ?? "";
    return word.startsWith(`--${name}=`) ? word.slice(name.length + 3) : [];
  });
}

export interface Options {
  /** `-rf` gives two. `at` is the index of the word that holds the value, or else the flag. */
  flags: { name: string; value: string | undefined; at: number }[];
  operands: string[];
  /** The index of each operand. */
  places: number[];
}

/**
 * Arguments as most programs take them. Node's `parseArgs` must be told every flag, or slows with their number.
 * Once `mostOperands` have been passed, the next operand and all after it belong to another program.
 */
export function readOptions(
  args: readonly string[],
  takesValue: Pick<ReadonlySet<string>, "has"> = new Set(),
  mostOperands = Infinity,
): Options {
  const options: Options = { flags: [], operands: [], places: [] };
  let hasEnded = false;
  for (let at = 0; at < args.length; at++) {
    const word = args[at] ?? "";
    if (hasEnded || !/^-./.test(word)) {
      options.places.push(at);
      if (options.operands.push(word) > mostOperands) hasEnded = true;
    } else if (word === "--") hasEnded = true;
    else if (word.startsWith("--")) {
      const equals = word.indexOf("=");
      const name = equals < 0 ? word : word.slice(0, equals);
      const value = equals >= 0 ? word.slice(equals + 1) : takesValue.has(name) ? args[++at] : undefined;
      options.flags.push({ name, value, at });
    } else {
      for (let letter = 1; letter < word.length; letter++) {
        const name = `-${word.charAt(letter)}`;
        const value = takesValue.has(name) ? word.slice(letter + 1) || (args[++at] ?? "") : undefined;
        options.flags.push({ name, value, at });
        if (value !== undefined) break;
      }
    }
  }
  return options;
}

/** `names` has spaces between them. */
export function hasFlag({ flags }: Options, names: string): boolean {
  const wanted = names.split(" ");
  return flags.some(({ name }) => wanted.includes(name));
}

export function listValues({ flags }: Options, names: string): string[] {
  const wanted = names.split(" ");
  return flags.flatMap(({ name, value }) => (wanted.includes(name) ? (value ?? []) : []));
}
