"""A receipt in words, the same in the terminal and in the report."""

from typing import Any

from compound_kb.text import counted

Receipt = dict[str, Any]

EXPOSURE = "An exposure is a commit or a conversation in which the mistake could have happened, or did."
CATCH = "A guard catches a mistake by refusing it. Several tries in one conversation count once."
LOCAL = "Local counts were seen by this clone alone. The rest come from git."


def rung(level: str) -> str:
    return "boot line" if level == "boot" else level


def outcome(receipt: Receipt) -> str:
    if receipt["verdict"] == "holding":
        return "stopped" if receipt["stopped"] else "never came back"
    if receipt["verdict"] == "no evidence yet" and receipt["promotions"]:
        return "not tested yet"  # it may well have recurred, on a lower rung
    return str(receipt["verdict"])


def tally(receipt: Receipt, key: str, words: str) -> str:
    """With how many of them only this clone saw."""
    local = receipt["local"][key]
    return words + (" (local)" if local == receipt[key] else f" ({local} local)") if local else words


def exposures(receipt: Receipt) -> str:
    return tally(receipt, "all_exposures", counted(receipt["all_exposures"], "exposure"))


def catches(receipt: Receipt) -> str:
    places = [counted(count, noun.removesuffix("s")) for noun, count in receipt["caught_in"].items() if count]
    return tally(receipt, "caught", f"caught in {' and '.join(places)}") if places else "nothing caught"


def before(receipt: Receipt, step: dict[str, Any]) -> str:
    """Dates cannot order one day, and a guard with no lesson does not say how many recurrences it was made after."""
    is_unsure = is_lone_guard(receipt, step) and step["date"] in receipt["recurred_on"][: step["recurrences_before"]]
    return "before or on the day of" if is_unsure else "before"


def is_lone_guard(receipt: Receipt, step: dict[str, Any]) -> bool:
    """One with no lesson, which was not promoted from anything."""
    return bool(step["level"] == "guard" and step["path"] == receipt["path"])


def since_promotion(receipt: Receipt) -> str:
    """Where its recurrences lie against its highest rung. Empty if it has none of either."""
    if not (receipt["recurrences"] and receipt["promotions"]):
        return ""
    step = receipt["promotions"][-1]
    if after := step["recurrences_after"]:
        share = f"{after} of them " if step["recurrences_before"] else ""
        return f"{share}despite the {rung(step['level'])}"
    return f"{before(receipt, step)} the {rung(step['level'])}"


def glossary(receipts: list[Receipt]) -> list[str]:
    """What the words in these receipts mean."""
    used = {
        EXPOSURE: any(each["all_exposures"] for each in receipts),
        CATCH: any(each["caught"] for each in receipts),
        LOCAL: any(any(each["local"].values()) for each in receipts),
    }
    return [sentence for sentence, is_used in used.items() if is_used]
