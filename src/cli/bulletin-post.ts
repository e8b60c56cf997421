#!/usr/bin/env node
import { earlierPost } from "./earlier-post.ts";
import { start } from "./start.ts";

await start(earlierPost);
