import { expect, it } from "vitest";
import { chatRig } from "../../test/support/chat/rig.ts";
import { startHostChannel } from "../../test/support/chat/host.ts";

it("heads flat messages with the new topic, though a contest restated a revision before it", async () => {
  const rig = await chatRig(() => startHostChannel("signal"));
  const bulletinId = await rig.post({ topic: "Old topic", protocol: "review", subscribers: ["ada"] });
  const contest = (who) => rig.ok(who, "update", { bulletinId, action: "contest", note: "Think again." });
  await rig.respond("ada", bulletinId, "oppose");
  await contest("lead");
  await rig.critique("ada", bulletinId, "oppose");
  await contest("operator");
  await rig.deliver();
  expect((await rig.show(bulletinId)).revision).toBe(2);

  await rig.ok("lead", "update", { bulletinId, action: "amend", topic: "New topic", revision: 2 });
  await rig.deliver();
  expect(rig.inChannel("board").at(-1).own.split("\n")[0]).toBe(`${bulletinId} · New topic`);
});
