"""`kb sync`"""

import click

from compound_kb.cli import output
from compound_kb.repo.repository import Repo
from compound_kb.upkeep.sync import sync


@click.command("sync")
@output.json_option
def command(as_json: bool) -> None:
    """Rebuild the pointers from the records in git's index, and stage them.

    \b
    Example:
      git add docs/solutions/by-hand.md && kb sync
    """
    changed = sync(Repo())
    if as_json:
        output.emit({"staged": changed})
    else:
        output.say(f"Updated {', '.join(changed)}." if changed else "Up to date.")
