import { clip } from "../common/clip.ts";
import { DEFAULT_BOARD } from "../config/settings.ts";
import { formatDollars } from "./bill.ts";
import { inline, listNames, plural } from "./phrases.ts";
import { gist } from "./quotes.ts";
import { labelResolution, labelUse, type Tone } from "./state.ts";
import type { Detail, Morning, MorningEntry, Summary } from "./views/schemas.ts";
import { listCounted } from "./votes.ts";

// The one account of the time since yesterday. The list, the digest and the dashboard only lay it out.

export const MORNING_TITLE = "Since yesterday";

/** In the order in which they are read. */
export const MORNING_PARTS = ["stopped", "letThrough", "other", "houseRules"] as const;
export type MorningPart = (typeof MORNING_PARTS)[number];

const HEADINGS: Record<MorningPart, { title: string; tone: Tone }> = {
  stopped: { title: "Stopped", tone: "bad" },
  letThrough: { title: "Let through", tone: "good" },
  other: { title: "Also closed", tone: "plain" },
  houseRules: { title: "New house rules", tone: "active" },
};

const EXCERPT_CHARS = 200;
const MOST_NAMES = 4;

export const excerptOf = (text: string): string => clip(text.replace(/\s+/g, " ").trim(), EXCERPT_CHARS);

/** Takes a bulletin that has closed, or a held call that has gone back to its agent. */
export function sortIntoPart({
  status,
  approved,
  verdict,
  resolution,
  heldCall,
  claim,
}: Summary): MorningPart {
  // A claim lets nothing through and stops nothing. Its parent does.
  if (claim) return "other";
  if (approved) return "letThrough";
  const isRefused = verdict === "reject" || resolution === "rejected" || heldCall?.stopped;
  return isRefused || status === "open" ? "stopped" : "other";
}

const describePlace = ({ createdBy, heldCall, board }: Summary): string =>
  `from ${createdBy}${heldCall?.cwd ? ` in ${inline(heldCall.cwd)}` : ""}${board === DEFAULT_BOARD ? "" : ` on ${board}`}`;

/** Such as a diff's repository and commits, without which "Is this safe?" says nothing. */
const describeMaterial = ({ attachments }: Summary): string[] =>
  attachments.flatMap(({ about }) => (about ? `about ${inline(about)}` : [])).slice(0, 1);

/** An operator's word decides, and otherwise the first objection does. */
function findRefusal({ takenBack, closedBy, standing }: Detail): { by: string; reason: string | null } {
  if (takenBack) return { by: `approval taken back by ${takenBack.by}`, reason: takenBack.note };
  if (closedBy?.verdict) return { by: `rejected by ${closedBy.name}`, reason: closedBy.note };
  const names = [...new Set(standing.map(({ agentId }) => agentId))];
  const [first] = standing;
  return {
    by: `refused by ${listNames(names, MOST_NAMES) || "its voters"}`,
    reason: first ? gist(first) : null,
  };
}

function describeApprovers(detail: Detail): string {
  const { closedBy, choice } = detail;
  const backers = listCounted(detail)
    .filter(
      ({ position }) => position === "align" || (position === "partial" && detail.conditions.length > 0),
    )
    .filter((answer) => answer.choice === choice)
    .map(({ agentId }) => agentId);
  const who = closedBy?.verdict ? `${closedBy.name}'s ruling` : listNames(backers.toSorted(), MOST_NAMES);
  return `approved${who && ` by ${who}`}${choice === null ? "" : `, choosing ${inline(choice)}`}`;
}

function labelOtherEnd({ approved, resolution, openConditions, claim }: Summary): string {
  if (claim) return `a claim that a condition is met, ${approved ? "confirmed" : "not confirmed"}`;
  if (resolution === "advised") return "advised";
  if (openConditions > 0) return `not approved yet (${plural(openConditions, "open condition")})`;
  return `not approved (${labelResolution(resolution ?? "closed").label})`;
}

/** One bulletin's line. A reason may quote a held call's evidence, so only some readers get it. */
export function writeEntry(detail: Detail, showsReasons: boolean): MorningEntry {
  const entry = (facts: (string | false)[], reason: string | null = null): MorningEntry => ({
    bulletinId: detail.id,
    subject: excerptOf(detail.topic),
    facts: [describePlace(detail), ...facts, ...describeMaterial(detail)].filter(Boolean).join("; "),
    reason: showsReasons && reason ? excerptOf(reason) : null,
  });
  const part = sortIntoPart(detail);
  if (part === "other") return entry([labelOtherEnd(detail)]);
  if (part === "letThrough") {
    const use = labelUse(detail);
    const objectors = detail.standing
      .filter(({ position }) => position === "oppose")
      .map(({ agentId }) => agentId);
    const against = objectors.length > 0 && `opposed by ${listNames(objectors, MOST_NAMES)}`;
    return entry([describeApprovers(detail), against, use !== null && `approval ${use}`]);
  }
  const { by, reason } = findRefusal(detail);
  return entry([by, detail.status === "open" && "its agent may still contest"], reason);
}

/** Null if there are none. `unreachable` and `faults` are counted only where the board's health is shown too. */
export function describeNeeds(
  needs: Morning["needs"] & { unreachable?: number; faults?: number },
): string | null {
  const { decisions, lateObjections, conditional, deadLetters, unreachable = 0, faults = 0 } = needs;
  const parts = [
    decisions > 0 && `${plural(decisions, "decision")} to make`,
    lateObjections > 0 && `${plural(lateObjections, "approval")} objected to`,
    conditional > 0 && `${plural(conditional, "bulletin")} with open conditions`,
    unreachable > 0 && `${plural(unreachable, "agent")} out of reach`,
    deadLetters > 0 && plural(deadLetters, "dead letter"),
    faults > 0 && `${plural(faults, "fault")} to mend`,
  ].filter((part) => part !== false);
  return parts.length > 0 ? `${new Intl.ListFormat("en").format(parts)}.` : null;
}

function describeCost({ wakes, cost, unmetered }: Morning): string {
  if (cost === null) return `Cost: unknown, for ${plural(wakes, "wake")}.`;
  return `Cost: ${unmetered > 0 ? "at least " : ""}${formatDollars(cost)}, for ${plural(wakes, "wake")}.`;
}

export interface MorningAccount {
  needs: string;
  /** Only those that hold something. A title says if its entries are not all. */
  sections: { title: string; tone: Tone; entries: MorningEntry[] }[];
  /** What it cost, and what the account leaves out. */
  closing: string[];
}

export function tellMorning(morning: Morning): MorningAccount {
  const sections = MORNING_PARTS.map((part) => {
    const { count, entries } = morning[part];
    const { title, tone } = HEADINGS[part];
    const total = morning.countedOnly === null || part === "houseRules" ? count : `at least ${count}`;
    const shown = entries.length < count ? `the latest ${entries.length} of ${total}` : total;
    return { title: `${title} (${shown})`, tone, entries };
  });
  return {
    needs: `Needs you: ${describeNeeds(morning.needs) ?? "nothing."}`,
    sections: sections.filter(({ entries }) => entries.length > 0),
    closing: [
      morning.wakes > 0 && describeCost(morning),
      morning.countedOnly !== null &&
        `Only the latest ${morning.countedOnly} bulletins were read for this account.`,
    ].filter((line) => line !== false),
  };
}
