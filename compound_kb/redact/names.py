"""Values whose name says that they are secret, in settings, code, flags, headers, queries and prose."""

import re
from collections.abc import Iterable, Iterator
from enum import IntEnum
from functools import cache, lru_cache

from compound_kb.redact import nearby, values
from compound_kb.redact.values import JUDGED_CHARACTERS, Secret, vocabulary


class Says(IntEnum):
    """What a name says of its value."""

    NOTHING = 0
    PERHAPS = 1  # `key`, `salt`: secret if it looks random
    TOKEN = 2  # made by a machine, so never a plain word
    PASSWORD = 3  # could be anything


_FOREIGN = ("kennwort", "contraseña", "senha", "пароль", "密码", "密钥", "パスワード")
CLUES = vocabulary(
    "pass pw secret token key auth cred salt sig= signature sessid sessionid _session= jwt psk hmac pepper _pat= _pin "
    "mnemonic"
).union(_FOREIGN)
_PASSWORD = rf"(?:pass(?:w(?:or)?d|wort|phrase|code)|(?:require|ssh|store|key|db)pass|pwd|secret|{'|'.join(_FOREIGN)})$"
_KINDS_OF_KEY = vocabulary(
    "api access secret private priv master signing sign encryption encrypt crypto license licence auth app application "
    "client account shared subscription admin service deploy ssh hmac jwt webhook session consumer write role aes"
)
_OPEN_KEYS = vocabulary(
    "public pub publishable cache primary foreign partition sort idempotency object row map storage project issue host"
)
_OTHER_PASSES = vocabulary(
    "first second third next last single one two render compiler must should all tests test final"
)
# After the telling word, these leave the value a secret, and those make it a fact about one.
_STILL_SECRET = vocabulary(
    "prod production dev development staging stage test live local old new base value raw plain plaintext b hex "
    "encoded string str primary secondary confirm confirmation admin root data"
)
_ABOUT = vocabulary(
    "id ids name names file path dir url uri endpoint type length len count size limit ttl expiry expires at timeout "
    "field prefix arn ref version fingerprint digest sha algorithm method provider error usage address uuid log"
)

_QUOTE = r"""\\{0,3}["'`]"""
_LINKS = (
    # <password>…, <string name="password">…, and a name and a value side by side in YAML, JSON, XML or a plist
    rf"""(?P<paired>(?:{_QUOTE},?\s{{0,40}}|,?\s{{1,40}})(?:{_QUOTE})?[vV]alue(?:{_QUOTE})? ?[:=] ?)"""
    r"""|(?P<element>(?:</(?:key|name)>\s{0,40}<\w+|["']|(?: \w{1,20}="[^"\n]{0,60}"){0,3})>\s{0,40}(?:<!\[CDATA\[)?"""
    r"(?=[^<\n]{1,4000}+(?:\]\]>)?\s{0,40}</))"
    # an assignment, perhaps with a type
    rf"|(?:{_QUOTE})?\]?\*{{0,2}}(?:\??: ?[&\w][\w\[\]<>|.' ]{{0,24}}(?= = )| string(?= = )|\[\d*\])?[ \t]{{0,40}}"
    r"(?P<sign>:-(?=\S)|[:?]?=(?![>~]|=[= \"'])|=>|<-|:(?!:)|：|={2,3}(?= ?[\"']))(?:\*\*(?= ))?[ \t]{0,40}"
    # a default, an argument, or a table's next cell
    rf"|(?P<beside>(?:{_QUOTE})?[\])]? (?:\|\||\?\?|or) (?={_QUOTE})"
    rf"|{_QUOTE}, ?(?:default=)?(?={_QUOTE})|\((?={_QUOTE})"
    r"|[`*]{0,2} {0,40}\| {1,40})"
    r"|(?P<said>[`*\"']{0,2}(?: (?:for|of|on|to|de|für|do|da)(?: [\w.@'-]{1,40}){1,4}?)?"
    r" (?:is|was|ist|lautet|est|es|é|(?:(?:has been|is|was) )?(?:(?:set|changed|reset|rotated) )?to|should be)"
    r"(?: now| still| just)?:? | (?:for|of)(?: [\w.@'-]{1,40}){1,4}: | ?[は是为] ?)"
    r"|(?P<gap>[ \t]{1,40}(?:(?:->|→|-|—) )?(?=(?P<word>[A-Za-z][a-z]{0,14}[.,:;)]?(?:\s|$))?))"
)
_NAME = r"密码|密钥|パスワード|[A-Za-z\d_.ñÑа-яА-Я-]{0,60}"
_MAY_START_TOKEN = r"(?![`*(]{0,2}[A-Za-z][a-z]{0,6}[`*,.:;)]{0,3}(?:\s|$))"
_OPENING = r"""(?:[bru@$]|(?P<call>[\w.\[\]:]{1,30}\(b?|\[))?(?P<quote>\"{3}|'{3}|\\{0,3}["'`]|[“‘«])"""
_CLOSING = {"“": "”", "‘": "’", "«": "»"}
_PROSE = vocabulary(
    "a an the is are was be not no to of in on for from with and or if it this that must should can will see use set "
    "same as at by only when enter please required invalid missing incorrect wrong correct characters match too "
    "password passwords secret token key"
)
_STATES = vocabulary(
    "correct incorrect right valid present absent blank weak strong short long safe secure insecure fine good bad okay "
    "kept sent shown known gone lost stale there public private random visible plaintext sensitive mandatory default "
    "reset different identical input data config result args options manual always never below above expected case"
)


def secrets(text: str, lowered: str, clues: set[str]) -> Iterator[Secret]:
    done = 0
    for at in sorted(_places_of(clues & CLUES, lowered)):
        if at < done:
            continue
        name_pattern = _patterns()[0]
        start, done = at - _reach(name_pattern, text[max(0, at - 60) : at][::-1]), at + _reach(name_pattern, text, at)
        name = text[start:done].rstrip(".")
        if not (says := _says(name)):
            continue
        if secret := _given_to(name, text, start, says):
            done = secret.end
            yield secret
        is_telling = says > Says.PERHAPS and name.lower() != "pass"
        if is_telling or name.lower().endswith(("_keys", "_tokens", "apikeys", "jwt.sign")) or name == "AUTH":
            yield from nearby.secrets(text, start, start + len(name), says == Says.PASSWORD or "cred" in name.lower())


def _given_to(name: str, text: str, start: int, says: Says) -> Secret | None:
    _, link_pattern, token_pattern = _patterns()
    link = link_pattern.match(text, start + len(name))
    # Mostly the name is a word in a sentence, and so is what follows it.
    if not link or (link["word"] and name[0] != "-" and not name.isupper()):
        return None
    if says < Says.PASSWORD and not token_pattern.match(text, link.end()):
        return None
    before = text[max(0, start - 40) : start]
    return _secret_after(link, name, before, _in_context(says, name, before))


def _places_of(clues: Iterable[str], lowered: str) -> Iterator[int]:
    for clue in clues:
        at = -1
        while (at := lowered.find(clue, at + 1)) >= 0:
            yield at


@cache
def _patterns() -> tuple[re.Pattern[str], ...]:
    return tuple(map(re.compile, (_NAME, _LINKS, _MAY_START_TOKEN)))


def _reach(pattern: re.Pattern[str], text: str, start: int = 0) -> int:
    found = pattern.match(text, start)
    return found.end() - start if found else 0


@lru_cache(maxsize=4096)
def _says(name: str) -> Says:
    words = [word for word in values.words_of(name) if not word.isdigit()]
    if name.lower().endswith(_FOREIGN):
        return Says.PASSWORD
    for place in reversed(range(len(words))):
        if says := _word_says(words[place], words[place - 1] if place else ""):
            rest = words[place + 1 :]
            if rest and rest[-1] in _ABOUT and words[place:] not in (["secret", "id"], ["session", "id"]):
                return Says.NOTHING
            return says if _STILL_SECRET.issuperset(rest) else Says.PERHAPS
    return Says.NOTHING


def _word_says(word: str, previous: str) -> Says:
    if re.search(_PASSWORD, word) or word in ("psk", "mnemonic", "passe"):
        return Says.PASSWORD
    if word in ("pass", "pw"):
        return Says.NOTHING if previous in _OTHER_PASSES else Says.PASSWORD if previous or word == "pw" else Says.TOKEN
    if word == "pin":
        return Says.PASSWORD if previous else Says.NOTHING
    if word.endswith("key"):
        kind = word.removesuffix("key") or previous
        if kind in _KINDS_OF_KEY:
            return Says.PASSWORD if kind in ("secret", "api") else Says.TOKEN
        return Says.NOTHING if kind in _OPEN_KEYS else Says.PERHAPS
    if word.endswith("token") or word in ("credential", "credentials", "creds", "passwords", "pepper"):
        return Says.NOTHING if previous in ("page", "next", "continuation", "design") else Says.TOKEN
    perhaps = r"auth|authorization|keys|tokens|secrets|cred|salt|sig|signature|jwt|hmac|pat|\w*sess(?:ion)?id|session"
    return Says.PERHAPS if re.fullmatch(perhaps, word) else Says.NOTHING


def _in_context(says: Says, name: str, before: str) -> Says:
    if name.lower() == "key" and (previous := values.words_of(before[-14:])) and before.endswith(" "):
        return _word_says("key", previous[-1])  # as in "API key"
    if name.lower() == "pass" and before.endswith("--- "):
        return Says.NOTHING  # a test's verdict
    if "sess" in name.lower() and says == Says.PERHAPS:
        # Agents' conversations have session ids too, and those open nothing.
        is_cookie = re.search(r"(?i)sessid|sessionid$|_session$", name) and not re.search("[a-z]Id$", name)
        return says if is_cookie else Says.NOTHING
    return says


def _secret_after(link: re.Match[str], name: str, before: str, says: Says) -> Secret | None:
    text, start = link.string, link.end()
    form = link.lastgroup
    if not says:
        return None
    if form == "gap" and name.lower() == "pass":
        says = Says.PERHAPS  # the verb
    if form == "gap" and (name.startswith("--") or re.search(r"(?:\bENV|#define|setenv|setx|set -\w+) $", before)):
        form = "flag"
    is_assigned = form in ("sign", "paired", "element", "flag")

    if form == "element":
        found = re.compile(r"[^<\n]*?(?=\]\]>|[<\n])").match(text, start)
        end = start + len(found[0].rstrip()) if found else start
        is_secret = _is_quoted_secret(text[start:end], says)
    elif opening := re.compile(_OPENING).match(text, start):
        start, end = opening.end(), _end_of_quote(text, opening)
        value = text[start : min(end, start + JUDGED_CHARACTERS)]
        if before.endswith(opening["quote"]) and link[0].strip() == link["sign"]:
            return None  # the quote closes `"password: "`
        if opening["call"]:
            is_secret = _is_spoken_secret(value, min(says, Says.TOKEN))
        elif is_assigned and (opening["quote"] != "`" or not values.is_code(value)):
            is_secret = _is_quoted_secret(value, says)
        elif says == Says.PASSWORD and opening["quote"] != "`" and form != "beside" and re.search("(?i)pass|psk", name):
            is_secret = (form == "said" or " " not in value or not name.isalpha()) and _is_quoted_secret(value, says)
        else:
            is_secret = _is_spoken_secret(value, says)
    elif form == "sign" and (block := _block(text, start, before)):
        start, end = block
        value = text[start : min(end, start + JUDGED_CHARACTERS)]
        is_secret = ": " not in value and not value.startswith("- ") and _is_quoted_secret(value.split()[0], says)
        is_secret = is_secret and (text[link.end()] in "|>" or _is_spoken_secret(value, says))
    else:
        end = _end_of_word(text, start, start + JUDGED_CHARACTERS, before)
        value, after = text[start:end], text[end : end + JUDGED_CHARACTERS].partition("\n")[0].rstrip()
        if is_assigned and says == Says.PASSWORD and (more := _rest_of_phrase(value, after, name, before, link[0])):
            end, is_secret = end + more, True
        elif is_assigned:
            is_secret = _is_bare_secret(value, after, name, says, is_tight=link[0] in ("=", ":-") or form == "flag")
        else:
            is_last = form == "said" and " to " not in link[0] and after[:2].strip() in ("", ".")
            is_secret = _is_spoken_secret(value, says) or (is_last and "pass" in name.lower() and _is_odd_word(value))
            is_secret = is_secret and (form == "said" or "pass" in name.lower() or values.looks_random(value, 16))
        if is_secret and end - start > JUDGED_CHARACTERS // 2:
            end = max(end, _end_of_word(text, start, len(text), before))
    if not is_secret:
        return None
    is_telling = says > Says.PERHAPS or (name.isupper() and name.endswith("_KEY"))
    certain = is_telling and values.is_surely_real(text[start:end], says == Says.PASSWORD and is_assigned)
    return Secret(start, end, "password or key", certain)


def _end_of_quote(text: str, opening: re.Match[str]) -> int:
    """Where the quote closes; if it never does, where its first word ends."""
    start, quote = opening.end(), opening["quote"]
    closing = re.escape(_CLOSING.get(quote, quote))
    character = r"[\s\S]" if quote in ('"""', "'''") else "."
    doubled = f"{closing * 2}(?=\\w)|" if quote == "'" else ""
    inside = rf"(?:{doubled}(?!{closing})(?:\\.|{character})){{0,4000}}+(?={closing})|\S{{0,4000}}"
    return start + _reach(re.compile(inside), text, start)


def _end_of_word(text: str, start: int, limit: int, before: str) -> int:
    """Without the next field of a query or a connection string, or the punctuation of what surrounds it."""
    next_field = r"[;&][A-Za-z_][\w -]{0,30}=" if before.endswith((";", "&", "?")) else r"[;&,][A-Za-z_ ]{4,30}="
    found = re.compile(
        rf"""(?:(?!{next_field}|\\n|\\?["'`](?:[,)\]}}]|[.:]?(?:\s|$))|,\\?"\w+\\?":|</[\w:]+>|[，。、])(?:\\ |\S))*+"""
    ).match(text, start, limit)
    word = found[0].rstrip(",;") if found else ""
    word = word if word.endswith("...") else word.removesuffix(".")
    for opening, closing in ("()", "[]", "{}"):
        if word.endswith(closing) and word.count(closing) > word.count(opening):
            word = word[:-1]
    return start + len(word)


def _block(text: str, start: int, before: str) -> tuple[int, int] | None:
    """A YAML value that starts on the next line, further in than its name."""
    depth = len(before.rpartition("\n")[2])
    lines = rf"(?:[|>][+-]?)?\r?\n {{{depth + 1},80}}(\S[^\r\n]*+(?:\r?\n {{{depth + 1},80}}\S[^\r\n]*+){{0,100}})"
    found = (
        re.compile(lines).match(text, start, start + 8000) if text.startswith(("|", ">", "\r", "\n"), start) else None
    )
    return found.span(1) if found else None


def _rest_of_phrase(value: str, after: str, name: str, before: str, link: str) -> int:
    """How far a password with spaces in it goes on, where a line of settings holds nothing else."""
    is_alone = not before.rpartition("\n")[2].strip(" \t-+") or "phrase" in name.lower() or "mnemonic" in name.lower()
    rest = after.partition(" #")[0].rstrip()
    if (
        not is_alone
        or not rest.startswith(" ")
        or not re.fullmatch(r"[\w!@#$%^&*+-]+(?: \w[\w!@#$%^&*+-]*)+", value + rest)
    ):
        return 0
    words = (value + rest).lower().split()
    is_command = link == "=" and (values.looks_chosen(value) or "phrase" not in name.lower())
    if is_command or not _PROSE.isdisjoint(words) or values.is_placeholder(value) or values.is_code(value):
        return 0
    return len(rest) if len(words) > 2 or values.looks_chosen(value + rest) else 0


def _is_quoted_secret(value: str, says: Says) -> bool:
    value = value[:JUDGED_CHARACTERS]
    if values.is_placeholder(value) or value[0] in " \t" or value.startswith(("Bearer ", "Basic ", "-----")):
        return False
    if says == Says.PERHAPS:
        return _is_random_word(value)
    if " " in value:
        if says == Says.TOKEN:
            return values.looks_random(value, 16)
        return sum(word in _PROSE for word in values.words_of(value)) < (1 if value[0].isupper() else 2)
    if says == Says.TOKEN:
        return values.looks_chosen(value) or len(value) >= 16 or values.looks_random(value, 10)
    return len(value) >= 3


def _is_bare_secret(value: str, after: str, name: str, says: Says, is_tight: bool) -> bool:
    if values.is_placeholder(value) or re.match(r"--|\w+=%\w$|\w+[})\]]+(?:$|\w+://)", value):
        return False
    if says == Says.PERHAPS:
        return _is_random_word(value) and not values.is_code(value)
    is_variable = name.isupper() and name != "PASS"
    if values.is_code(value) and not (value.isalnum() and not after and values.looks_random(value, 12)):
        # In a shell or a .env file there is no code after `NAME=`, though a manual may write some there.
        is_plain = not re.search(r"(?i)[(\[]|env|config|settings|secrets\.|self\.", value)
        return is_plain and is_tight and (is_variable or name.startswith("--")) and not after.startswith((",", ")"))
    if re.fullmatch(r"[\d.,_]+[a-zA-Z%]{0,2}", value):
        return len(value) >= (4 if says == Says.PASSWORD else 12)
    if values.looks_chosen(value) or values.looks_random(value, 10):
        is_identifier = re.fullmatch(r"[A-Za-z]+(?:8|16|32|64|256|512|25519)[A-Z][a-z]+", value)
        return is_tight or not is_identifier
    if says == Says.TOKEN and not (is_variable and len(value) >= 8):
        return False
    if is_tight:
        return len(value) >= 4 and not after.startswith((",", ")")) and (is_variable or _is_odd_word(value))
    return after[:2] in ("", " #") and _is_odd_word(value)


def _is_spoken_secret(value: str, says: Says) -> bool:
    """Where nothing but nearness joins a name to a value, the value must look the part."""
    if len(value) < 6 or (len(value) < 12 and (says < Says.PASSWORD or value.isalpha())):
        return False
    if (
        " " in value
        or re.match(r"\*\*|--|\w+@[\w-]+\.", value)
        or values.is_placeholder(value)
        or values.is_code(value)
    ):
        return False
    if says == Says.PERHAPS:
        return _is_random_word(value)
    if says == Says.TOKEN:
        return values.looks_random(value, 12) and not re.search(r"[(){}]", value)
    is_term = re.match(r"(?i)[(\[#]|(?:base|sha|aes|utf|argon|pbkdf|md|rsa|hs|rs|oauth|v)-?\d|\d+[-+]\w|\w+=", value)
    return (
        (values.looks_chosen(value) and not is_term)
        or values.looks_random(value, 12)
        or bool(re.fullmatch(r"\d{6,}", value))
    )


def _is_random_word(value: str) -> bool:
    return bool(re.fullmatch(r"[\w.~%-]+=*|[\w+/-]+=*|base64:\S+", value)) and values.looks_random(value, 16)


def _is_odd_word(value: str) -> bool:
    """A plain word that says nothing about a password, and so may be one."""
    word = value.lower()
    if not re.fullmatch(r"[^\W\d_][\w!?-]{3,}", word) or word in _STATES or word in _PROSE:
        return False
    return not re.search(r"(?:ed|ing|ly|ble|ive|ous|al|ent|ant|ary|ful|less|tion|specific|only|side)$", word)
