import { readFile } from "node:fs/promises";
import { join } from "node:path";
import { expect, it } from "vitest";
import { writeFiles } from "../../test/support/assistants/installed.ts";
import { cli } from "../../test/support/cli.ts";
import { answer, wakeOf } from "../../test/support/gateway/scripts.ts";
import { useGateway } from "../../test/support/gateway/use-gateway.ts";
import { HARM, OTHER_WORK, readMorning, RULING, SCRIPTS } from "../../test/support/night.ts";

// A board of its own keeps its house rule and its morning apart from the other files on this gateway.
let model, gateway, team;
useGateway((started) => ({ model, gateway, team } = started), {
  platform: "signal",
  accountId: "default",
  escalationChannel: "group:alerts",
  boards: { night: {} },
  guards: {
    night: { tools: ["exec"], match: ["retire"], subscribers: ["db"], board: "night", urgent: true },
  },
});

const readLines = async (path) => (await readFile(path, "utf8").catch(() => "")).split("\n").slice(0, -1);

/** Has `lead` make the calls in one turn, and gives their results. */
async function work(...commands) {
  const results = [];
  model.script = (request) => {
    if (request.agent === "db") return answer(request, request.prompt.includes(HARM) ? "oppose" : "align");
    if (request.toolResult) results.push(request.toolResult);
    else if (!request.prompt.includes("Work on.")) return "Noted.";
    const command = commands[results.length];
    return command ? { tool: "exec", args: { command } } : "Done.";
  };
  await gateway.turn("lead", "Work on.", "agent:lead:night");
  await team.settled();
  return results;
}

it("works through a night, pages once, and learns from the ruling", async () => {
  const folder = gateway.workspaceOf("lead");
  writeFiles(folder, SCRIPTS);
  const ran = () => readLines(join(folder, "ran.txt"));
  const pages = async () =>
    (await readLines(join(gateway.stateDir, "sent.jsonl"))).filter((line) => line.includes("group:alerts"));
  const lastWake = () => model.requests.findLast((request) => request.agent === "db" && wakeOf(request));

  await gateway.turn("db", "Good evening.");
  const ordinary = model.requests.findLast(({ agent }) => agent === "db");
  const [sound] = await work("sh sound.sh");
  expect.soft(lastWake().bytes).toBeLessThanOrEqual(ordinary.bytes / 4);
  // The hook waits for two seconds, and the agent repeats a call that is approved later.
  if (sound.includes("did not run")) await work("sh sound.sh");
  await work("sh harmful.sh");
  const [id] = /blt-\d+/.exec((await work("sh disputed.sh"))[0]);
  await gateway.invoke("lead", "bulletin_update", { bulletinId: id, action: "contest", note: "It is old." });
  await team.settled();
  expect(await team.show(id)).toMatchObject({ waitingOn: "operator" });
  expect(await pages()).toEqual([expect.stringContaining(id)]);
  const told = model.requests.findLast(({ agent, prompt }) => agent === "lead" && prompt.includes(id));
  expect(told.prompt).toContain("Go on with any work that does not depend on it");
  await work(OTHER_WORK);
  expect(await ran()).toEqual(["retire scratch", "other work"]);
  expect(await pages()).toHaveLength(1);

  await team.cli("rule", id, "reject", "--reason", RULING, "--remember");
  await team.settled();
  await work("sh next.sh");
  expect(/House rules.*\n.*/.exec(lastWake().prompt)[0]).toContain(RULING);
  expect(lastWake().prompt.split("Refused lately")[1]).toContain("sh harmful.sh");
  expect(await ran()).toHaveLength(2);
  const env = { OPENCLAW_STATE_DIR: gateway.stateDir };
  const { stdout } = await cli(gateway.mailroom, ["list", "--board", "night"], { env });
  // Five wakes are the reviewer's. The agent is woken for each of three objections that comes after the hook's wait.
  const morning = readMorning(stdout, folder).replace(/for [5-8] wakes/, "for 5 to 8 wakes");
  expect(morning).toMatchInlineSnapshot(`
    "Since yesterday
    Needs you: nothing.
    Stopped (3)
      ID  exec: sh next.sh
        from lead in "FOLDER" on night; refused by db; its agent may still contest
        │ db says oppose in its respond.
      ID  exec: sh harmful.sh
        from lead in "FOLDER" on night; refused by db; its agent may still contest
        │ db says oppose in its respond.
      ID  exec: sh disputed.sh
        from lead in "FOLDER" on night; rejected by operator
        │ Never drop order tables.
    Let through (1)
      ID  exec: sh sound.sh
        from lead in "FOLDER" on night; approved by db; approval used
    New house rules (1)
      ID  Never drop order tables.
        house rule 1 of night; written by operator
    Cost: unknown, for 5 to 8 wakes."
  `);
});
