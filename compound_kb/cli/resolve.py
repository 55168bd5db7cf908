"""`kb resolve`"""

import click

from compound_kb.cli import completion, output, plans
from compound_kb.open_items.resolving import FLAGS, Resolution, hint
from compound_kb.repo.repository import Repo
from compound_kb.search import lookup
from compound_kb.search.views import WorkingView

_SIDES = click.Choice(["1", "2", "both"])
_QUESTIONS = {
    "keep": ("Which stands", _SIDES),
    "outcome": ("Did it hold", click.Choice(["true", "false"])),
    "delta": ("How did reality differ", None),
    "lesson": ("What should be done next time", None),
}


@click.command("resolve")
@click.argument("ref", shell_complete=completion.refs)
@click.option("--outcome", default="", metavar="true|false", help="Prediction: whether the claim held.")
@click.option("--delta", default="", help="Prediction: how what happened differed from it.")
@click.option("--lesson", default="", help="Prediction: what to do next time. It goes through the gate.")
@click.option("--keep", type=_SIDES, help="Conflict: the side that stands. The other is edited out.")
@plans.options
@output.json_option
def command(
    ref: str, outcome: str, delta: str, lesson: str, keep: str | None, yes: bool, dry_run: bool, as_json: bool
) -> None:
    """Close a hold, a prediction or a conflict, or retire a record.

    A retired record takes its rules, boot line and guards with it. In a terminal it asks for missing answers,
    and before it writes.

    \b
    Examples:
      kb resolve no-schema-changes
      kb resolve import-takes-a-week --outcome false --delta "It took three." --lesson "Sample the data first."
    """
    repo = Repo()
    record = lookup.find(WorkingView(repo), ref)
    answers = {"outcome": outcome, "delta": delta, "lesson": lesson, "keep": keep or ""}
    missing = [name for name in FLAGS.get(record.kind, ()) if not answers[name]]
    if missing and record.status == "open" and output.has_terminal() and not (yes or as_json):
        output.say(hint(record))
        answers |= {name: click.prompt(_QUESTIONS[name][0], type=_QUESTIONS[name][1]) for name in missing}
    resolution = Resolution(record, **answers)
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
