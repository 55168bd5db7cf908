#!/usr/bin/env bash
# A mistake climbs from a lesson to a proven guard over ten simulated weeks. It needs no key and sends nothing anywhere.
source "$(dirname "$0")/stage.sh"

on() { export KB_NOW=2026-$1T10:00:00 GIT_AUTHOR_DATE=2026-$1T10:00:00 GIT_COMMITTER_DATE=2026-$1T10:00:00; }
commit() { git add --all && git commit --quiet -m "$1"; }
module() { printf 'from decimal import Decimal\n\n\ndef %s(row):\n    return %s\n' "$1" "$2" >"billing/$1.py"; }
lesson=prices-lose-a-cent-as-floats

on 10-01
mkdir billing tests
module invoices 'float(row["price"]) * row["count"]'
echo 'DATABASE = "test-{worker}.db"' >tests/conftest.py
kb init --yes >/dev/null
kb add decision "Queue jobs in Redis" --context "Order mail must not slow the checkout." >/dev/null
commit "Start the shop"

step "A mistake is fixed, and becomes a lesson"
on 10-05
module invoices 'Decimal(row["price"]) * row["count"]'
run kb add solution "Prices lose a cent as floats" --area billing --path 'billing/**' --basis observed \
  --symptom "LedgerError: entry 1082 does not balance by one cent" \
  --root-cause "Prices were parsed with float, which cannot hold most cents exactly." \
  --fix "Parse prices with Decimal." --verify "Run pytest tests/billing."
commit "Parse invoice prices exactly"
fix=$(git rev-parse --short HEAD)
run kb receipts

step "Its error comes back in a conversation, so it becomes a rule"
on 10-19
run kb harvest --yes "$examples/conversations/refunds.jsonl"
module refunds '-Decimal(row["price"])'
commit "Add refunds"
on 10-21
run kb promote $lesson
run kb promote $lesson --yes
commit "Make exact prices a rule"

step "It comes back again, so it becomes a line that is always loaded"
on 11-02
kb harvest --yes "$examples/conversations/monday.jsonl" >/dev/null
commit "Run the tests in parallel"
on 11-04
kb harvest --yes "$examples/conversations/wednesday.jsonl" >/dev/null 2>&1
run kb add failure "Discounts were a cent off" --lesson $lesson --scene "adding discounts" \
  --tool-call "Write billing/discounts.py" --fix-rule "Parse prices with Decimal."
module discounts 'Decimal(row["price"]) / 10'
commit "Add discounts"
on 11-06
run kb promote $lesson --yes
commit "Load the price lesson in every conversation"

step "And again, so it becomes a guard, proven against the real fix"
on 11-16
kb add failure "Tax was a cent off" --lesson $lesson >/dev/null 2>&1
commit "Note the tax mistake"
on 11-18
run kb promote $lesson --to guard --fix "$fix" --yes
run kb prove --fix "$fix"
commit "Guard against float prices"
run kb list --kind failure --since 30d

step "The guard refuses a commit, and denies an agent's tool call"
on 12-01
module shipping 'float(row["price"]) + 4'
git add billing
refused git commit --quiet -m "Add shipping"
module shipping 'Decimal(row["price"]) + 4'
commit "Add shipping"
printf '\n$ kb hook  # as an agent is about to write float(row["price"])\n'
kb hook <<JSON | grep deny
{"hook_event_name": "PreToolUse", "session_id": "tips", "cwd": "$PWD", "tool_name": "Write",
 "tool_input": {"file_path": "$PWD/billing/tips.py", "content": "tip = float(row[\"price\"]) / 10"}}
JSON

step "The receipt"
on 12-10
module gifts 'Decimal(row["price"])'
kb add decision "Queue jobs in Postgres" --context "Redis lost jobs on restart." --supersedes 1 >/dev/null
kb add hold "No schema changes during the sale" --expires 2026-12-28 >/dev/null
commit "Add gift cards"
run kb receipts

[ -z "${KB_EXAMPLE_REPORT:-}" ] || run kb report --output "$KB_EXAMPLE_REPORT"
