"""Following each failure in a conversation until it is explained and cured."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field

from compound_kb.harvest.offline import explanations, prose
from compound_kb.harvest.offline.commands import checks_in
from compound_kb.transcripts.events import Event
from compound_kb.transcripts.output import is_error_line

PATIENCE = 60  # events after which a failure that nobody returned to is given up
MAX_OPEN = 4

_PRINTED_ERROR = re.compile(
    r"(?m)(?:(?<![\w.])[\w.]{0,60}(?:Error|Exception): |^\W{0,4}(?:error(?:\[[\w-]+\]| TS\d+)?|fatal|panic): "
    r"|^(?:ERROR|FAIL|npm ERR!))"
    r"[^\n`]{8,300}"
)


@dataclass(eq=False)
class Episode:
    failure: Event  # a command, or a message in which the user pasted an error
    checks: tuple[str, ...]
    last: int  # the position of its latest event
    cause: list[str] = field(default_factory=list)  # the agent's sentences, verbatim
    announced: bool = False  # the agent said that this is the cause
    noticed: bool = False  # the agent spoke of it before carrying on
    slip: bool = False
    remedies: list[str] = field(default_factory=list)
    paths: list[str] = field(default_factory=list)  # changed since the check last failed
    commands: list[str] = field(default_factory=list)  # that succeeded since it failed
    failed_attempts: list[str] = field(default_factory=list)
    passed: str = ""  # the command that then succeeded

    def hear(self, said: list[str], cause: list[str], announced: bool) -> None:
        self.noticed = self.noticed or bool(cause) or len(self.commands) < 2
        if cause and (announced or not self.announced):
            builds_on_earlier = self.announced and re.search(r"\bit\b", cause[0])
            self.cause, self.announced = [*self.cause[:1], *cause] if builds_on_earlier else cause, announced
            if not self.paths:  # a plan that was never carried out
                self.remedies = []
        self.slip = self.slip or any(map(explanations.is_slip, cause or said[:2]))
        self.remedies += [remedy for each in said if each not in cause and (remedy := explanations.remedy_in(each))]

    def fail_again(self, event: Event) -> None:
        if self.paths:
            changed = ", ".join(f"`{path}`" for path in dict.fromkeys(self.paths))
            tried = self.remedies[0] if self.remedies else f"A first change to {changed}."
            self.failed_attempts.append(f"{tried} The error remained.")
            self.remedies, self.announced, self.slip = [], False, False
            self.paths = []
        self.failure, self.commands = event, []


def error_lines(text: str) -> list[str]:
    return [line.strip() for line in text.split("\n") if is_error_line(line)]


def episodes(events: Sequence[Event]) -> Iterator[Episode]:
    """Every episode that the agent explained, whether or not the check was seen to pass."""
    tracker = _Tracker()
    for position, event in enumerate(events):
        if tracker.open or tracker.cured or event.failed or event.role == "human":
            tracker.follow(position, event)
    return (episode for episode in tracker.all if episode.cause)


class _Tracker:
    def __init__(self) -> None:
        self.all: list[Episode] = []
        self.open: list[Episode] = []
        self.cured: Episode | None = None  # its explanation may still come, in the agent's summary

    def follow(self, position: int, event: Event) -> None:
        self.open = [episode for episode in self.open[-MAX_OPEN:] if position - episode.last <= PATIENCE]
        if event.role == "human":
            self._user(position, event)
        elif event.role == "agent":
            self._reply(position, event)
        elif event.role == "edit":
            self.cured = None
            for episode in self.open:
                if episode is self.open[-1] or episode.cause:
                    episode.paths += event.paths
                    episode.last = position
        elif event.role == "command" and (checks := checks_in(event.command)):
            (self._failure if event.failed else self._success)(position, event, checks)

    def _begin(self, position: int, event: Event, checks: tuple[str, ...]) -> None:
        self.cured = None
        self.open.append(Episode(event, checks, position))
        self.all.append(self.open[-1])

    def _user(self, position: int, event: Event) -> None:
        self.cured = None
        # What is changed from here on answers this message, not a failure that was dealt with before it.
        self.open = [episode for episode in self.open if not episode.paths and position - episode.last < 10]
        if pasted_errors(event.text):
            self._begin(position, event, ())

    def _reply(self, position: int, event: Event) -> None:
        said = prose.reply_sentences(event.text)
        cause, announced = explanations.explanation(said)
        if self.cured:
            episode, self.cured = self.cured, None
            if cause and not episode.announced:
                episode.hear(said, cause, announced)
                episode.last = position
                return
            summary = [*filter(None, map(explanations.remedy_in, said))]
            contrasts = [remedy for remedy in summary if re.search("instead of|rather than", remedy)]
            episode.remedies = contrasts[:1] + episode.remedies or summary[:1]
        if self.open:
            self._meant(cause).hear(said, cause, announced)

    def _meant(self, cause: list[str]) -> Episode:
        """The failure that an explanation fits; failing that, the latest one that the agent has not passed over."""
        words = prose.content_words(" ".join(cause))

        def claim(episode: Episode) -> tuple[bool, bool]:
            fits = len(words) > 2 and len(words & prose.content_words(" ".join(error_lines(episode.failure.text)))) > 2
            return fits, episode.noticed or len(episode.commands) < 2

        return max(reversed(self.open), key=claim) if len(self.open) > 1 else self.open[0]

    def _failure(self, position: int, event: Event, checks: tuple[str, ...]) -> None:
        earlier = next((episode for episode in self.open if episode.checks[-1:] == checks[-1:]), None)
        if earlier:
            self.open.remove(earlier)
        if earlier and _gist(earlier.failure.text) == _gist(event.text):
            earlier.fail_again(event)
            earlier.last = position
            self.open.append(earlier)
        else:
            self._begin(position, event, checks)

    def _success(self, position: int, event: Event, checks: tuple[str, ...]) -> None:
        for episode in list(self.open):
            reruns = episode.checks[-1] in checks if episode.checks else episode.paths and _is_test(checks)
            if reruns:
                episode.passed, episode.last, self.cured = event.command, position, episode
                self.open.remove(episode)
            else:
                episode.commands.append(event.command)


def _gist(output: str) -> str:
    first = "".join(error_lines(output)[:1]) or output[:200]
    return "".join(character for character in first if not character.isdigit())


def _is_test(checks: tuple[str, ...]) -> bool:
    return any(word in check for check in checks for word in ("test", "spec", "check", "build"))


def pasted_errors(message: str) -> list[str]:
    """Lines in a user's message that a program printed, as opposed to talk about errors."""
    if not any(clue in message for clue in ("rror", "ERR", "FAIL", "xception", "fatal", "panic")):
        return []
    return [found[0].strip() for found in _PRINTED_ERROR.finditer(message, 0, 20_000)]
