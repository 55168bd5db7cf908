"""`kb resolve`"""

import click

from compound_kb.cli import completion, output, plans
from compound_kb.open_items.resolving import Resolution
from compound_kb.repo.repository import Repo
from compound_kb.search import lookup
from compound_kb.search.views import WorkingView


@click.command("resolve")
@click.argument("ref", shell_complete=completion.refs)
@click.option("--outcome", default="", metavar="true|false", help="Prediction: whether the claim held.")
@click.option("--delta", default="", help="Prediction: how what happened differed from it.")
@click.option("--lesson", default="", help="Prediction: what to do next time. It goes through the gate.")
@click.option(
    "--keep", type=click.Choice(["1", "2", "both"]), help="Conflict: the side that stands. The other is edited out."
)
@plans.options
@output.json_option
def command(
    ref: str, outcome: str, delta: str, lesson: str, keep: str | None, yes: bool, dry_run: bool, as_json: bool
) -> None:
    """Close a hold, a prediction or a conflict, or retire a record.

    A retired record takes its rules, boot line and guards with it. It asks first only in a terminal.

    \b
    Examples:
      kb resolve no-schema-changes
      kb resolve import-takes-a-week --outcome false --delta "It took three." --lesson "Sample the data first."
    """
    repo = Repo()
    resolution = Resolution(lookup.find(WorkingView(repo), ref), outcome, delta, lesson, keep or "")
    plans.offer(
        repo,
        resolution.summary,
        resolution.draft,
        resolution.submissions(repo),
        yes=yes or as_json or not output.has_terminal(),
        dry_run=dry_run,
        as_json=as_json,
        facts={"path": resolution.record.path},
    )
