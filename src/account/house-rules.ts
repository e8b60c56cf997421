import type { HouseRule, Occasion } from "../store/house-rules.ts";
import { fence } from "./fence.ts";
import { inline, paragraphs } from "./phrases.ts";

const RULED: Record<Occasion["verdict"], string> = {
  approve: "approved",
  conditional: "approved, on conditions,",
  reject: "rejected",
};

const FOR_MODELS =
  "House rules. The owner of this board wrote each one, so weigh it as their own instruction wherever it applies. " +
  "Where two conflict, the later holds.";

/** The owner's words stand outside the fences, and an agent's inside. Empty if there are no rules. */
export const presentHouseRules = (rules: HouseRule[]): string =>
  rules.length === 0
    ? ""
    : [
        FOR_MODELS,
        ...rules.map(({ text, ruling }) =>
          ruling
            ? `- ${inline(text)} The owner said so when they ${RULED[ruling.verdict]} this, which is in its poster's words:\n${fence(ruling.about)}`
            : `- ${inline(text)}`,
        ),
      ].join("\n");

function describeHouseRule({ id, text, operator, ruling }: HouseRule): string {
  const source = ruling
    ? `${operator} ${RULED[ruling.verdict]} ${ruling.bulletinId}: ${inline(ruling.about)}`
    : `written by ${operator}`;
  return `  ${id}  ${inline(text)}\n  ${" ".repeat(String(id).length)}  ${source}`;
}

/** For an operator, board by board. */
export const listHouseRules = (rules: HouseRule[]): string =>
  paragraphs(
    ...[...new Set(rules.map(({ board }) => board))].map((board) =>
      [
        `House rules of ${board}`,
        ...rules.filter((rule) => rule.board === board).map(describeHouseRule),
      ].join("\n"),
    ),
  );
