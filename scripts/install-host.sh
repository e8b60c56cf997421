#!/usr/bin/env bash
# Installs what the gateway tests need, outside the checkout: Node 24 from conda-forge, and the
# OpenClaw release pinned in test/support/gateway/host/package.json. Does nothing when both are there.
set -euo pipefail

root="$(cd "$(dirname "$0")/.." && pwd)"
cache="${XDG_CACHE_HOME:-$HOME/.cache}/bulletin-tools"

if [ ! -x "$cache/node24/bin/node" ]; then
  if ! command -v micromamba >/dev/null; then
    echo "The gateway tests get Node 24 with micromamba, which is not on PATH." >&2
    echo "Install micromamba, or link a Node 24.16 installation to $cache/node24." >&2
    exit 1
  fi
  micromamba create --yes --quiet --prefix "$cache/node24" --channel conda-forge 'nodejs>=24.16,<25'
fi
export PATH="$cache/node24/bin:$PATH"

# The copy is made last, so an interrupted install is repeated.
if ! cmp -s "$root/test/support/gateway/host/package.json" "$cache/host/installed.json"; then
  mkdir -p "$cache/host"
  cp "$root/test/support/gateway/host/package.json" "$cache/host/package.json"
  (cd "$cache/host" && npm install --no-audit --no-fund)
  cp "$root/test/support/gateway/host/package.json" "$cache/host/installed.json"
fi

echo "OpenClaw $(node -p 'require(process.argv[1]).version' "$cache/host/node_modules/openclaw/package.json") on Node $(node --version), in $cache"
