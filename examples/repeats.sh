#!/usr/bin/env bash
# From ten made-up conversations to a mistake that is not made again. It needs no key and sends nothing anywhere.
source "$(dirname "$0")/stage.sh"
python "$examples/fortnight.py"

step "What keeps happening, before any set-up"
run kb repeats

step "Each repeated command becomes a guard, with its proof"
kb init --yes >/dev/null 2>&1
git commit --quiet -m "Adopt kb"
run kb harvest --yes
run git diff --cached -- docs/kb/guards/do-not-run-npm-run-typecheck.md

step "The next agent is stopped, and told what works"
printf '{"hook_event_name": "PreToolUse", "session_id": "next", "cwd": "%s", "tool_name": "Bash",
  "tool_input": {"command": "npm run typecheck"}}' "$PWD" | kb hook
