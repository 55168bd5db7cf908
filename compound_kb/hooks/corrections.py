"""A second look at a prompt that sounds like a correction. An answer, or an order for this task alone, is none."""

import re
from pathlib import Path

from compound_kb.clients.event import Event
from compound_kb.errors import KbError
from compound_kb.harvest.offline.signs import MAX_CHARACTERS, sounds_like_correction
from compound_kb.transcripts.speech import typed_words

_MAX_TRANSCRIPT_BYTES = 3_000_000  # the user's prompt waits while it is read
_OBJECTION = r"(?:\W*(?:no+|nope|nah|wait)\b)+\W*"
_FOR_NOW = r"\b(?:yet|for now|right now|this time|this once|for the moment)\b"
_FOR_GOOD = r"\b(?:always|never|again|from now on|next time|remember|told you)\b"
# An order in these words alone only moves the work along.
_ROUTINE = (
    r"(?:just|only|please|pls|ok|okay|and|then|now|first|let's|lets|a|an|the|it|it's|is|that|that's|this|them|all|as"
    r"|everything|changes|commit|push|merge|ship|open|create|pr|go|ahead|on|continue|proceed|leave|skip|stop|done"
    r"|fine|good|thanks|thank|you|need|problem|worries)"
)


def reaches_past_the_task(event: Event) -> bool:
    # An agent's own plan comes back as a prompt, full of "do not" and "always".
    typed = typed_words(event.prompt)[:MAX_CHARACTERS].replace("’", "'").lower()
    opening = re.match(_OBJECTION, typed)
    sentences = re.split(r"(?<=[.!?;])\s+|\n", typed[opening.end() :] if opening else typed)
    said = "\n".join(each for each in sentences if re.search(_FOR_GOOD, each) or not re.search(_FOR_NOW, each))
    if sounds_like_correction(said):
        return True
    if not opening or all(re.fullmatch(_ROUTINE, word) for word in re.findall(r"[\w']+", said)):
        return False
    return not _was_asked(event)


def _was_asked(event: Event) -> bool:
    """Whether the agent's turn ended on a question."""
    from compound_kb.clients import reading

    transcript = Path(event.transcript)
    try:
        if not transcript.is_file() or transcript.stat().st_size > _MAX_TRANSCRIPT_BYTES:
            return False
        events = reading.read(transcript, event.location.root).events
    except (KbError, OSError):
        return False
    # Some agents save the prompt before they call the hook.
    last = next((each for each in reversed(events[-2:]) if each.role != "human"), None)
    return last is not None and last.role == "agent" and bool(re.search(r"\?\W*$", last.text[-200:]))
