"""Whether a private note is about the user, another person or this machine. In doubt, it is."""

import re

from compound_kb.repo.repository import Repo

_RECENT_COMMITS = 1000

_NAME = r"(?-i:(?!(?:The|This|That|It|We|You|Claude|Code|Each|Every)\b)[A-Z][a-zà-ž]+)"
_ADVERB = r"(?:(?:\w+ly|also|always|never|often|still) )?"
# Not "expects", "wants" or "finds", which are said of products too.
_LIKES = r"(?:prefer(?:s|red)?|(?:dis)?like[sd]|hate[sd]|love[sd]|enjoys|feels|(?:does not|doesn't) like)"
_TASTE = (
    rf"\b{_NAME} {_ADVERB}{_LIKES}\b|\b(?:I|they) {_ADVERB}(?:(?:do not|don't) )?(?:prefer|like|dislike|hate|love|want"
    r"|find|feel|read|care)|(?:^|[.:] )(?:prefers|likes|dislikes|hates|wants)\b"
    r"|\b(?:personal(?:ly)?\b(?! (?:data|access|information))|preferences?\b|taste\b|pet peeve|annoy|irritat|frustrat"
    r"|distract|patroni[sz]|condescend)"
)
# Most notes name the user as who taught them. Whatever else the user is, has or does is the user's own.
_TAUGHT = (
    r"(?:corrected|pointed|explained|confirmed|caught|flagged|reported|noted|warned|clarified"
    r"|(?:was|got) (?:burned|bitten))\b"
)
_THE_USER = (
    rf"(?:\b(?:the|this) |(?:^|[.:;,(*—-] ?))(?:user|developer)(?:'s\b| (?!{_ADVERB}{_TAUGHT}){_ADVERB}"
    r"(?:\w+(?:s|ed|n't)|can(?:not)?|will|would|did|had|said|told|got|found|felt|chose|thought)\b)"
    r"|\b(?:ask|tell|address|call|show|give|let|interrupt|remind|with|for|to|per|by)(?:ing)? the user\b(?! [a-z]+ )"
    r"|\b(?:ask|tell|address|interrupt|remind|with)(?:ing)? (?:the user|me)\b|\buser(?:'s)? (?:request|feedback)\b"
)
_MANNER = (
    r"\b(?:emojis?|tone|preambles?|pleasantr|apolog|flatter|sycophan|recap\b|small talk|jargon|analog(?:y|ies)|terse"
    r"|chatty|verbosity|narrat(?:e|ing)|in (?:the )?chat|(?:clarifying|follow-up) questions?|one question"
    r"|bullet(?:ed)? (?:points|lists)|paragraphs\b|walls? of text"
    r"|(?:your|in|keep|brief|concise|short|verbose|long|end|start) (?:answers|replies|responses|explanations|summaries)"
    r"|be (?:brief|concise|blunt|direct)|(?:trailing|closing|final) summar|(?:not|n't|stop|never) summari[sz]"
    r"|when (?:answering|replying|explaining|reporting|presenting|summari[sz]ing|describing|asked)"
    r"|(?:answer|reply|respond|speak|talk|explain)(?: \w+)? in (?-i:[A-Z][a-z]+)"
    r"|(?:ask|confirm|check in)(?: first| for \w+)? before|without (?:asking|being asked)"
    r"|wait for (?:\w+ )?(?:approval|confirmation|go-ahead|permission))"
)
_A_PERSON = (
    r"\b(?:he|she|his|hers?|him|colleague|co-?worker|teammate|boss|intern|(?:new|recent) hire|(?:team|tech) lead"
    r"|(?:our|their) manager|junior|senior|salary|dyslexi\w+|ADHD|colou?r.?blind|burn.?out|performance review"
    r"|(?:gets?|got|is|was|seems?|can be) (?:\w+ )?(?:defensive|upset|angry|anxious|stressed|impatient|touchy|offended"
    r"|overwhelmed|nervous|unhappy|grumpy)|tactful\w*|diplomatic\w*"
    r"|on (?:\w+ )?(?:leave|vacation|holiday)|out of office"
    r"|their (?:own )?(?:editor|terminal|shell|family|health|kids?|partner|job|career|background|experience|native))\b"
    rf"|\[email\]|(?<![\w`/])@[a-z][\w-]+\b(?![/(])|\b(?:ask|ping|tell|cc|(?:check|talk|pair) (?:with|to)) {_NAME}\b"
    rf"|\b{_NAME}(?: \([^()]*\))? {_ADVERB}(?:said|told|asked|thinks|believes|insists|owns|leads|reviews|approves|knows"
    r"|forgets|tends|struggles|joined|left|quit|works (?:on|from|part)|signs off"
    r"|is (?:\w+ )?(?:(?:slow|quick|new) to|away|out|sick|ill|leaving|learning|picky|sloppy|careless|rude))\b"
    rf"|\b{_NAME}'s (?:PRs?|pull requests?|reviews?|code|commits?|approval|sign-off|team|work)\b"
)
_THIS_MACHINE = (
    r"~[/\\]|\$\{?HOME\b|%USERPROFILE%|(?<![\w.])/(?:home|Users|Volumes|opt/homebrew|mnt/[a-z])/|\b[A-Z]:\\"
    r"|\b(?:my(?![\w-]|\.\w)|mine\b|laptop|macbook|dotfiles|(?:this|their|dev) (?:machine|computer|mac|box|host)\b"
    r"|(?:localhost|127\.0\.0\.1):\d|installed (?:locally|here|at|via|under)\b"
    r"|local (?:[\w-]+ ){1,2}(?:is|runs|lives|listens|uses|has)\b|local (?:set-?up|machine|database|db)\b)"
)
_PERSONAL = re.compile("|".join((_TASTE, _THE_USER, _MANNER, _A_PERSON, _THIS_MACHINE)), re.IGNORECASE | re.MULTILINE)
_FIRST_PERSON = re.compile(r"\b(?:I(?![/.-])|me)\b")


def is_personal(note: str, point: str, people: set[str]) -> bool:
    """Past the note's `point`, an "I" is only the agent telling how it learned this."""
    names_someone = not people.isdisjoint(re.findall(r"\w+", note))
    return names_someone or bool(_PERSONAL.search(note) or _FIRST_PERSON.search(point))


def first_names(repo: Repo) -> set[str]:
    """Of recent authors, since nothing in a sentence need tell a colleague from a product."""
    authors = repo.git.value("log", "--all", f"-{_RECENT_COMMITS}", "--format=%aN").splitlines()
    return {name[0] for author in authors if "[bot]" not in author and (name := re.match(_NAME + r"\b", author))}
