const ISO_LIKE = /^(\d{4}-\d\d-\d\d)(?:[T ](\d\d:\d\d(?::\d\d(?:\.\d+)?)?))? ?(Z|UTC|[+-]\d\d:?\d\d)?$/i;

/**
 * A time as the plugin wrote it, or as SQL did for someone closing a bulletin by hand. One without a
 * zone is UTC, as SQLite's `datetime('now')` is. Null for anything that could mean two things.
 */
export function parseTime(stored: string | null | undefined): number | null {
  const text = stored?.trim() ?? "";
  if (/^\d{10}(\.\d+)?$/.test(text)) return Math.round(Number(text) * 1000);
  if (/^\d{13}(\.0)?$/.test(text)) return Number(text);
  const [, day, time = "00:00", zone = "Z"] = ISO_LIKE.exec(text) ?? [];
  const ms = day ? Date.parse(`${day}T${time}${/^[+-]/.test(zone) ? zone : "Z"}`) : NaN;
  return Number.isNaN(ms) ? null : ms;
}
