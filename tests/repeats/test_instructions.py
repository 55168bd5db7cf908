"""What the user keeps having to say: how it is listed, worded by a model, and counted against a memory file."""

import pytest
from conversations import claude, claude_path, codex, codex_path, user
from fake_api import FakeApi, Reply, failure
from stand_ins import StandIns

CATALOGUE = [
    "looks fine. commit, and regenerate the translation catalogue",
    "can you regenerate the translation catalogue please?",
    "You forgot to regenerate the  translation catalogue, it’s stale",
    "push it, then make sure to regenerate our translation catalogue",
]
PNPM = ["no, use pnpm", "please use pnpm, not npm", "use pnpm instead of npm"]
LINE = "Regenerate the translation catalogue before each commit."
LAST_MONTH = {"GIT_COMMITTER_DATE": "2027-02-01T09:00:00Z"}


def say(repo, *messages, name="talk"):
    """Each in a conversation of its own."""
    for number, text in enumerate(messages):
        claude(claude_path(repo.home, repo.root, f"{name}-{number}"), user(text), cwd=repo.root)


def listed(repo, **env):
    return [each for each in repo.json("repeats", **env)["repeats"] if each["kind"] == "instruction"]


def remember(repo, line, **when):
    repo.write("CLAUDE.md", f"# Notes\n\n- {line}\n")
    repo.git("add", "-A")
    repo.git("commit", "-qm", "Remember", **when)


def wordings(*lines):
    return Reply({"lines": [{"group": n, "is_routine": not line, "line": line} for n, line in enumerate(lines, 1)]})


def test_an_instruction_in_different_words_is_listed_with_exact_quotes(bare):
    say(bare, *CATALOGUE, *PNPM)

    catalogue, pnpm = sorted(listed(bare), key=lambda each: -each["conversations"])

    assert (catalogue["conversations"], pnpm["conversations"]) == (4, 3)
    assert "translation catalogue" in catalogue["summary"] and "use pnpm" in pnpm["summary"]
    assert CATALOGUE[2] in catalogue["evidence"] and sorted(pnpm["evidence"]) == sorted(PNPM)
    assert "What you keep having to say" in bare.kb("repeats").stdout
    assert bare.status() == ""


@pytest.mark.parametrize(
    "text",
    [
        "commit and push",
        "ok, run the tests and fix CI",
        "please continue",
        "why is the invoice total rounded?",
        "don't deploy the worker yet",
        "Here is what we agreed:\n\n# Plan\n\nRegenerate the translation catalogue.",
        "<task-notification>done</task-notification>\nOpen the job's transcript to collect its findings.",
    ],
)
def test_what_is_no_lasting_instruction_is_not_listed(bare, text):
    say(bare, *[text] * 6)
    assert listed(bare) == []


def test_a_prohibition_is_listed_though_its_words_are_routine(bare):
    say(bare, "never push to main", "stop, don't push to main!", "I told you not to push to main", "push to main")
    assert [each["conversations"] for each in listed(bare)] == [3]


def test_one_conversation_counts_once(bare):
    claude(claude_path(bare.home, bare.root), *map(user, CATALOGUE), cwd=bare.root)
    assert listed(bare) == []


def test_the_action_can_be_pasted_and_then_the_instruction_is_covered(repo):
    say(repo, *["always quote the shell's `$HOME` variable"] * 3)

    (before,) = listed(repo)
    repo.run("sh", "-c", before["action"])
    (after,) = listed(repo)

    assert "- Always quote the shell's `$HOME` variable." in repo.read("CLAUDE.md")
    assert before["covered_by"] is None and after["covered_by"].startswith("CLAUDE.md#always-quote")
    assert after["action"] is None  # it bans no command, and every conversation loads it already


def test_an_imported_line_covers_an_order_and_only_the_teams_lines_reach_a_model(repo):
    repo.write("CLAUDE.md", "@docs/rules.md\n")
    repo.write("docs/rules.md", f"- {LINE}\n")
    repo.write("CLAUDE.local.md", "- My sandbox is called heron.\n")
    say(repo, *CATALOGUE, "no, never use npm here, always use pnpm")

    assert [each["covered_by"].partition("#")[0] for each in listed(repo)] == ["docs/rules.md"]
    prompt = repo.kb("harvest", "--extractor", "anthropic", "--show-prompt").stdout
    assert f"In docs/rules.md: {LINE}" in prompt and "heron" not in prompt


def test_a_line_that_says_the_opposite_covers_nothing(repo):
    remember(repo, "Never regenerate the translation catalogue.")
    say(repo, *CATALOGUE)
    assert [each["covered_by"] for each in listed(repo)] == [None]


def test_a_model_words_and_strikes_them_once(repo):
    say(repo, *CATALOGUE, *["play the victory jingle"] * 3)
    repo.git("config", "kb.extractor", "anthropic")
    with FakeApi() as api:
        api.play(wordings(LINE, ""))
        first, second = listed(repo, **api.env), listed(repo, **api.env)

    assert [each["summary"] for each in first] == [LINE] and second == first
    assert first[0]["action"] == f"kb add convention '{LINE}'" and CATALOGUE[1] in first[0]["evidence"]
    assert len(api.prompts) == 1 and "victory jingle" in api.prompts[0]


def test_a_failed_call_leaves_the_quotes_and_is_tried_again(repo):
    say(repo, *CATALOGUE)
    repo.git("config", "kb.extractor", "anthropic")
    with FakeApi() as api:
        api.play(*failure(401), wordings(LINE))
        failed, retried = repo.kb("repeats", **api.env), repo.kb("repeats", **api.env)

    assert failed.stderr.count("so they are quoted") == 1 and "translation catalogue" in failed.stdout
    assert LINE in retried.stdout and "quoted" not in retried.stderr


def test_words_go_only_to_the_party_that_has_seen_them(repo):
    clients = StandIns(repo)
    say(repo, *CATALOGUE[:3])
    codex(codex_path(repo.home, "mixed"), user(CATALOGUE[3]), cwd=repo.root)
    for number, text in enumerate(PNPM):
        path = codex(codex_path(repo.home, f"local-{number}"), user(text), cwd=repo.root)
        path.write_text(path.read_text().replace('"source": "cli"', '"source": "cli", "model_provider": "elsewhere"'))
    repo.git("config", "kb.extractor", "auto")

    assert sorted(each["conversations"] for each in listed(repo)) == [3, 4]

    (call,) = clients.calls()
    assert call["program"] == "claude" and CATALOGUE[1] in call["stdin"]
    assert "push it" not in call["stdin"] and "pnpm" not in call["stdin"]


def test_saying_what_the_memory_file_says_is_one_recurrence_for_each_conversation(repo):
    remember(repo, LINE, **LAST_MONTH)
    twice = claude(claude_path(repo.home, repo.root), *map(user, CATALOGUE[:2]), cwd=repo.root)
    say(repo, CATALOGUE[3])

    repo.kb("harvest", "--dry-run")
    assert "recurrence" not in repo.kb("receipts").stdout
    harvested = repo.kb("harvest")
    repo.kb("harvest", twice)

    assert "kb promote" not in harvested.stderr and "2 recurrences" in repo.kb("receipts").stdout


@pytest.mark.parametrize(
    ("line", "text", "when"),
    [
        (LINE, CATALOGUE[1], {"GIT_COMMITTER_DATE": "2027-03-01T09:30:00Z"}),
        (LINE, "don't regenerate the translation catalogue", LAST_MONTH),
        (LINE, "where is the translation catalogue?", LAST_MONTH),
        (LINE, "add Welsh plurals to the translation catalogue", LAST_MONTH),
        ("Run the tests before you commit.", "run the tests and commit", LAST_MONTH),
        ("The translation catalogue is in `po/`.", "open the translation catalogue", LAST_MONTH),
    ],
    ids=["said before it was written", "the opposite", "a question", "a task", "a routine order", "a description"],
)
def test_what_is_no_recurrence(repo, line, text, when):
    remember(repo, line, **when)
    say(repo, text)
    repo.kb("harvest")
    assert "recurred" not in repo.kb("status").stdout


def test_requests_do_not_pass_for_a_rule_that_one_of_them_gave(repo):
    remember(repo, "Update the changelog at release time, not in feature PRs.", **LAST_MONTH)
    asked = ["can you update the changelog?", "update the changelog for the new parser"]
    say(repo, "please update the changelog at release time", *asked)

    (entry,) = listed(repo)

    assert (entry["summary"], entry["evidence"][0], entry["covered_by"]) == ("update the changelog", asked[0], None)


def test_the_list_goes_by_count_and_a_task_is_not_offered_as_a_finished_rule(bare):
    say(bare, *["never edit old migrations"] * 3, *["make a new branch"] * 4)

    task, rule = listed(bare)

    assert (task["conversations"], rule["conversations"]) == (4, 3) and rule["advice"] is None
    shown = bare.kb("repeats").stdout
    assert shown.index(rule["action"]) < shown.index(task["advice"]) < shown.index(task["summary"])
    assert task["action"] not in shown


def test_a_personal_preference_is_not_suggested_as_a_convention(repo):
    say(repo, *["can you give me a short PR description"] * 4, *PNPM)
    repo.kb("add", "personal", "Keep PR descriptions short, with no hard line breaks.")

    saved, other = listed(repo)

    assert (saved["covered_by"], saved["action"]) == ("~/.claude/CLAUDE.md", None)
    assert other["covered_by"] is None and repo.kb("report", "--json")
