"""Claude Code's private notes, offered to the team."""

import json

from conversations import claude_path
from fake_api import FakeApi, lessons

DATABASE = (
    "Run integration tests against a real Postgres, never a mock.\n\n"
    "**Why:** Mocks hide broken migrations. The user was burned by one.\n"
    "**How to apply:** Use the `pg` fixture. See [[ledger]]."
)
PERSONAL = {
    "role": ("user", "Always explain React by analogy with Go."),
    "terse": ("feedback", "Keep responses short, with no recap of the diff."),
    "bundles": ("feedback", "The user prefers one bundled pull request for refactors."),
    "contrast": ("feedback", "Never use red against green in charts.\n\n**Why:** The user is colorblind."),
    "manner": ("feedback", "No emojis in commit summaries."),
    "taste": ("feedback", "Never add trailers to commits.\n\n**Why:** User finds them noisy."),
    "colleague": ("project", "Ingrid is slow to review, so split large changes."),
    "machine": ("project", "Postgres keeps its data in /home/sam/pg."),
    "mine": ("project", "Run the suite with two workers.\n\n**Why:** More will freeze my desktop."),
    "untyped": ("", "Never deploy the kiosk on weekends."),
}


def note(repo, name, type, body, folder=None):
    folder = folder or claude_path(repo.home, repo.root).parent / "memory"
    return repo.write(folder / f"{name}.md", f"---\nname: {name}\nmetadata:\n  type: {type}\n---\n\n{body}\n")


def titles(repo, *flags, **env):
    return [each["title"] for each in repo.json("harvest", *flags, **env)["proposals"]]


def test_team_notes_are_offered_once_and_never_published_unseen(repo):
    for name, (type, body) in PERSONAL.items():
        note(repo, name, type, body)
    note(repo, "status", "project", "Currently working on the export rewrite on branch `feat/export`.")
    note(repo, "freeze", "project", "Merge freeze begins 2027-03-05 for the mobile release.")
    note(repo, "ledger", "project", "The ledger table is append-only.\n\n**How to apply:** Add a reversing entry.")
    path = note(repo, "database", "feedback", DATABASE)
    before = path.read_bytes()

    repo.kb("harvest", "--background")
    database, ledger = repo.json("harvest", "--yes")["proposals"]
    assert repo.status() == "" and ledger["title"] == "The ledger table is append-only."
    repo.kb("inbox", "accept", database["id"])
    assert "a real Postgres, never a mock.\n  Mocks hide broken migrations.\n" in repo.read("CLAUDE.md")
    assert path.read_bytes() == before
    repo.commit()

    note(repo, "ledger", "project", "The ledger and audit tables are append-only.")
    [changed] = repo.json("harvest")["proposals"]
    assert changed["title"] == "The ledger and audit tables are append-only."
    repo.kb("inbox", "drop", changed["id"])
    note(repo, "ledger", "project", "Never update rows of the ledger table.")
    note(repo, "database", "feedback", f"{DATABASE} It starts a container.")
    assert {each["action"] for each in repo.json("harvest")["proposals"]} == {"known", "discard"}
    assert repo.kb("harvest").stdout == "Nothing new to harvest.\n"


def test_a_product_is_no_person_and_neither_status_nor_a_list_is_a_lesson(repo):
    repo.git("commit", "-q", "--allow-empty", "-m", "Start", "--author", "Oyelaran Bello <o@example.com>")
    note(repo, "author", "project", "Route billing changes to Oyelaran.")
    note(repo, "cents", "project", "Stripe expects amounts in cents.\n\n**How to apply:** If I forget, refunds fail.")
    note(repo, "open", "project", "Export rewrite: PR open, awaiting review.")
    note(repo, "moving", "project", "We are migrating invoices to the queue.")
    folder = claude_path(repo.home, repo.root).parent / "memory"
    lists = {"Layout overview": "- `api/` has the server\n- `web/` is the client", "Release": "1. Bump it\n2. Run make"}
    for name, body in lists.items():
        repo.write(folder / f"list {name}.md", f"---\ndescription: {name}\ntype: project\n---\n{body}\n")
    assert sorted(titles(repo)) == ["Release", "Stripe expects amounts in cents."]


def test_only_team_notes_go_to_a_model_that_may_read_claude_code(repo):
    for name, (type, body) in PERSONAL.items():
        note(repo, name, type, body)
    note(repo, "database", "feedback", DATABASE)
    repo.write(repo.home / "bin/codex", "#!/bin/sh\nexit 1\n").chmod(0o755)
    only_codex = {"PATH": f"{repo.home}/bin:{repo.env['PATH']}"}
    assert repo.json("harvest", "--extractor", "auto", "--show-prompt", **only_codex)["prompts"] == []
    lesson = {"kind": "convention", "title": "Test with the `pg` fixture.", "evidence": ["Use the `pg` fixture."]}
    with FakeApi() as api:
        api.play(lessons(lesson, lesson | {"kind": "personal", "title": "Distrust mocks."}))
        for _ in range(2):
            assert titles(repo, "--extractor", "anthropic", "--yes", **api.env) == [lesson["title"]]
    assert repo.status() == ""
    assert not any(body[:25] in api.prompts[0] for _, body in PERSONAL.values())


def test_the_folder_is_found_as_claude_code_finds_it(repo):
    config, moved = repo.home / "config", repo.home / "moved"
    own = config / "projects" / claude_path(repo.home, repo.root).parent.name / "memory"
    note(repo, "a", "project", "Prices are stored in cents.", own)
    repo.write(moved / "b.md", "\ufeff---\r\ntype: Project\r\n---\r\nQueues are drained nightly.\r\n")
    repo.git("worktree", "add", "-q", "../side")
    side, env = repo.at("../side"), {"CLAUDE_CONFIG_DIR": str(config)}
    assert titles(side, "--dry-run", **env) == ["Prices are stored in cents."]

    setting = json.dumps({"autoMemoryDirectory": "~/moved"})
    repo.write(".claude/settings.local.json", setting)
    assert titles(side, "--dry-run", **env) == ["Queues are drained nightly."]
    repo.write(".claude/settings.json", setting)
    repo.commit()  # now the repository ships both
    assert titles(repo, "--dry-run", **env) == ["Prices are stored in cents."]
    repo.write(config / "settings.json", setting)  # every project's notes now lie together
    for session, cwd, body in (("ours", repo.root, "Carts expire hourly."), ("theirs", moved, "Maps are tiled.")):
        said = {"type": "user", "sessionId": session, "cwd": str(cwd), "message": {"role": "user", "content": "Hi"}}
        repo.write(own.parent / f"{session}.jsonl", json.dumps(said) + "\n")
        note(repo, session, f"project\n  originSessionId: {session}", body, moved)
    assert titles(repo, "--dry-run", **env) == ["Carts expire hourly."]
