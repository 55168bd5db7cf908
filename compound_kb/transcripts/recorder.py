"""The one door through which every reader adds events, so that nothing is kept unredacted."""

import posixpath
import re
from collections import Counter
from collections.abc import Callable, Iterable
from pathlib import Path

from compound_kb import shell
from compound_kb.redact import redact
from compound_kb.text import printable, short_hash
from compound_kb.transcripts import memory_edits, output, speech
from compound_kb.transcripts.events import Event, Role, Transcript, day_of
from compound_kb.transcripts.worktrees import Checkouts

COMMAND_CHARACTERS = 600
ADDED_CHARACTERS = 3_000
_OUR_REFUSAL = "kb refused this call"  # the command never ran, and kb must not learn from itself
_PLAN_CHARACTERS = 20_000
MESSAGE_CHARACTERS = 1_000_000


def _opening(message: str) -> str:
    """Cut between words, so that no secret is left in a shape that redaction would miss."""
    if len(message) <= MESSAGE_CHARACTERS:
        return message
    return message[: max(0, *(message.rfind(gap, 0, MESSAGE_CHARACTERS) for gap in " \n"))]


def _is_subcommand(kb_arguments: list[str]) -> bool:
    """What such a call prints is stored already."""
    return bool(kb_arguments) and kb_arguments[0][:1].islower()


def _hands_in_a_lesson(kb_arguments: list[str]) -> bool:
    return kb_arguments[:1] == ["add"] or any(word.startswith("--candidates") for word in kb_arguments)


class Recorder:
    def __init__(self, path: Path, format: str, root: str, prose: bool = True) -> None:
        self.transcript = Transcript(path, format, conversation="")
        self.time = ""  # of the record being read
        self.root = root
        self.checkouts = Checkouts(root)
        self._ids: set[str] = set()
        self._repeats: Counter[str] = Counter()
        self._paths: dict[str, str] = {}
        self._shell_input = ""
        self._prose = prose
        self._used_a_tool = False

    def identify(self, origin: str) -> None:
        """Name the conversation by something that its copies share. The first name given stays."""
        if origin and not self.transcript.conversation:
            self.transcript.conversation = short_hash(origin)

    def user(self, id: str, message: str) -> None:
        """A message in the user's role: typed words, a `!` shell line or its output, or machine text."""
        if message.startswith("<bash-input>"):
            self._shell_input = speech.between(message, "bash-input")
        elif message.startswith(("<bash-stdout>", "<bash-stderr>")):
            printed = "\n".join(speech.between(message, stream) for stream in ("bash-stdout", "bash-stderr"))
            self.command(id, self._shell_input, printed, failed=None)
        else:
            self.say("human", id, speech.typed_words(_opening(message)))

    def refusal(self, id: str, reason: str, command: str) -> None:
        if typed := self._clean(speech.typed_words(reason)).strip():
            self._add(Event("human", id, typed, self._command_line(command)))

    def say(self, role: Role, id: str, text: str) -> None:
        if (self._prose or role != "agent") and (text := self._clean(_opening(text)).strip()):
            self._add(Event(role, id, text))

    def command(self, id: str, command: str, printed: str, failed: bool | None) -> None:
        """`failed` is None where the format keeps no exit code."""
        kb_calls = shell.kb_calls(command)
        if not failed and any(map(_hands_in_a_lesson, kb_calls)):
            named = re.findall(r"(?<![\w./-])[\w./-]+\.md\b", self._clean(printed[:_PLAN_CHARACTERS]))
            self.transcript.handed_in |= dict.fromkeys(named, day_of(self.time))
        if not command or any(map(_is_subcommand, kb_calls)) or _OUR_REFUSAL in printed[:300]:
            return
        if failed is None or (not failed and "2>&1" in command):
            failed = output.reports_failure(printed)
        shown = output.excerpt(printed, failed, self._clean)
        self._add(Event("command", id, shown, self._command_line(command), failed=failed))

    def refused_by_a_hook(self, id: str, command: str, reason: str) -> None:
        self.command(id, command, f"Blocked by a hook: {reason.strip()}", failed=True)

    def touch(self, role: Role, id: str, paths: Iterable[str]) -> None:
        self._used_a_tool = True
        if self._prose and (relative := tuple(map(self._relative, filter(None, paths)))):
            self._add(Event(role, id, paths=relative))

    def edit(self, id: str, paths: Iterable[str], added_to: Callable[[str], str]) -> None:
        """`added_to` gives the lines that a file gained, and is asked only about memory files."""
        self._used_a_tool = True
        if self._prose and (relative := {path: self._relative(path) for path in paths if path}):
            added = "\n".join(added_to(path) for path in relative if memory_edits.is_memory_file(relative[path]))
            text = added and output.opening_lines(self._clean(_opening(added)).strip(), ADDED_CHARACTERS)
            self._add(Event("edit", id, text, paths=tuple(relative.values())))

    def rewind(self, kept: list[Event]) -> None:
        typed = self.transcript.human_turns
        self.transcript.events[:] = kept
        self.transcript.rewound_turns += typed - self.transcript.human_turns

    def ran_headless(self) -> None:
        """Editors and `--continue` are headless too, but there a person answers the agent's work."""
        transcript = self.transcript
        worked = self._used_a_tool or any(event.role == "command" for event in transcript.events)
        if worked and transcript.human_turns > 1:
            return
        transcript.automated, transcript.rewound_turns = True, 0
        transcript.events[:] = [event for event in transcript.events if event.role != "human"]
        for event in transcript.events:
            # If a person carries it on, no cursor will match, and so their first prompt is read after all.
            event.id += "-automated"

    def _command_line(self, command: str) -> str:
        return output.clipped(self._clean(command).strip(), COMMAND_CHARACTERS)

    def _clean(self, text: str) -> str:
        text = self.checkouts.shortened(text)
        return redact(printable(text))

    def _relative(self, path: str) -> str:
        if path not in self._paths:
            normal = posixpath.normpath(path.replace("\\", "/"))
            self._paths[path] = redact(printable(self.checkouts.relative(normal)))
        return self._paths[path]

    def _add(self, event: Event) -> None:
        if not event.id:
            content = short_hash(f"{self.transcript.conversation}{event.role}{event.text}{event.command}{event.paths}")
            self._repeats[content] += 1
            event.id = f"{content}-{self._repeats[content]}"
        if event.id not in self._ids:
            self._ids.add(event.id)
            event.time = self.time
            self.transcript.events.append(event)
