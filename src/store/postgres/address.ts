import pg from "pg";
import { BulletinError, messageOf } from "../../common/errors.ts";

/**
 * Spells out what a URL asks of TLS. The driver checks the certificate for `require` and `prefer`, unlike psql,
 * but warns that its next version will not. It also takes `sslrootcert=system` for a file's name.
 */
function pinTlsMode(url: string): string {
  const [, address = url, query = ""] = /^([^?]*)\?([^#]*)/.exec(url) ?? [];
  const given = new URLSearchParams(query);
  // As in the driver and psql, the last of a name counts, so a remedy can be added to the end.
  const read = (name: string): string => given.getAll(name).at(-1) ?? "";
  const trustsSystem = read("sslrootcert") === "system";
  const isVague =
    ["prefer", "require", "verify-ca"].includes(read("sslmode")) && read("uselibpqcompat") !== "true";
  if (!trustsSystem && !isVague) return url;
  const replaced = trustsSystem ? /^(sslmode|sslrootcert)=/ : /^sslmode=/;
  // The other parameters stay as they were typed, because the driver has its own way to decode them.
  const kept = query.split("&").filter((parameter) => !replaced.test(parameter));
  return `${address}?${[...kept, "sslmode=verify-full"].join("&")}`;
}

export interface Address {
  config: pg.ClientConfig;
  /** Table names such as `migrations` are common, so the board keeps to a schema of its own. */
  schema: string;
  /** For messages. It never holds the password. */
  name: string;
}

const DEFAULT_SCHEMA = "bulletin";
const CONNECT_LIMIT_MS = 10_000;
/** Longer than any wait for a lock, so it is reached only when the server has gone silent. */
const ANSWER_LIMIT_MS = 45_000;

/** Numbers and flags come back as SQLite gives them. */
function numbersAsInSqlite(): pg.CustomTypesConfig {
  const { INT8, NUMERIC, BOOL } = pg.types.builtins;
  const types = new pg.TypeOverrides();
  types.setTypeParser(INT8, Number);
  types.setTypeParser(NUMERIC, Number);
  types.setTypeParser(BOOL, (text: string) => Number(text === "t"));
  return types;
}

const unusable = (cause: string): BulletinError =>
  new BulletinError("invalid_settings", `The PostgreSQL URL cannot be used: ${cause}.`);

function nameOf(config: pg.ClientConfig): string {
  try {
    const { host, port, database } = new pg.Client(config);
    return `${host}:${port}/${database}`;
  } catch (error) {
    throw unusable(`${messageOf(error)}. Percent-encode any password, and check the files that it names`);
  }
}

export function readAddress(url: string): Address {
  const schema = new URLSearchParams(url.split("?")[1]).get("schema") ?? DEFAULT_SCHEMA;
  if (!/^(?!pg_)[a-z_][a-z\d_]{0,62}$/.test(schema)) {
    throw unusable(
      'its schema must be up to 63 lower-case letters, digits and "_", and not start with a digit or "pg_"',
    );
  }
  const config = {
    connectionString: pinTlsMode(url),
    fallback_application_name: "bulletin-tools",
    connectionTimeoutMillis: CONNECT_LIMIT_MS,
    query_timeout: ANSWER_LIMIT_MS,
    keepAlive: true,
    keepAliveInitialDelayMillis: CONNECT_LIMIT_MS,
    types: numbersAsInSqlite(),
  };
  return { config, schema, name: nameOf(config) + (schema === DEFAULT_SCHEMA ? "" : ` (schema ${schema})`) };
}
