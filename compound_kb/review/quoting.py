"""A stranger's words in a GitHub comment.

GitHub finds mentions and references after it has parsed the markdown, so backslashes and entities do not stop them.
A code span does. So a word is either made of characters that mean nothing, or it goes into one.
"""

import re
import string

from compound_kb.text import one_line, printable

_WORD = re.compile(r"(?:`[^`]+`|\S)+")
_EDGES = re.compile(r"""([("'“‘]*)(.*?)([)"'”’.,;:!?…]*)""")
_MEANINGFUL = set(string.punctuation) - set(".,;:!?'\"()/%+=-_&")
_FINE_ALONE = set("<>|~*")
_ACTIVE = re.compile(
    r"(?i)(?<![^\W_])_|_(?![^\W_])"  # emphasis
    r"|&\w+;"  # an entity
    r"|:[\w+/-]|www\."  # an emoji or an address
    r"|\bgh-\d|\b[0-9a-f]{7,40}\b"  # an issue or a commit
)


def inert(text: str) -> str:
    """One line with no markup but code spans. It must not be the first thing on its line."""
    # An Actions runner obeys `##[` anywhere in a line of a log.
    return _WORD.sub(lambda word: _word(word[0]), one_line(printable(text))).replace("##[", "## [")


def _word(word: str) -> str:
    if word in _FINE_ALONE or (_MEANINGFUL.isdisjoint(word) and not _ACTIVE.search(word)):
        return word
    edges = _EDGES.fullmatch(word)
    assert edges
    bare = edges[2].replace("`", "").strip()
    return f"{edges[1]}`{bare}`{edges[3]}" if bare else edges[1] + edges[3]
