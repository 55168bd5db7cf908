"""What the types that read a file's lines share: finding the offending lines, and telling new ones from old."""

from __future__ import annotations

from compound_kb import patterns
from compound_kb.guards.subjects import Call, Change, File, as_text
from compound_kb.guards.types.guard import EXEMPTION, Guard, Hit


class LineGuard(Guard):
    EXEMPTS = True

    def offending(self, file: File) -> list[int]:
        """The index of each line that breaks the guard."""
        if not patterns.may_match(self.clues, file.folded):
            return []
        return [
            index
            for index, line in enumerate(file.lines)
            if self.matches(line) and not self.excuses(line) and not self._is_exempt(file.lines, index)
        ]

    def reads(self, path: str) -> bool:
        return not path.startswith(tuple(self.spared)) and self.covers(path)

    def hits(self, file: File, indexes: list[int]) -> list[Hit]:
        return [Hit(file.path, index + 1, file.lines[index].strip()) for index in indexes]

    def fires_on(self, example: str) -> bool:
        return bool(self.on_example(example))

    def on_example(self, example: str) -> list[Hit]:
        """Read as a file would be, or a pattern for CRLF would be proven and never fire."""
        text = as_text(f"{example}\n".encode(errors="replace")).removesuffix("\n")
        file = File("", text)
        return self.hits(file, self.offending(file))

    def on_change(self, change: Change) -> list[Hit]:
        suspects = (file for file in change.files if file.text and patterns.may_match(self.clues, file.folded))
        return [hit for file in suspects if self.reads(file.path) for hit in self._new_hits(file)]

    def on_call(self, call: Call) -> list[Hit]:
        return self.on_change(call.change)

    def _new_hits(self, file: File) -> list[Hit]:
        hits = self.hits(file, self._added(file))
        for hit in hits:
            hit.unexcused = next(filter(None, map(self.objection_to, _remarks_on(file.lines, hit.line - 1))), "")
        return hits

    def _is_exempt(self, lines: list[str], index: int) -> bool:
        return any(map(self.exempts, _remarks_on(lines, index)))

    def _added(self, file: File) -> list[int]:
        """A line that a parent has is old, even if it was moved or indented. Of equal lines, the context tells."""
        new = self.offending(file)
        for earlier in file.earlier:
            if not new or not self.reads(earlier.path):
                continue
            old = self.offending(earlier)
            for above, below in ((1, 1), (1, 0), (0, 1), (0, 0)):
                waiting: dict[str, list[int]] = {}
                for index in old:
                    waiting.setdefault(_passage(earlier, index - above, index + below), []).append(index)
                unpaired = []
                for index in new:
                    if twins := waiting.get(_passage(file, index - above, index + below)):
                        twins.pop()
                    else:
                        unpaired.append(index)
                new, old = unpaired, [index for twins in waiting.values() for index in twins]
        return new


def _remarks_on(lines: list[str], index: int) -> list[str]:
    """Where its exemption may stand: in the line itself, or alone on the line above."""
    above = lines[index - 1] if index else ""
    is_comment = not any(letter.isalnum() for letter in above.partition(EXEMPTION)[0])
    return [lines[index], above] if is_comment else [lines[index]]


def _passage(file: File, first: int, last: int) -> str:
    return "\n".join(line.strip() for line in file.lines[max(first, 0) : last + 1])
