"""A learned guard's Fix: how the call that worked differs from the one that failed, where that is plain."""

import re

from compound_kb import shell
from compound_kb.repeats import forms
from compound_kb.repeats.forms import Call, Form
from compound_kb.repeats.mistakes import Mistake
from compound_kb.writing.pointer_forms import code

_CLUSTER = re.compile(r"-[A-Za-z]{2,3}")  # a longer one may be a word, as in `find -name`


def fix_for(mistake: Mistake) -> str:
    if not mistake.cure:
        return ""
    form, failed, worked = mistake.form, forms.written_in(mistake.replaced), forms.written_in(mistake.cure)
    plain = ""
    if len(failed) == len(worked) == 1 and _head(failed[0]) == _head(worked[0]):
        plain = _quoted(form, *worked) or _added(form, *worked) or _swapped(form, *failed, *worked)
    return plain or f"What worked instead was {code(mistake.cure)}."


def _head(program: shell.Program) -> Call:
    return forms.head_of(forms.call_of(program))


def _quoted(form: Form, worked: shell.Program) -> str:
    opening = form.words[:-1]
    for word in worked.arguments if form.is_glob else ():
        typed = shell.as_typed([word])
        if typed != word and re.search(form.pattern, " ".join([*opening, word])):
            return f"Quote the word, or the shell takes it for a glob: {code(' '.join([*opening, typed]))}."
    return ""


def _added(form: Form, worked: shell.Program) -> str:
    if not form.lacks:
        return ""
    if form.lacks in (word.partition("=")[0] for word in worked.lead):
        lead = shell.as_typed(worked.lead)
        return f"Put {code(lead)} before it: {code(' '.join([lead, *_head(worked), '…']))}."
    words = worked.arguments
    for at, word in enumerate(words):
        if word.partition("=")[0] == form.lacks:
            # A word that follows it, and that the failing calls do not share, may be its value.
            value = [each for each in words[at + 1 : at + 2] if each[:1] != "-" and each not in form.words]
            added = shell.as_typed([word, *([] if "=" in word else value)])
            return f"Add {code(form.lacks)}: {code(' '.join([*_head(worked), added]))}."
    return ""


def _swapped(form: Form, failed: shell.Program, worked: shell.Program) -> str:
    """Only where the flag that the error names is the one thing that went."""
    (before, operands), (after, other_operands) = _parts(failed), _parts(worked)
    gone, new = [each for each in before if each not in after], [each for each in after if each not in before]
    if not form.blamed or not form.words[-1].startswith("-") or len(gone) != 1 or failed.lead != worked.lead:
        return ""
    if not new:
        return f"Leave out {code(gone[0])}." if operands == other_operands else ""
    if len(new) > 1 and all(len(each) == 2 for each in new):
        new = ["-" + "".join(each[1] for each in new)]
    if len(new) > 1 or len(operands) != len(other_operands):
        return ""
    return f"Use {code(new[0])} in place of {code(gone[0])}: {code(' '.join([*_head(worked), *new]))}."


def _parts(program: shell.Program) -> tuple[list[str], list[str]]:
    """Its flags, with `-rn` as `-r` and `-n`, and its other words."""
    flags: list[str] = []
    for word in (each for each in program.arguments if each.startswith("-")):
        flags += [f"-{letter}" for letter in word[1:]] if _CLUSTER.fullmatch(word) else [shell.as_typed([word])]
    return flags, [word for word in program.arguments if not word.startswith("-")]
