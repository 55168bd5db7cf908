"""Files a made-up fortnight of conversations about the shop where Claude Code keeps those of the current folder."""

import json
import re
from datetime import UTC, datetime, timedelta
from pathlib import Path

# A step is what the user typed, or a command with its output and whether it failed.
TYPES = [
    ("npm run typecheck", 'npm error Missing script: "typecheck"', True),
    ("npm run check:types", "Found 0 errors.", False),
]
SEARCH = [
    ("grep -rnP 'total_\\w+' shop | head", "grep: invalid option -- P", False),
    ("grep -rnE 'total_\\w+' shop | head", "shop/cart.py:12:    total_cents = 0", False),
]
LOCKED = ("uv run pytest -n 4", "sqlite3.OperationalError: database is locked", True)
PASSING = ("uv run pytest -n 4", "214 passed in 9.1s", False)
STATUS = ("git status --short", " M shop/cart.py", False)

CONVERSATIONS = [
    ["Add a discount field to the cart.", *TYPES, "Don't edit old migrations.", PASSING],
    ["Why is the invoice total off by a cent?", *SEARCH, LOCKED, PASSING, "Commit and push.", STATUS],
    ["Show the delivery date on the order page.", *TYPES, PASSING, "Commit and push.", STATUS],
    ["Rename the coupon table.", STATUS, "No, never edit old migrations.", LOCKED, PASSING],
    ["Find every place that sums prices.", *SEARCH, PASSING],
    ["Make the search box keep its text.", *TYPES, STATUS, "Commit and push.", STATUS],
    ["Let a refund be partial.", LOCKED, "Please don't edit old migrations.", PASSING],
    ["Sort the orders by date.", *SEARCH, *TYPES, PASSING],
    ["Drop the fax column.", STATUS, "Again, never edit old migrations.", PASSING],
    ["Translate the checkout button.", *TYPES, "Commit and push.", STATUS],
]


def messages(steps):
    for number, step in enumerate(steps):
        if isinstance(step, str):
            yield "user", step
            continue
        command, output, failed = step
        call = f"toolu_{number}"
        yield "assistant", [{"type": "tool_use", "id": call, "name": "Bash", "input": {"command": command}}]
        yield "user", [{"type": "tool_result", "tool_use_id": call, "content": output, "is_error": failed}]


folder = Path.home() / ".claude/projects" / re.sub("[^A-Za-z0-9]", "-", str(Path.cwd()))
folder.mkdir(parents=True)
for day, steps in enumerate(CONVERSATIONS):
    time = datetime.now(UTC) - timedelta(days=len(CONVERSATIONS) - day)
    common = {"sessionId": f"day-{day}", "timestamp": time.isoformat(), "cwd": str(Path.cwd()), "gitBranch": "main"}
    lines = [
        common | {"uuid": f"{day}-{number}", "type": role, "message": {"role": role, "content": content}}
        for number, (role, content) in enumerate(messages(steps))
    ]
    (folder / f"day-{day}.jsonl").write_text("".join(json.dumps(line) + "\n" for line in lines))
