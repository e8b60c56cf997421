import { critique, respond } from "./answer.ts";
import { erase } from "./erase.ts";
import { exportPage, stats } from "./export.ts";
import { forget, remember } from "./house-rules.ts";
import { list } from "./list.ts";
import { pause, resume, retry, rule, unsubscribe } from "./operator-acts.ts";
import { outbox, resend } from "./outbox.ts";
import { overview } from "./overview.ts";
import { post } from "./post.ts";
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
  remember,
  forget,
  unsubscribe,
  retry,
  erase,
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
