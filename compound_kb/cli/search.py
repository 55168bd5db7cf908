"""`kb search`"""

import click

from compound_kb.cli import output
from compound_kb.cli.output import styled
from compound_kb.repo.location import Location
from compound_kb.search.index import Index
from compound_kb.search.ranking import search
from compound_kb.tables.kinds import LISTED_KINDS


@click.command("search")
@click.argument("query", nargs=-1, required=True)
@click.option(
    "--kind", multiple=True, type=click.Choice(LISTED_KINDS, case_sensitive=False), help="Only this kind. Repeatable."
)
@click.option(
    "--limit", default=10, type=click.IntRange(1, 10_000), metavar="N", help="At most this many. Default: 10."
)
@output.json_option
def command(query: tuple[str, ...], kind: tuple[str, ...], limit: int, as_json: bool) -> None:
    """Find records by words, an error or a file name.

    \b
    Example:
      kb search "database is locked" --kind solution
    """
    index = Index(Location(), finds_logs=True)
    results = search(index, " ".join(query), kind or LISTED_KINDS, limit)
    found = {result["path"] for result in results}
    output.warn_of_flaws([flaw for flaw in index.flaws() if flaw[0] in found])
    if as_json:
        output.emit({"results": results})
        return
    for result in results:
        status = "" if result["status"] in ("active", "accepted", "unknown") else f" ({result['status']})"
        status = f" ({result['written_status']})" if result["written_status"] else status
        status += f" (shared: {result['origin']})" if result["origin"] else ""
        click.echo(
            f"{styled(result['title'], bold=True)}{styled(status, 'yellow')}\n  {styled(result['path'], 'cyan')}"
        )
        if result["snippet"]:
            click.echo(f"  {styled(result['snippet'], dim=True)}")
    if not results:
        output.note("Nothing matches.")
