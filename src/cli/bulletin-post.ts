#!/usr/bin/env node
import { loadBuilt } from "./load-built.ts";
import { start } from "./start.ts";

type Post = typeof import("./earlier-post.ts");

start((loadBuilt(`${import.meta.dirname}/chunks/earlier-post.js`, "earlier-post") as Post).earlierPost);
