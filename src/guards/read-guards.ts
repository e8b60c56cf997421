import { join } from "node:path";
import { guardEntries, listGuards } from "../config/guards.ts";
import { findStateDir } from "../config/home.ts";
import { readGroups } from "../config/load.ts";
import { fields, key, NONE } from "../config/objects.ts";
import type { Place } from "../config/place.ts";
import { readJson5 } from "../config/read-file.ts";
import { createLookup, referenceFiles } from "../config/references.ts";
import { type Env, GROUPS_FILE, type Guard, SETTINGS_FILE } from "../config/settings.ts";

const readGuardsKey = fields({ guards: key(guardEntries, NONE, "") });

/**
 * A mailroom's guards, without the other settings, so that a fault in those blocks no unguarded call.
 * Throws `invalid_settings` if the guards cannot be known.
 */
export function readGuards(home: string, env: Env): Guard[] {
  const lookup = createLookup(env, referenceFiles(home, findStateDir(home, env)));
  const place: Place = {
    reading: { lookup, secrets: new Set(), warnings: new Set(), unsetWarnings: new Set() },
    file: join(home, SETTINGS_FILE),
    keys: [],
  };
  const content = readJson5(place.file);
  const { guards } = readGuardsKey(content === undefined ? {} : content, place);
  const needsGroups = [...(guards?.values() ?? [])].some((guard) => guard.agents);
  return listGuards(
    guards,
    needsGroups ? readGroups({ ...place, file: join(home, GROUPS_FILE) }) : new Map(),
  );
}
