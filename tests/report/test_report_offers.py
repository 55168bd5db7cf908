"""Every command that the page offers is pasted into a shell, and does what the page says."""

import shlex

import pexpect
import pytest
from conversations import bash, edit, user
from lessons import LOCKED, LOCKED_PATH, PNPM, WEBHOOK, WEBHOOK_PATH, decision
from repeating import SHOW, WRONG_FLAG, converse
from reports import MARKUP_PATH, offered, on, page_of, sections, tell_story

NPM = "Use npm, never pnpm."
ANSWERS = {
    r"\[[Yy]/[Nn]\]": "y",
    r"\[a\]pprove[^>]*> ": "a",
    "How did reality differ": "The bank's review took a month.",
    "What should be done next time": "Ask the bank for its review before building refunds.",
}
FORM = {
    "title": "The font cache belongs to root",
    "root_cause": "Root made the folder.",
    "fix": "Give the folder to the build user.",
}
GUARD = {"title": "Verify the raw body", "type": "forbid", "pattern": "request.json"}
EXAMPLES = {"bad": "verify(request.json)", "good": "verify(body)"}


def paste(repo, command, form=FORM):
    """In a terminal, as a user who agrees to everything and fills in `form` in the editor. Returns what was shown."""
    filling = "".join(f"s/^{name}:.*/{name}: {words}/;" for name, words in form.items())
    env = repo.env | {"EDITOR": f"sed -i {shlex.quote(filling)}"}
    shell = pexpect.spawn("sh", ["-c", command], cwd=repo.root, env=env, encoding="utf-8", timeout=120)
    shown = ""
    while asked := shell.expect([pexpect.EOF, *ANSWERS]):
        shown += shell.before
        shell.sendline(list(ANSWERS.values())[asked - 1])
    shown += shell.before
    shell.close()
    assert shell.exitstatus == 0, f"{command}\n{shown}"
    return shown


def test_each_step_of_the_story_ends_what_it_stands_beside(repo, tmp_path_factory):
    commands = offered(page_of(tell_story(repo)))

    assert sorted(map(shlex.split, commands)) == [
        ["kb", "init"],
        ["kb", "promote", MARKUP_PATH, "--to", "boot"],
        ["kb", "promote", LOCKED_PATH, "--to", "boot"],
        ["kb", "resolve", "docs/kb/holds/no-deploys.md"],
        ["kb", "resolve", "docs/kb/predictions/refunds-ship-in-february.md", "--outcome", "false"],
        ["kb", "resolve", "docs/kb/predictions/refunds-ship-in-february.md", "--outcome", "true"],
    ]
    for command in commands:
        copy = repo.copy_to(tmp_path_factory.mktemp("pasted"))
        paste(copy, command)
        assert copy.staged() and command not in offered(page_of(copy))


def test_each_side_of_a_conflict_has_its_own_command(repo, tmp_path_factory):
    repo.store(PNPM)
    repo.kb("add", "convention", NPM, "--new")
    page = page_of(repo)
    assert f"1. “{PNPM['title']}”" in sections(page)["upkeep"] and f"2. “{NPM}”" in sections(page)["upkeep"]

    standing = {}
    for command in (each for each in offered(page) if each.startswith("kb resolve")):
        copy = repo.copy_to(tmp_path_factory.mktemp("pasted"))
        paste(copy, command)
        standing[command.split()[-1]] = [each for each in (PNPM["title"], NPM) if each in copy.read("CLAUDE.md")]
        assert copy.json("status")["due"] == []

    assert standing == {"1": [PNPM["title"]], "2": [NPM], "both": [PNPM["title"], NPM]}


def test_a_mistake_that_keeps_coming_back_always_has_a_step_that_works(repo):
    repo.write("src/billing/hooks.py", "verify(request.body)\n")
    repo.store(WEBHOOK, **on("01-04"))
    taken = []

    for day, title in enumerate(("Refunds failed", "Payouts bounced", "Invoices stuck", "Disputes lost"), 1):
        repo.env |= on(f"02-0{day}")
        repo.kb("add", "failure", title, "--lesson", WEBHOOK_PATH)
        repo.commit()
        page = page_of(repo)
        command = offered(page)[0]
        assert command in sections(page)["repeats"]
        shown = paste(repo, command, GUARD | EXAMPLES)
        repo.commit()
        taken.append(command.replace(WEBHOOK_PATH, "LESSON"))

    assert taken == [
        "kb promote LESSON --to rule",
        "kb promote LESSON --to boot",
        "kb add guard --lesson LESSON",
        "kb prove docs/kb/guards/verify-the-raw-body.md",
    ]
    assert ": proven" in shown


def repeat_everything(repo):
    for day in "123":
        error = bash("make book", f"OSError: the font cache is not writable /var/fonts{day}", failed=True)
        told = user("always quote the shell's `$HOME` variable")
        converse(repo, day, WRONG_FLAG, SHOW, error, bash("make book", "done"), told)


def test_what_repeats_in_conversations_is_ended_by_its_step(repo):
    repo.write("CLAUDE.md", f"# Notes\n\nList the services with `{WRONG_FLAG.text}`.\n")
    repo.commit()
    repeat_everything(repo)
    page = page_of(repo)
    said = sections(page)
    assert "3 problems still repeat" in said["answer"] and "CLAUDE.md:3 tells agents to run it" in said["repeats"]
    for_command, for_error, for_instruction, set_up = offered(page)

    for command in (for_instruction, for_error, for_command, set_up):
        paste(repo, command)

    assert "- Always quote the shell's `$HOME` variable." in repo.read("CLAUDE.md")
    assert {"guard", "solution"} <= {each["kind"] for each in repo.json("list")["records"]}
    assert not {for_command, for_error, for_instruction, set_up} & set(offered(page_of(repo)))


def test_a_guard_that_outlived_its_cause_can_be_retired(repo):
    repo.kb("init", "--yes", "--no-hooks")
    for day in "12":
        converse(repo, day, WRONG_FLAG, SHOW)
    repo.kb("harvest", "--yes")
    repo.commit()
    converse(repo, "3", edit("ops/versions"), bash(f"{WRONG_FLAG.text}  # kb-allow: it is new", "web  running"))
    repo.kb("harvest")

    (command,) = offered(page_of(repo))
    paste(repo, command)

    assert repo.staged() == [command.split()[-1]] and repo.json("status")["due"] == []


@pytest.mark.parametrize("with_decisions", [False, True])
def test_straight_after_init_it_says_what_to_do_and_what_waits(bare, with_decisions):
    if with_decisions:
        bare.write("docs/adr/0001-cron.md", decision("Run jobs from cron"))
    bare.kb("init", "--yes")
    first_steps = offered(page_of(bare))
    assert first_steps == ["kb harvest", "kb add solution"]
    for command in first_steps:
        paste(bare, command)
    bare.propose(LOCKED, flags=())

    page = page_of(bare)

    assert f"1 proposed lesson waits in the inbox. {LOCKED['title']}" in sections(page)["next"]
    (command,) = offered(page)
    paste(bare, command)
    assert LOCKED_PATH in bare.staged() and "waits in the inbox" not in page_of(bare)


def test_a_copy_to_pass_on_quotes_conversations_and_the_inbox_only_if_asked(repo):
    repeat_everything(repo)
    repo.propose(LOCKED, flags=())
    private = ("deployctl", "font cache", "$HOME", LOCKED["title"])

    repo.kb("report", "--output", "../plain.html")
    repo.kb("report", "--output", "../quoted.html", "--quote")

    plain, quoted = repo.read("../plain.html"), repo.read("../quoted.html")
    assert [each for each in private if each in plain] == [] and all(each in quoted for each in private)
    assert sections(plain)["answer"] == sections(quoted)["answer"] and "1 proposed lesson waits" in plain
    assert "font cache" in paste(repo, offered(plain)[0])


def test_what_is_quoted_from_a_conversation_stays_text_and_loses_its_secrets(repo):
    token = "ghp_" + "a1B2c3D4e5F6" * 3
    cure = bash(f"deployctl list --format='<b>' --token {token}", "web  running")
    for day in "12":
        converse(repo, day, bash(f"{WRONG_FLAG.text} --token {token}", WRONG_FLAG.output, failed=True), cure)

    page = page_of(repo)

    assert "--format='<b>'" in sections(page)["repeats"] and token not in page
