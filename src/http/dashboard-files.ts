import { readFile } from "node:fs/promises";
import { join } from "node:path";

export interface DashboardFile {
  headers: Record<string, string>;
  body: string;
}

/** Once built, this module is in `dist/chunks/`. */
const FOLDER = join(import.meta.filename, "../../web");

const ASSET_TYPES = new Map([
  ["app.js", "text/javascript"],
  ["app.css", "text/css"],
  ["icon.svg", "image/svg+xml"],
]);

const POLICY = [
  "default-src 'none'",
  "script-src 'self'",
  "style-src 'self'",
  "img-src 'self'",
  "connect-src 'self'",
  "base-uri 'none'",
  "form-action 'none'",
  "require-trusted-types-for 'script'",
].join("; ");

export const headersFor = (type: string, framedBy = "'none'"): Record<string, string> => ({
  "content-type": `${type}; charset=utf-8`,
  "content-security-policy": `${POLICY}; frame-ancestors ${framedBy}`,
  "x-content-type-options": "nosniff",
  "referrer-policy": "same-origin",
  "cache-control": "no-store",
});

// The host's own check for blocked cookies passes where only a frame's files go without them.
const TAB_NOT_LOADED = `<p>Loading… If this stays, the browser blocks third-party cookies, which OpenClaw needs for this tab, or
gateway.controlUi.embedSandbox is "strict". Allow them for this site, or run "bulletin serve", which has the same dashboard.</p>`;

/** With `tabKey`, it is the read-only page that the Control UI frames. */
export const dashboardPage = (tabKey?: string): DashboardFile => ({
  headers: headersFor("text/html", tabKey ? "'self'" : "'none'"),
  body: `<!doctype html>
<html lang="en">
<head>
<meta charset="utf-8">
<meta name="viewport" content="width=device-width, initial-scale=1">
<meta name="color-scheme" content="light dark">
<title>Bulletins</title>
<link rel="icon" href="assets/icon.svg">
<link rel="stylesheet" href="assets/app.css">
<script defer src="assets/app.js"></script>
</head>
<body${tabKey ? ` data-tab-key="${tabKey}"` : ""}>
${tabKey ? TAB_NOT_LOADED : '<noscript><p class="callout warn">The dashboard needs JavaScript.</p></noscript>'}
</body>
</html>
`,
});

export async function dashboardAsset(name: string): Promise<DashboardFile | null> {
  const type = ASSET_TYPES.get(name);
  return type ? { headers: headersFor(type), body: await readFile(join(FOLDER, name), "utf8") } : null;
}
