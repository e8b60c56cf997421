import { critique, respond } from "./answer.ts";
import { exportPage } from "./export.ts";
import { list } from "./list.ts";
import { retry, rule, unsubscribe } from "./operator-acts.ts";
import { outbox, resend } from "./outbox.ts";
import { overview } from "./overview.ts";
import { pause, resume } from "./pause.ts";
import { post } from "./post.ts";
import { stats } from "./stats.ts";
import { timeline } from "./timeline.ts";
import { update } from "./update.ts";
import { wait } from "./wait.ts";

/** Every surface is made from this table. */
export const operations = {
  post,
  respond,
  critique,
  list,
  update,
  wait,
  rule,
  unsubscribe,
  retry,
  pause,
  resume,
  outbox,
  resend,
  timeline,
  overview,
  stats,
  export: exportPage,
};

/** The operations that agents get as tools, each named `bulletin_<operation>`. */
export const TOOLS = ["post", "respond", "critique", "list", "update"] as const;
