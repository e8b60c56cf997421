#!/usr/bin/env bash
# Installs Ollama and llama.cpp from conda-forge, outside the checkout, with the library that writes the tests'
# tiny model. No weights are downloaded. Does nothing when they are there.
set -euo pipefail

cache="${XDG_CACHE_HOME:-$HOME/.cache}/bulletin-tools"

# The folder, a program that shows it to be complete, and the packages.
install() {
  [ ! -x "$cache/$1/bin/$2" ] || return 0
  if ! command -v micromamba >/dev/null; then
    echo "The model servers are installed with micromamba, which is not on PATH." >&2
    exit 1
  fi
  micromamba create --yes --quiet --prefix "$cache/$1" --channel conda-forge "${@:3}"
}

install ollama ollama 'ollama=0.24.*=cpu*'
install llama gguf-dump 'llama.cpp=9222=cpu*' 'gguf=0.17'

echo "Ollama and llama.cpp, in $cache"
