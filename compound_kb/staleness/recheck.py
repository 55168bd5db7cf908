"""The process that checks a few lessons for recall, so that the hook's own stays small and can stop waiting."""

import json
import sys

from compound_kb.repo.repository import Repo
from compound_kb.staleness import notes, phrases


def main(paths: list[str]) -> None:
    repo = Repo()
    mark, head = notes.head_mark(repo), repo.git.commit("HEAD")
    verdicts: dict[str, tuple[str, ...]] = dict.fromkeys(paths, ())
    is_skipped = not head or phrases.is_partial(repo) or phrases.only_grew(repo, head)
    if not is_skipped:
        from compound_kb.records.document import Document
        from compound_kb.repo import gaps
        from compound_kb.staleness.lapses import lapses

        verdicts |= gaps.around(repo.git, lambda: lapses(repo, head, paths, lambda path: Document(repo.read(path))))
    notes.save(repo, mark, verdicts, is_whole=is_skipped)
    print(json.dumps(verdicts))


if __name__ == "__main__":
    main(sys.argv[1:])
