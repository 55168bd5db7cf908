"""The page, with its style, script and records inside it."""

import base64
import hashlib
import re

import jinja2
from markupsafe import Markup

from compound_kb import __version__, templates
from compound_kb.ladder import wording
from compound_kb.open_items.calibration import MIN_FOR_A_VERDICT
from compound_kb.report import library, offers, plain, prose
from compound_kb.report.contents import MAX_LISTED, Contents
from compound_kb.report.relations import number_of
from compound_kb.text import counted, printable

_MAX_WAITING = 8  # titles from the inbox


def render(contents: Contents) -> str:
    style, script, copier = (templates.load(f"report.{name}") for name in ("css", "js", "copy.js"))
    environment = jinja2.Environment(
        loader=jinja2.FunctionLoader(templates.load),
        autoescape=True,
        undefined=jinja2.StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    environment.filters |= {"address": prose.address, "words": _words, "counted": _counted, "at": "{:.2f}%".format}
    environment.filters |= {"times": plain.times}
    environment.globals |= {
        "choices": offers.choices,
        "explained": offers.explained,
        "wording": wording,
        "MAX_WAITING": _MAX_WAITING,
        "number_of": number_of,
        "MAX_LISTED": MAX_LISTED,
        "MIN_FOR_A_VERDICT": MIN_FOR_A_VERDICT,
        "shown": {record.path for record in contents.records},
    }
    return environment.get_template("report.html").render(
        it=contents,
        version=__version__,
        policy=f"default-src 'none'; style-src {_digest(style)}; script-src {_digest(script)} {_digest(copier)}; "
        "base-uri 'none'; form-action 'none'",
        style=Markup(style),
        script=Markup(script),
        copier=Markup(copier),
        library=Markup(library.packed(contents)),
    )


def _digest(source: str) -> str:
    return f"'sha256-{base64.b64encode(hashlib.sha256(source.encode()).digest()).decode()}'"


def _words(text: str) -> Markup:
    """A title or a message: text, but for its code spans."""
    parts = re.split(r"`([^`]+)`", printable(text))
    return Markup().join(Markup("<code>{}</code>").format(part) if n % 2 else part for n, part in enumerate(parts))


def _counted(number: int, noun: str) -> str:
    return counted(number, noun).replace(str(number), f"{number:,}", 1)
