"""`kb mcp`, through the SDK's own client."""

from lessons import LOCKED, LOCKED_PATH, PNPM, POSTGRES, REDIS, REDIS_PATH, WEBHOOK, WEBHOOK_PATH
from mcp_client import call


def paths(result):
    return [each["path"] for each in result["results"]]


def test_looking_up(repo):
    repo.store(LOCKED, WEBHOOK, REDIS, POSTGRES | {"supersedes": REDIS_PATH})

    tools, (found, shown, by_error, by_path, old, nothing, missing, no_kind) = call(
        repo.at("docs"),
        ("search", {"query": "sqlite workers"}),
        ("show", {"ref": "1"}),
        ("recall", {"text": LOCKED["symptoms"][0]}),
        ("recall", {"path": str(repo.root / "src/billing/hooks.py")}),
        ("recall", {"text": "Should background jobs for order mail be queued in Redis?"}),
        ("recall", {"text": "Add a dark mode"}),
        ("show", {"ref": "no-such-record"}),
        ("search", {"query": "x", "kind": "poem"}),
    )

    read_only = {name: hints.read_only_hint for name, hints in tools.items()}
    assert read_only == {"search": True, "show": True, "recall": True, "propose": False}
    assert tools["propose"].destructive_hint is tools["propose"].open_world_hint is False
    assert paths(found) == paths(by_error) == [LOCKED_PATH] and paths(by_path) == [WEBHOOK_PATH]
    assert shown["status"] == "superseded" and shown["text"] == repo.read(REDIS_PATH)
    assert REDIS_PATH not in paths(old) and paths(nothing) == []
    assert "no-such-record" in missing and "solution" in no_kind


def test_proposing_fills_the_inbox_and_writes_nothing(repo):
    _, (first, again, bad) = call(
        repo,
        ("propose", {"candidates": [LOCKED, PNPM, {"kind": "convention", "title": "Write good code."}]}),
        ("propose", {"candidates": [PNPM]}),
        ("propose", {"candidates": [{"kind": "solution"}]}),
    )

    assert [each["action"] for each in first["proposals"]] == ["create", "create", "discard"]
    assert again["proposals"][0]["id"] == first["proposals"][1]["id"] and "title" in bad
    assert [each["title"] for each in again["waiting"]] == [LOCKED["title"]]
    assert repo.status() == "" and repo.json("status")["inbox"] == 2
    assert LOCKED_PATH in repo.json("inbox", "accept", first["proposals"][0]["id"])["staged"]
