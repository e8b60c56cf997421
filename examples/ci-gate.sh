#!/bin/sh
# Stops a pipeline unless the reviewers approve a plan.
# Usage: ci-gate.sh PLAN_FILE REVIEWER,REVIEWER
# With BULLETIN_URL and BULLETIN_TOKEN it asks a server; without them, the mailroom on this machine.

# --for keeps waiting through an escalation, so that an operator has time to rule.
bulletin post --topic "May $(basename "$1") go to production?" --body-file "$1" --subscribers "$2" \
  --protocol consensus --wait --for "${PATIENCE:-1h}"
verdict=$?

case $verdict in
  0) echo "Approved: deploying." ;;
  3) echo "Closed without approving this plan." >&2 ;;
  4) echo "Still undecided." >&2 ;;
  *) echo "The board could not be asked." >&2 ;;
esac
exit $verdict
