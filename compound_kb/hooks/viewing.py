"""An error in the text that a command shows is not that command's error."""

from compound_kb import shell
from compound_kb.clients.event import Event

_VIEWERS = ("cat", "head", "tail", "nl", "sed", "grep", "egrep", "rg", "bat", "less", "more")
_VIEWING_SUBCOMMANDS = {"git": ("grep", "diff", "show", "log", "blame"), "kb": ("show", "search", "recall", "list")}
_BYSTANDERS = ("cd", "echo", "printf", "ls", "pwd", "wc", "sort", "uniq", "cut", "true")


def only_views(event: Event) -> bool:
    """Whether the command did nothing else, and none of its programs complained."""
    programs = shell.programs(event.command)
    complaints = ("fatal: ", *(f"{program.name}: " for program in programs))
    if event.output.lstrip().startswith(complaints):
        return False
    return all(_views(program) or program.name in _BYSTANDERS for program in programs)


def viewed(event: Event) -> list[str]:
    words = (word for program in shell.programs(event.command) if _views(program) for word in program.arguments)
    return list(filter(None, map(event.relative, words)))


def _views(program: shell.Program) -> bool:
    subcommands = _VIEWING_SUBCOMMANDS.get(program.name, ())
    return program.name in _VIEWERS or any(word in subcommands for word in program.words[1:2])
