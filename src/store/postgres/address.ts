import pg from "pg";
import { BulletinError, messageOf } from "../../common/errors.ts";
import { pinTlsMode } from "./tls.ts";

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
