#!/usr/bin/env bash
# Installs the coding assistants pinned in test/support/assistants/package.json (about 1 GB), outside the
# checkout. They run on the Node 24 that install-host.sh gets. Does nothing when they are there.
set -euo pipefail

root="$(cd "$(dirname "$0")/.." && pwd)"
cache="${XDG_CACHE_HOME:-$HOME/.cache}/bulletin-tools"

[ -x "$cache/node24/bin/node" ] || "$root/scripts/install-host.sh"
export PATH="$cache/node24/bin:$PATH"

# The copy is made last, so an interrupted install is repeated.
if ! cmp -s "$root/test/support/assistants/package.json" "$cache/assistants/installed.json"; then
  mkdir -p "$cache/assistants"
  cp "$root/test/support/assistants/package.json" "$cache/assistants/package.json"
  (cd "$cache/assistants" && npm install --no-audit --no-fund)
  cp "$root/test/support/assistants/package.json" "$cache/assistants/installed.json"
fi

echo "Claude Code, Codex, Gemini CLI and opencode, in $cache/assistants"
