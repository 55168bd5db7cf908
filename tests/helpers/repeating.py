"""Conversations in which a mistake comes back."""

from conversations import bash, claude, claude_path, user

NO_FLAG = "error: unknown flag: --wide"
WRONG_FLAG = bash("deployctl list --wide", NO_FLAG, failed=True)
SHOW = bash("deployctl list --format=long", "web  running")


def converse(repo, session, *steps):
    claude(claude_path(repo.home, repo.root, session), user(f"Task {session}"), *steps, cwd=repo.root)


def listed(repo, kind="command"):
    return [each for each in repo.json("repeats")["repeats"] if each["kind"] == kind]
