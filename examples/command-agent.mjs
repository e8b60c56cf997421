// A subscriber that needs no model: it opposes any plan that would lose data.
// In bulletin-config.json:  agents: { dba: { command: ["node", "/path/to/command-agent.mjs"] } }
import { execFileSync } from "node:child_process";
import { text } from "node:stream/consumers";

const { BULLETIN_EVENT, BULLETIN_ID } = process.env;

// A model would be given this prompt. A program is better served by the bulletin's fields.
await text(process.stdin);

if (BULLETIN_EVENT !== "outcome") {
  // The environment says which mailroom this is, and which agent we are.
  const shown = execFileSync("bulletin", ["show", "--json", "--", BULLETIN_ID], { maxBuffer: Infinity });
  const [{ body, options }] = JSON.parse(shown).bulletins;
  const [danger] = /\b(drop\s+(table|column)|truncate)\b/i.exec(body) ?? [];
  let answer = { position: "align", response: "I found no statement that loses data." };
  if (options.length > 0)
    answer = { position: "abstain", response: "I check SQL, and cannot weigh options." };
  if (danger)
    answer = { position: "oppose", response: `"${danger}" loses data. Rename first, and remove later.` };
  console.log(JSON.stringify(answer));
}
