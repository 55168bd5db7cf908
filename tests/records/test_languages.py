"""Decision logs in German, French, Spanish, Portuguese, Japanese and Chinese."""

from unicodedata import normalize

import pytest

from compound_kb.records import common
from compound_kb.records.decisions import contents, editing, reader, status
from compound_kb.records.decisions.dialect import Dialect
from compound_kb.records.decisions.editing import Mention
from compound_kb.records.document import Document
from compound_kb.records.record import Record

MEANINGS = {
    "accepted": "Akzeptiert|ANGENOMMEN (2026-01-02)|Acceptée|Validés|Aceptada|Aprovadas|Aceite"
    "|承認済み|採用|已接受|已採納"
    "|Teilweise ersetzt durch ADR-2|Durch ADR-2 teilweise abgelöst|Partiellement remplacée par l’ADR 2"
    "|Reemplazada parcialmente por ADR-2|ADR-2 により一部置き換え|部分被 ADR-2 取代|Akzeptiert, ersetzt ADR-1"
    "|Aceita no dia 3|Nicht ersetzt, gültig|Accepted (retire after the move)",
    "proposed": "Entwurf|Noch nicht akzeptiert|Proposée|Pas encore accepté|Aún no aprobada|Em revisão|未承認|承認待ち"
    "|提案中|待批准|提议中|Not yet accepted",
    "rejected": "Nicht akzeptiert|Verworfen|Non retenue|Rejetées|No aceptada|Não aprovado"
    "|不採用|採用しない|却下|未通过|已拒绝",
    "deprecated": "Nicht mehr gültig|Ungültig|Dépréciée|N’est plus en vigueur|Ya no vigente|Obsoleta"
    "|廃止|非推奨|已弃用|不再有效",
    "superseded": "Ersetzt|Abgelöst durch ADR-2|Akzeptiert, ersetzt durch ADR-2|Remplacée|REMPLACE PAR 2"
    "|Sustituida por la 2"
    "|Substituída pela ADR-2|Substituido|置換済み|ADR-2に置き換えられました|已被ADR-2取代|已取代|~~Accepté~~ Remplacé",
    "unknown": "Implementable|Retire later|Nicht ersetzt|Not superseded|Unklar",
}


def read(text, name="0001-x.md"):
    found = reader.read("decision", f"docs/adr/{name}", name, Document(text))
    return found[0].record if found else None


@pytest.mark.parametrize("form", ["NFC", "NFD"])
def test_a_status_means_the_same_in_any_language_gender_or_normal_form(form):
    expected = {word: meaning for meaning, words in MEANINGS.items() for word in words.split("|")}
    assert {word: status.meaning(normalize(form, word)) for word in expected} == expected


FLIPS = {
    "## Status\n\nAkzeptiert": "## Status\n\nErsetzt durch LINK",
    "## État\n\nAcceptée": "## État\n\nRemplacée par LINK",
    "## E\u0301tat\n\nAccepte\u0301e": "## E\u0301tat\n\nRemplacée par LINK",
    "**Statut\xa0:** Accepté le 3 mai": "**Statut\xa0:** Remplacé par LINK ; auparavant : Accepté le 3 mai",
    "- Estado: aceptada": "- Estado: reemplazada por LINK",
    "| Situação | Aprovado |": "| Situação | Substituído por LINK |",
    "Estado: Vigente\n\n## Decisão\n\nX.": "Estado: Substituído por LINK\n\n## Decisão\n\nX.",
    "- ステータス：承認済み": "- ステータス：LINK により置き換え済み",
    "## ステータス (Status)\n\n採用": "## ステータス (Status)\n\nLINK により置き換え済み",
    "**状态**：已接受": "**状态**：已被 LINK 取代",
    "## 状态：已采纳": "## 状态：已被 LINK 取代",
    "## Statut\n\nAccepted": "## Statut\n\nSuperseded by LINK",
    "## Contexte\n\nX.": "Statut : Remplacé par LINK\n\n## Contexte\n\nX.",
}
NEXT = Mention("docs/adr/0002-offen.md", "2. Offen", "0002")


@pytest.mark.parametrize("before", FLIPS)
def test_a_flip_keeps_the_language_and_is_read_back(before):
    flipped = editing.retire(f"# T\n\n{before}\n", "docs/adr/0001-x.md", NEXT, "Superseded")
    assert flipped == f"# T\n\n{FLIPS[before]}\n".replace("LINK", "[2. Offen](0002-offen.md)")
    assert read(flipped).superseded_by == ["0002-offen.md"]
    assert read(editing.retire(f"# T\n\n{before}\n", "docs/adr/0001-x.md", None, "Deprecated")).status == "deprecated"


def test_a_key_in_frontmatter_keeps_its_name():
    flipped = editing.retire("---\nstatut: acceptée\n---\n# T\n", "docs/adr/0001-x.md", NEXT, "Superseded")
    assert flipped == "---\nstatut: remplacée par 0002\n---\n# T\n"
    assert read(flipped).superseded_by == ["0002"]


def test_a_claim_to_replace_is_no_status():
    claims = "Ersetzt ADR-1|Ersetzt: ADR-1|Remplace l'ADR-1|Sustituye a la ADR-1|Substitui a ADR-1"
    claims += "|ADR-1 を置き換える|取代：ADR-1"
    for claim in claims.split("|"):
        record = read(f"# T\n\n## Status\n\nAkzeptiert\n\n{claim}\n", "0002-y.md")
        assert (claim, record.status, record.supersedes) == (claim, "accepted", ["ADR-1"])


def test_a_template_is_no_record():
    for name in (
        "0000-vorlage.md",
        "adr-vorlage.md",
        "modèle.md",
        "plantilla-adr.md",
        "0000-テンプレート.md",
        "模板.md",
    ):
        assert read("# T\n\nStatus: Entwurf\n", name) is None, name
    assert read("# T\n\nEstado: Propuesto | Aceptado | Rechazado\n", "nueva.md") is None
    assert read("# Modelo\n\nEstado: Aceptado\n", "0007-modelo.md")
    assert common.may_be_record("modelos/modelo-de-datos.md")


def test_an_index_keeps_its_columns():
    page = "| Nº | Título | Estado | Fecha |\n|-|-|-|-|\n"
    page += "| [1](0001-x.md) | X | Aceptada | |\n| [2](0002-y.md) | Y | Aceptada | |\n"
    page = contents.flip(page, "a/README.md", "a/0001-x.md", Mention("a/0003-z.md", "Z", "3"), "Superseded")
    new = Record("a/0003-z.md", "decision", "Z", date="2027-03-01")
    page = contents.add(page, "a/README.md", new, "Aceptada", [], lambda path: Record(path, "decision", "T"))
    assert "| X | Reemplazada por [3](0003-z.md) |" in page
    assert page.endswith("| [3](0003-z.md) | Z | Aceptada | 2027-03-01 |\n")
    listed = contents.flip("- [X](0001-x.md)（已接受）\n", "a/README.md", "a/0001-x.md", None, "Deprecated")
    assert listed == "- [X](0001-x.md)（已废弃）\n"


def test_a_new_record_takes_the_logs_word_for_accepted():
    for said, word in {
        "承認済み（2026-01-02）": "承認済み",
        "已采纳": "已采纳",
        "Proposée": "Acceptée",
        "Aprovada em maio": "Aprovada",
    }.items():
        assert Dialect([("0001-x.md", Document(f"# T\n\n## Status\n\n{said}\n"))]).accepted == word


@pytest.mark.parametrize(
    ("facts", "headings", "claim"),
    [
        ("Datum: {date}\n\n## Status\n\nAngenommen", ("Kontext", "Entscheidung", "Konsequenzen"), "\n\nErsetzt "),
        ("- 状态：已采纳\n- 日期：{date}", ("背景", "决策", "后果"), "\n- 取代："),
    ],
)
def test_a_new_record_is_written_in_the_logs_language(repo, facts, headings, claim):
    context, decision, consequences = headings
    old = f"# Redis\n\n{facts.format(date='2026-01-02')}\n\n## {context}\n\nA.\n\n## {decision}\n\nB.\n"
    repo.write("docs/adr/0001-redis.md", old)
    repo.commit()
    repo.kb(
        "add",
        "decision",
        "Postgres",
        "--context",
        "C.",
        "--decision",
        "D.",
        "--consequences",
        "E.",
        "--supersedes",
        "1",
    )
    records = repo.json("list", "--kind", "decision")["records"]
    assert [record["status"] for record in records] == ["superseded", "accepted"]
    assert repo.read(records[1]["path"]) == (
        f"# Postgres\n\n{facts.format(date=records[1]['date'])}{claim}[0001. Redis](0001-redis.md)\n\n"
        f"## {context}\n\nC.\n\n## {decision}\n\nD.\n\n## {consequences}\n\nE.\n"
    )
    assert repo.json("check")["findings"] == []
