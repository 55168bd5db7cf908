"""What holds for any text, tried on seeded mixtures of the pieces that markdown and YAML give a meaning to."""

import json
import random
from contextlib import suppress

import pytest
import yaml
from lessons import LOCKED, LOCKED_PATH

from compound_kb.errors import KbError
from compound_kb.records import header, markup, memory
from compound_kb.records.catalog import Catalog
from compound_kb.records.decisions import contents, editing, reader
from compound_kb.records.decisions.editing import Mention
from compound_kb.records.document import MAX_BYTES, Document
from compound_kb.records.readers import read
from compound_kb.records.record import Record
from compound_kb.repo.repository import Repo
from compound_kb.text import one_line, printable
from compound_kb.writing import pointer_reading, pointers
from compound_kb.writing.writers import folding

SIGNS = [*"`*@#|>&!%\"'\\[]{}(),:-_~<=? ", ": ", " #", "---", "...", "```", "~~~", "<!--", "-->", "&lt;", "![", "**"]
WORDS = ["no", "null", "0012", "1.10", "12:30", "2027-02-30", "é", "数据", "🙂", "word", "a b", "$title", "<b>", "## "]
STRUCTURE = ["\n", "\n", "\n\n", "\r\n", "\t", "\ufeff", "---\n", "\n## Status\n", "\n# Title\n", "\n===\n", "Accepted"]
STRUCTURE += ["\nstatus: ", "\n- Status: ", "\n**Status:** ", "\n| Status | ", "\nSuperseded by: ", "\nSupersedes "]
STRUCTURE += ["\n| --- | --- |\n", "[1](0001-a.md)", "&a ", "*a", "\n  - ", " → `a.md`", "\nIn `a/`:\n"]
STRUCTURE += [f"\n{memory.BEGIN}\n", f"\n{memory.END}\n"]
OLD, NEW = "docs/adr/0001-a.md", Mention("docs/adr/0002-b.md", "2. B", "0002")


def texts(count, pieces, longest=8):
    chance = random.Random(count)
    mixed = ("".join(chance.choices(pieces, k=chance.randint(1, longest))).strip() for _ in range(count))
    return [text for text in mixed if text]


def parse_every_way(text):
    document = Document(text)
    found = [parsed for kind in ("solution", "decision", "memory") for parsed in read(kind, OLD, "a.md", document)]
    pointer_reading.targets(text)
    contents.flip(text, "docs/adr/README.md", OLD, NEW, "Superseded")
    with suppress(KbError):
        memory.block_span(document, "CLAUDE.md")
    return found


def test_any_value_reads_back_from_frontmatter():
    for text in texts(600, [*SIGNS, *WORDS, "\n"]):
        written = header.render({"title": text, "tags": [text]})
        assert Document(written).meta == {"title": text, "tags": [text]}
        assert yaml.safe_load(written[4:-4]) == {"title": text, "tags": [text]}


def test_any_line_reads_back_from_markdown():
    for text in texts(2000, [*SIGNS, *WORDS]):
        assert markup.literal(markup.inline(text)) == one_line(text)


def test_no_text_opens_a_section_or_swallows_the_next():
    for text in texts(3000, [*SIGNS, *WORDS, "\n", "\n", "\n", "\n\n", "===", "    "], 12):
        for written in (markup.paragraphs(text), markup.bullets([text])):
            document = Document(f"# Title\n\n## One\n\n{written}\n\n## Two\n\nEnd.\n")
            assert [section.heading for section in document.sections] == ["", "Title", "One", "Two"], text


@pytest.mark.parametrize("newline", ["\n", "\r\n"])
@pytest.mark.parametrize("old", ["x", "'x'", "[x, y]", "\n  - x\n  - y", "\n- x", ""])
def test_a_header_edit_changes_only_its_own_key(old, newline):
    before = "\ufeff---\n# é\nzip:   0012 # kept\ntags:".replace("\n", newline)
    after = "\nlast: 'no'\n---\n  Body".replace("\n", newline)
    text = before + f" {old}".rstrip().replace("\n", newline) + after
    for value in texts(40, [*SIGNS, *WORDS]):
        replaced, extended = header.set_value(text, "tags", value), header.extend_list(text, "tags", [value])
        assert Document(replaced).values("tags") == [value]
        assert Document(extended).values("tags") == [*Document(text).values("tags"), value]
        assert all(each.startswith(before) and each.endswith(after) for each in (replaced, extended))


def test_any_file_is_read_and_can_be_amended_and_superseded_or_is_refused():
    flipped = 0
    for text in texts(4000, [*SIGNS, *WORDS, *STRUCTURE, *STRUCTURE], 14):
        assert parse_every_way(text)
        with suppress(KbError):
            assert NEW.short in editing.add_field(text, OLD, "Amended by", "", [NEW])
            changed = editing.retire(text, OLD, NEW, "Superseded")
            assert not reader.read("decision", OLD, "0001-a.md", Document(changed))[0].record.live, text
            flipped += 1
    assert flipped > 3000


def test_a_fold_only_inserts():
    for text in texts(1500, [*SIGNS, *WORDS, *STRUCTURE, "\n## Seen again\n", "\n## Fix\n", "\n1. ", "\n- [x] "], 14):
        changed = folding.add_items(text, "recurrences", "Seen again", ["Once more."], before=("fix",))
        kept = next((n for n, sign in enumerate(text) if sign != changed[n]), len(text))
        assert changed.endswith(text[kept:]), text
        assert any(line.prose and line.text.endswith("Once more.") for line in Document(changed).lines), text


def test_a_block_goes_into_any_file_and_changes_only_itself():
    placed = 0
    for text in texts(2500, [*SIGNS, *WORDS, *STRUCTURE], 14):
        with suppress(KbError):
            first = memory.with_block(text, "CLAUDE.md", "One", 6000)
            assert memory.with_block(first, "CLAUDE.md", "Two", 6000) == first.replace("One", "Two"), text
            assert memory.BEGIN in text or memory.without_block(first, "CLAUDE.md").startswith(text), text
            placed += 1
    assert placed > 1500


@pytest.mark.parametrize("count", [8, 50])
def test_a_block_points_to_its_records_whatever_they_say(repo, count):
    layout, said = Repo(str(repo.root)).layout, iter(texts(5000, [*SIGNS, *WORDS, *STRUCTURE], 12))
    for _ in range(15):
        records = [
            Record(f"docs/solutions/a long name for lesson {n}.md", "solution", one_line(printable(next(said))))
            for n in range(count)
        ]
        for record in records:
            record.topic, record.when = (one_line(printable(next(said)))[:length] for length in (2, 99))
            record.symptoms = [next(said)]
        text = memory.with_block(
            "", "CLAUDE.md", pointers.render(Catalog(records), layout, "CLAUDE.md", 6000, 20), 6000
        )

        paths = {record.path for record in records}
        block, _ = pointers.block_in(Document(text), "CLAUDE.md")
        assert block == text.strip() and pointer_reading.targets(block, paths).keys() == paths


RUNS = [" ", "\n", "`", "[", "[a](", "|", "*", "a", "a ", "1", "a/", "-", "~~", "<!--", "a, ", "→ `", "# a\n", "a|b\n"]
RUNS += ["Supersedes 1\n", "superseded by\n", "Status: x | ", "- [1](0001-a.md)\n", "Accepted\n"]


@pytest.mark.parametrize("piece", RUNS)
def test_a_long_run_of_one_piece_is_read(piece):
    run = piece * (MAX_BYTES // 50 // len(piece))
    for opening in ("", "# ", "---\ntitle: ", "Status: superseded by ", "## Status\n\n", "Supersedes "):
        assert parse_every_way(f"{opening}{run}x\n---\n")


def test_whatever_is_written_passes_the_check_and_is_not_written_twice(repo):
    lines, prose = iter(texts(90, [*SIGNS, *WORDS])), iter(texts(60, [*SIGNS, *WORDS, *STRUCTURE], 12))
    candidates = [LOCKED]
    for n, name in enumerate(["alder", "birch", "cedar", "damson", "elm", "fig"]):
        common = {"title": f"{next(lines)} {name} {next(lines)}", "area": next(lines), "tags": [next(lines)]}
        told = {"problem": next(prose), "root_cause": f"The {name} {next(prose)}", "fix": f"Fell {name} {next(prose)}"}
        candidates += [
            {"kind": "solution", **common, **told, "symptoms": [next(prose)], "new": True},
            {"kind": "solution", **common, **told, "failed_attempts": [next(prose)], "into": LOCKED_PATH},
            {"kind": "decision", **common, "context": next(prose), "decision": f"Plant {name} {next(prose)}"}
            | ({"supersedes": [str(n)]} if n else {"new": True}),
        ]

    assert all(proposal["written"] for proposal in repo.store(*candidates))

    assert [each for each in repo.json("check")["findings"] if each["code"] != "likely-duplicate"] == []
    titles = {record["title"] for record in repo.json("list")["records"]}
    assert titles == {one_line(candidate["title"]) for candidate in candidates}
    repo.commit()
    again = [candidate for candidate in candidates if candidate["kind"] == "solution"]
    repo.kb("harvest", "--candidates", "-", "--yes", stdin=json.dumps({"candidates": again[::2]}))
    repo.kb("sync")
    assert repo.status() == ""
