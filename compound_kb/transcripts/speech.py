"""Telling what a person typed from the machine text that clients put in the user's role."""

import re

# Clients name their wrappers with a hyphen or an underscore, which sets them apart from pasted HTML.
_WRAPPER = re.compile(r"\s*<([a-z]+(?:[-_ ][a-z]+)+|INSTRUCTIONS|skill)(?: \w+=[^<>\n]*)?>")
_TYPED_WRAPPERS = ("user_query", "user_message", "user-memory-input")
_INJECTED = (("<system-reminder>", "</system-reminder>"), ("<!-- kb:begin -->", "<!-- kb:end -->"))
_MACHINE_OPENING = re.compile(
    r"\[Request interrupted by user|\[Image[: ][^\]]*\]$|Caveat: The messages below|Tool loaded\.$"
    r"|(?i:(?:please )?implement (?:the following|this) plan:)|This session is being continued from"
    r"|Base directory for this skill:|# (?:AGENTS|CLAUDE)\.md instructions|Continue from where you left off\.$"
    r"|Operation stopped by hook|[\w:]+ hook (?:feedback|error|success|additional context|blocking error)\b"
    r"|The user wants to clarify|Unknown (?:skill|slash command):|Warmup$|/[\w:-]+$"
)
_IDE_REQUEST = "## My request for Codex:"
_REJECTION = "The user doesn't want to"
_REASON = re.compile(r"the user said:\n|provided the following reason for the rejection:")
MIN_ARGUMENT_WORDS = 4  # fewer are a slash command's operands, not something said


def between(text: str, tag: str) -> str:
    return text.partition(f"<{tag}>")[2].partition(f"</{tag}>")[0]


def without_injected(text: str) -> str:
    for opening, closing in _INJECTED:
        if opening in text:
            first, *rest = text.split(opening)
            text = first + "".join(piece.partition(closing)[2] if closing in piece else piece for piece in rest)
    return text


def typed_words(text: str) -> str:
    """The part of a user message that a person typed, which may be none of it."""
    text = without_injected(text).rpartition(_IDE_REQUEST)[2]
    position = 0
    while wrapper := _WRAPPER.match(text, position):
        tag = wrapper[1]
        if tag in _TYPED_WRAPPERS:
            return between(text, tag).strip()
        if tag == "task-notification":
            return ""  # the line below it, which says where the output is, is the client's too
        if tag.startswith("command-"):
            arguments = between(text, "command-args").strip()
            return arguments if len(arguments.split()) >= MIN_ARGUMENT_WORDS else ""
        end = text.find(f"</{tag}>", wrapper.end())
        if end < 0:
            break
        position = end + len(f"</{tag}>")
    text = text[position:].strip()
    return "" if _MACHINE_OPENING.match(text) else text.replace("\\\n", "\n")


def is_rejection(result: str) -> bool:
    return result.startswith(_REJECTION)


def rejection_reason(result: str) -> str:
    """What the user typed on refusing a tool call. A result that merely quotes such a refusal has none."""
    reason = _REASON.search(result) if is_rejection(result) else None
    return result[reason.end() :].partition("\n\nNote: The user's next message")[0] if reason else ""
