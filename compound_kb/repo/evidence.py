"""What the files of a folder show it to be. Labels are found by their shape, so any markup will do."""

import os
import re
import unicodedata
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from compound_kb.repo.log_files import as_one_file

_SAMPLE = 7
_BYTES_READ = 20_000

# Words are in the form that `folded` gives: small letters with no accents.
DECISION = (
    r"deci(?:sions?|sao|soes|sion[ei]|siones|sio|zi[ae])|(?:architektur|design)?entscheid(?:ung(?:en)?)?|beschluss?e?"
    r"|besl(?:uit(?:en)?|issing(?:en)?|ut|utning(?:er)?)|decyzj[ae]|rozhodnuti|paato(?:s|kset)|dontes(?:ek)?"
    r"|karar(?:lar)?|keputusan|quyet đinh|решени[ея]|рішення|αποφαση"
    r"|(?:意思)?決定(?:事項|内容|記録)?|(?:架构)?(?:决策|决定|決策)(?:结果|记录)?|(?:의사)?결정(?: ?사항)?"
)
_LABELS = {
    "decision": rf"(?:(?:the|die|la|a|final|getroffene) )?(?:{DECISION})"
    r"(?: (?:outcome|made|taken|and rationale|prise|retenue|tomada))?|(?:ergebnis|resulta\w+) \w+ (?:la )?"
    rf"(?:{DECISION})|chosen option",
    "status": r"stat(?:us|e|ut|o)|estado|etat|stav|tila|durum|статус|ステータス|状態|状态|狀態|상태",
    "reasons": r"(?:[ck]onte(?:xt|kst|st)\w*|[ck]on(?:se[qkc]|sz)\w+|conseguenze|background|hintergrund|rationale"
    r"|considered options|alternati\w+|контекст|последствия|背景|コンテキスト|上下文|后果|影響|맥락|배경).*",
    # What tickets, specifications, plans, migrations, minutes and posts have.
    "work": r"priorit\w+|priorida\w+|優先度|优先级|assign\w+(?: to)?|zugewiesen|担当者?|(?:issue|ticket|task) id"
    r"|due(?: date)?|estimate|story points|sprint|severity|acceptance criteria|akzeptanzkriterien"
    r"|crit\w+ d\w? ?a[cs]\w+|受け?入れ?(?:条件|基準)|验收标准|definition of done|work log|steps to reproduce"
    r"|user stor(?:y|ies)|(?:functional )?requirements|tasks|milestones|(?:phase|step|chapter) \d+|rollback(?: plan)?"
    r"|attendees|agenda|action items|exercises?|excerpt|published",
    "lesson": r"(?:the )?root causes?.*|symptom\w*|sympt[o]mes?|sintomas?|prevent\w+|problem type|applies when"
    r"|(?:the )?fix|workaround|what didn.t work|lessons? learned|ursache|cause(?: racine)?|causa(?: raiz)?"
    r"|(?:根本)?原因|症状|原因分析",
    "note": r"tags|module|area|component|category|(?:the )?problem\w*|問題|问题",
    # What sales pages and the answers to exercises have.
    "page": r"(?:time |space )?complexity.*|(?:exercise|aufgabe|ubung|exercice|ejercicio|exercicio|chapter|day"
    r"|question|problem|lab|練習|练习) ?\d.*|exercises?|answers?|difficulty|pricing|(?:key )?benefits|customers?.*"
    r"|contact (?:us|sales)|(?:book|request) a demo|hero.*|cta.*",
}
_LABEL = r"(?m)^[ \t#=>*_|:+-]*(?:\d+[.)] )?([^\n:|*]{1,40}?)[ \t*_#=]*(?:[:|]|$)"
_HEADING = r"(?m)^(?:#{2,6}|={2,6}) +(.+)"
_TROUBLE = r"\b(?:err(?:or|eur|o)|fail|fehler|bug|fix|crash|broke|because|instead|never|always)|エラー|错误"
_NO_RECORD = r"(?i)^_?(?:readme|index|toc|summary|changelog)\.|template"


class Signs(NamedTuple):
    roles: frozenset[str]
    headings: frozenset[str]
    text: str

    @property
    def is_decision(self) -> bool:
        """By its text alone, wherever it lies."""
        calls_itself_one = re.search(r"(?m)\A(?:---\n(?s:.*?)\n---\n)?\W*m?adr\W*\d", self.text)
        argued = "decision" in self.roles and self.roles & {"status", "reasons"}
        return bool(calls_itself_one or (argued and "work" not in self.roles))

    @property
    def is_work(self) -> bool:
        to_do = re.search(r"(?m)^\s*[-*] \[ \] ", self.text)
        return bool(("work" in self.roles or to_do) and "decision" not in self.roles and not self.is_decision)


def folded(text: str) -> str:
    if not text.isascii():
        text = unicodedata.normalize("NFC", re.sub("[\u0300-\u036f\ufeff]", "", unicodedata.normalize("NFKD", text)))
    return text.lower()


def decoded(content: bytes) -> str:
    """With every kind of line end as `\\n`."""
    return re.sub(r"\r+\n|\r", "\n", content[:_BYTES_READ].decode("utf-8-sig", "replace"))


def signs_in(content: bytes) -> Signs:
    text = folded(decoded(content))
    labels = "\n".join(re.findall(_LABEL, re.sub(r"(?ms)^```.*?^```", "", text))).replace("_", " ")
    roles = frozenset(role for role, words in _LABELS.items() if re.search(rf"(?m)^(?:{words})$", labels))
    return Signs(roles, frozenset(map(str.strip, re.findall(_HEADING, text))), text)


def sample(paths: Sequence[str]) -> list[str]:
    """A few from all over the folder, but for its index and templates."""
    spread = paths[:: len(paths) // (_SAMPLE * 3) + 1]
    kept = [path for path in spread if not re.search(_NO_RECORD, as_one_file(path).rpartition("/")[2])]
    return kept[:: len(kept) // (_SAMPLE + 1) + 1]


def read(root: str, paths: Sequence[str]) -> list[Signs]:
    return list(map(signs_in, starts(root, paths)))


def starts(root: str, paths: Sequence[str]) -> Iterator[bytes]:
    """Of those that are checked out. No link is followed."""
    for path in (os.path.normpath(os.path.join(root, path)) for path in paths):
        if os.path.realpath(path) == path and os.path.isfile(path) and os.access(path, os.R_OK):
            with open(path, "rb") as file:
                yield file.read(_BYTES_READ)


def are_decisions(files: Sequence[Signs]) -> bool:
    return bool(files) and sum(each.is_decision for each in files) * 2 >= len(files)


def are_work(files: Sequence[Signs]) -> bool:
    return sum(each.is_work for each in files) * 2 > len(files)


def are_lessons(files: Sequence[Signs]) -> bool:
    others = [each for each in files if "lesson" not in each.roles and each.roles & {"page", "work"}]
    notes = [each for each in files if each.roles & {"lesson", "note"} or re.search(_TROUBLE, each.text)]
    return sum(each not in others for each in notes) >= max(len(others), 1)
