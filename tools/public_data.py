"""Reading the public data on which kb's word lists and weights are fitted. See docs/contributing.md."""

import json
import lzma
import shutil
import subprocess
from collections.abc import Iterator
from pathlib import Path

from compound_kb.repo.repository import Repo
from compound_kb.search import fitted
from compound_kb.search.index import Index
from compound_kb.wrappers import without_wrappers


def files_of(corpus: Path) -> dict[str, bytes]:
    found = sorted([*corpus.rglob("*.md"), *corpus.rglob("*.md.txt")])
    return {path.relative_to(corpus).as_posix().removesuffix(".txt"): path.read_bytes() for path in found}


def indexed(root: Path, files: dict[str, bytes]) -> Index:
    shutil.rmtree(root, ignore_errors=True)
    for name, content in files.items():
        (root / name).parent.mkdir(parents=True, exist_ok=True)
        (root / name).write_bytes(content)
    subprocess.run(["git", "init", "--quiet", root], check=True)
    return Index(Repo(str(root)))


def ship(name: str, model: fitted.Logistic) -> None:
    file = Path(fitted.FILE)
    models = json.loads(file.read_text("utf-8")) | {name: vars(model)}
    file.write_text(f"{json.dumps(models, indent=2)}\n", encoding="utf-8")


def rows(path: Path, repository: str) -> list[dict]:
    return [row for row in map(json.loads, path.read_text("utf-8").splitlines()) if row["repo"] == repository]


def messages(history: Path) -> tuple[list[str], list[str]]:
    """The distinct prompts of a history, and the output of its failed commands."""
    prompts, errors = {}, {}
    for block in _blocks(history):
        if "text" in block and not block["text"].startswith(("<", "[")):
            prompts[without_wrappers(block["text"][:20_000])] = None
        elif isinstance(block.get("content"), str) and block["content"].startswith("Exit code"):
            errors[without_wrappers(block["content"][:20_000])] = None
    return list(prompts), list(errors)


def _blocks(history: Path) -> Iterator[dict]:
    with lzma.open(history, "rt", encoding="utf-8") as conversations:
        for conversation in map(json.loads, conversations):
            for line in conversation["lines"]:
                if line["type"] == "user" and not line.get("isMeta"):
                    content = line["message"]["content"]
                    yield from [{"text": content}] if isinstance(content, str) else content
