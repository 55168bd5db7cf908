"""Could a fresh agent rebuild the day from the files alone? Not if a choice and its reason are only in the chat."""

import re
from collections.abc import Sequence

from compound_kb.records.candidate import Candidate
from compound_kb.records.markup import prose
from compound_kb.repo.repository import Repo
from compound_kb.search.terms import terms
from compound_kb.transcripts.events import Transcript

# Only a choice that names its alternative and its reason; anything less is narration.
_CHOICE = re.compile(
    r"(?i)\b(?:I|we)(?:['’]ve| have)? (?:decided (?:on|to use|to go "
    r"with)|chosen?|went with|gone with|opted for|settled on) "
    r"(?P<chosen>[^,;:()]{2,50}?) (?:instead of|rather than|over) (?P<rejected>[^,;:()]{2,70}?),? "
    r"(?:because|since) (?P<reason>.{15,300}?)(?:\.(?:\s|$)|$)"
)
_MAX_PER_CONVERSATION = 3
_DOCUMENTS = ("*.md", "*.mdx", "*.rst", "*.adoc", ":!.specstory")  # a saved chat is still a chat


def decisions(repo: Repo, transcript: Transcript, start: int, extracted: Sequence[Candidate]) -> list[Candidate]:
    """The choices that the agent made and explained, which no document holds and no candidate covers."""
    found: list[Candidate] = []
    lines = (line for event in transcript.events[start:] if event.role == "agent" for line in event.text.splitlines())
    for line in lines:
        choice = _CHOICE.search(prose(line)) if " because " in line or " since " in line else None
        if not choice:
            continue
        chosen, rejected, reason = choice.group("chosen", "rejected", "reason")
        subject = set(terms(chosen))
        covered = any(subject <= set(terms(" ".join(other.facets))) for other in [*extracted, *found])
        if subject and not covered and not _in_a_document(repo, chosen, rejected):
            title = f"Use {chosen} rather than {rejected}"
            found.append(
                Candidate(
                    "decision",
                    title,
                    context=f"{reason[0].upper()}{reason[1:]}.",
                    decision=f"{title}.",
                    evidence=[line.strip()],
                )
            )
    return found[:_MAX_PER_CONVERSATION]


def _in_a_document(repo: Repo, *options: str) -> bool:
    names = [next(filter(terms, re.findall(r"[\w.+-]+", option)), option) for option in options]
    patterns = [part for name in names for part in ("-e", name)]
    search = ("--no-literal-pathspecs", "grep", "--untracked", "-ilwF", "--all-match")
    return bool(repo.git.value(*search, *patterns, "--", *_DOCUMENTS))
