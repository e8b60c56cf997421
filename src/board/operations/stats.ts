import { plural } from "../../account/phrases.ts";
import { FILTERS, scopeOf } from "../arguments/filters.ts";
import { defineOperation } from "../operation.ts";
import { computeStatistics } from "../../reports/statistics.ts";
import { nameDamaged } from "../../text/damage.ts";

export const stats = defineOperation({
  description: "Outcomes by protocol, wakes, tokens and cost by day, and how each agent answers.",
  access: "read",
  fields: FILTERS,
  resultSchema: async () => (await import("../../reports/schemas.ts")).StatisticsSchema,
  async run(context, filters) {
    const { damaged = [], ...statistics } = await computeStatistics(
      context.board.store,
      await scopeOf(context, filters),
    );
    const { posted, open, closed } = statistics.total;
    const message = `${plural(posted, "bulletin")}: ${open} open, ${closed} closed.`;
    return nameDamaged(
      { message, ...statistics },
      damaged.map((id) => ({ id })),
    );
  },
});
