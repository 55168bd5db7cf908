"""The calls that a program makes on behalf of its command line, such as `uv run pytest` or `find -exec rm`."""

from __future__ import annotations

import re
from itertools import pairwise

from compound_kb.shell.program import Program, after_options, name_of

RUNNER, MODULE, WRAPPER = "runner", "module", "wrapper"

_UV = """-p -w -i -f -P -C --python --with --with-editable --with-requirements --from --project --directory --package
    --extra --no-extra --group --no-group --only-group --env-file --index --default-index --index-url --extra-index-url
    --find-links --config-file --cache-dir --color --exclude-newer --resolution --prerelease --python-platform"""
_CONDA = "-n -p --name --prefix --cwd"
_NPM = "-p -w --package --workspace --prefix --registry --cache"
# By program: its subcommands that run another, and its options that take a value.
_RUNNERS = {
    "uv": ("run,tool run", _UV),
    "uvx": ("", _UV),
    "pipx": ("run", "--spec --python --index-url --pip-args"),
    "poetry": ("run", "-C -P --directory --project"),
    "pdm": ("run", "-p --project --venv"),
    "hatch": ("run", "-e -p --env --project"),
    "pixi": ("run,exec", "-e -s --environment --manifest-path --spec"),
    **dict.fromkeys(("pipenv", "rye", "devbox"), ("run", "")),
    **dict.fromkeys(("conda", "mamba", "micromamba"), ("run", _CONDA)),
    **dict.fromkeys(("npx", "pnpx", "bunx"), ("", _NPM)),
    "npm": ("exec,x", _NPM),
    "pnpm": ("exec,dlx", "-C -F --dir --filter --package"),
    "yarn": ("exec,dlx", "-p --cwd --package"),
    "bun": ("x", "-p --cwd --package"),
    "bundle": ("exec", "--gemfile"),
    **dict.fromkeys(("composer", "asdf", "pyenv", "rbenv", "nodenv", "stack", "cabal", "opam"), ("exec", "")),
    "mise": ("exec,x", "-C -E --cd --env"),
    "fnm": ("exec", "--using"),
    "volta": ("run", "--node --npm --yarn --pnpm --env"),
    "direnv": ("exec", ""),
    "rustup": ("run", ""),
    "dotenv": ("run,", "-e -f -v -c --file"),
    "dotenvx": ("run", "-e -f --env --env-file"),
    "doppler": ("run", "-p -c --project --config"),
    "op": ("run", "--env-file"),
    "coverage": ("run", "--source --rcfile --data-file --include --omit"),
    "xvfb-run": ("", "-n -s -f -e --server-num --server-args"),
}
_WRAPPERS = {
    **dict.fromkeys(("setsid", "chronic", "unbuffer", "cross-env", "gtimeout", "taskset", "busybox"), ("", "")),
    "doas": ("", "-u -C"),
    "ionice": ("", "-c -n --class --classdata"),
    "caffeinate": ("", "-t -w"),
    "watch": ("", "-n --interval"),
    "flock": ("", "-w -E --timeout --wait --conflict-exit-code"),
    "parallel": ("", "-j -n -a -I --jobs --max-args --arg-file"),
    "strace": ("", "-e -o -s"),
    "git": ("bisect run,submodule foreach", "-C -c"),
}
_OPERAND_FIRST = ("direnv", "rustup", "flock", "gtimeout", "taskset")  # a folder, a toolchain, a lock and so on
_EXECUTING = {"find": ("-exec", "-execdir", "-ok", "-okdir"), "fd": ("-x", "-X", "--exec", "--exec-batch")}
_SCRIPT_OPTIONS = {
    **dict.fromkeys(("su", "runuser", "flock", "script", "fish"), ("-c", "--command")),
    **dict.fromkeys(("npx", "npm"), ("-c", "--call")),
    "nix-shell": ("--run", "--command"),
}
_VERSIONED = r"(python|pypy|pip|pytest|ruby|gem|bundle|php|node|perl|lua|gcc|g\+\+|clang)(-?\d+)(?:\.\d+)*t?"


def calls_within(call: list[str]) -> list[tuple[str, int, int]]:
    """For each: the kind of indirection, and where its words start and end."""
    name = name_of(call)
    if name in _EXECUTING:
        openings = [at + 1 for at, word in enumerate(call) if word in _EXECUTING[name]]
        ends = [at for at, word in enumerate(call) if word == ";" or (word == "+" and call[at - 1] == "{}")]
        spans = {next((end for end in ends if end >= at), len(call)): at for at in reversed(openings)}
        return [(WRAPPER, start, end) for end, start in reversed(spans.items()) if start < end]
    if name in _RUNNERS or name in _WRAPPERS:
        kind, start = RUNNER if name in _RUNNERS else WRAPPER, _after_runner(call, name)
    elif name == "nix":
        kind, start = RUNNER, next((at + 1 for at, word in enumerate(call) if word in ("-c", "--command")), 0)
    elif name.startswith("py") and {name, *plainer_names(name)} & {"py", "python", "pypy"}:
        options = call[: after_options(call, 1, "-W -X")]
        is_module = options[-1].endswith("m") and options[-1][1:].isalpha() and options[-1][0] == "-"
        kind, start = MODULE, len(options) if is_module else 0
    else:
        return []
    return [(kind, start, len(call))] if 0 < start < len(call) else []


def plainer_names(name: str) -> list[str]:
    """`python3.12` is also `python3` and `python`, and `prettier@3` is `prettier`."""
    if "@" in name[1:] or "==" in name:
        return [re.split("(?<=.)@|==", name)[0]]
    versioned = name[-2:].strip("t")[-1:].isdigit() and re.fullmatch(_VERSIONED, name)
    return [each for each in (versioned[1] + versioned[2], versioned[1]) if each != name] if versioned else []


def script_of(program: Program) -> str:
    """The shell text that it runs, where that is piped to it or is the value of an option."""
    arguments = program.arguments
    if program.runs_its_input or (program.name in ("eval", "sh", "bash", "zsh") and arguments[-1:] == ["$()"]):
        return _printed(program.sources)
    if program.name == "trap" and arguments:
        return arguments[0]
    options = _SCRIPT_OPTIONS.get(program.name, ())
    given = next((value for word, value in pairwise(arguments) if word in options), "")
    is_split = bool(program.words) and program.lead[-1:] in (["-S"], ["--split-string"])
    return " ".join(program.words) if is_split and " " in program.words[0] else given


def _after_runner(call: list[str], name: str) -> int:
    subcommands, valued = _RUNNERS.get(name) or _WRAPPERS[name]
    at = after_options(call, 1, valued)
    if name == "yarn" and call[at : at + 1] == ["workspace"]:
        at += 2
    for words in map(str.split, subcommands.split(",")):
        if call[at : at + len(words)] == words:
            at = after_options(call, at + len(words), valued) if words else at
            if name == "mise" and "--" in call[at:]:
                return call.index("--", at) + 1
            return after_options(call, at + 1, valued) if name in _OPERAND_FIRST else at
    return 0


def _printed(programs: list[Program]) -> str:
    """What they write, as far as the command line itself tells."""
    texts, waiting, seen = [], programs[::-1], set()
    while waiting:
        program = waiting.pop()
        if program in seen:
            continue
        seen.add(program)
        words = program.arguments
        if program.name == "echo":
            texts.append(" ".join(words[after_options(words, 0, "") :]).replace("\\n", "\n"))
        elif program.name == "printf" and words:
            texts.append(_formatted(*words[after_options(words, 0, "") :]).replace("\\n", "\n"))
        elif program.name in ("cat", "tee", "envsubst"):
            texts += [program.document, program.words[-1] if "<<<" in program.words else ""]
            waiting += program.sources[::-1]
    return "\n".join(texts)


def _formatted(form: str = "", *values: str) -> str:
    """As `printf` does, which uses its format again until no value is left."""
    first, *rest = re.split("%[sbqd]", form)
    if not rest:
        return form
    rounds = (values[at : at + len(rest)] for at in range(0, len(values) or 1, len(rest)))
    return "".join(first + "".join(map(str.__add__, [*each, *[""] * len(rest)], rest)) for each in rounds)
