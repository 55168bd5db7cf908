"""A quick guess at whether a prompt holds something to learn. The agent hook imports this, so it stays light."""

import re

MAX_CHARACTERS = 2000  # what lies beyond was pasted

_CUES = (
    # It asks for something to be kept, or cites what was.
    r"\b(?:CLAUDE|AGENTS|GEMINI)\.md\b|\b(?:remember|remind|memori[sz]e|keep in mind|make a note|note this)",
    # It reaches past the task.
    r"(?:^|[.,;!] |\b(?:please|but|and|to|you|we|should|must) )(?:always|never)\b(?! mind)",
    r"\b(?:from now on|going forward|next time|every time|whenever)\b",
    # It says how the team works, or what the user likes.
    r"\bwe (?:\w+ly )?(?:use|follow)\b|\buse our\b|\b(?:I prefer|I hate|convention)",
    r"\b(?:I|we) (?:do not|don'?t) (?:want|like)\b|\bI want (?:you|us) to\b",
    # It forbids.
    r"(?:^|[.,;!] |\b(?:please|but|and) )(?:do not|don'?t|stop)\b|\bbetter not\b",
    # It objects.
    r"\A\W*(?:no+|nope|nah|wait|whoa)\b|\bwhy (?:did|are|do)(?:n'?t)? you\b|\bwhat are you doing\b|\?!|!!",
    r"\byou (?:forgot|keep)\b|\b(?:told|tell) you\b|\bnot (?:correct|right)\b",
)
_CUE = re.compile("|".join(_CUES), re.IGNORECASE | re.MULTILINE)


def sounds_like_correction(prompt: str) -> bool:
    """Whether it corrects the agent or gives a lasting instruction. A wrong yes costs little, so it leans that way."""
    return bool(_CUE.search(prompt[:MAX_CHARACTERS].replace("’", "'")))
