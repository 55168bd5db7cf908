"""Candidates and records that many tests start from."""

LOCKED = {
    "kind": "solution",
    "title": "Parallel tests lock the SQLite database",
    "problem": "The suite fails at random when pytest runs with several workers.",
    "root_cause": "Every worker opens the same SQLite file, and SQLite allows one writer at a time.",
    "fix": "Give each worker its own database file, named after the worker id.",
    "verify": "Run pytest -n 4 three times.",
    "symptoms": ["sqlite3.OperationalError: database is locked"],
    "area": "testing",
    "tags": ["sqlite", "pytest"],
}
LOCKED_AGAIN = {
    "kind": "solution",
    "title": "Report tests hit a locked database",
    "problem": "The nightly report suite broke on the build server.",
    "root_cause": "Each worker opens the same SQLite file, and only one may write.",
    "fix": "Give every worker its own database file.",
    "failed_attempts": ["Raising the busy timeout only hid it."],
    "symptoms": ["sqlite3.OperationalError: database is locked", "worker gw2 crashed while committing"],
    "tags": ["xdist"],
}
WEBHOOK = {
    "kind": "solution",
    "title": "Webhook signatures fail after JSON parsing",
    "problem": "Stripe events were rejected in production.",
    "root_cause": "The middleware parsed the payload, so the signed bytes were gone.",
    "fix": "Verify the signature against the raw request body.",
    "symptoms": ["No signatures found matching the expected signature for payload"],
    "area": "billing",
    "paths": ["src/billing/**"],
}
REDIS = {
    "kind": "decision",
    "title": "Queue jobs in Redis",
    "context": "Assignment mail must not slow the checkout.",
    "decision": "Background jobs are queued in Redis.",
}
POSTGRES = {
    "kind": "decision",
    "title": "Queue jobs in Postgres",
    "context": "A restart lost queued mail.",
    "decision": "Jobs are rows, written in the order's own transaction.",
}
PNPM = {"kind": "convention", "title": "Use pnpm, never npm."}

LOCKED_PATH = "docs/solutions/parallel-tests-lock-the-sqlite-database.md"
WEBHOOK_PATH = "docs/solutions/webhook-signatures-fail-after-json-parsing.md"
REDIS_PATH = "docs/adr/0001-queue-jobs-in-redis.md"
POSTGRES_PATH = "docs/adr/0002-queue-jobs-in-postgres.md"

BROKEN = "---\ntitle: Build: fails: twice\n---\n\n# Broken\n\nWords.\n"
SOUND = '---\ntitle: "Build: fails: twice"\n---\n\n# Broken\n\nWords.\n'


def decision(title, status="accepted", extra=""):
    return f"---\nstatus: {status}\n{extra}---\n\n# {title}\n\n## Decision\n\nWe {title.lower()}.\n"


def codes(repo, *flags, code=None):
    return sorted(finding["code"] for finding in repo.json("check", *flags, code=code)["findings"])
