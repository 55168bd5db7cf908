"""Seeded records and guards, and the source files that they speak of."""

from dataclasses import dataclass
from datetime import date, timedelta
from random import Random

import yaml

from benchmark.language import WORDS, Author

AREAS = WORDS[200:212]
GUARDS = 100
# What the first guard of its type refuses.
FORBIDDEN_LINE, FORBIDDEN_COMMAND = f"legacy_{WORDS[300]}(1)", f"{WORDS[305]} deploy --force"
_MEDIAN_WORDS, _SPREAD, _MOST_WORDS = 980, 0.7, 5000
_DECISION_EVERY = 7


@dataclass(frozen=True)
class Record:
    path: str
    title: str
    area: str
    source: str  # the file that it is about
    symptom: str
    sections: dict[str, str]
    text: str

    @property
    def is_solution(self) -> bool:
        return "Fix" in self.sections

    @property
    def query(self) -> str:
        return " ".join(self.title.lower().split()[:4])


def record(number: int) -> Record:
    """The same for every size of store."""
    random = Random(number)
    length = max(min(int(_MEDIAN_WORDS * random.lognormvariate(0, _SPREAD)), _MOST_WORDS), 100)
    author = Author(random, length)
    title, slug = " ".join(author.subject).capitalize(), "-".join(author.subject)
    area = AREAS[number // 2 % len(AREAS)]
    source = f"src/{area}/{WORDS[1000 + number // 2]}.py"
    symptom = f"{author.subject[0].title()}Error: cannot {' '.join(author.subject[1:])} at line {number}"
    front: dict[str, object] = {"date": date(2025, 1, 1) + timedelta(number % 500)}
    if number % _DECISION_EVERY == _DECISION_EVERY - 1:
        path = f"docs/adr/{number // _DECISION_EVERY + 1:04}-{slug}.md"
        front["status"] = "accepted"
        sections = {heading: author.paragraphs(length // 4) for heading in ("Context", "Decision", "Consequences")}
    else:
        path = f"docs/solutions/{slug}.md"
        front |= {"area": area, "tags": author.subject[:4], "symptoms": [symptom], "paths": [source]}
        front["applies_when"] = [author.phrase(10)]
        sections = {
            "Problem": f"{author.paragraphs(length // 6)} See `{source}`.",
            "What didn't work": f"- {author.sentence()}\n- {author.sentence()}",
            "Root cause": author.paragraphs(length // 5),
            "Fix": f"{author.paragraphs(length // 4)}\n\n```python\n{author.code(length // 6)}\n```",
            "How to verify": author.sentence(),
            "Prevention": "\n".join(f"- {author.sentence()}" for _ in range(length // 150 + 1)),
        }
    return Record(path, title, area, source, symptom, sections, _markdown(front, title, sections))


def source_text(path: str) -> str:
    return f"def main():\n{Author(Random(path), 400).code(400)}\n"


def guard_files(lessons: list[Record]) -> dict[str, str]:
    """Half forbid a line, and the rest are of the other types that run no script. Half read all of the source."""
    files = {}
    for number in range(GUARDS):
        lesson, word = lessons[number % len(lessons)], WORDS[300 + number]
        front = {"date": date(2026, 6, 1), "lesson": lesson.path}
        front |= _guard(number, word, "src/**" if number % 2 == 0 else f"src/{lesson.area}/**/*.py")
        sections = {"Fix": lesson.sections["How to verify"]}
        files[f"docs/kb/guards/guard-{word}.md"] = _markdown(front, f"Mind {word}", sections)
    return files


def _guard(number: int, word: str, glob: str) -> dict[str, object]:
    match number % 10:
        case 5 | 6:
            said = {"type": "command", "pattern": rf"^{word} deploy\b.*--force"}
            bad, good = f"{word} deploy --force", f"{word} deploy"
        case 7:
            said = {"type": "require", "paths": [glob], "pattern": rf"\bopen_{word}\(", "requires": [r"\bclose\("]}
            bad, good = f"open_{word}()", f"open_{word}().close()"
        case 8:
            said = {"type": "together", "paths": [f"schema/{word}/**"], "requires": ["migrations/**"]}
            bad, good = f"schema/{word}/a.sql", f"schema/{word}/a.sql migrations/1.sql"
        case 9:
            said = {"type": "scene", "paths": [f"deploy/{word}/**"], "tools": ["Edit"]}
            bad, good = f"Write deploy/{word}/a.yml", f"Edit deploy/{word}/a.yml"
        case _:
            said = {"type": "forbid", "paths": [glob], "pattern": rf"\b(legacy|old)_{word}\s*\("}
            bad, good = f"legacy_{word}(1)", f"{word}(1)"
    return {**said, "bad": [bad], "good": [good]}


def _markdown(front: dict[str, object], title: str, sections: dict[str, str]) -> str:
    body = "".join(f"\n## {heading}\n\n{text}\n" for heading, text in sections.items())
    return f"---\n{yaml.dump(front, Dumper=yaml.CSafeDumper, sort_keys=False, width=1000)}---\n# {title}\n{body}"
