"""`kb mcp`, through the SDK's own client."""

import asyncio

from lessons import LOCKED, LOCKED_PATH, PNPM, POSTGRES, REDIS, REDIS_PATH, WEBHOOK, WEBHOOK_PATH
from mcp import Client, StdioServerParameters
from sandbox import KB


def call(repo, *calls):
    """The tools on offer, and each call's result or the text of its error."""

    async def session():
        async with Client(StdioServerParameters(command=KB, args=["mcp"], env=repo.env, cwd=repo.root)) as client:
            tools = {tool.name: tool.annotations for tool in (await client.list_tools()).tools}
            results = [await client.call_tool(name, arguments) for name, arguments in calls]
        return tools, [each.content[0].text if each.is_error else each.structured_content for each in results]

    return asyncio.run(session())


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
