"""A quick guess at whether a prompt has something to learn. The agent hook imports this, so it stays light."""

import re

MAX_CHARACTERS = 2000  # what lies beyond was pasted

# Compiling a pattern costs more than the search, so each comes with words, one of which any match contains.
_CUES = (
    # It asks for something to be kept, or cites what was.
    ((".md",), r"\b(?:CLAUDE|AGENTS|GEMINI)\.md\b"),
    (("mem", "mind", "note"), r"\b(?:remember|remind|memori[sz]e|keep in mind|make a note|note this)"),
    # It reaches past the task.
    (("always", "never"), r"(?:^|[.,;!] |\b(?:please|but|and|to|you|we|should|must) )(?:always|never)\b(?! mind)"),
    (("now on", "forward", " time", "whenever"), r"\b(?:from now on|going forward|next time|every time|whenever)\b"),
    # It says how the team works, or what the user likes.
    (("we ", "use our"), r"\bwe (?:\w+ly )?(?:use|follow)\b|\buse our\b"),
    (("prefer", "hate", "convention"), r"\b(?:I prefer|I hate|convention)"),
    (("want", "like"), r"\b(?:I|we) (?:do not|don'?t) (?:want|like)\b|\bI want (?:you|us) to\b"),
    # It forbids.
    ((" not", "don", "stop"), r"(?:^|[.,;!] |\b(?:please|but|and) )(?:do not|don'?t|stop)\b|\bbetter not\b"),
    # It objects.
    (("why ", "doing", "?!", "!!"), r"\bwhy (?:did|are|do)(?:n'?t)? you\b|\bwhat are you doing\b|\?!|!!"),
    (("you forgot", "you keep", "told you", "tell you"), r"\byou (?:forgot|keep)\b|\b(?:told|tell) you\b"),
    (("not correct", "not right"), r"\bnot (?:correct|right)\b"),
)


def sounds_like_correction(prompt: str) -> bool:
    """Whether it corrects the agent or gives a lasting instruction. A wrong yes costs little, so it leans that way."""
    said = prompt[:MAX_CHARACTERS].replace("’", "'").lower()
    if (first := re.search(r"\w+", said)) and _is_an_objection(first[0]):
        return True
    possible = (pattern for words, pattern in _CUES if any(word in said for word in words))
    return any(re.search(pattern, said, re.IGNORECASE | re.MULTILINE) for pattern in possible)


def _is_an_objection(word: str) -> bool:
    is_no = word.startswith("no") and word.rstrip("o") == "n"  # however long it is drawn out
    return is_no or word in ("nope", "nah", "wait", "whoa")
