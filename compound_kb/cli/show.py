"""`kb show`"""

import click

from compound_kb.cli import completion, output
from compound_kb.records.record import RETIRED
from compound_kb.repo.repository import Repo
from compound_kb.search import lookup
from compound_kb.search.views import WorkingView


@click.command("show")
@click.argument("ref", shell_complete=completion.refs)
@output.json_option
def command(ref: str, as_json: bool) -> None:
    """Print one record. REF is its path, its slug, or a decision's number.

    \b
    Example:
      kb show 12
    """
    shown = lookup.show(WorkingView(Repo()), ref)
    if as_json:
        output.emit(shown)
        return
    if shown["origin"]:
        output.note(f"From the shared store {shown['origin']}. The files that it names are not this repository's.")
    if shown["superseded_by"]:
        status = shown["status"] if shown["status"] in RETIRED else "superseded, though it does not say so"
        output.note(f"This is {status}. Read {', '.join(shown['superseded_by'])} instead.")
    elif shown["amended_by"]:
        output.note(f"A part of this has changed. Read {', '.join(shown['amended_by'])} too.")
    output.say(shown["text"].rstrip())
