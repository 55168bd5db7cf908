"""`kb recall`"""

import os
import sys

import click

from compound_kb.cli import output
from compound_kb.open_items import holds
from compound_kb.repo.location import Location
from compound_kb.search import advice
from compound_kb.search.index import Index


@click.command("recall")
@click.argument("text", nargs=-1)
@click.option("--path", "paths", multiple=True, metavar="FILE", help="A file that is about to be changed. Repeatable.")
@output.json_option
def command(text: tuple[str, ...], paths: tuple[str, ...], as_json: bool) -> None:
    """Print what an agent should be told now, which is often nothing.

    TEXT is a prompt, an error or a path; `-` reads it from standard input.

    \b
    Example:
      pytest 2>&1 | kb recall -
    """
    if not text and not paths:
        raise click.UsageError("Give a prompt, an error, or --path FILE.")
    location = Location()
    said = sys.stdin.buffer.read().decode("utf-8", "replace") if text == ("-",) else " ".join(text)
    # A path is taken from the current folder if it is there, and otherwise from the root.
    inside = [location.relative(os.path.abspath(path) if os.path.exists(path) else path) for path in paths]
    index = Index(location, finds_logs=True)
    if creative := holds.creative(index):
        output.note(holds.worded(creative))
    records = advice.chosen(index, said, list(filter(None, inside)))
    if as_json:
        output.emit({"results": [advice.described(each) for each in records]})
    elif records:
        output.say(advice.worded(records))
