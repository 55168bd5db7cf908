"""Printing. Records may come from strangers, so nothing in them is allowed to drive the terminal."""

import json
import sys

import click

from compound_kb.text import counted, printable

json_option = click.option("--json", "as_json", is_flag=True, help="Print one JSON object.")


def styled(text: str, color: str | None = None, bold: bool = False, dim: bool = False) -> str:
    return click.style(printable(text), fg=color, bold=bold or None, dim=dim or None)


def say(text: str = "") -> None:
    click.echo(printable(text))


def note(text: str) -> None:
    progress("")
    click.echo(printable(text), err=True)


def emit(value: object) -> None:
    click.echo(json.dumps(value, indent=2))


def has_terminal() -> bool:
    return sys.stdin.isatty() and sys.stdout.isatty()


def progress(text: str) -> None:
    """One line that the next replaces; "" clears it."""
    if sys.stderr.isatty():
        click.echo(f"\r\x1b[K{printable(text)}", err=True, nl=False)


def warn_of_flaws(flaws: list[tuple[str, str]]) -> None:
    if flaws := [(path, flaw) for path, flaw in flaws if not path.endswith(".mdc")]:
        others = f" `kb check` lists {counted(len(flaws) - 1, 'more file')}." if flaws[1:] else ""
        note(f"warning: {flaws[0][0]} is read only in part: {flaws[0][1]}.{others}")
