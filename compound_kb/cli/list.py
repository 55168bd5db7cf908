"""`kb list`"""

import click

from compound_kb import clock
from compound_kb.cli import output
from compound_kb.cli.output import styled
from compound_kb.repo.repository import Repo
from compound_kb.search import lookup
from compound_kb.search.ranking import SEARCHED_KINDS
from compound_kb.search.views import WorkingView
from compound_kb.text import shorten


@click.command("list")
@click.option(
    "--kind", multiple=True, type=click.Choice(SEARCHED_KINDS, case_sensitive=False), help="Only this kind. Repeatable."
)
@click.option("--since", metavar="WHEN", help="Only those from this date on, or of a period such as 7d.")
@click.option("--limit", type=click.IntRange(1), metavar="N", help="At most this many, the newest.")
@output.json_option
def command(kind: tuple[str, ...], since: str | None, limit: int | None, as_json: bool) -> None:
    """List the records, whatever their status.

    \b
    Example:
      kb list --kind decision --since 30d
    """
    view = WorkingView(Repo())
    first_day = clock.parse_since(since) if since else ""
    records = [record for record in view.catalog.of_kind(*kind or SEARCHED_KINDS) if record.date >= first_day]
    if limit:
        records = sorted(records, key=lambda record: (record.date, record.path), reverse=True)[:limit]
    output.warn_of_flaws([(record.path, record.flaw) for record in records if record.flaw])
    if as_json:
        output.emit({"records": [lookup.summary(view.catalog, record) for record in records]})
        return
    for record in records:
        status = "" if record.status in ("active", "accepted") else f" ({record.status})"
        title = styled(shorten(record.title, 80), dim=not record.live)
        click.echo(
            f"{record.kind:<10}  {record.date:<10}  {title}{styled(status, 'yellow')}  {styled(record.path, 'cyan')}"
        )
    if not records:
        output.note(
            "No records match." if kind or since else "No records yet. `kb harvest` or `kb add` writes the first."
        )
