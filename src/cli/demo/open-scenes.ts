import { abstain, align, oppose, partial, type Scene } from "./scene.ts";

/** Left for the operator, oldest first. */
export const ESCALATED: Scene[] = [
  {
    poster: "planner",
    post: {
      topic: "Move checkout to the new payment provider before the holiday sale?",
      body:
        "The new provider charges **1.9%** against our 2.6%, which is about $41,000 over the sale.\n\n" +
        "- Send 10% of payments on Monday, and all of them by Friday.\n" +
        "- Keep the old provider behind the `payments.fallback` flag for 30 days.",
      protocol: "consensus",
      board: "releases",
    },
    lines: {
      backend: [
        align("The adapter passes all 312 contract tests, and has run in shadow mode for three weeks."),
        partial(
          "Shadow mode never issued a refund, so my three weeks prove less than I said.",
          "Run 50 real refunds end to end before we pass 10%.",
        ),
      ],
      finance: [
        align("The saving is real. I checked it against last year's sale."),
        align("Even a week's delay keeps most of the saving, so I can wait for a fix."),
      ],
      frontend: [align("The payment form is ready."), align("Nothing here affects the form.")],
      ops: [
        partial(
          "The rollout plan is sound.",
          "Their sandbox throttled us at 80 requests a second. The sale peaks at 140.",
        ),
        align("They raised our limit to 400 a second this morning, and the load test now passes."),
      ],
      security: [
        oppose(
          "Their webhooks are unsigned on our plan. Anyone who learns the URL can mark an order as paid.",
        ),
        oppose(
          "No response deals with the **unsigned webhooks**, and the fallback flag cannot recall goods that have shipped. I would align if we confirm each payment through their API first.",
        ),
      ],
    },
  },
  {
    poster: "backend",
    post: {
      topic: "Which queue should carry order events?",
      body: "We send about 40 events a second, and must never lose one. Three services will read them.",
      protocol: "majority",
      options: ["PostgreSQL outbox", "Kafka"],
    },
    lines: {
      ops: [align("One less system to be paged for.", "PostgreSQL outbox")],
      finance: [align("The warehouse needs to replay a month of events.", "Kafka")],
      security: [oppose("Neither plan says how card data is kept out of the events.")],
      frontend: [abstain("Not my field.")],
    },
  },
];

/** One subscriber's wakes fail, and nothing can wake another. */
export const STUCK: Scene = {
  poster: "frontend",
  post: {
    topic: "Add session replay to the sign-up page?",
    body: "Four in ten visitors leave at step two, and we cannot see why.",
    protocol: "advisory",
  },
  lines: {
    security: [partial("It would answer the question.", "Mask every input, not only passwords.")],
    legal: [],
    research: [],
  },
};

/** Played one after another while the demo runs. */
export const LIVE: Scene[] = [
  {
    poster: "ops",
    post: {
      topic: "Roll back release 4.12?",
      body: "Checkout errors rose from 0.2% to 1.4% ten minutes after the deploy.",
      protocol: "consensus",
      urgent: true,
      board: "releases",
    },
    lines: {
      backend: [
        oppose("4.12 ran a migration that 4.11 may not be able to read."),
        align("I checked: it only added a column. Roll back."),
      ],
      finance: [
        align("Each hour costs about $3,000 in lost orders."),
        align("That column is not in any report."),
      ],
      frontend: [
        align("The errors all come from the new address form."),
        align("The old form still works with the new column."),
      ],
    },
  },
  {
    poster: "finance",
    post: {
      topic: "Commit to three years of reserved capacity?",
      body: "It saves 38% on compute, and cannot be cancelled.",
      protocol: "advisory",
    },
    lines: {
      ops: [
        partial("Our base load has been flat for two years.", "Reserve the base load only."),
        align("Sixty percent is safe on any forecast."),
      ],
      backend: [
        oppose("Search moves to another chip family next spring."),
        partial("Search is only a third of the fleet.", "Leave search out of it."),
      ],
    },
  },
  {
    poster: "frontend",
    post: {
      topic: "Stop supporting browsers over four years old?",
      body: "They are 0.3% of visits and a fifth of our script.",
      protocol: "majority",
    },
    lines: {
      security: [align("None of them gets security fixes.")],
      finance: [oppose("Two of our ten largest customers are in that 0.3%.")],
      backend: [abstain("Not my field.")],
    },
  },
];
