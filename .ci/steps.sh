# How .ci/run runs its steps. The run ends with a list of them, each with its result and duration.
scratch="$(mktemp -d)"
touch "$scratch/summary"

summarise() {
  printf '\n== Summary, after %d s\n' "$SECONDS"
  cat "$scratch/summary"
  rm -rf "$scratch"
}
trap summarise EXIT

step() {
  local started=$SECONDS status=0 result=passed
  printf '\n== %s\n' "$*"
  "$@" || { status=$? result=FAILED; }
  printf '%s %4d s  %s\n' "$result" "$((SECONDS - started))" "$*" | tee -a "$scratch/summary"
  return "$status"
}

# Runs two functions at once, and fails if either does. The second's output is held until both end.
side_by_side() {
  local status
  set +e
  # A pipeline, because Ctrl-C would not reach a background job.
  (set -e; "$2") </dev/null >"$scratch/held" 2>&1 | (set -e; "$1")
  status=$?
  set -e
  cat "$scratch/held"
  return "$status"
}
