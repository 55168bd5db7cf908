"""What a section is for, whatever its author called it."""

import re
from collections import Counter, defaultdict
from collections.abc import Sequence
from functools import lru_cache

from compound_kb.records.decisions import translation
from compound_kb.records.document import Document, Section
from compound_kb.records.markup import prose
from compound_kb.text import plain_words

# The first pattern that opens a heading gives its role.
_ROLES = {
    "failed_attempts": r"what (didnt|did not|doesnt) work|failed (attempts?|approach)|dead ends?|wrong$",
    "root_cause": r"(the )?(root )?causes?\b|why (it|this) (happen|fail|broke|works)|diagnosis",
    "verify": r"how to verify|verif|validation|testing$|tests( added)?$",
    "prevention": r"prevent|lessons? learned|takeaways?",
    "consequences": r"(positive |negative )?consequences|implications|trade ?offs",
    "decision": r"(the )?decisions?( outcome| and rationale)?$|proposal$|proposed solution|outcome$|how$",
    "fix": r"(the |working |final )?(fix(es)?|solutions?|resolution|workaround)\b|guidance|correct$|(the )?rule$",
    "symptoms": r"symptoms?\b|errors?( messages?)?$",
    "problem": r"(the )?(problems?|issue)\b",
    "context": r"context|background|motivation|why$",
    "steps": r"steps|checklist|procedure|instructions",
    "recurrences": r"seen again",
    "status": r"(adr |current |decision )?(status|state)$",
}
_ROLE = re.compile("|".join(f"(?P<{role}>{pattern})" for role, pattern in _ROLES.items()))
_IN_FRONTMATTER = ("problem", "root_cause", "fix")
_CLASSIFYING = re.compile(r"^(issue|rule)|_(type|class|category|kind|date|id|url|commit|pr|version|status|time)s?$")
_BOLD_LABEL = re.compile(r"\*\*([^*]{2,30}?)(?:[:：]\*\*|\*\*\s?[:：])\s*(.*)")


@lru_cache(maxsize=1024)  # most records have the same few headings
def role_of(heading: str) -> str:
    found = _ROLE.match(re.sub(r"^[\d ]+", "", plain_words(prose(heading))))
    return next((role for role in _ROLES if found[role]), "") if found else translation.role(prose(heading))


def find_section(document: Document, *roles: str) -> Section | None:
    sections = (section for section in document.sections[1:] if section is not document.title_section)
    return next((section for section in sections if role_of(section.heading) in roles), None)


def keys_of(document: Document, *roles: str) -> list[str]:
    """The keys of the frontmatter that are named as a section with one of these roles would be."""
    return [key for key in document.meta if role_of(key) in roles and not _CLASSIFYING.search(key)]


def in_frontmatter(document: Document, role: str) -> list[str]:
    """A bare token such as `root_cause: logic_error` is a category, not a cause."""
    return [said for said in document.values(*keys_of(document, role)) if not re.fullmatch(r"[!-~]+", said)]


def text_by_role(document: Document) -> dict[str, str]:
    """The text by role, with "" for the rest. A subsection without a role of its own takes its parent's."""
    parts: dict[str, list[str]] = defaultdict(list)
    parents: list[tuple[int, str]] = []
    for section in document.sections:
        parents = [parent for parent in parents if parent[0] < section.level]
        inherited = parents[-1][1] if parents else ""
        own = "" if section is document.title_section else role_of(section.heading)
        role = own or inherited
        parents.append((section.level, role))
        if not own and section is not document.title_section:
            parts[role].append(f"# {section.heading}" if section.heading else "")
        current = role
        for line in section.lines:
            # Short notes label their parts in bold, with no headings.
            label = _BOLD_LABEL.match(line.text) if line.prose and not role else None
            if label and (labelled := role_of(label[1])) != "status":
                current = labelled
            parts[current].append(label[2] if label and current else line.text)
    for role in _IN_FRONTMATTER:
        if said := in_frontmatter(document, role):
            parts[role].insert(0, "\n\n".join([*said, ""]))
    return {role: "\n".join(lines).strip() for role, lines in parts.items()}


def usual_headings(neighbours: Sequence[Document]) -> dict[str, str]:
    """For each role, the heading that a good share of the neighbours give it."""
    votes: dict[str, Counter[str]] = defaultdict(Counter)
    for document in neighbours:
        for heading in {prose(section.heading) for section in document.sections if section.level == 2}:
            votes[role_of(heading)][heading] += 1
    winners = {role: min(counts.items(), key=lambda vote: (-vote[1], vote[0])) for role, counts in votes.items()}
    return {role: heading for role, (heading, count) in winners.items() if role and count * 3 >= len(neighbours)}


def cased_like(heading: str, neighbours: Sequence[Document]) -> str:
    """With A Capital On Each Word, if that is how most of the neighbours' headings are written."""
    headings = (section.heading for document in neighbours for section in document.sections if section.level == 2)
    later_words = [word for each in headings for word in each.split()[1:] if word.isalpha() and len(word) > 3]
    if sum(word.istitle() for word in later_words) * 2 <= len(later_words):
        return heading
    return " ".join(word.capitalize() if len(word) > 3 else word for word in heading.split())
