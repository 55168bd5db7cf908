#!/usr/bin/env bash
# The daily path, with the real kb in a scratch repository. It needs no key and sends nothing anywhere.
source "$(dirname "$0")/stage.sh"

step "Set up a repository"
printf '# Shop\n\nA small web shop.\n' >CLAUDE.md
git add CLAUDE.md && git commit --quiet -m "Start the shop"
run kb init --yes
run kb add decision "Queue jobs in Redis" --context "Order mail must not slow the checkout." \
  --decision "Background jobs are queued in Redis."
git commit --quiet -m "Adopt kb"

step "A conversation becomes lessons"
run kb harvest --yes "$examples/conversations/monday.jsonl"
run git diff --cached
git commit --quiet -m "Fix the parallel tests"

step "The same mistake on another day folds into its lesson"
run kb harvest --yes "$examples/conversations/wednesday.jsonl"
run git diff --cached
git commit --quiet -m "Fix the report tests"

step "A reversed decision lands as a pair"
run kb add decision "Queue jobs in Postgres" --context "Redis lost jobs on restart." \
  --decision "Jobs are rows, written in the order's own transaction." --reverses "jobs are queued in Redis"
run git diff --cached

step "The hook refuses half of that pair, and accepts the whole"
git restore --staged docs/adr/0001-queue-jobs-in-redis.md
refused git commit --quiet -m "Move the queue"
run git add docs/adr
run git commit --quiet -m "Move the queue"

step "Next time"
run kb search "database is locked"
