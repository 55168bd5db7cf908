"""What an agent is told as a conversation starts: lessons for this branch's files, and what newly waits."""

from compound_kb.clients.event import Event
from compound_kb.hooks.delivery import tell, tell_of_holds
from compound_kb.ladder.due import Due, due
from compound_kb.repeats.next_step import next_step
from compound_kb.repo import changes
from compound_kb.repo.repository import Repo
from compound_kb.search.usage import MENTIONED, Usage
from compound_kb.search.views import WorkingView
from compound_kb.text import counted, printable, short_hash
from compound_kb.writing.inbox import Inbox

_MAX_DUE = 4


def briefing(event: Event) -> str:
    repo = Repo(event.location.root)
    view = WorkingView(repo)
    changed = [change.path for change in changes.since(repo.git, changes.branch_start(repo.git))]
    parts = [
        tell_of_holds(event, view.index, again=True),
        tell(event, view.index, "bears on the files changed on this branch", paths=changed),
        _due(view),
    ]
    waiting = [each.id for each in Inbox(repo).waiting()]
    if Usage(repo).news(MENTIONED, waiting):
        parts.append(
            f"kb: {counted(len(waiting), 'lesson')} from earlier conversations in `kb inbox`. "
            "Mention it to the user before the next commit, and accept only what they approve."
        )
    return "\n\n".join(filter(None, parts))


def _due(view: WorkingView) -> str:
    # A lapsed hold binds nobody, and an agent that read its words might still obey them.
    # Nor can an agent take a step in the user's editor.
    items = [each for each in due(view.repo, view.catalog, next_step) if each.kind != "hold" and not each.needs_editor]
    # A lesson is news once on each rung, however often it recurs there.
    keyed = {f"due {each.path} {each.rung or short_hash(each.message)}": each for each in items}
    news = [keyed[key] for key in Usage(view.repo).news(MENTIONED, list(keyed))[:_MAX_DUE]]
    if not news:
        return ""
    lines = [f"- {each.message} {_for_an_agent(each)}" for each in news]
    if len(items) > len(news):
        lines.append(f"- {len(items) - len(news)} more: `kb status`")
    return printable(
        "\n".join(["kb: these wait for the user. Mention them when it fits; do not decide alone.", *lines])
    )


def _for_an_agent(item: Due) -> str:
    """It has no terminal in which to confirm a promotion."""
    if not item.decline:
        return f"`{item.command}`"
    return f"If they agree: `{item.command} --yes`. If they decline: `{item.decline}`"
