import type { Risk } from "../../config/settings.ts";
import { deletesFiles, type Homes } from "./deletions.ts";
import { losesWork } from "./git.ts";
import type { Command } from "./reading.ts";
import { PLAIN_PROGRAMS } from "./runs.ts";
import { wipesData } from "./statements.ts";
import { wordSet } from "./words.ts";

/**
 * A risk, the programs that have it, their verbs, and an argument that must be there too. An empty column stands
 * for any. A verb is a regular expression for an operand, several in a row, or a part of one between colons.
 */
type Rule = [risk: Risk, programs: string, verbs: string, argument?: RegExp];

const CLOUDS = `aws gcloud gsutil bq az azd doctl hcloud linode-cli oci ibmcloud openstack scw eksctl heroku fly flyctl
  vercel netlify wrangler firebase supabase railway s3cmd mc rclone azcopy`;
const PROVISIONERS = "terraform tofu terragrunt pulumi cdk cdktf sam serverless sls sst helmfile";
const ENGINES = "docker podman nerdctl docker-compose podman-compose";
const PACKAGERS =
  "npm pnpm yarn bun gem nuget dotnet twine maturin helm oras crane cabal pod conan choco buildah";

// oxfmt-ignore
const RULES: Rule[] = [
  ["git", "gh glab", "merge|close", /^(?:-d|--delete-branch|--remove-source-branch)$/],
  ["git", "gh", "repo sync", /^--force$/],

  ["data", "", "(?:\\w+[-_])?(?:drop|truncate|flush|wipe)(?:[-_]?(?:all|db|database))?"],
  ["data", "", "(?:db|database|migrate|migrations?|schema|pg|ecto)[ :._-](?:drop|reset|purge|fresh|refresh|clean|delete|destroy)"],
  ["data", "", "reset[ :_-]?(?:db|database)|schema:load|undo:all|downgrade base|migrate \\S+ zero"],
  ["data", "", "rollback|down", /^--all$/],
  ["data", "", "", /^--(?:force-reset|accept-data-loss|full-refresh)$/],
  ["data", "rails python python3 django-admin flask", "", /\.(?:delete|destroy|drop)_all\b|\.all\(\)\.delete\(/],
  ["data", "curl http xh", "", /\/_delete_by_query\b/],
  ["data", "dropdb dropuser pg_dropcluster pg_resetwal", ""],
  ["data", "pg_restore mongorestore", "", /^(?:--clean|--drop|-[abd-zA-Z]*c[a-zA-Z]*)$/],
  ["data", "flyway goose rabbitmqctl", "clean|reset"],
  ["data", "etcdctl", "del", /^--(?:prefix|from-key)$/],

  ["publish", "", "(?:hex\\.)?(?:(?:un)?publish(?:\\w*(?:repository|sonatype|central|plugins?))?|yank|retire)"],
  ["publish", `${PACKAGERS} ${ENGINES}`, "push|upload|deprecate|dist-tag (?:add|rm)|nuget delete"],
  ["publish", ENGINES, "build|bake", /^--push$|push=true|type=registry/],
  ["publish", "mvn mvnw gradle gradlew lein rake", "deploy|deploy-file|release|uploadarchives"],
  ["publish", "gh glab", "release (?:create|upload|delete\\S*)"],
  ["publish", "cargo goreleaser", "release", /^(?:--execute|--clean)$/],
  ["publish", "semantic-release release-it np", ""],
  ["publish", "python python3", "setup.py (?:\\S+ )*upload"],

  ["infra", "", "delete|destroy|terminate|teardown|undefine|purge(?:_\\w+)?"],
  ["infra", "", "", /^--?(?:delete|purge)$/],
  ["infra", CLOUDS, "(?!list-|get-|show-|describe-)(?:\\w+-)?(?:delete|terminate|destroy|purge|remove|deregister)\\S*|\\S+-deletion|(?:close|release)-\\S+"],
  ["infra", CLOUDS, "rm|rb|del|untag|down|deploy(?! list| get)|deployments? (?:\\S+ )?(?:create|update)"],
  ["infra", CLOUDS, "(?:create|update)-stack|execute-change-set"],
  ["infra", CLOUDS, "sync|rsync|mirror|change-\\S+", /^(?:-d|--delete\S*|--remove)$|"DELETE"/],
  ["infra", "rclone", "sync"],
  ["infra", "hdfs hadoop", "", /^-rmr?$/],
  ["infra", "vercel", "", /^--prod$/],
  ["infra", PROVISIONERS, "(?:apply|destroy)(?:-all)?|deploy|up|down|update|sync|remove|(?<!config )rm|state push|taint|force-unlock"],
  ["infra", "kubectl oc k", "delete|drain|apply|replace"],
  ["infra", "kubectl oc k", "scale", /^--replicas=0$/],
  ["infra", "helm flux istioctl kubeadm", "(?<!plugin )(?:install|uninstall|upgrade|rollback|reset|del)"],
  ["infra", ENGINES, "prune|(?:volume|network|stack|service|machine) (?:rm|remove)|system reset"],
  ["infra", ENGINES, "rm|rmi|remove", /^(?:-[a-eg-uw-z]*[fv][a-z]*|--force|--volumes)$|^\$\(/],
  ["infra", ENGINES, "down", /^(?:-v|--volumes|--rmi.*)$/],
  ["infra", "restic borg", "forget|prune"],
  ["infra", "ansible-playbook wipefs mkfs lvremove vgremove blkdiscard", ""],
  ["infra", "dd", "", /^of=\/dev\/(?!null|zero|std)/],
  ["infra", "gh glab", "repo archive"],
  ["infra", "gh glab curl http xh az", "", /^(?:-X|--(?:method|request)=)?DELETE$/],
];

const TABLE = RULES.map(([risk, programs, verbs, argument]) => ({
  risk,
  programs: wordSet(programs),
  verbs,
  pattern: undefined as RegExp | undefined,
  argument,
}));

/** After one of these come names, and no more verbs. */
const LAST_VERB =
  /^(?:get|list|ls|describe|show|view|status|help|plan|preview|diff|test|add|install|create|search|cp|check|comment|invoke|wait|explain|can-i|(?:get|list|describe)-.*)$/;
/** A rule for any program leaves these out. Their operands are mostly names. */
const NO_VERBS = wordSet(
  `redis-cli mosquitto_pub pytest vitest jest mocha playwright go tsc eslint prettier rsync curl wget bulletin
   pip pip3 apt apt-get brew kubectl oc docker podman psql mysql sqlite3`,
);
const DRY_RUN =
  /^(?:--dry-?run(?:=(?!none|false).*)?|--?help|--what-if|-whatif|--(?:syntax-)?check|--snapshot)$/i;
/** To these, `-n` is a dry run. To most others it names something. */
const SHORT_DRY_RUN = wordSet("make just cargo rake");
/** These take several goals, and run each. */
const BUILDERS = wordSet("mvn mvnw gradle gradlew sbt make rake rails just");
const MOST_VERBS = 16;

export const isKnownProgram = (program: string): boolean =>
  /^(?:git|rm|rimraf|remove-item|rd|del|find|rsync|psql|mysql|sqlite3|redis-cli|mongosh|bulletin)$/.test(
    program,
  ) || TABLE.some(({ programs }) => programs.has(program));

/** The operands that could be verbs, with a space on either side of each. */
function listVerbs(program: string, args: string[]): string {
  const verbs: string[] = [];
  for (const [at, word] of args.entries()) {
    const mayBeValue = /^-[^=]*$/.test(args[at - 1] ?? "");
    if (/^[^\s-]\S{0,99}$/.test(word)) verbs.push(word.replace(/^\.\//, "").toLowerCase());
    if (verbs.length === MOST_VERBS || (LAST_VERB.test(word) && !mayBeValue && !BUILDERS.has(program))) break;
  }
  return ` ${verbs.join(" ")} `;
}

function listRuleRisks({ program, words }: Command): Risk[] {
  const args = words.slice(1);
  if (program === "" || PLAIN_PROGRAMS.has(program) || args.some((word) => DRY_RUN.test(word))) return [];
  if (args.at(-1) === "-h" || (SHORT_DRY_RUN.has(program) && args.includes("-n"))) return [];
  const verbs = listVerbs(program, args);
  if (program === "aws" && verbs.endsWith(" help ")) return [];
  const name = program.startsWith("mkfs.") ? "mkfs" : program;
  return TABLE.flatMap((rule) => {
    if (rule.programs.size > 0 ? !rule.programs.has(name) : NO_VERBS.has(name)) return [];
    // To these, `publish` means to send a message, or to build.
    if (rule.risk === "publish" && /^(?:aws|gcloud|dotnet)$/.test(name) && rule.programs.size === 0)
      return [];
    if (rule.argument && !args.some((word) => rule.argument?.test(word))) return [];
    return rule.verbs === "" || (rule.pattern ??= new RegExp(`[ :](?:${rule.verbs})[ :]`)).test(verbs)
      ? rule.risk
      : [];
  });
}

/** The risks of one command. What it starts has risks of its own. */
export function listRisks(command: Command, homes: Homes): Risk[] {
  const { program, words, folder, code, isBulk } = command;
  const risks = listRuleRisks(command);
  const deletesKeys =
    isBulk && /^(?:redis|valkey)-cli$/.test(program) && words.some((word) => /^(?:del|unlink)$/i.test(word));
  if (deletesKeys || code.some(({ language, text }) => language === "sql" && wipesData(text)))
    risks.unshift("data");
  if (deletesFiles(command, homes)) risks.unshift("files");
  if (program === "git" && losesWork(words, folder)) risks.unshift("git");
  return risks;
}
