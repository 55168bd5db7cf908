"""Adding to a stored record only what a candidate says and it does not."""

import re
from collections.abc import Callable, Iterable
from functools import partial
from itertools import count, repeat

from compound_kb import clock
from compound_kb.records import common, header, markup, memory, roles, tidy
from compound_kb.records.candidate import Submission
from compound_kb.records.document import Document
from compound_kb.records.record import Record
from compound_kb.search.stance import is_retyped
from compound_kb.search.terms import error_shape, terms
from compound_kb.text import plain_words
from compound_kb.writing.workspace import Workspace

_AFTER_ATTEMPTS = ("root_cause", "fix", "recurrences")
_KNOWN_SHARE = 0.9  # a sentence is not new if the record has this share of its words


def fold_solution(workspace: Workspace, submission: Submission, record: Record) -> None:
    candidate, document = submission.candidate, workspace.document(record)
    known = set(terms(document.text))

    def is_new(text: str) -> bool:
        own = set(terms(text))
        return len(own & known) < len(own) * _KNOWN_SHARE

    def key_in_use(*keys: str) -> str:
        return next((key for key in keys if key in document.meta), keys[0])

    shapes = {error_shape(said) for said in record.symptoms}
    unseen = [said for said in candidate.symptoms if said not in document.text and error_shape(said) not in shapes]
    tags = {plain_words(tag) for tag in record.tags}
    lists = {
        key_in_use(*common.SYMPTOM_KEYS): unseen,
        key_in_use("tags", "keywords"): [tag for tag in candidate.tags if plain_words(tag) not in tags],
        key_in_use("paths", "files"): [path for path in candidate.paths if path not in record.paths],
        "applies_when": list(filter(is_new, candidate.applies_when)),
    }
    attempts = list(filter(is_new, candidate.failed_attempts))
    told = {
        "": candidate.problem or candidate.title,
        "Cause: ": candidate.root_cause,
        "Fix: ": candidate.fix or candidate.text,
        "Check: ": candidate.verify,
        "Prevention: ": " ".join(map(_sentence, candidate.prevention)),
    }
    note = [label + _sentence(text) for label, text in told.items() if is_new(text)]
    adds_something = bool(note or attempts or any(lists.values()))
    lists["recurred"] = _new_sightings(submission, record, document, adds_something)

    for key, items in lists.items():
        if not items:
            continue
        try:
            header.extend_list(workspace.document(record).text, key, items)
        except header.SpliceError:
            # Frontmatter that cannot be edited in place is left alone, and the note carries the facts.
            if unsaid := [item for item in items if item not in document.text]:
                note.append(f"{key.capitalize().replace('_', ' ')}: {'; '.join(unsaid)}.")
        else:
            workspace.draft.edit(record.path, partial(header.extend_list, key=key, items=items))
    if attempts:
        add = partial(
            add_items, role="failed_attempts", heading="What didn't work", items=attempts, before=_AFTER_ATTEMPTS
        )
        workspace.draft.edit(record.path, add)
    if note:
        dated = f"{submission.sightings[-1].date}: {' '.join(note)}"
        workspace.draft.edit(record.path, partial(add_items, role="recurrences", heading="Seen again", items=[dated]))


def fold_steps(workspace: Workspace, submission: Submission, record: Record) -> None:
    lines = [markup.prose(statement.text) for statement in memory.statements(workspace.document(record))]
    candidate = submission.candidate
    steps = [
        step
        for step in candidate.steps or candidate.prevention or filter(None, [candidate.text])
        if not any(is_retyped(step, line) for line in lines)
    ]
    if steps:
        worded = markup.skill_line if record.kind == "skill" else markup.inline
        workspace.draft.edit(record.path, partial(add_items, role="steps", heading="Steps", items=steps, worded=worded))


def add_items(
    text: str,
    role: str,
    heading: str,
    items: list[str],
    before: tuple[str, ...] = (),
    worded: Callable[[str], str] = markup.inline,
) -> str:
    """Continue the list in the section with this role. A new section goes `before` these roles, or at the end."""

    def listed(markers: Iterable[str]) -> str:
        return "\n".join(map(tidy.item, markers, (markup.list_item(worded(item)) for item in items)))

    document = Document(text)
    section = roles.find_section(document, role)
    if section is None or document.unclosed:
        new = f"## {roles.cased_like(heading, [document])}\n\n{listed(repeat('-'))}"
        following = None if section else roles.find_section(document, *before)
        if following and following.heading_line and following.level == 2:
            return document.replaced(following.heading_line.start, following.heading_line.start, f"{new}\n\n")
        return document.appended(new)
    markers = [
        found
        for line in section.lines
        if line.prose and (found := re.match(r"(?:(\d+)\.|[-*+]( \[.\])?)(?= )", line.text))
    ]
    if markers and markers[-1][1]:
        step = 0 if len(markers) > 1 and markers[-1][1] == markers[-2][1] else 1  # some number every item alike
        added = listed(f"{number}." for number in count(int(markers[-1][1]) + step, step))
    else:
        added = listed(repeat(re.sub(r"\[.\]", "[ ]", markers[-1][0]) if markers else "-"))
    position = document.end_of(section)
    last_line = text[text.rfind("\n", 0, position) + 1 : position]
    in_list = markers and (last_line == markers[-1].string or last_line[:1].isspace())
    return document.replaced(position, position, ("\n" if in_list else "\n\n") + added)


def _new_sightings(submission: Submission, record: Record, document: Document, adds_something: bool) -> list[str]:
    """One entry for each conversation that has not been counted."""
    today = clock.today()
    touched_today = record.date == today or any(entry.startswith(today) for entry in document.values("recurred"))
    if submission.source is None and touched_today and not adds_something:
        return []  # handed in once more, which is not the mistake happening again
    return [str(sighting) for sighting in submission.sightings if sighting.conversation not in document.text]


def _sentence(text: str) -> str:
    return text if not text or text.rstrip()[-1] in ".!?…" else f"{text.rstrip()}."
