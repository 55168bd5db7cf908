"""`kb check`"""

import click

from compound_kb.check import checking
from compound_kb.cli import output
from compound_kb.harvest import announcements
from compound_kb.repo.repository import Repo
from compound_kb.text import counted


@click.command("check")
@click.option("--staged", is_flag=True, help="Check only what the next commit introduces. This is the pre-commit hook.")
@click.option("--since", metavar="REV", help="Count as errors only the problems that this branch added since REV.")
@click.option(
    "--format", "form", type=click.Choice(["text", "github"]), default="text", help="`github` prints annotations."
)
@click.option("--run-scripts", is_flag=True, help="Run the guards' scripts though nobody has trusted them. For CI.")
@output.json_option
def command(staged: bool, since: str | None, form: str, run_scripts: bool, as_json: bool) -> int:
    """Check that the store is sound, and run the guards. It changes nothing, and exits 1 on an error.

    \b
    Example:
      kb check --since origin/main --format github
    """
    if staged and since:
        raise click.UsageError("--staged compares with HEAD, so it cannot go with --since.")
    repo = Repo()
    findings = checking.staged(repo, run_scripts) if staged else checking.whole(repo, since, run_scripts)
    errors = sum(finding.severity == "error" for finding in findings)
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
