import { expect, it } from "vitest";
import { findChannels } from "../board/access/channels.ts";
import { testBoard } from "../../test/support/board.ts";
import { cli } from "../../test/support/cli.ts";

const ADA = { members: ["ada"] };
const QUESTION = { topic: "Pay?", body: "Secret.", subscribers: ["ada"] };
const withOps = ({ boards, ...top }) => ({
  bulletinBoardChannel: "shared",
  ...top,
  boards: { ops: { members: ["ada", "bo"], required: [] }, ...boards },
});

it.each([
  ...[
    { member: ["ada"] },
    { memebrs: "ada" },
    { private: true },
    { people: ["ada"] },
    { members: null },
    { members: " " },
    { members: true },
    { members: "${UNSET}" },
    { ...ADA, requierd: ["ada"] },
    { required: [""] },
    { settings: ADA },
    ["ada"],
  ].map((hr) => ["hr", { boards: { hr } }]),
  ["hr", { boards: { hr: {}, ...ADA } }],
  ["hr", { boards: { hr: {} }, ...ADA }],
  ["hr", { board: { hr: ADA } }],
  ["hr", { hr: ADA }],
  ["general", { bords: { general: ADA } }],
  ["general", { boards: { general: { member: ["ada"] } } }],
  ["general", { required: ["ada"] }],
])("closes %s, and says why, for %j", async (board, settings) => {
  const t = testBoard({ settings: withOps({ boards: { hr: ADA } }) });
  const bulletinId = await t.post({ ...QUESTION, board }, "operator");
  t.configure(withOps(settings));
  const why = expect.stringContaining(`"${board}" is closed to agents`);

  for (const who of ["ada", "eve"]) {
    expect((await t.call(who, "list", { bulletinId })).code).toBe("unknown_bulletin");
    expect((await t.call(who, "post", { ...QUESTION, board })).code).toBe("unknown_board");
  }
  expect(findChannels(t.board.settings(), board).bulletinBoardChannel).toBeNull();
  expect((await t.call("operator", "post", { ...QUESTION, board })).message).toEqual(why);
  expect((await t.ok("operator", "overview")).closedBoards).toContainEqual(why);
  expect(t.problems).toContainEqual(why);
  expect((await t.ok("operator", "list", { board })).count).toBe(1);
  await t.post({ ...QUESTION, board: "ops", subscribers: ["bo"] }, "ada");

  t.configure(withOps({ boards: { hr: ADA } }));
  expect((await t.show(bulletinId, "ada")).topic).toBe("Pay?");
});

it("has doctor fail on a doubtful key, and leaves a board with a harmless one open", async () => {
  const t = testBoard({
    settings: { boards: { hr: { member: ["ada"] }, ops: { description: "Ops", seald: true } } },
  });
  const { findings } = (await cli(t.home, ["doctor", "--json"])).json();
  expect(findings.filter(({ code }) => code === "doubtful_access")).toMatchObject([{ level: "error" }]);
  await t.post({ board: "ops" });
});

it("reads a full-width name as the same name, in settings and in arguments", async () => {
  const boards = { ｈｒ: { ｍｅｍｂｅｒｓ: "ｌｅａｄ，ａｄａ，ＳＥＣ", required: ["ｓｅ\u200bｃ"] } };
  const t = testBoard({ settings: { boards } });
  const id = await t.post({ board: "HR", subscribers: ["Ａｄａ"] });
  expect(await t.show(id, "sec")).toMatchObject({ board: "ｈｒ", subscribers: ["ada", "sec"] });
  expect(t.board.settings().warnings).toEqual([]);
});
