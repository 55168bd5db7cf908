"""What an agent is told as a conversation starts: lessons for this branch's files, and whatever waits."""

from compound_kb.agents.delivery import tell
from compound_kb.agents.event import Event
from compound_kb.repo import changes
from compound_kb.repo.repository import Repo
from compound_kb.search.index import Index
from compound_kb.search.usage import MENTIONED, Usage
from compound_kb.text import counted
from compound_kb.writing.inbox import Inbox


def briefing(event: Event) -> str:
    repo = Repo(event.location.root)
    index = Index(repo)
    changed = [change.path for change in changes.since(repo.git, changes.branch_start(repo.git))]
    parts = [tell(event, index, "bears on the files changed on this branch", paths=changed)]
    waiting = [each.id for each in Inbox(repo).waiting()]
    # A conversation starts again when it is resumed or compacted.
    if waiting and Usage(repo).note(MENTIONED, waiting, event.conversation):
        parts.append(
            f"kb: {counted(len(waiting), 'lesson')} from earlier conversations in `kb inbox`. "
            "Mention it to the user before the next commit, and accept only what they approve."
        )
    return "\n\n".join(filter(None, parts))
