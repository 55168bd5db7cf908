"""The commands that a piece of advice forbids, and those that it recommends.

A wrong guard costs more than none. So every word around a forbidden command must be one that is known to leave the
ban whole, and any other is taken for a condition.
"""

import re
from collections.abc import Collection
from dataclasses import dataclass, field
from typing import NamedTuple

from compound_kb.errors import KbError
from compound_kb.text import one_line, shorten

_PROGRAMS = (
    "npm npx yarn pnpm pnpx bun bunx deno pip pip3 pipx poetry pipenv conda uv uvx pytest tox nox mypy ruff flake8 "
    "pylint git gh glab hg svn docker docker-compose podman kubectl helm terraform tofu pulumi aws gcloud az cargo "
    "rustup gofmt golangci-lint mvn gradle gradlew rake rspec dotnet cmake bazel mise rm mv cp ls chmod chown sudo "
    "curl wget ssh scp rsync apt apt-get brew psql jest vitest eslint prettier tsc tsx ts-node grep rg sed awk pkill "
    "killall systemctl alembic xcodebuild"
)
# Also a word, a language or a function, so alone it may mean something else.
_AMBIGUOUS = "python python3 node go ruby bash sh make just bundle rails black find cat cd kill sleep swift composer"
_SUBCOMMANDS = (
    "add amend apply build checkout cherry-pick ci clean commit compose delete deploy destroy down exec fetch fmt "
    "install merge pr prune publish pull push rebase reset restore run stash switch sync test uninstall up update"
)
PROGRAMS, AMBIGUOUS = frozenset(_PROGRAMS.split()), frozenset(_AMBIGUOUS.split())

# Code spans are numbered, as ⟦0⟧, so that their words and punctuation are not read as the sentence's.
_SPAN = r"⟦\d+⟧"
_END = r"(?![\w/'’-]|\.\w)"
_PLAIN = rf"[a-z][\w-]*{_END}(?: (?:(?:{_SUBCOMMANDS.replace(' ', '|')}){_END}|--?[a-z][\w-]*))*"
_GIT_VERB = rf"(?:force[- ]push(?:ing)?|commit(?:ting)?|push(?:ing)?){_END}"
_ITEM = rf"(?:{_SPAN}|{_GIT_VERB}|{_PLAIN})"
_OR = r"(?:,? (?:or|nor|and) |, | ?/ ?)"
_FILLER = r"(?:(?:ever|directly|use|using|run|running|call|invoke|execute|do|a|the|plain|bare|raw) )*"
_CUE = re.compile(
    r"(?i)(?:\b(?P<order>never|do not|don['’]t|(?:must|should) not|avoid)|\b(?:not|instead of|rather than|over)),? "
    rf"(?P<filler>{_FILLER})(?={_ITEM})"
)
_ADVISED = re.compile(rf"(?i)(?:^|\b(?:use|uses|run|prefer|try|always|with|via|through) (?:only )?)(?=({_ITEM}))")
_FLAG = re.compile(rf"(?i) (with|without) (?:the )?({_SPAN}|--?[a-z][\w-]*)(?: flag| option)?")
_BRANCH = rf"(?:{_SPAN}|(?:main|master|trunk|develop){_END})"
_BRANCHES = re.compile(
    rf"(?i)(?: directly| straight)? (on|to|into) (?:the )?({_BRANCH}(?:{_OR}{_BRANCH})*)( branch(?:es)?)?"
)
_IDLE = re.compile(
    r"(?i) ?\b(?:(?:in|for|on) (?:this|the) (?:repo(?:sitory)?|project|codebase|monorepo)|directly|here|ever|at all"
    r"|again|anywhere|yourself|commands?|under any circumstances|for (?:everything|anything|any reason)"
    r"|(?:for|to) (?:all )?(?:run(?:ning)? |install(?:ing)? |manag(?:e|ing) )?(?:the |python )?"
    r"(?:tests|packages|dependencies|(?:package|dependency) management))\b"
)
_CLAUSE_END = re.compile(r"(?i)[,;:()]|[.!?](?: |$)| [–—-]+ |—| (?:because|since|as it|and (?=never|do|use|run))|$")
_CONDITION = (
    r"\b(?:if|when|whenever|while|where|until|before|after|during|without|only|in|inside|within|outside|under|on|at"
    r"|for|from|against|to|once|as long as)\b"
)
_EXCEPTION = re.compile(
    r"(?i)\b(?:unless|except(?:ions?)?|other than|apart from|only (?:if|when|after|with|for|in|on)|if you (?:must|have)"
    r"|(?:is|are|['’]s) (?:fine|ok|okay|allowed|acceptable)|you (?:may|can)|if (?:possible|asked|needed|necessary)"
    r"|permission|approval|ask(?:ing)? first|last resort|usually|generally|normally)\b[^.;)]*"
)
_OPENING = re.compile(
    r"(?i)\W*?(?:(?:important|critical|note|warning|rule|git|tooling|package manag\w+|tests|testing)[:!] )?"
    r"[^\w⟦]*(?:(?:please|always|you|we|agents?|claude|must|should)\b ?)*"
)
_RECOMMENDS = re.compile(rf"(?i)(?:use|run|prefer|install|add|stage)\b|{_SPAN}[ ,(]*$")
_GIVES_REASON = re.compile(r"(?i)(?:it|its|this|that|they|the|we|which|because|since|as|or|never|do not|don['’]t)\b|⟦")


class Ban(NamedTuple):
    words: tuple[str, ...]
    needs: str = ""  # the flag that makes it right
    on: tuple[str, ...] = ()  # the branches on which it is forbidden
    towards: tuple[str, ...] = ()  # those that it may not push to


@dataclass
class Advice:
    bans: list[Ban] = field(default_factory=list)
    advised: list[tuple[str, ...]] = field(default_factory=list)  # commands, or a flag alone
    cure: str = ""


class Unsure(KbError):
    """It may forbid a command, but a guard drafted from it could be wrong."""


class Conditional(Unsure):
    """It forbids a command only sometimes."""


def read(text: str, ran: Collection[str] = ()) -> Advice:
    """Of one line or paragraph. `ran` has the programs that the lesson's failures are known to have run."""
    return _Reader(text, ran).advice()


class _Reader:
    def __init__(self, text: str, ran: Collection[str]) -> None:
        parts = re.split(r"`+([^`]+)`+", one_line(re.sub("[⟦⟧]", "", text)))
        self.spans, self.programs = parts[1::2], PROGRAMS | (set(ran) - AMBIGUOUS)
        self.text = "".join(f"⟦{at // 2}⟧" if at % 2 else part.replace("*", "") for at, part in enumerate(parts))
        cues = list(_CUE.finditer(self.text))
        self.warnings = [(cue, *self._listed(cue.end())) for cue in cues]
        said = (found for found in _ADVISED.finditer(self.text) if not self._is_warned_of(found.start(1)))
        named = (self._words(found[1]) for found in said if not re.fullmatch(f"(?i){_GIT_VERB}", found[1]))
        self.advised = [words for words in named if words and (words[0][0] == "-" or self._is_command(words, True))]

    def advice(self) -> Advice:
        advice = Advice(advised=self.advised)
        for cue, items, end in self.warnings:
            commands = [self._forbidden(item, cue, end) for item in items]
            if not any(commands):
                continue
            if not all(commands):
                other = self._shown(items[commands.index(())])
                raise Unsure(f"it is not clear that {other} is a command")
            bans, end = self._qualified(commands, end)
            clause_end = next(_CLAUSE_END.finditer(self.text, end))
            tail = _IDLE.sub("", self.text[end : clause_end.start()]).strip()
            if tail and re.fullmatch(f"(?i){_GIT_VERB}", items[-1]) and not self._limits(tail, bans):
                continue  # "never commit secrets" is about the secrets
            self._require_no_condition(cue, tail, self.text[clause_end.start() :])
            if "bare" in cue["filler"].lower() and not self.advised:
                raise Unsure(f"it does not say what to run in place of bare {self._shown(items[0])}")
            advice.bans += bans
            advice.cure = advice.cure or self._cure(self._head(cue), self.text[clause_end.end() :])
        return advice

    def _listed(self, at: int) -> tuple[list[str], int]:
        """The items of "`a`, `b` or c", and where they end."""
        items: list[str] = []
        while found := re.compile(rf"(?i){_OR if items else ''}({_ITEM})").match(self.text, at):
            is_name = re.match(f"(?i)⟦|{_GIT_VERB}", found[1]) or found[1].split()[0] in self.programs | AMBIGUOUS
            if items and not is_name:
                break
            items.append(found[1])
            at = found.end()
        return items, at

    def _is_warned_of(self, at: int) -> bool:
        flags = ((cue, _FLAG.match(self.text, end), end) for cue, _, end in self.warnings)
        return any(cue.start() <= at < (flag.end() if flag else end) for cue, flag, end in flags)

    def _words(self, item: str) -> tuple[str, ...]:
        if item.startswith("⟦"):
            return tuple(self.spans[int(item[1:-1])].removeprefix("$ ").split())
        return tuple(item.split())

    def _shown(self, text: str) -> str:
        return re.sub(r"⟦(\d+)⟧", lambda found: f"`{self.spans[int(found[1])]}`", text)

    def _is_command(self, words: tuple[str, ...], is_run: bool) -> bool:
        """`is_run` if the sentence speaks of it as of a command."""
        program, *arguments = [word for word in words if not re.match(r"[A-Z_]+=", word)] or [""]
        if not re.fullmatch(r"[a-z./][\w./-]*", program):
            return False
        if program in self.programs or any(re.match("--?[a-zA-Z]", word) for word in arguments):
            return True
        return program in AMBIGUOUS and (is_run or bool(arguments))

    def _forbidden(self, item: str, cue: re.Match[str], end: int) -> tuple[str, ...]:
        """Empty if it is no command. `end` is that of its list."""
        if re.fullmatch(f"(?i){_GIT_VERB}", item):
            verbs = {"f": ("git", "push", "--force"), "c": ("git", "commit"), "p": ("git", "push")}
            # "…, never pushing" and "…, never a push" tell what happens.
            is_order = cue["order"] and item.endswith("ing") == (cue["order"].lower() == "avoid")
            is_noun = cue["filler"].lower().startswith(("a ", "the "))
            return verbs[item[0].lower()] if is_order and not is_noun else ()
        words, is_code = self._words(item), item.startswith("⟦")
        if words == ("--no-verify",):
            return ("git", *words)
        is_run = bool(re.search(r"(?i)run|execute", cue["filler"]))
        has_rival = not cue["order"] or not cue["filler"]
        is_rival = has_rival and any(each[0] in self.programs or is_code for each in self.advised)
        if not words or not (is_code or is_run or is_rival or words[0] in self.programs):
            return ()
        flag = _FLAG.match(self.text, end) if is_run and (is_code or not words[1:]) else None
        if self._is_command((*words, *(self._words(flag[2]) if flag else ())), is_run or is_rival):
            return words
        if is_code and is_run:
            is_script = re.fullmatch(r"\.?[\w./-]*/[\w.-]+|[\w-]+\.sh", words[0])
            if is_script or (words[1:] and re.fullmatch(r"[a-z][a-z\d-]*", words[0])):
                return words
            raise Unsure(f"it is not clear that {self._shown(item)} is a program")
        return ()

    def _qualified(self, commands: list[tuple[str, ...]], at: int) -> tuple[list[Ban], int]:
        """With the flag and the branches that follow them."""
        bans = [Ban(words) for words in commands]
        if (found := _FLAG.match(self.text, at)) and "".join(flag := self._words(found[2])).startswith("-"):
            is_needed = found[1].lower() == "without"
            bans = [Ban(words, flag[0]) if is_needed else Ban((*words, *flag)) for words in commands]
            at = found.end()
        if found := _BRANCHES.match(self.text, at):
            names = tuple(" ".join(self._words(name)) for name in re.findall(f"(?i){_BRANCH}", found[2]))
            if found[3] or all(re.fullmatch(_BRANCH, name) for name in names):
                limited = [ban for each in bans if (ban := _on_branches(each, found[1].lower(), names))]
                if len(limited) == len(bans):
                    return limited, found.end()
        return bans, at

    def _limits(self, tail: str, bans: list[Ban]) -> bool:
        """Whether the words after "commit" or "push" say when, and not what."""
        is_qualified = bans[-1] not in (Ban(("git", "commit")), Ban(("git", "push")))
        return is_qualified or bool(re.match(f"(?i){_CONDITION}", tail) or _EXCEPTION.match(tail))

    def _head(self, cue: re.Match[str]) -> str:
        """What its sentence says before it."""
        sentence = re.split(r"[.!?] ", self.text[: cue.start()])[-1]
        return _IDLE.sub("", _OPENING.sub("", sentence, count=1)).strip()

    def _require_no_condition(self, cue: re.Match[str], tail: str, rest: str) -> None:
        head, rest = self._head(cue), _IDLE.sub("", re.split(r"[.!?](?: |$)", rest)[0])
        # An order with its own verb stands alone. "…, not `npm`" takes over the limits of what went before.
        stands_alone = cue["order"] and (cue["filler"] or re.match(f"(?i){_GIT_VERB}", self.text[cue.end() :]))
        before = re.search(f"(?i){'^' if stands_alone else ''}{_CONDITION}[^,;]*", head)
        after = re.search(rf"(?i)(?:[,(–—-] ?|^[;:] )((?:{_CONDITION}|but\b|or (?!it\b|you\b))[^,;)]*)", rest)
        exception = _EXCEPTION.search(self.text)
        label = head.endswith(":") and not _RECOMMENDS.match(head)
        if limit := tail or (exception and exception[0]) or (before and before[0]) or (after and after[1]):
            raise Conditional(f"a guard cannot judge “{shorten(self._shown(limit).strip(), 60)}”")
        if label:
            raise Conditional(f"a guard cannot judge “{shorten(self._shown(head[:-1]), 60)}”")
        if cue["order"]:
            # In "they build and never push", the "and" carries a subject over.
            is_joined = re.search(r"(?i)\b(?:and|but)$", head) and _RECOMMENDS.match(head)
            is_order = bool(not head or is_joined or re.search(r"(?i)(?:[,;:(–—]| -|\bso)$", head))
        elif cue[0].lower().startswith("over"):
            is_order = head.lower().startswith("prefer")
        else:
            is_order = bool(_RECOMMENDS.match(head) or (not head and self.advised))
        if not is_order:
            raise Unsure("it reads as a description, and not as an order")

    def _cure(self, head: str, rest: str) -> str:
        """The clause beside the ban that says what to do."""
        for clause in (head, re.split(r"[.!?](?: |$)", rest.strip())[0]):
            clause = re.sub(r"(?i)(?:[\s,;:(–—-]|\band|\bbut)+$", "", clause).strip(" )")
            if " " in clause and not _GIVES_REASON.match(clause) and not _CUE.search(clause):
                return self._shown(f"{clause[0].upper()}{clause[1:]}.")
        return ""


def _on_branches(ban: Ban, preposition: str, names: tuple[str, ...]) -> Ban | None:
    """None where the branch is not the one that is checked out, as in "rebase on main"."""
    call = " ".join(ban.words[:2])
    if call == "git push":
        return ban._replace(towards=names)
    is_current = call != "git rebase" if preposition == "on" else call in ("git commit", "git merge")
    return ban._replace(on=names) if is_current else None
