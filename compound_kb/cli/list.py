"""`kb list`"""

from typing import Any

import click

from compound_kb import clock
from compound_kb.cli import output
from compound_kb.cli.output import styled
from compound_kb.open_items.calibration import MIN_FOR_A_VERDICT, calibration
from compound_kb.records import lineage
from compound_kb.records.record import Record
from compound_kb.repo.repository import Repo
from compound_kb.search import lookup
from compound_kb.search.views import WorkingView
from compound_kb.tables.kinds import LISTED_KINDS, status_today
from compound_kb.text import shorten

_BESIDE_THE_STATUS = {"expires": "until {}", "confidence": "confidence {}", "due": "due {}", "outcome": "{}"}


@click.command("list")
@click.option(
    "--kind", multiple=True, type=click.Choice(LISTED_KINDS, case_sensitive=False), help="Only this kind. Repeatable."
)
@click.option("--since", metavar="WHEN", help="Only those from this date on, or of a period such as 7d.")
@click.option("--unembedded", is_flag=True, help="Only the failures that no proven guard covers.")
@click.option("--limit", type=click.IntRange(1), metavar="N", help="At most this many, the newest.")
@output.json_option
def command(kind: tuple[str, ...], since: str | None, unembedded: bool, limit: int | None, as_json: bool) -> None:
    """List the records, whatever their status.

    Failures end with their counts, and predictions with their calibration.

    \b
    Examples:
      kb list --kind decision --since 30d
      kb list --kind failure --unembedded --since 7d
    """
    if unembedded and set(kind) - {"failure"}:
        raise click.UsageError("--unembedded is about failures. Leave it out, or use --kind failure.")
    view, kinds = WorkingView(Repo()), {"failure"} if unembedded else set(kind or LISTED_KINDS)
    for path, status in lineage.failure_statuses(view.repo, view.catalog).items():
        view.catalog.find(path).status = status
    first_day = clock.parse_since(since) if since else ""
    in_period = [record for record in view.catalog.of_kind(*kinds) if record.date >= first_day]
    records = [record for record in in_period if record.status == "pending" or not unembedded]
    if limit:
        records = sorted(records, key=lambda record: (record.date, record.path), reverse=True)[:limit]
    totals: dict[str, Any] = {}
    if kinds == {"failure"}:
        embedded = sum(record.status == "embedded" for record in in_period)
        totals["counts"] = {"new": len(in_period), "embedded": embedded, "pending": len(in_period) - embedded}
    elif kinds == {"prediction"}:
        totals["calibration"] = calibration(in_period)

    output.warn_of_flaws([(record.path, record.flaw) for record in records if record.flaw])
    if as_json:
        output.emit({"records": [lookup.summary(view.catalog, record) for record in records], **totals})
        return
    for record in records:
        _show(record)
    if "counts" in totals:
        output.say(", ".join(f"{count} {name}" for name, count in totals["counts"].items()) + ".")
    elif not records:
        output.note(
            "No records match." if kind or since else "No records yet. `kb harvest` or `kb add` writes the first."
        )
    elif totals:
        _show_calibration(totals["calibration"])


def _show(record: Record) -> None:
    status = status_today(record.as_fields())
    status = record.shown_status if status == "unknown" else status
    remarks = [] if status in ("active", "accepted") else [status]
    remarks += [words.format(record.fact(key)) for key, words in _BESIDE_THE_STATUS.items() if record.fact(key)]
    title = styled(shorten(record.title, 80), dim=not record.live)
    remark = styled(f" ({', '.join(remarks)})" if remarks else "", "yellow")
    click.echo(f"{record.kind:<10}  {record.date:<10}  {title}{remark}  {styled(record.path, 'cyan')}")


def _show_calibration(found: dict[str, Any]) -> None:
    def tally(group: dict[str, Any]) -> str:
        return (
            f"{group['hits']} of {group['count']} held ({group['hit_rate']:.0%}), at {group['confidence']:.0%} stated"
        )

    if not found["resolved"]:
        output.say(f"\n{found['open']} open, and none resolved yet.")
        return
    too_few = f"too few for a verdict, which takes {MIN_FOR_A_VERDICT}"
    output.say(f"\n{found['resolved']} resolved, {found['open']} open: {found['lean'] or too_few}.")
    output.say(f"Brier score {found['brier']:.3f} (0 is perfect; always saying 50% scores 0.25).")
    for band in found["by_confidence"]:
        output.say(f"  {band['band']:<12}{tally(band)}")
    for area in found["by_area"]:
        output.say(f"  {area['area'] + ' ':<12}{tally(area)}: {area['lean'] or 'too few to say'}")
