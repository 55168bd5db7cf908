"""Count how ordinary each word is in software work, and write compound_kb/search/ordinary.txt.

Usage: python tools/fit_words.py DATA

It needs the `fit` extra. docs/contributing.md describes DATA.
"""

from collections import Counter, defaultdict
from collections.abc import Iterable
from pathlib import Path

import click
import public_data
import stopwordsiso

from compound_kb.search import background
from compound_kb.search.terms import terms

HEADING = """# Written by tools/fit_words.py; docs/contributing.md credits the sources.
# Each line has a term, and in thousandths the share of records and of messages that hold it.
# * marks a common word of another language; most of those are from stopwords-iso (MIT)."""
LANGUAGES = ["de", "fr", "es", "pt", "it", "nl", "pl", "ru", "uk", "tr", "ja", "zh", "ko"]
# What stop lists lack: the words in which people ask for work on software.
AT_WORK = """
bitte danke datei dateien fehler ändern änderung änderungen hinzufügen füge prüfen prüfe funktioniert funktion beheben
erstellen erstelle ausführen führe lösung ursache zeile projekt weiter schau löschen entfernen
merci plaît fichier fichiers erreur erreurs modifier modifie modification ajouter ajoute vérifier vérifie fonctionne
fonction corriger corrige créer crée lancer lance problème ligne projet supprimer utiliser marche regarde
gracias favor archivo archivos errores cambiar cambia cambio cambios añadir añade agregar agrega revisar revisa
funciona función corregir arreglar arregla crear crea ejecutar ejecuta problema línea proyecto código prueba pruebas
obrigado arquivo arquivos erro erros alterar altere mudar alteração adicionar adicione verificar verifique função
corrigir corrija criar crie executar rodar linha projeto teste testes solução causa solución
grazie errore errori modifica aggiungi aggiungere controlla funziona funzione correggi progetto codice
bedankt bestand bestanden fout wijzig toevoegen werkt proszę dzięki plik pliku błąd zmień dodaj sprawdź działa
файл файла файлы ошибка ошибку ошибки измени добавь проверь исправь работает функция код тест тесты проект проблема
文件 错误 修改 添加 检查 修复 运行 代码 测试 问题 项目 功能 帮我 谢谢 继续 原因 解决 使用
ファイル エラー 修正 変更 追加 確認 実行 コード テスト 問題 原因 解決 使用 対応
파일 오류 에러 수정 변경 추가 확인 실행 코드 테스트 문제 해주세요 합니다 입니다
"""
WEIGHT_OF_DECISIONS = 0.3
LEAST = (0.004, 0.002)  # below these shares a term is as good as unseen
AT_HOME_IN_ENGLISH = (0.02, 0.01)


def shares(texts: Iterable[str]) -> dict[str, float]:
    held = [set(terms(text)) for text in texts]
    return {term: count / len(held) for term, count in Counter(term for each in held for term in each).items()}


def pooled(projects: list[dict[str, float]]) -> dict[str, float]:
    """The mean share. The project that has a word most counts as the runner-up does, so its own jargon drops out."""
    found: dict[str, float] = defaultdict(float)
    for term in set().union(*projects):
        *others, _ = sorted(project.get(term, 0) for project in projects)
        found[term] = (sum(others) + others[-1]) / len(projects)
    return found


def of_stores(corpora: Path) -> dict[str, float]:
    stores = (public_data.files_of(corpus).values() for corpus in sorted(corpora.iterdir()))
    return pooled([shares(content.decode(errors="replace") for content in store) for store in stores])


def of_histories(folder: Path) -> list[dict[str, float]]:
    """For prompts and for errors. An owner's repositories count as one project, since they share their jargon."""
    by_owner: dict[str, tuple[list[str], list[str]]] = defaultdict(lambda: ([], []))
    for history in sorted(folder.glob("*.jsonl.xz")):
        for held, found in zip(by_owner[history.name.partition("+")[0]], public_data.messages(history), strict=True):
            held += (text[:2000] for text in found)
    return [pooled(list(map(shares, texts))) for texts in zip(*by_owner.values(), strict=True)]


@click.command(help=__doc__)
@click.argument("data", type=click.Path(exists=True, file_okay=False, path_type=Path))
def main(data: Path) -> None:
    lessons, decisions = of_stores(data / "solutions/corpus"), of_stores(data / "adr/corpus")
    prompts, errors = of_histories(data / "histories")
    foreign = set(terms(" ".join([*stopwordsiso.stopwords(LANGUAGES), AT_WORK])))
    rows = []
    for term in {*lessons, *decisions, *prompts, *errors, *foreign}:
        in_records = lessons[term] * (1 - WEIGHT_OF_DECISIONS) + decisions[term] * WEIGHT_OF_DECISIONS
        in_messages = max(prompts[term], errors[term])
        if term in foreign and in_records < AT_HOME_IN_ENGLISH[0] and in_messages < AT_HOME_IN_ENGLISH[1]:
            rows.append((term, background.FOREIGN))
        elif in_records >= LEAST[0] or in_messages >= LEAST[1]:
            rows.append((term, in_records, in_messages))
    Path(background.FILE).write_text(background.Table.written(HEADING, rows), encoding="utf-8", newline="\n")
    print(f"{len(rows)} terms")


if __name__ == "__main__":
    main()
