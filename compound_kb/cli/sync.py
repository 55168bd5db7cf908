"""`kb sync`"""

from typing import Any

import click

from compound_kb.cli import output
from compound_kb.repo.repository import Repo
from compound_kb.search.index import Index
from compound_kb.shared_stores import updating
from compound_kb.sync.syncing import Synced, sync
from compound_kb.text import counted

_MANY_SPACERS = 99


@click.command("sync")
@click.option(
    "--trust", multiple=True, metavar="URL", help="Agree to fetch the shared store at this address. Repeatable."
)
@output.json_option
def command(trust: tuple[str, ...], as_json: bool) -> int:
    """Rebuild the pointers, resolve a merge's conflicts, and stage the result.

    Run it when a merge or a rebase stops. It joins what two branches added to a memory file or a lesson, and renumbers
    a decision whose number is taken. It exits 1 if it leaves a conflict to you. It also fetches the shared stores.

    \b
    Example:
      git add docs/solutions/by-hand.md && kb sync
      git merge main; kb sync && git commit
    """
    repo = Repo()
    stores = _fetch_shared(repo, list(trust), as_json)
    done = sync(repo)
    if as_json:
        output.emit(
            {"staged": done.changed, "renumbered": done.renumbered, "unmerged": done.unmerged, "shared": stores}
        )
    else:
        _report(done)
    if done.block_conflicted and repo.settings.get("pointers", "spacers") < _MANY_SPACERS:
        output.note(
            f"If the pointer block conflicts often, set `spacers = {_MANY_SPACERS}` under [pointers] in .kb.toml."
        )
    for path in done.postponed:
        output.note(f"{path} needs a new number, but later commits use this one. Run `kb sync` after the rebase.")
    for path in done.unmerged:
        output.note(f"{path} has a conflict that is yours to resolve. Then `git add` it, and run `kb sync` again.")
    return int(bool(done.unmerged))


def _report(done: Synced) -> None:
    if done.resolved:
        output.say(f"Resolved {', '.join(done.resolved)}.")
    for old, new in done.renumbered.items():
        output.say(f"Renumbered {old} to {new}.")
    told = {*done.resolved, *done.renumbered, *done.renumbered.values()}
    if others := [path for path in done.changed if path not in told]:
        output.say(f"Updated {', '.join(others)}.")
    elif not told and not done.unmerged and not done.postponed:
        output.say("Up to date.")


def _fetch_shared(repo: Repo, agreed: list[str], as_json: bool) -> list[dict[str, Any]]:
    updating.trust(repo, agreed)
    if not as_json and output.has_terminal():
        for url in updating.untrusted(repo):
            output.say(f"This repository names a shared store at {url}. Your agents would be told its lessons.")
            if click.confirm("Fetch it, now and on each `kb sync`?", default=False):
                updating.trust(repo, [url])
    updating.update(repo)
    stores = updating.states(repo, Index(repo).shared_counts()) if repo.settings.shared else []
    for store in stores:
        if store["warning"]:
            output.note(f"warning: {store['warning']}")
        elif not as_json:
            output.say(f"Fetched the shared store {store['name']}: {counted(store['records'], 'record')}.")
    return stores
