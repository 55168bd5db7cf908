"""Which of Claude Code's private notes the team could use, and what each says without a model."""

import re
from datetime import date

from compound_kb.clients.claude_code import auto_memory
from compound_kb.clients.claude_code.auto_memory import Note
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
    r"|unmerged|uncommitted work|commits? (?:ahead|behind)|on (?:the )?branch \S*[/`-]\S+)\b"
)
_TASTE = r"(?:prefer|like|dislike|hate|love|want|expect|find|feel)s|(?:does not|doesn't) (?:like|want)|preferences?"
# In the note's point. Its reason names the user in most notes, since they are who taught it.
_ABOUT_SOMEONE = re.compile(
    rf"(?i)\b(?:(?:user|developer|(?-i:[A-Z][a-z]+))(?:'s)? (?:\w+ly )?(?:{_TASTE})|^(?:{_TASTE})"
    r"|^(?:the |this )?user(?:'s)? (?:is|has|works|uses|knows|reviews|runs|asked)|this user"
    r"|(?:ask|tell|address|interrupt|remind|check with|confirm with|wait for)(?:ing)? (?:the )?user"
    r"|(?:ask|confirm|check in)(?: first| for \w+)? before|without (?:asking|being asked)|they (?:prefer|like|want)"
    r"|(?-i:I)(?!/)|me|my|he|she|his|her|him)\b"
)
# Anywhere in the note: how to talk to someone, and their life, skills and machine.
_PERSONAL = re.compile(
    r"(?i)\b(?:personal(?:ly)?|(?:terse|brief|concise|short|verbose|long) (?:answers|replies|responses|explanations)"
    r"|(?:answers|replies|responses|explanations) (?:terse|brief|concise|short)|be (?:terse|brief|concise|blunt)"
    r"|(?:trailing|closing|final) summar\w+|(?:not|n't|stop|never) (?:summari[sz]|apologi[sz]|recap|flatter)\w*"
    r"|your (?:answers|replies|responses|tone)|(?:answer|reply|respond|speak|talk) in (?-i:[A-Z][a-z]+)"
    r"|(?:user's|their|his|her|my) (?:own )?(?:machine|laptop|mac\w*|editor|terminal|shell|dotfiles|manager|boss|family"
    r"|health|kids?|child\w*|partner|job|career|background|experience|native|first language)"
    r"|(?:user|he|she|they) (?:is|are|was|were|gets?|got) (?:\w+ )?(?:new to|frustrated|annoyed|angry|upset|sick|ill"
    r"|learning|leaving|away)|on (?:\w+ )?(?:leave|vacation|holiday)|dyslexi\w+|ADHD|colou?r.?blind|burn.?out"
    r"|performance review)\b"
)
_AN_ANECDOTE = re.compile(r"(?i)\b(?:the user|^user|they|we|I|he|she|said|told|asked|corrected|session|conversation)\b")


def source(repo: Repo) -> Source:
    passages = [_passage(note) for note in map(_cleaned, auto_memory.notes(repo)) if _is_for_the_team(note)]
    agent = BY_NAME["claude"].transcript_format
    return Source("Claude Code's memory", PRIVATE_NOTE, agent, "extract-notes.md", passages, _lasts)


def _cleaned(note: Note) -> Note:
    description, body = (scrubbed(_LINKS.sub("", text)).replace("’", "'") for text in (note.description, note.body))
    return note._replace(description=description, body=body.strip())


def _is_for_the_team(note: Note) -> bool:
    if note.type not in _SHARED_TYPES or not (note.body or note.description):
        return False
    parts = _parts(note.body)
    point = [note.description, *_sentences(parts["lead"]), *_sentences(parts.get("how to apply", ""))]
    return not (_PERSONAL.search(one_line(f"{note.description} {note.body}")) or any(map(_ABOUT_SOMEONE.search, point)))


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


def _lesson(note: Note) -> Candidate | None:
    parts, summary = _parts(note.body), _sentences(note.description)
    lead = _sentences(parts["lead"])
    if any(map(_STATUS.search, [*summary, *lead[:1]])):
        return None
    # Labelled parts or steps make more than a line.
    headed = f"# {' '.join(summary)}\n{_LABEL.split(note.body)[0] if 'how to apply' in parts else note.body}"
    for labelled in labelled_lessons([Event("note", "", headed)], 0):
        if labelled.kind in ("solution", "decision", "skill", "checklist"):
            return labelled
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
