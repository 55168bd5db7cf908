"""What an agent is told as a conversation starts: lessons for this branch's files, and whatever waits."""

from compound_kb.clients.event import Event
from compound_kb.hooks.delivery import tell, tell_of_holds
from compound_kb.ladder.due import due
from compound_kb.repo import changes
from compound_kb.repo.repository import Repo
from compound_kb.search.usage import MENTIONED, Usage
from compound_kb.search.views import WorkingView
from compound_kb.text import counted, printable
from compound_kb.writing.inbox import Inbox

_MAX_DUE = 4


def briefing(event: Event) -> str:
    repo = Repo(event.location.root)
    view = WorkingView(repo)
    changed = [change.path for change in changes.since(repo.git, changes.branch_start(repo.git))]
    parts = [
        tell_of_holds(event, view.index, again=True),
        tell(event, view.index, "bears on the files changed on this branch", paths=changed),
        _due(event, view),
    ]
    waiting = [each.id for each in Inbox(repo).waiting()]
    # A conversation starts again when it is resumed or compacted.
    if waiting and Usage(repo).note(MENTIONED, waiting, event.conversation):
        parts.append(
            f"kb: {counted(len(waiting), 'lesson')} from earlier conversations in `kb inbox`. "
            "Mention it to the user before the next commit, and accept only what they approve."
        )
    return "\n\n".join(filter(None, parts))


def _due(event: Event, view: WorkingView) -> str:
    # A lapsed hold binds nobody, and an agent that read its words might still obey them.
    items = [each for each in due(view.repo, view.catalog) if each.kind != "hold"]
    if not items or not Usage(view.repo).note(MENTIONED, [f"due {each.path}" for each in items], event.conversation):
        return ""
    lines = [f"- {each.message} `{each.command}`" for each in items[:_MAX_DUE]]
    if len(items) > _MAX_DUE:
        lines.append(f"- {len(items) - _MAX_DUE} more: `kb status`")
    return printable(
        "\n".join(["kb: these wait for the user. Mention them when it fits; do not decide alone.", *lines])
    )
