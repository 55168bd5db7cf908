"""Supersede pairs that only one side records."""

import re
from collections.abc import Iterator
from functools import partial

from compound_kb.audit.advice import Advice, advise
from compound_kb.audit.survey import Survey
from compound_kb.check import pairs
from compound_kb.check.scope import Scope
from compound_kb.records import header, markup
from compound_kb.records.decisions import contents, editing
from compound_kb.records.decisions.dialect import Dialect
from compound_kb.records.decisions.names import home_of, place_of
from compound_kb.records.record import Record
from compound_kb.text import plain_words
from compound_kb.writing.planner import Revise
from compound_kb.writing.workspace import Workspace
from compound_kb.writing.writers import decision_forms as forms
from compound_kb.writing.writers import decisions, derived, lessons


def half_pairs(survey: Survey) -> Iterator[Advice]:
    catalog = survey.catalog
    for finding in pairs.supersessions(Scope(survey.view, changed=set())):
        record = catalog.get(finding.path) or next(
            each for each in catalog if (each.file, each.line) == (finding.path, finding.line)
        )
        message = finding.message
        repair: Revise | None = None
        if finding.about == "back":
            strength = 0.3  # nobody is misled: the old one is retired, and says by what
            repair = partial(_name_predecessor, old=record, new=catalog.successors(record)[0])
        elif len(replaced := catalog.linked(record, [finding.about] if finding.about else [])) == 1:
            strength = 1.0  # agents are still given the old one as advice
            if _is_qualified(survey.document(record.path).text, replaced[0]):
                strength, message = 0.6, f"{message} If a part of it still applies, write `Amends` here instead."
            elif record not in catalog.linked(replaced[0], replaced[0].supersedes):
                repair = partial(_retire, old=replaced[0], new=record)
        else:
            strength = 0.6
        yield advise("update", finding.code, finding.path, finding.line, message, strength, repair)


def _is_qualified(text: str, old: Record) -> bool:
    """Whether a `Supersedes` line says more than whom. It may mean a part, and a wrong flip would hide the rest."""
    for said in re.findall(r"(?im)^[^\w\n]*(?:super[sc]edes?|replaces)\b(.*)", text):
        words = plain_words(re.sub(r"(?<!\S)\S+\.(?:md|rst|adoc)\b", "", markup.LINK.sub("", said))).replace(
            plain_words(old.title), ""
        )
        name = plain_words(place_of(old.path).stem)
        if re.search(r"[^\W\d]", re.sub(r"\b(?:\w?\w?dr\d*|rfc|and)\b", "", words.replace(name, ""))):
            return True
    return False


def _retire(workspace: Workspace, old: Record, new: Record) -> None:
    derived.retire(workspace, old)
    if old.kind != "decision":
        lessons.retire(workspace, old, new.path)
        return
    dialect = _dialect(workspace, old, new)
    successor, word = decisions.mention(workspace, dialect, new.path, new.title, within=old.path), f"{dialect.stem}d"
    forms.edit(workspace, old.path, partial(editing.retire, path=old.path, successor=successor, word=word))
    for page in decisions.index_pages(workspace, home_of(old.path)):
        forms.edit_index(
            workspace, page, partial(contents.flip, page=page, path=old.path, successor=successor, word=word)
        )


def _name_predecessor(workspace: Workspace, old: Record, new: Record) -> None:
    if new.kind != "decision":
        workspace.draft.edit(new.path, partial(header.extend_list, key="supersedes", items=[old.path]))
        return
    dialect = _dialect(workspace, old, new)
    others = [decisions.mention(workspace, dialect, old.path, old.title, within=new.path)]
    forms.edit(
        workspace, new.path, partial(editing.add_field, path=new.path, label=f"{dialect.stem}s", lead="", others=others)
    )


def _dialect(workspace: Workspace, old: Record, new: Record) -> Dialect:
    return Dialect([(record.path, workspace.document(record)) for record in (new, old)])
