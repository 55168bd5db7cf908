"""A memory file that says one thing twice."""

from collections import defaultdict
from collections.abc import Iterator
from functools import partial

from compound_kb.audit.advice import Advice, advise
from compound_kb.audit.instructions import Instruction, instructions
from compound_kb.audit.survey import Survey
from compound_kb.records import markup
from compound_kb.records.document import Document
from compound_kb.search.stance import Stance
from compound_kb.text import plain_words, shorten
from compound_kb.writing.workspace import Workspace

_MIN_WORDS = 3


def repeats(survey: Survey) -> Iterator[Advice]:
    for path in survey.line_files:
        for first, again in _repeats(survey.document(path)):
            said, line = again.statement.text, again.statement.first.number
            message = f"“{shorten(markup.prose(said), 100)}” repeats line {first.statement.first.number}."
            if _is_spare(first, again):
                repair = partial(_remove_repeat, path=path, said=said)
                yield advise("delete", "repeated-line", path, line, message, 0.9, repair)
            else:
                yield advise("consolidate", "repeated-line", path, line, f"{message} Say it once.", 0.35)


def _repeats(document: Document) -> Iterator[tuple[Instruction, Instruction]]:
    seen: dict[tuple[tuple[str, ...], ...], list[Instruction]] = defaultdict(list)
    for each in instructions(document):
        stance = Stance.of(markup.prose(each.statement.text))
        if len(stance.words) < _MIN_WORDS or not (each.stands_alone or len(stance.words) > 2 * _MIN_WORDS):
            continue
        numbers = tuple(word for word in stance.words if word.isdigit())
        earlier = seen[tuple(stance.favoured), tuple(stance.opposed), numbers]
        # A short item in two different lists, such as a file's name, means something else in each.
        alike = [old for old in earlier if _is_spare(old, each)]
        alike += [old for old in earlier if old.context == each.context or len(stance.words) > 2 * _MIN_WORDS]
        if alike and (stance.favoured or stance.opposed):
            yield alike[0], each
        earlier.append(each)


def _is_spare(first: Instruction, again: Instruction) -> bool:
    """Under another heading the same words may have another scope, unless the first applies everywhere."""
    is_general = first.statement.kind == "convention" and not first.context[1].rstrip("*_ ").endswith(":")
    is_general = is_general and len(plain_words(first.context[1]).split()) == 1
    same_words = first.statement.text == again.statement.text and first.stands_alone and again.stands_alone
    return same_words and (first.context == again.context or is_general)


def _remove_repeat(workspace: Workspace, path: str, said: str) -> None:
    def without(text: str) -> str:
        for first, again in _repeats(Document(text)):
            if again.statement.text == said and _is_spare(first, again):
                end = text.find("\n", again.statement.last.end) + 1 or len(text)
                return text[: again.statement.first.start] + text[end:]
        return text

    workspace.draft.edit(path, without)
