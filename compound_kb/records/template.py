"""A new record's body, from our template or the repository's own."""

import re
from string import Template
from typing import Any, NamedTuple

from compound_kb import templates
from compound_kb.errors import KbError
from compound_kb.records import tidy
from compound_kb.records.document import Document
from compound_kb.repo.repository import Repo

OVERRIDES = ".kb/templates"


class Body(NamedTuple):
    meta: dict[str, Any]  # keys that the repository's template adds
    opening: str
    sections: str

    @property
    def text(self) -> str:
        return tidy.finished("\n\n".join(filter(None, (self.opening, self.sections))))


def render(repo: Repo, kind: str, values: dict[str, str], usual_headings: dict[str, str], headed: bool = False) -> Body:
    """Fill each `$name`, leave out the sections that stay empty, and head the rest as the neighbours do.

    To markdownlint, a heading below a `title` key is a second title, so such a record has one only if it is `headed`.
    """
    name = f"{OVERRIDES}/{kind}.md"
    if not (repo.relative(name) or name).endswith(".md"):
        raise KbError(f"{name} links to a file that is not markdown, which would be copied into git. Replace the link.")
    own = repo.read(name).replace("\r\n", "\n")
    document = Document(own or "# $title\n\n" * headed + templates.load(f"{kind}.md"))
    if document.flaw:
        raise KbError(f"{name}:{document.flaw.line}: {document.flaw.message}. Correct it.")
    values = {key: tidy.heading(said) if key == "title" else tidy.blocks(said) for key, said in values.items()}
    parts = []
    for position, part in enumerate(re.split(r"(?m)^(?=## )", document.text[document.body_start :])):
        wanted = Template(part).get_identifiers()
        if unknown := [word for word in wanted if word not in values]:
            raise KbError(f"{name} asks for `${unknown[0]}`. Use one of: {', '.join(values)}.")
        if position and wanted and not any(values[word] for word in wanted):
            continue
        if position and wanted and not own and wanted[0] in usual_headings:
            heading = usual_headings[wanted[0]].replace("$", "$$")
            part = (heading if heading.startswith("#") else f"## {heading}") + part[part.index("\n") :]
        paragraphs = (Template(paragraph).safe_substitute(values).strip() for paragraph in part.split("\n\n"))
        parts.append("\n\n".join(filter(None, paragraphs)))
    return Body(document.meta, parts[0], "\n\n".join(parts[1:]))
