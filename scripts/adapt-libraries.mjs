import { isBuiltin } from "node:module";

// The MCP library's validator for Node compiles code as it runs. Its other one does not.
const MCP_SHIMS = `
  export { CfWorkerJsonSchemaValidator as DefaultJsonSchemaValidator } from "@modelcontextprotocol/server/validators/cf-worker";
  export { default as process } from "node:process";
`;

// We upload no files, and this is the only function of the module that other calls to Slack use.
const SLACK_UPLOADS = "exports.warnIfNotUsingFilesUploadV2 = () => {};";

/** An esbuild plugin. It lets bundled libraries load, and leaves out the parts that the host's audit reports. */
export const adaptLibraries = (installed) => ({
  name: "adapt-libraries",
  setup(bundler) {
    // An ES module has no `require`, so what is not bundled must be imported.
    bundler.onResolve({ filter: /^[@a-z]/ }, ({ path, kind }) =>
      kind === "require-call" && (isBuiltin(path) || installed.includes(path))
        ? { path, namespace: "imported" }
        : undefined,
    );
    bundler.onLoad({ filter: /./, namespace: "imported" }, ({ path }) => ({
      contents: `import imported from "${path}"; module.exports = imported;`,
    }));
    bundler.onLoad({ filter: /modelcontextprotocol.server.dist.shimsNode\.mjs$/ }, () => ({
      contents: MCP_SHIMS,
    }));
    bundler.onLoad({ filter: /slack.web-api.dist.file-upload\.js$/ }, () => ({ contents: SLACK_UPLOADS }));
  },
});
