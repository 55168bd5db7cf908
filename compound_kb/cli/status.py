"""`kb status`"""

from collections.abc import Iterator
from typing import Any

import click

from compound_kb.cli import output
from compound_kb.cli.dismiss import occasion
from compound_kb.cli.output import styled
from compound_kb.ladder.due import ref
from compound_kb.repo.repository import Repo
from compound_kb.status import GIVEN_WITHIN_DAYS, survey
from compound_kb.tables.clients import BY_NAME
from compound_kb.text import counted

_DUE_SHOWN = 8
_GIVEN_SHOWN = 5
_REASONS_SHOWN = 3
_OFTEN = 3


@click.command("status")
@output.json_option
def command(as_json: bool) -> None:
    """Show what waits, what was given lately, and what is wired up.

    \b
    Example:
      kb status
    """
    found = survey(Repo())
    if as_json:
        output.emit(found)
    else:
        show(found)


def show(found: dict[str, Any]) -> None:
    for kind, store in found["stores"].items():
        whole = {"path": store["path"], "records": found["records"].get(kind, 0)}
        main, *more_logs = found["logs"] if kind == "decision" else [whole]
        _row(f"{kind.capitalize()}s", store["off"] or f"{main['records']} in {main['path']}")
        for log in more_logs:
            _row("", f"{log['records']} in {log['path']}")
    nouns = {"regression": "boot line"}
    others = [counted(n, nouns.get(kind, kind)) for kind, n in found["records"].items() if kind not in found["stores"]]
    if others:
        _row("Also", ", ".join(others))
    for store in found["shared"]:
        fetched = store["fetched"] and f"{counted(store['records'], 'record')}, fetched {store['fetched'][:16]}"
        state = fetched.replace("T", " ") if fetched else "not fetched"
        _row("Shared", f"{store['name']} ({store['url']} at {store['ref']}): {state}")
    _row("Pointers", ", ".join(found["pointers"]) or "none; run `kb init`", warn=not found["pointers"])
    hook = found["git_hook"]
    _row(
        "Git hook",
        "runs before each commit" if hook["runs"] else f"will not run. {hook['problem']}",
        warn=not hook["runs"],
    )
    _row("Agent hooks", ", ".join(BY_NAME[name].title for name in found["agent_hooks"]) or "none")
    _row("Extractor", "; ".join([found["extractor"], *_background_work(found["background"])]))
    if "hot" in found["tiers"]:
        _row("In use", _use(found["tiers"]))
    _show_given(found["given"], found["times_given"])
    waiting = []
    if found["inbox"]:
        waiting.append(f"{counted(found['inbox'], 'lesson')} in the inbox")
    if found["unharvested"]:
        waiting.append(f"{counted(found['unharvested'], 'recent conversation')} to harvest")
    _row("Waiting", f"{' and '.join(waiting)}; run `kb harvest`" if waiting else "nothing")
    for hold in found["holds"]:
        _row("Hold", hold["message"].removeprefix("Hold: "))
    for item in found["due"][:_DUE_SHOWN]:
        _row("Due", item["message"], warn=True)
        _row("", item["command"])
        if item["decline"]:
            _row("", f"To decline: {item['decline']}")
    if more := found["due"][_DUE_SHOWN:]:
        _row("Due", f"{len(more)} more: kb status --json")
    for warning in [*found["warnings"], *filter(None, (store["warning"] for store in found["shared"]))]:
        _row("Warning", warning, warn=True)


def _use(tiers: dict[str, int]) -> str:
    often = f"{tiers['hot']} of {counted(sum(tiers.values()), 'lesson')} often given or read"
    return f"{often}; {tiers['cold']} old and seldom given" if "cold" in tiers else often


def _show_given(given: list[dict[str, Any]], times: dict[str, int]) -> None:
    """Each lesson once, with its latest reasons."""
    for place, path in enumerate(list(dict.fromkeys(each["path"] for each in given))[:_GIVEN_SHOWN]):
        own = [each for each in given if each["path"] == path]
        last, count = own[0], times.get(path, 1)
        _row("" if place else "Given", path)
        often = f"{count} times in {GIVEN_WITHIN_DAYS} days, last" if count > 1 else "once,"
        _row("", f"  {often} on {last['time'][:16].replace('T', ' ')}")
        dismissed = {occasion(each) for each in own if each["dismissed"]}
        for reason in list(dict.fromkeys(map(occasion, own)))[:_REASONS_SHOWN]:
            _row("", f"  for {reason}{' (dismissed)' if reason in dismissed else ''}")
        if count >= _OFTEN and not last["dismissed"]:
            _row("", f"  If it did not fit {occasion(last)}: kb dismiss {ref(path)}")


def _background_work(work: dict[str, Any]) -> Iterator[str]:
    if work["tokens_30_days"]:
        today = f"{work['tokens_today']:,} tokens today (background cap {work['daily_cap']:,})"
        yield f"{today}, {work['tokens_30_days']:,} in 30 days"
    if work["last_run"]:
        yield f"last ran in the background {work['last_run'][:16].replace('T', ' ')}"


def _row(label: str, text: str, warn: bool = False) -> None:
    click.echo(f"{styled(f'{label:<13}', bold=True)}{styled(text, 'yellow' if warn else None)}")
