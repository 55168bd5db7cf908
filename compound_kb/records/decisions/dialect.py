"""The habits of a decision log, learned from its latest records, so that a new one looks at home."""

import re
from collections import Counter
from collections.abc import Iterable, Sequence
from typing import Any

from compound_kb.records import header, markup, roles, tidy
from compound_kb.records.decisions import editing, status, translation
from compound_kb.records.decisions.editing import Mention
from compound_kb.records.decisions.fields import LETTER, TABLE_RULE, Field, read_fields
from compound_kb.records.decisions.names import name_of, number_of
from compound_kb.records.decisions.reader import DATE_LABELS, title_prefix
from compound_kb.records.document import Document
from compound_kb.records.template import Body

# What static sites need in order to show a page among its neighbours.
_SITE_KEYS = ("layout", "parent", "grand_parent")
_PARTS = ("context", "decision", "consequences")
_ORDER_KEYS = ("nav_order", "sidebar_position", "weight", "number", "adr", "id")


def _commonest(values: Iterable[str], default: str) -> str:
    return next((value for value, _ in Counter(values).most_common(1)), default)


class Dialect:
    def __init__(self, neighbours: Sequence[tuple[str, Document]]) -> None:
        """`neighbours` are the newest first. With none, the dialect is ours: frontmatter."""
        documents = [document for _, document in neighbours]
        self._neighbours = neighbours
        self.headings = roles.usual_headings(documents)
        told = [section for document in documents if (section := roles.find_section(document, "consequences"))]
        if sum(section.level == 3 for section in told) * 2 > len(told):
            # MADR keeps them under the outcome.
            self.headings["consequences"] = f"### {status.wording_of(documents, []).consequences}"
        self.newline = _commonest((document.newline for document in documents), "\n")
        self._prefixes = [(path, title_prefix(_heading(document), path)) for path, document in neighbours]
        self._titled_twice = sum("title" in document.meta for document in documents) * 2 > len(documents)
        self._has_heading = not self._titled_twice or sum(bool(d.title_section) for d in documents) * 2 >= len(
            documents
        )

        fields = [read_fields(document) for document in documents]
        places = [status.places(each) for each in fields]
        forms = [" ".join(sorted(place.form for place in each)) for each in places]
        usual = _commonest(filter(None, forms), "")
        model = forms.index(usual) if usual else None
        self._model = documents[model] if model is not None else Document("")
        self._fields = [field for field in fields[model] if field.at_top] if model is not None else []
        self._places = places[model] if model is not None else [Field("frontmatter", "status", "", name="status")]

        statuses = [place.value for each in places for place in each]
        self._words = status.wording_of(documents, statuses)
        self.accepted = _commonest(filter(None, map(_word_for_accepted, statuses)), "")
        if not self.accepted:
            in_frontmatter = self._places[0].form == "frontmatter"
            self.accepted = self._words.accepted.lower() if in_frontmatter else self._words.accepted
        of_text = status.wording_of(documents, [])
        self.headings = {role: getattr(of_text, role) for role in _PARTS} | self.headings
        spellings = (
            found.lower() for document in documents for found in re.findall(r"(?i)super([sc])ede", document.text)
        )
        self.stem = f"Super{_commonest(spellings, 's')}ede"

    def heading(self, path: str, title: str) -> str:
        """The title, behind the record's number where the neighbours put theirs."""
        name = name_of(path)
        numbered = [(other, prefix) for other, prefix in self._prefixes if prefix]
        if not name or name.number is None or len(numbered) * 2 <= len(self._prefixes):
            return title
        return _continued([prefix for _, prefix in numbered], name.number) + title

    def compose(
        self, path: str, body: Body, heading: str, today: str, extra: dict[str, Any], links: dict[str, list[Mention]]
    ) -> str:
        """`links` maps `Supersedes` and `Amends` to the records concerned. `extra` is for frontmatter alone."""
        meta: dict[str, Any] = {"title": heading} if self._titled_twice else {}
        meta |= self._place_on_site(path)
        in_text = [place for place in self._places if place.form != "frontmatter"]
        if len(in_text) < len(self._places):
            keys = {field.label: field.name for field in self._fields if field.form == "frontmatter"}
            date_key = next((keys[label] for label in DATE_LABELS if label in keys), "date")
            facts = {date_key: header.day(today), self._places[0].name: self.accepted}
            order = list(self._model.meta)
            meta |= dict(sorted(facts.items(), key=lambda fact: order.index(fact[0]) if fact[0] in order else -1))
            meta |= {_key(label): [other.short for other in others] for label, others in links.items()} | extra
        linked = {
            editing.in_words(label, self._words): [other.link_from(path) for other in others]
            for label, others in links.items()
            if others
        }
        blocks = [body.opening if self._has_heading else ""]
        if in_text:
            blocks += self._facts(in_text, today, linked)
        else:
            blocks += [f"{label} {', '.join(each)}." for label, each in linked.items()]
        text = tidy.finished("\n\n".join(filter(None, [*blocks, body.sections])))
        front = header.render(meta | {key: value for key, value in body.meta.items() if key not in meta})
        return (f"{front}\n{text}" if front else text).replace("\n", self.newline)

    def _place_on_site(self, path: str) -> dict[str, Any]:
        """The keys that most neighbours set alike, or set to their own number."""
        found: dict[str, Any] = {}
        for key in _SITE_KEYS:
            values = [document.value(key) for _, document in self._neighbours]
            if values.count(usual := _commonest(values, "")) * 2 > len(values):
                found[key] = usual
        for key in _ORDER_KEYS:
            counting = [
                document.value(key)
                for other, document in self._neighbours
                if re.fullmatch(rf"\D*0*{number_of(other)}", document.value(key))
            ]
            if len(counting) * 2 > len(self._neighbours) and (number := number_of(path)) is not None:
                written = _continued(counting, number)
                found[key] = number if written == str(number) else written
        return found

    def _facts(self, places: list[Field], today: str, linked: dict[str, list[str]]) -> list[str]:
        """Status, date and links in the model record's form and order."""
        dated = [
            field
            for label in DATE_LABELS
            for field in self._fields
            if field.label == label and field.form in ("line", "table")
        ]
        listed = next((place for place in places if place.form in ("line", "table")), None)
        blocks, words = [], self._words
        if listed and listed.line:
            facts = [(listed, self.accepted), *((field, today) for field in dated[:1] if field.form == listed.form)]
            lines = [
                editing.like(listed, field.name, value) for field, value in sorted(facts, key=lambda f: f[0].start)
            ]
            if len(facts) == 1:
                lines.append(editing.like(listed, words.date, today))
            lines += [editing.like(listed, label, ", ".join(each)) for label, each in linked.items()]
            if listed.form == "table":
                lines = self._with_table_head(listed, lines)
            blocks.append(editing.separator(self._model, listed).join(lines))
        elif any(place.form == "columns" for place in places):
            blocks.append(f"| {words.status} | {words.date} |\n| --- | --- |\n| {self.accepted} | {today} |")
        else:
            blocks.append(
                editing.like(dated[0], dated[0].name, today)
                if dated and dated[0].form == "line"
                else f"{words.date}{words.colon}{today}"
            )
        if any(place.form == "section" for place in places):
            blocks += [f"## {self.headings.get('status', words.status)}", self.accepted]
        elif headed := next((place for place in places if place.form == "heading"), None):
            blocks.append(f"## {headed.name}{words.colon}{self.accepted}")
        if not listed:
            # adr-tools reads one link from each line.
            blocks += [f"{label} {link}" for label, each in linked.items() for link in each]
        return blocks

    def _with_table_head(self, row: Field, lines: list[str]) -> list[str]:
        assert row.line
        above = [line for line in self._model.lines if line.number <= row.line.number + 1]
        rule = next(
            (index for index in reversed(range(1, len(above))) if TABLE_RULE.fullmatch(above[index].text)), None
        )
        if rule is None:
            return lines
        if any(
            field.line == above[rule - 1] and field.label in (*DATE_LABELS, *status.STATUS_LABELS)
            for field in self._fields
        ):
            return [lines[0], above[rule].text, *lines[1:]]
        names_columns = not re.search(r"\d", above[rule - 1].text) and len(above[rule - 1].text.split()) <= 7
        return [above[rule - 1].text if names_columns else "| | |", above[rule].text, *lines]


def _word_for_accepted(value: str) -> str:
    """The word of this status, if it would suit a new decision, as `Implemented` would not."""
    word = status.word_in(value)
    if not word or status.meaning(value) != "accepted":
        return ""
    if not re.fullmatch("(?i)accepted|approved|adopted|active", translation.english(word[0])):
        return ""
    # Chinese and Japanese mark the tense beside the word, with no space between.
    runs = (run[0] for run in re.finditer(f"{LETTER}+", value))
    return next((run for run in runs if word[0] in run), word[0])


def _continued(labels: list[str], number: int) -> str:
    """A number in the commonest form of these labels, such as `ADR-007: `. The newest gives the width."""
    form = _commonest((re.sub(r"\d+", "0", label) for label in labels), "")
    digits = re.findall(r"\d+", labels[0])[-1]
    return form.replace("0", str(number).zfill(len(digits) if digits[0] == "0" else 0))


def _heading(document: Document) -> str:
    return document.value("title") or (markup.literal(document.title_section.heading) if document.title_section else "")


def _key(label: str) -> str:
    return "amends" if label == "Amends" else "supersedes"
