import { startPostgres } from "./server.ts";

/** One server for the run; each test takes a schema in it. Tests that crash a server start their own. */
export default async function setup({ provide }) {
  const server = await startPostgres({ fsync: "off", max_connections: 300 });
  provide("postgres", { url: server.url, adminUrl: server.adminUrl });
  return server.close;
}
