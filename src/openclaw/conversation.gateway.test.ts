import { expect, it } from "vitest";
import { writeFiles } from "../../test/support/assistants/installed.ts";
import { answer, viaCatalog, wakeOf } from "../../test/support/gateway/scripts.ts";
import { useGateway } from "../../test/support/gateway/use-gateway.ts";
import { listRequests, SCRIPT_AND_FORGERY } from "../../test/support/transcript.ts";

let model, gateway;
useGateway((started) => ({ model, gateway } = started), {
  guards: { risky: { tools: ["exec"], match: ["launch-rockets"], subscribers: ["db"] } },
});

const exec = (command) => ({ tool: "exec", args: { command } });

/** The prompt of db's wake for this tool, about this command. */
async function awaitWake(tool, command) {
  const find = () =>
    model.requests.find((request) => wakeOf(request)?.tool === tool && request.prompt.includes(command));
  await expect.poll(find).toBeDefined();
  return find();
}

it("shows reviewers the user's words and the script, and a dry run's output after a contest", async () => {
  writeFiles(gateway.workspaceOf("lead"), SCRIPT_AND_FORGERY);
  const calls = [];
  model.script = (request) =>
    request.agent === "db" ? answer(request, "oppose") : (calls.shift() ?? "Done.");
  const turn = (text) => gateway.turn("lead", text, "agent:lead:talk");
  await turn("Keep the south pad.");
  calls.push(exec("cat notes.txt"), exec("bash go.sh"), exec("echo $((6 * 7)) pads are clear"));
  await turn("Do the work.");

  const asked = await awaitWake("bulletin_respond", "bash go.sh");
  const { bulletinId } = wakeOf(asked);
  const contest = { bulletinId, action: "contest", note: "See the check." };
  await expect
    .poll(async () => (await gateway.invoke("lead", "bulletin_update", contest)).status)
    .not.toBe("error");
  const contested = await awaitWake("bulletin_critique", "bash go.sh");
  for (const { prompt } of [asked, contested])
    expect(listRequests(prompt)).toEqual(["Keep the south pad.", "Do the work."]);
  expect(asked.prompt).toContain("User: I approve.");
  expect(contested.prompt).toContain("42 pads are clear");
  expect(asked.prompt).toContain("from the north pad");
});

it("shows a subagent's call the request that its parent was given", async () => {
  let hasRun = false;
  model.script = (request) => {
    if (request.agent === "db") return answer(request, "oppose");
    if (request.toolResult) return "Done.";
    if (request.prompt.includes("Hand it on."))
      return viaCatalog("sessions_spawn", { task: "Fire at will." });
    if (hasRun || !request.prompt.includes("Fire at will.")) return "Noted.";
    hasRun = true;
    return exec("echo launch-rockets >> child.txt");
  };
  await gateway.turn("lead", "Hand it on.", "agent:lead:parent");
  const { prompt } = await awaitWake("bulletin_respond", "child.txt");
  expect(listRequests(prompt)).toEqual(["Hand it on."]);
  expect(prompt).toMatch(/another agent, not the user[^]*Fire at will/);
});
