"""`kb dismiss`"""

from typing import Any

import click

from compound_kb.cli import completion, output
from compound_kb.repo.repository import Repo
from compound_kb.search import dismissing
from compound_kb.search.views import WorkingView
from compound_kb.text import shorten

_CLUES_SHOWN = {"words": 6, "path": 1, "error": 1}


@click.command("dismiss")
@click.argument("ref", shell_complete=completion.refs)
@click.option("--undo", is_flag=True, help="Take back every dismissal of this lesson.")
@output.json_option
def command(ref: str, undo: bool, as_json: bool) -> None:
    """Say that a lesson did not fit where it was last given.

    It is not given again for that file, that error or those words alone. It still comes on other occasions, and search
    still finds it. This holds for this clone, and changes no tracked file. REF is its path, its slug, or a decision's
    number.

    \b
    Example:
      kb dismiss parallel-tests-lock-the-sqlite-database
    """
    changed = dismissing.dismiss(WorkingView(Repo()), ref, undo)
    if as_json:
        output.emit({"given": changed})
        return
    for each in changed:
        output.say(f"{each['path']} {'may' if undo else 'will not'} be given again for {occasion(each)}.")
    if not changed:
        output.say("It was not dismissed.")


def occasion(delivery: dict[str, Any]) -> str:
    why, clues = delivery["why"], delivery["clues"]
    shown = ", ".join(shorten(clue, 70) for clue in clues[: _CLUES_SHOWN[why]])
    said = {"words": f"the words “{shown}”", "path": f"the file {shown}", "error": f"the error “{shown}”"}[why]
    more = len(clues) - _CLUES_SHOWN[why]
    return f"{said} and {more} more" if more > 0 else said
