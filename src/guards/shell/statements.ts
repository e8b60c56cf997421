/** Comments, strings and quoted names. MySQL runs a comment that begins with `!`. */
const STANDARD = /--[^\n]*|\/\*(?!!)[^]*?(?:\*\/|$)|'[^']*'?|"[^"]*"?|`[^`]*`?/g;
/** The same where a backslash escapes a quote, as in MySQL. */
const ESCAPED =
  /(?:-- |#)[^\n]*|\/\*(?!!)[^]*?(?:\*\/|$)|'(?:[^'\\]|\\[^])*'?|"(?:[^"\\]|\\[^])*"?|`[^`]*`?/g;

const WIPES = [
  /\bDROP (?!NOT\b|DEFAULT\b|CONSTRAINT\b)\w/,
  /(?<!GRANT |REVOKE |, |BEFORE |AFTER |OR )\bTRUNCATE \w/,
  /\bFLUSH(?:ALL|DB)\b|\bRESET (?:MASTER|BINARY LOGS)\b/,
];
const CHANGES_ROWS =
  /\bDELETE (?:\S+ )?FROM \S|(?:^ ?|DETACH )DELETE \S+ ?$|(?<!ON |DO |FOR |KEY )\bUPDATE (?:\S+ ){1,8}?SET\b/;
const ALWAYS_TRUE = /\b(?:WHERE|OR) (?:TRUE|1|1 ?= ?1) ?(?:$|RETURNING\b|OR\b)/;
const isNarrowed = (level: string): boolean => /\bWHERE\b/.test(level) && !ALWAYS_TRUE.test(level);
const MONGO_WIPES = /\.(?:drop(?:Database)? ?\(|(?:deleteMany|remove|updateMany) ?\( ?(?:\)|\{ ?\}))/;

/** A statement, and each part of it in brackets apart, so that a subquery's `WHERE` is not taken for its own. */
function listLevels(statement: string): string[] {
  const open = [""];
  const closed: string[] = [];
  for (const [piece] of statement.matchAll(/[()]|[^()]+/g)) {
    if (piece === "(") open.push(`${open.pop()} _ `, "");
    else if (piece !== ")") open.push(`${open.pop()}${piece}`);
    else if (open.length > 1) closed.push(open.pop() ?? "");
  }
  return [...open, ...closed].map((level) => level.replace(/\s+/g, " "));
}

function isWiping(statement: string): boolean {
  if (/^\s*EXPLAIN\b/.test(statement) && !statement.includes("ANALY")) return false;
  if (WIPES.some((wipe) => wipe.test(statement.replace(/\s+/g, " ")))) return true;
  return (
    /DELETE|UPDATE/.test(statement) &&
    listLevels(statement).some((level) => CHANGES_ROWS.test(level) && !isNarrowed(level))
  );
}

/** Whether a database client's input drops, truncates or flushes something, or changes every row of a table. */
export function wipesData(text: string): boolean {
  if (MONGO_WIPES.test(text.replace(/\s+/g, " "))) return true;
  const upper = text.toUpperCase();
  const blank = (marks: RegExp): string =>
    upper.replace(marks, (found) => (/^['"`]/.test(found) ? "_" : " "));
  const readings = [blank(STANDARD)];
  if (/\\'|#/.test(text)) readings.push(blank(ESCAPED));
  // These run a string as a statement.
  if (/\bEXEC(?:UTE)? ?[('F]|\\GEXEC|^EVAL\b/.test(readings[0]?.replaceAll("_", "'") ?? ""))
    readings.push(upper.replace(/['"]/g, " "));
  return readings.some((reading) => reading.split(/;|^GO$/m).some(isWiping));
}

/** SQL without the lines that are only a comment. */
export const dropComments = (text: string): string => text.replace(/^[ \t]*--.*/gm, "");
