"""Secrets that are known by where they stand: in a URL, a header, a command's arguments or a key file."""

import re
from collections.abc import Callable, Iterator
from typing import NamedTuple

from compound_kb.redact import values
from compound_kb.redact.values import Secret


def _is_given(value: str) -> bool:
    return not values.is_placeholder(value)


def _is_no_word(value: str) -> bool:
    return (values.looks_chosen(value) or values.looks_random(value, 12)) and _is_given(value)


def _is_random(value: str) -> bool:
    return values.looks_random(value, 16) and _is_given(value)


class Place(NamedTuple):
    name: str
    clues: tuple[str, ...]  # in lower case; text with none of them is not searched
    expression: str  # the last group that matched is the secret
    holds_one: Callable[[str], bool] = _is_given


_ARGUMENT = r"""(?:"([^"\n]{1,400})"|'([^'\n]{1,400})'|([^\s"'`-][^\s"'`]{0,400}))"""
_ARGUMENTS = r"(?:[^\n|;&]|\\\n){0,300}?"
_LOGIN = r"""(?:"[^\s:"]{0,80}:([^"\n]{1,400})"|'[^\s:']{0,80}:([^'\n]{1,400})'|[^\s:"']{0,80}:([^\s"'`]{1,400}))"""


def _flag(programs: str, flag: str, argument: str = _ARGUMENT) -> Place:
    clues = tuple(programs.split("|"))
    return Place("password in a command", clues, rf"(?:{programs}){_ARGUMENTS}(?<=\s){flag}{argument}")


_PLACES = (
    Place(
        "password in a URL",
        ("@",),
        # Not a port and then a path, as in `localhost:5173/@vite`.
        r"://[^\s/:\"'`]{0,100}:(?!\d{2,5}(?:[/?\"',)]|\\n)|\$\{?\w+\}?/)([^\s?\"'`,]{1,200}|[^\s/]{1,200}|\S{1,200}?)"
        r"(?<!/)@(?=[\w.:,\[\]${}<>%-]{0,200}+(?:[/?\s\"'`);\\]|$))",
    ),
    Place("token in a URL", ("@",), r"://([\w.~%+=-]{16,400})(?::(?:x-oauth-basic)?)?@(?=\w)", _is_random),
    Place("password in a connection string", ("@tcp(", "@unix("), r":([^\s:]{1,200})@(?:tcp|unix)\("),
    Place(
        "password in a connection string", ("jdbc:oracle", "sqlplus"), r"(?:thin:|sqlplus (?:-\w+ )?)\w+/(\S{1,200})@"
    ),
    Place(
        "password in a connection string", (":5432:",), r"(?m):5432:[\w*-]{1,60}:[\w*-]{1,60}:(\S{1,200})", _is_no_word
    ),
    Place(
        "webhook",
        ("slack.com", "/api/webhooks", "webhook.office", "zapier.com", "api.telegram.org"),
        r"(?:hooks\.slack\.com/\w+|discord(?:app)?\.com/api/webhooks|webhook\.office\.com/\w+|hooks\.zapier\.com/hooks)"
        r"/([\w/@-]{16,400})|api\.telegram\.org/bot(\d+:[\w-]{30,})",
    ),
    Place("bearer token", ("bearer",), r"(?:[Bb]earer|BEARER)\s{1,40}([\w.~+/=|:%-]{7,}[\w=/+-])", _is_no_word),
    Place(
        "credential in a header",
        ("authorization",),
        r"(?i:authorization)[\\\"'\]]{0,4} ?[:=,]? {0,4}[\\\"'`]{0,4}(?!AWS4|Digest)[A-Za-z][\w-]{1,15}\s{1,40}"
        r"([\w.~+/=|:%-]{7,}[\w=/+-])",
        _is_no_word,
    ),
    Place("credential in a header", ("basic ",), r"Basic ([A-Za-z0-9+/]{12,}={0,2})", _is_random),
    Place(
        "password in code",
        ("auth=(", "auth = (", "auth(", "credential(", "credentials(", "login("),
        r"""(?i:auth ?= ?|auth|credentials?|login)\(["'][^"'\n]{1,80}["'], ?(?:"([^"\n]{1,200})"|'([^'\n]{1,200})')""",
    ),
    Place("password in SQL", ("identified ",), rf"(?i:identified (?:with \w+ )?by) (?=[\"']|\S+;){_ARGUMENT}"),
    _flag("curl", r"(?:-[a-zA-Z]{0,4}[uU] ?|--(?:proxy-)?user[ =])", _LOGIN),
    Place(
        "password in a command",
        ("http -", "https -", "xh -", " --auth "),
        rf"\b(?:https?|xh)(?= ){_ARGUMENTS}(?:-a|--auth) {_LOGIN}",
    ),
    _flag("mysql|mariadb|7z ", "-p"),
    _flag("sshpass", "(?<=sshpass )-p ?"),
    _flag(" login |mongo", r"-p (?![\d:]+\s)"),
    _flag("redis-cli|valkey-cli", "-a "),
    _flag("sqlcmd|mosquitto_|zip |ipmitool", "-P ?"),
    _flag("ldapsearch|ldapadd|ldapmodify", "-w "),
    _flag("rabbitmqctl", r"(?:add_user|change_password) \S{1,80} "),
    _flag("secret set ", "(?:-b|--body)[ =]"),
    Place(
        "password in a command", ("convertto-securestring",), rf"(?i:ConvertTo-SecureString (?:-String )?){_ARGUMENT}"
    ),
    Place("password in .netrc", ("login ",), r"\b(?:machine \S{1,200}|default)\s+login \S{1,80}\s+password (\S+)"),
    Place(
        "password",
        ("login ", "log in ", "sign in "),
        r"(?i:log ?in|sign in) (?:with|as) \S{1,80} ?/ ?(\S+)",
        _is_no_word,
    ),
    _flag("ssh-keygen", "-[NP] "),
    _flag("smbclient", r"-U ?[\w\\/]{1,60}%"),
    _flag("openssl", "(?:-pass(?:in|out|word)? pass:|-k )"),
    _flag("htpasswd", r"-\w{0,4}b\w{0,4} (?:\S{1,200} ){1,2}"),
    Place(
        "password in a command",
        ("-stdin", "sudo -s", "--with-token"),
        rf"echo (?:-n )?{_ARGUMENT} ?\|{_ARGUMENTS}(?:-stdin|sudo -S|--with-token)",
    ),
    Place("password in a command", ("chpasswd",), rf"echo {_LOGIN} ?\| ?(?:sudo )?chpasswd"),
    Place("private key", ("private-lines",), r"Private-Lines: \d+\s+((?:[A-Za-z0-9+/=]{16,}\s)*[A-Za-z0-9+/=]{16,})"),
    Place("private key", ('"kty"',), r'"(?:[dpqk]|d[pq]|qi)": ?"([\w-]{20,})"', _is_random),
)
_PLACE_CLUES = frozenset(clue for place in _PLACES for clue in place.clues)
CLUES = _PLACE_CLUES | {"private key", "cookie", "curl", "kind: secret"}
_KEY_EDGE = r"-{4,5} ?%s [A-Z\d ]{0,30}PRIVATE KEY[A-Z ]{0,10}-{4,5}"


def secrets(text: str, clues: set[str]) -> Iterator[Secret]:
    suspected = [] if clues.isdisjoint(_PLACE_CLUES) else [each for each in _PLACES if not clues.isdisjoint(each.clues)]
    for place in suspected:
        for found in re.finditer(place.expression, text):
            group = found.lastindex or 0
            if place.holds_one(found[group]):
                yield Secret(*found.span(group), place.name, values.is_surely_real(found[group], True))
    if "private key" in clues:
        yield from _private_keys(text)
    if "cookie" in clues or "curl" in clues:
        header = r"""(?i:cookie)[\\"'\]]{0,3}(?: ?[:=,])? [\\"']{0,2}([\w.-]{1,80}=[^\n'`]*)"""
        lines = header + r"""| -b ["']?([\w.-]{1,80}=[^\n'"]*)"""
        yield from _fields(
            text, lines, r"""(?:^|; ?)(?!(?i:path|domain|expires|max-age)=)[\w.-]+="?([^\s;"\\]+)""", "cookie"
        )
    if "kind: secret" in clues:
        yield from _fields(text, r"(?:\bdata|stringData):((?:\r?\n +[\w.-]+: .*)+)", r": [\"']?([^\s\"']+)", "secret")


def _private_keys(text: str) -> Iterator[Secret]:
    """Lines may have a diff's signs, numbers or quotes around them, and either end of the key may be cut off."""
    line = r"[A-Za-z0-9+/]{20,}+={0,2}"
    between = r"(?:\\[rn]|[^A-Za-z]){0,40}?"
    headers = r"(?:[^A-Za-z]{0,40}+[A-Za-z-]{1,20}: .{0,100}\n){0,3}"
    last = rf"(?:{between}[A-Za-z0-9+/=]{{1,20}}+){{0,2}}?{between}"
    begin, end = _KEY_EDGE % "BEGIN", _KEY_EDGE % "END"
    cut_short = r"(?:\n[A-Za-z0-9+/=]{1,19}$)?"
    whole = rf"(?m){begin}{headers}(?:{between}{line})++(?:{last}{end}|{cut_short})"
    for found in re.finditer(whole, text):
        yield Secret(*found.span(), "private key", not re.search(r"(?i)example|x{8}|\.\.\.", found[0]))
    for found in re.finditer(
        r"(?m)^(?:[+-]?[A-Za-z0-9+/=]++\r?\n)++([+-]?-----END [A-Z ]{0,30}PRIVATE KEY-----)?", text
    ):
        if found[1] and re.search(line, found[0]):
            yield Secret(*found.span(), "private key", not values.is_example(found[0]))


def _fields(text: str, group: str, field: str, name: str) -> Iterator[Secret]:
    """The values in a group of fields, whatever they are called."""
    for outer in re.finditer(group, text):
        offset = outer.start(outer.lastindex or 0)
        for found in re.finditer(field, text[offset : outer.end()]):
            if len(found[1]) >= 8 and _is_no_word(found[1]):
                yield Secret(offset + found.start(1), offset + found.end(1), name, values.is_surely_real(found[1]))
