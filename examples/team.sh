#!/usr/bin/env bash
# Two people's branches: the review comment, the merge, and `kb sync`. It needs no key and sends nothing anywhere.
source "$(dirname "$0")/stage.sh"

lesson=docs/solutions/parallel-tests-lock-the-sqlite-database.md

step "The team's repository has one lesson and one decision"
printf '# Shop\n\nA small web shop.\n' >CLAUDE.md
kb init --yes >/dev/null
run kb add solution "Parallel tests lock the SQLite database" --area testing \
  --symptom "sqlite3.OperationalError: database is locked" --problem "The suite fails at random with several workers." \
  --root-cause "Every worker opens the same SQLite file." --fix "Give each worker its own database file."
run kb add decision "Queue jobs in Redis" --context "Order mail must not slow the checkout." \
  --decision "Background jobs are queued in Redis."
git add --all && git commit --quiet -m "Start the shop"
for person in first second; do
  git clone --quiet . "../$person"
  git -C "../$person" switch --quiet --create "$person"
done

step "One person reverses the decision, and meets the lesson again"
cd ../first
run kb add decision "Queue jobs in Postgres" --context "Redis lost jobs on restart." \
  --decision "Jobs are rows, written in the order's own transaction." --supersedes 1
run kb add solution "Report tests hit a locked database" --into "$lesson" \
  --symptom "worker gw2 crashed while committing" --failed-attempt "Raising the busy timeout only hid it."
run kb add convention "Use pnpm, never npm."
git commit --quiet -m "Move the queue"

step "Meanwhile another takes the same decision number, and adds to the same lesson"
cd ../second
run kb add decision "Keep product photos in S3" --context "The web server's disk is full." \
  --decision "Uploads go straight to an S3 bucket."
run kb add solution "Coverage runs freeze" --into "$lesson" \
  --symptom "disk I/O error under coverage" --failed-attempt "Switching the journal mode made no difference."
run kb add convention "Store money as integer cents."
git commit --quiet -m "Move the photos"

step "The first branch is reviewed, and lands"
cd ../first
run kb review origin/main
git -C ../shop pull --quiet --ff-only ../first first

step "The second branch no longer merges cleanly"
cd ../second
git fetch --quiet
refused git merge origin/main

step "kb sync keeps both people's work, and renumbers the newcomer"
run kb sync
run git commit --quiet --no-edit
run git diff origin/main
run kb check
