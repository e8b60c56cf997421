import { expect, it } from "vitest";
import { Pacer } from "./timed-call.ts";

const pace = { key: "a", count: 2, perMs: 1000 };

it("allows a burst, then a turn as each earlier one ages", () => {
  const pacer = new Pacer();
  expect([0, 100, 200, 1000, 1100].map((nowMs) => pacer.take(pace, nowMs))).toEqual([0, 0, 800, 0, 0]);
});

it("tells those who wait to come back one after another", () => {
  const pacer = new Pacer();
  expect([0, 0, 0, 0, 0].map((nowMs) => pacer.take(pace, nowMs))).toEqual([0, 0, 1000, 1500, 2000]);
});

it("holds one channel and no other", () => {
  const pacer = new Pacer();
  pacer.block(pace, 5000);
  expect([pacer.take(pace, 1000), pacer.take({ ...pace, key: "b" }, 1000), pacer.take(pace, 5000)]).toEqual([
    4000, 0, 0,
  ]);
});
