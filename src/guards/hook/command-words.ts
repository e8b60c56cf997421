const TAKE_VALUES = new Set(["--home", "--as", "--timeout"]);

/** The words of a `bulletin` command line that are no flags. The first names the command. */
export const listCommandWords = (argv: readonly string[]): string[] =>
  argv.filter((word, index) => !word.startsWith("-") && !TAKE_VALUES.has(argv[index - 1] ?? ""));

/** Whether an assistant awaits a verdict. A misspelt name counts, so that it blocks. */
export function isHookRun(argv: readonly string[]): boolean {
  const [command, name] = listCommandWords(argv);
  return (
    command === "hook" &&
    name !== undefined &&
    !["install", "help"].includes(name) &&
    !argv.some((word) => word === "--help" || word === "-h")
  );
}
