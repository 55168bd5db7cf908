"""`kb check`"""

import os
from pathlib import Path

import click

from compound_kb.check import checking
from compound_kb.cli import output
from compound_kb.errors import KbError
from compound_kb.harvest import announcements, unended
from compound_kb.install import hook_script
from compound_kb.repo.repository import Repo
from compound_kb.text import counted


@click.command("check")
@click.option("--staged", is_flag=True, help="Check only what the next commit introduces. This is the pre-commit hook.")
@click.option("--since", metavar="REV", help="Count as errors only the problems that this branch added since REV.")
@click.option(
    "--format", "form", type=click.Choice(["text", "github"]), default="text", help="`github` prints annotations."
)
@click.option("--run-scripts", is_flag=True, help="Run the guards' scripts though nobody has trusted them. For CI.")
@click.option("--under-pre-commit", is_flag=True, hidden=True)
@output.json_option
def command(
    staged: bool, since: str | None, form: str, run_scripts: bool, under_pre_commit: bool, as_json: bool
) -> int:
    """Check that the store is sound, and run the guards. It changes nothing, and exits 1 on an error.

    \b
    Example:
      kb check --since origin/main --format github
    """
    if staged and since:
        raise click.UsageError("--staged compares with HEAD, so it cannot go with --since.")
    repo = Repo()
    if under_pre_commit and not (staged or since):
        since = _start_of_range(repo)
        # Git names the index to the hooks of a commit. `pre-commit run` is no commit, and stages nothing.
        staged = not since and "GIT_INDEX_FILE" in os.environ
    if staged:
        _repair_hook(repo)
    findings = checking.staged(repo, run_scripts) if staged else checking.whole(repo, since, run_scripts)
    errors = sum(finding.severity == "error" for finding in findings)
    if staged and (unread := unended.catch_up(repo)):
        output.note(f"kb: {counted(unread, 'recent conversation')} may hold lessons. See them with `kb harvest`.")
    if staged and (arrived := announcements.take(repo)):
        output.note(
            f"kb: {counted(arrived, 'new lesson')} in the inbox. "
            f"See {'it' if arrived == 1 else 'them'} with `kb harvest`."
        )
    if as_json:
        output.emit({"findings": [finding.as_json() for finding in findings]})
        return int(errors > 0)
    for finding in findings:
        output.say(finding.as_annotation() if form == "github" else finding.as_text())
    if errors and staged:
        output.note(
            f"kb: {counted(errors, 'error')} in what is staged. "
            f"Correct {'it' if errors == 1 else 'them'}, `git add`, and commit again."
        )
    elif not staged:
        output.note(
            f"{counted(errors, 'error')}, {counted(len(findings) - errors, 'warning')}."
            if findings
            else "The store is sound."
        )
    return int(errors > 0)


def _repair_hook(repo: Repo) -> None:
    """Whoever upgrades kb goes on committing, and may never run `kb init` again."""
    folder = os.path.join(repo.common_dir, "hooks")
    if hook_script.may_need_repair(folder):
        from compound_kb.install import hook_repair

        if said := hook_repair.repair(repo, Path(folder)):
            output.note(f"kb: {said}")


def _start_of_range(repo: Repo) -> str | None:
    """The A of `pre-commit run --from-ref A --to-ref B`. Like any hook, this one reads the working tree."""
    start, end = os.environ.get("PRE_COMMIT_FROM_REF"), os.environ.get("PRE_COMMIT_TO_REF")
    if not (start and end):
        return None
    commit = repo.git.commit(end)
    if not commit or repo.git.value("merge-base", commit, "HEAD") != commit:
        raise KbError(f"`{end}` is not part of what is checked out, so its files cannot be checked. Check it out.")
    return start
