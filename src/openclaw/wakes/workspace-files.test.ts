import { expect, it } from "vitest";
import { removeTemplate } from "./focus.ts";

const TEMPLATE =
  "# Workspace\n\nHello.\n\n## Memory\n\nTake notes.\n\n## Red lines\n\n- Ask first.\n\n## Tools\n\nUse them.\n";

it("leaves nothing of an untouched template, however it was saved", () => {
  expect(removeTemplate(`\uFEFF${TEMPLATE.replaceAll("\n", " \r\n")}`, TEMPLATE)).toBe("");
});

it("keeps an edited paragraph whole, under its headings", () => {
  const edited = TEMPLATE.replace("- Ask first.", "- Ask first.\n- Back up.");
  expect(removeTemplate(edited, TEMPLATE)).toBe("# Workspace\n\n## Red lines\n\n- Ask first.\n- Back up.");
});
