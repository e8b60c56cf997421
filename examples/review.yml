# Reviews a pull request's diff, writes the outcome to the job summary, and fails unless it is approved.
# Copy it to .github/workflows/, and put the packed tarball at tools/bulletin-tools.tgz on the base branch.
name: review
on: pull_request
permissions:
  contents: read
jobs:
  review:
    runs-on: ubuntu-latest
    timeout-minutes: 35
    steps:
      # This checks out the pull request merged into its base branch, so HEAD^1 is that branch as it is now.
      - uses: actions/checkout@v4
        with:
          fetch-depth: 0
          persist-credentials: false
      - uses: actions/setup-node@v4
        with:
          node-version: 24
      # From the base branch, so that the pull request does not supply its own reviewer.
      - run: git show "HEAD^1:tools/bulletin-tools.tgz" > "$RUNNER_TEMP/bulletin-tools.tgz"
      - run: npm install --global "$RUNNER_TEMP/bulletin-tools.tgz"
      - name: Ask the seats
        env:
          SEATS: anthropic/claude-sonnet-5-5,openai/gpt-6.1-sol
          ANTHROPIC_API_KEY: ${{ secrets.ANTHROPIC_API_KEY }}
          OPENAI_API_KEY: ${{ secrets.OPENAI_API_KEY }}
        run: |
          export BULLETIN_HOME="$RUNNER_TEMP/mailroom"
          verdict=0
          bulletin ask "Is this safe to merge?" --diff HEAD^1..HEAD --with "$SEATS" --id review || verdict=$?
          case $verdict in
            0 | 3 | 4) bulletin export review ;;
            *) echo "The seats could not be asked. The log says why." ;;
          esac >> "$GITHUB_STEP_SUMMARY"
          exit $verdict
