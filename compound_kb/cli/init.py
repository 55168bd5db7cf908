"""`kb init`"""

import click

from compound_kb.cli import consent, output, status
from compound_kb.harvest import sources
from compound_kb.install import agent_setup, setup, stores
from compound_kb.repo import settings
from compound_kb.repo.repository import Repo
from compound_kb.status import survey
from compound_kb.tables import extractors
from compound_kb.tables.clients import BY_NAME
from compound_kb.writing import erasure


@click.command("init")
@click.option("-y", "--yes", is_flag=True, help="Ask nothing, and take the defaults.")
@click.option("--no-hooks", is_flag=True, help="Install no hook.")
@click.option(
    "--agent",
    "agents",
    multiple=True,
    type=click.Choice(list(BY_NAME)),
    help="Set up this agent. Default: those that this repository or your home shows signs of.",
)
@click.option(
    "--extractor",
    type=click.Choice(extractors.NAMES, case_sensitive=False),
    help="Who writes your lessons in this clone. `auto`: the agent that held each conversation.",
)
@click.option("--remove", is_flag=True, help="Take out what init put in. The records stay.")
@output.json_option
def command(
    yes: bool, no_hooks: bool, agents: tuple[str, ...], extractor: str | None, remove: bool, as_json: bool
) -> None:
    """Set up this repository. It is safe to repeat.

    \b
    Examples:
      kb init
      kb init --yes --extractor auto
    """
    repo = Repo()
    if remove:
        removed = setup.remove(repo)
        if as_json:
            output.emit({"removed": removed})
        else:
            output.say(
                f"Took kb out of {', '.join(removed)}. The records stay." if removed else "There is nothing to remove."
            )
        return
    asking = output.has_terminal() and not (yes or as_json)
    hooked = dict.fromkeys(agents or agent_setup.in_use(repo), not no_hooks)
    if asking and not no_hooks and not agents:
        for name in sorted(hooked.keys() - agent_setup.hooked(repo)):
            client = BY_NAME[name]
            question = f"Let {client.title} collect and recall lessons by itself (hooks in {client.settings})?"
            hooked[name] = click.confirm(question, default=True)
    staged = setup.install(repo, not no_hooks, hooked)
    if extractor:
        sources.choose(repo, extractor)
    elif asking and not repo.preference("extractor"):
        consent.offer_a_model(Repo())
    found = survey(Repo())
    found["warnings"] += agent_setup.warnings(repo)
    found["warnings"] += [each for each in erasure.warnings(Repo(), staged) if each not in found["warnings"]]
    if as_json:
        output.emit(found | {"staged": staged})
        return
    status.show(found)
    if settings.FILE in staged and (adopted := stores.adoptions(Repo())):
        output.say("\n".join(["", *adopted]))
    output.say(f"\nStaged {', '.join(staged)}." if staged else "\nNothing to stage.")
    for client in BY_NAME.values():
        if client.setup_note and client.settings in staged:
            output.say(client.setup_note)
    output.say("Next: run `kb harvest` before you commit.")
