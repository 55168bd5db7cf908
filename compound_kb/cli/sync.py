"""`kb sync`"""

from typing import Any

import click

from compound_kb.cli import output
from compound_kb.repo.repository import Repo
from compound_kb.text import counted
from compound_kb.upkeep import shared
from compound_kb.upkeep.sync import sync


@click.command("sync")
@click.option(
    "--trust", multiple=True, metavar="URL", help="Agree to fetch the shared store at this address. Repeatable."
)
@output.json_option
def command(trust: tuple[str, ...], as_json: bool) -> None:
    """Rebuild the pointers from the records in git's index, and stage them. Fetch the shared stores.

    \b
    Example:
      git add docs/solutions/by-hand.md && kb sync
    """
    repo = Repo()
    stores = _fetch_shared(repo, list(trust), as_json)
    changed = sync(repo)
    if as_json:
        output.emit({"staged": changed, "shared": stores})
    else:
        output.say(f"Updated {', '.join(changed)}." if changed else "Up to date.")


def _fetch_shared(repo: Repo, agreed: list[str], as_json: bool) -> list[dict[str, Any]]:
    shared.trust(repo, agreed)
    if not as_json and output.has_terminal():
        for url in shared.untrusted(repo):
            output.say(f"This repository names a shared store at {url}. Your agents would be told its lessons.")
            if click.confirm("Fetch it, now and on each `kb sync`?", default=False):
                shared.trust(repo, [url])
    shared.update(repo)
    stores = shared.standing(repo)
    for store in stores:
        if store["warning"]:
            output.note(f"warning: {store['warning']}")
        elif not as_json:
            output.say(f"Fetched the shared store {store['name']}: {counted(store['records'], 'record')}.")
    return stores
