"""`kb merge`"""

from functools import partial

import click

from compound_kb import merge
from compound_kb.cli import completion, output, plans
from compound_kb.repo.repository import Repo
from compound_kb.search.views import WorkingView


@click.command("merge")
@click.argument("keep", shell_complete=completion.refs)
@click.argument("drop", shell_complete=completion.refs)
@plans.options
@output.json_option
def command(keep: str, drop: str, yes: bool, dry_run: bool, as_json: bool) -> None:
    """Consolidate two lessons into one, losing nothing.

    KEEP gains all that only DROP says, DROP is deleted, and whatever linked to it links to KEEP.

    \b
    Example:
      kb merge sqlite-locks-in-tests docs/solutions/database-is-locked.md
    """
    repo = Repo()
    kept, dropped = merge.pair(WorkingView(repo).catalog, keep, drop)
    revise = partial(merge.merge, keep_path=kept.path, drop_path=dropped.path)
    plans.offer(repo, f"Merge {dropped.path} into {kept.path}.", revise, yes=yes, dry_run=dry_run, as_json=as_json)
