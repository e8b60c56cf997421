import { once } from "node:events";
import { existsSync, mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { createServer } from "node:net";
import { homedir, tmpdir } from "node:os";
import { join } from "node:path";
import { execa } from "execa";
import { vi } from "vitest";

const CACHE = join(process.env.XDG_CACHE_HOME ?? join(homedir(), ".cache"), "bulletin-tools");
const [OLLAMA, LLAMA, PYTHON] = ["ollama/bin/ollama", "llama/bin/llama-server", "llama/bin/python"].map(
  (path) => join(CACHE, path),
);

async function findPort() {
  const server = createServer().listen(0, "127.0.0.1");
  await once(server, "listening");
  const { port } = server.address();
  await once(server.close(), "close");
  return port;
}

/**
 * Real Ollama and llama.cpp servers on loopback, with an empty home. Their models always answer `align`, and take
 * a token for each byte. `contexts` names Ollama's models, with the context that each was trained on.
 */
export async function startRealServers(contexts, llamaContext) {
  if (![OLLAMA, LLAMA].every(existsSync))
    throw new Error("The model servers are not installed. Run scripts/install-model-servers.sh.");
  const home = mkdtempSync(join(tmpdir(), "bulletin-models-"));
  const [ollamaPort, llamaPort] = [await findPort(), await findPort()];
  const [ollama, llama] = [ollamaPort, llamaPort].map((port) => `http://127.0.0.1:${port}`);
  // Without OLLAMA_NO_CLOUD, Ollama calls its maker.
  const env = { HOME: home, PATH: "/usr/bin:/bin", OLLAMA_HOST: ollama, OLLAMA_NO_CLOUD: "1" };
  const run = execa({ cwd: home, env, extendEnv: false });
  const makeModel = (name, context) =>
    run(PYTHON, [join(import.meta.dirname, "make-model.py"), name, `${context}`]);
  const servers = [];

  async function serve(program, args, healthUrl) {
    servers.push(run(program, args, { reject: false, stdio: "ignore" }));
    await vi.waitUntil(
      () =>
        fetch(healthUrl).then(
          ({ ok }) => ok,
          () => false,
        ),
      { timeout: 120_000, interval: 200 },
    );
  }
  async function close() {
    for (const server of servers) server.kill();
    await Promise.all(servers);
    rmSync(home, { recursive: true, force: true });
  }

  try {
    await serve(OLLAMA, ["serve"], ollama);
    for (const [name, context] of Object.entries(contexts)) {
      await makeModel(`${name}.gguf`, context);
      const lines = [
        `FROM ./${name}.gguf`,
        'TEMPLATE "{{ .System }} {{ .Prompt }}"',
        "PARAMETER num_thread 1",
      ];
      writeFileSync(join(home, "Modelfile"), lines.join("\n"));
      await run(OLLAMA, ["create", name]);
    }
    await makeModel("llama.gguf", llamaContext);
    const flags = `-m llama.gguf --host 127.0.0.1 --port ${llamaPort} -c ${llamaContext} -np 1 -t 1 --offline --no-webui`;
    await serve(LLAMA, flags.split(" "), `${llama}/health`);
  } catch (error) {
    await close();
    throw error;
  }
  return { ollama, llama, close };
}
