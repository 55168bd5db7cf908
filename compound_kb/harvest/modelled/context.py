"""What a model is told of the repository, so that it proposes nothing that is known already."""

import json
from collections import Counter
from collections.abc import Sequence

from compound_kb.harvest.modelled.parts import scrubbed
from compound_kb.records import memory
from compound_kb.records.record import LEAD, Record
from compound_kb.repo.repository import Repo
from compound_kb.search.index import Index
from compound_kb.search.terms import terms
from compound_kb.tables.kinds import STATEMENT_KINDS, names
from compound_kb.text import shorten
from compound_kb.transcripts.events import Event
from compound_kb.writing.inbox import Inbox

_INSTRUCTION_CHARACTERS = 16_000
_WAITING_CHARACTERS = 8000
_LINE_CHARACTERS = 600
_RELATED_KINDS = names(lambda row: row.pointed_to and not row.is_statement)
_RELATED_RECORDS = 20
_CLUES = 60


def render(repo: Repo, agent: str, events: Sequence[Event]) -> list[str]:
    """One section for each thing that there is to tell. Only what came from the same agent is passed on to it."""
    index, inbox = Index(repo), Inbox(repo)
    said = Counter(
        term for event in events if event.role in ("human", "note") or event.failed for term in terms(event.text[:4000])
    )
    waiting = (each.candidate for each in inbox.waiting(everything=True) if each.agent == agent)
    proposed = [f"{each.kind}: {each.statement if each.kind in STATEMENT_KINDS else each.title}" for each in waiting]
    sections = {
        "Instructions that agents here already load": _fitting(
            _instructions(repo, index), said, _INSTRUCTION_CHARACTERS
        ),
        "Titles of stored records that may be related": _related(index, said),
        "Proposed already, and waiting for approval": _fitting(proposed, said, _WAITING_CHARACTERS),
        "How this developer answered earlier proposals": inbox.steering(agent),
    }
    return ["\n".join([f"## {heading}", *map(_as_data, lines)]) for heading, lines in sections.items() if lines]


def _as_data(line: str) -> str:
    return json.dumps(shorten(scrubbed(line), _LINE_CHARACTERS), ensure_ascii=False)


def _instructions(repo: Repo, index: Index) -> list[str]:
    """The memory files line by line, since their commands lie in code blocks; then the other files of the team."""
    names = repo.layout.line_files()
    texts = (memory.without_block(repo.read(name), name) for name in names)
    lines = [line.strip() for text in texts for line in text.split("\n") if not line.startswith(("#", "```"))]
    others = index.rows("select id, file from records where live and (kind = 'rule' or path != file)")
    records = (Record(**index.fields(key)) for key, file in others if file not in names)
    said = ((each.file, f"{each.fact(LEAD)} {each.title}".strip()) for each in records if not each.is_private)
    lines += [f"In {file}: {words}" for file, words in said]
    return [line for line in dict.fromkeys(lines) if terms(line)]


def _fitting(lines: list[str], said: Counter[str], room: int) -> list[str]:
    """In their own order. Where they do not all fit, those that share most with the conversation."""

    def share(line: str) -> float:
        own = set(terms(line))
        return len(own & said.keys()) / (len(own) + 3)

    kept = set()
    for line in sorted(lines, key=share, reverse=True):
        room -= min(len(line), _LINE_CHARACTERS)
        if room >= 0:
            kept.add(line)
    return [line for line in lines if line in kept]


def _related(index: Index, said: Counter[str]) -> list[str]:
    holders = index.holders([term for term, _ in said.most_common(500)])
    clues = sorted(holders, key=lambda term: -said[term] / holders[term])[:_CLUES]
    found = (index.fields(key) for key, _ in index.matching(clues, (3, 2, 2, 1, 1), _RELATED_KINDS, _RELATED_RECORDS))
    return [f"{record['kind']}: {record['title']}" for record in found]
