/**
 * Spells out what a URL asks of TLS. The driver checks the certificate for `require` and `prefer`, unlike psql,
 * but warns that its next version will not. It also takes `sslrootcert=system` for a file's name.
 */
export function pinTlsMode(url: string): string {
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
