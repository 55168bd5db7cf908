"""Which of Claude Code's private notes the team could use, and what each says without a model."""

import re
from datetime import date

from compound_kb.harvest import auto_memory, personal_notes
from compound_kb.harvest.auto_memory import Note
from compound_kb.harvest.borrowed import Passage, Source
from compound_kb.harvest.modelled.parts import scrubbed
from compound_kb.harvest.offline.instructions import MAX_CHARACTERS, stands_alone
from compound_kb.harvest.offline.notes import notes as labelled_lessons
from compound_kb.harvest.offline.routing import routed
from compound_kb.records.candidate import PRIVATE_NOTE, Candidate, Sighting
from compound_kb.repo.repository import Repo
from compound_kb.tables.clients import BY_NAME
from compound_kb.text import one_line, plain_words, short_hash
from compound_kb.transcripts import prose
from compound_kb.transcripts.events import Event, day_of

_SHARED_TYPES = ("project", "feedback")
_LONGEST_LINE = 320

_LABEL = re.compile(r"(?im)(?:^|(?<=[.!] ))[ *-]*(why|how to apply)\**:\**\s*")
_LINKS = re.compile(r"(?i)(?:\b(?:see(?: also)?|related):? )?\[\[[^\]\n]*\]\][,.]?")
_DATE = (
    r"\b(?:20\d\d-\d\d(?:-\d\d)?|Q[1-4] 20\d\d"
    r"|(?-i:Jan|Feb|Mar|Apr|May|Jun|Jul|Aug|Sep|Oct|Nov|Dec)"
    r"(?:uary|ruary|ch|il|e|y|ust|t|tember|ober|ember)? \d{1,4})\b"
)
_DATED_ASIDE = re.compile(rf"(?i) ?\([^()]{{0,40}}{_DATE}[^()]{{0,20}}\)")
_STATUS = re.compile(
    rf"(?i){_DATE}|#\d+|\b(?:currently|right now|at the moment|for now|so far|as of|in progress|in flight|underway|WIP"
    r"|(?:is|are|am|been|now) (?:being|working|waiting|blocked)|^working on|not yet|next steps?|todo|remaining work"
    r"|(?:this|next|last) (?:week|month|quarter|sprint|year|session)|today|tomorrow|yesterday|phase \d"
    r"|(?:by|until|after|next|last) \w+day"
    r"|(?:is|are|was|were|been) (?:done|finished|completed?|merged|shipped)\b(?! \w)"
    r"|we(?:'re| are) (?:still )?(?!using)\w+ing|(?:is|are) (?:still )?(?:migrating|moving|rewriting|porting|switching)"
    r"|we (?:plan|intend|will)|(?:PR|pull request|branch) (?:is )?(?:still )?(?:open|pending|up|ready|merged)"
    r"|awaiting|(?:pending|under|in) review|blocked (?:on|by)|on hold|\d+ of \d+|\d+% (?:done|complete)"
    r"|(?:done|next|pending|remaining)(?=[,;]|\.(?!\w)|$)(?<!when done)(?<!the next)|^status(?=:)|left off|pick up from"
    r"|(?:half|partly|partially|mostly|almost|nearly)[ -](?:done|written|finished|built|implemented)|still needs?"
    r"|unmerged|uncommitted work|commits? (?:ahead|behind)|on (?:the )?branch \S*[/`-]\S+)\b"
)
_AN_ANECDOTE = re.compile(r"(?i)\b(?:the user|^user|they|we|I|he|she|said|told|asked|corrected|session|conversation)\b")


def source(repo: Repo) -> Source:
    notes = [_cleaned(note) for note in auto_memory.notes(repo) if note.type in _SHARED_TYPES]
    people = personal_notes.first_names(repo) if notes else set()
    passages = [_passage(note) for note in notes if _is_for_the_team(note, people)]
    agent = BY_NAME["claude"].transcript_format
    return Source("Claude Code's memory", PRIVATE_NOTE, agent, "extract-notes.md", passages, _lasts)


def _cleaned(note: Note) -> Note:
    description, body = (scrubbed(_LINKS.sub("", text)).replace("’", "'") for text in (note.description, note.body))
    return note._replace(description=description, body=body.strip())


def _is_for_the_team(note: Note, people: set[str]) -> bool:
    whole = f"{one_line(note.description)}\n{one_line(note.body)}".strip()
    point = " ".join([note.description, *_sentences(_parts(note.body)["lead"])[:1]])
    return bool(whole) and not personal_notes.is_personal(whole, point, people)


def _lasts(lesson: Candidate) -> bool:
    return not _STATUS.search(lesson.title)


def _passage(note: Note) -> Passage:
    text = f"{note.description}\n\n{note.body}".strip()
    event = Event("note", short_hash(f"{note.path.name} {plain_words(text)}"), text)
    day = day_of(date.fromtimestamp(note.path.stat().st_mtime).isoformat())
    lesson = _lesson(note)
    return Passage(
        event, str(note.path), Sighting(day, short_hash(note.path.name)), [lesson] if lesson else [], [event]
    )


def _parts(body: str) -> dict[str, str]:
    """Claude Code is told to write a rule or a fact, and then `Why:` and `How to apply:`."""
    lead, *labelled = _LABEL.split(body)
    return {"lead": lead} | dict(zip(map(str.lower, labelled[::2]), labelled[1::2], strict=True))


def _sentences(text: str) -> list[str]:
    """Of its first paragraph that is no heading."""
    paragraphs = re.split(r"\n\s*\n|\n(?=\s*(?:[-*]|\d+\.) |```)", re.sub(r"(?m)^#+ .*", "", text).strip())
    return prose.sentences(one_line(_DATED_ASIDE.sub("", paragraphs[0])))


def _is_a_procedure(lesson: Candidate) -> bool:
    """A list of files, facts or things left to do is none."""
    orders = sum(prose.is_order(step) or (step.startswith("`") and step.endswith("`")) for step in lesson.steps)
    return orders * 2 > len(lesson.steps) and not any(map(_STATUS.search, lesson.steps))


def _lesson(note: Note) -> Candidate | None:
    parts, summary = _parts(note.body), _sentences(note.description)
    lead = _sentences(parts["lead"])
    if any(map(_STATUS.search, [*summary, *lead[:1]])):
        return None
    # Labelled parts or steps make more than a line.
    headed = f"# {' '.join(summary)}\n{_LABEL.split(note.body)[0] if 'how to apply' in parts else note.body}"
    for labelled in labelled_lessons([Event("note", "", headed)], 0):
        if labelled.kind in ("solution", "decision") or _is_a_procedure(labelled):
            return labelled
    if prose.LIST_MARKER.match(parts["lead"]) or (lead and lead[0].endswith(":")):
        # One item does not stand for a list, and a description may only name it.
        lead, summary = [], list(filter(prose.is_order, summary))
    points = [each for each in [*lead[:1], *summary[:1]] if len(each) <= MAX_CHARACTERS and stands_alone(each)]
    if not points:
        return None
    lesson = routed(prose.as_sentence(points[0]), [points[0]])
    # An order gains most from its reason, and a fact from what to do about it.
    why, how = _sentences(parts.get("why", ""))[:1], _sentences(parts.get("how to apply", ""))[:1]
    rest = lead[1:2] if points[0] in lead else []
    for sentence in [*rest, *(why if prose.is_order(points[0]) else how)]:
        fits = len(f"{lesson.statement} {sentence}") <= _LONGEST_LINE and not sentence.endswith(":")
        if fits and not (_STATUS.search(sentence) or _AN_ANECDOTE.search(sentence)):
            lesson.text = f"{lesson.text} {prose.as_sentence(sentence)}".strip()
    return lesson
