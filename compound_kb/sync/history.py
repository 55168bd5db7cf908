"""What git knows about the sides of a merge: which was there first, and what each had when it wrote a line."""

from collections import defaultdict
from pathlib import Path

from compound_kb.repo import changes, files
from compound_kb.repo.git import Git
from compound_kb.repo.repository import Repo


def trunks(git: Git) -> list[str]:
    """The default branch as it was published, then as it is in this clone."""
    default = changes.default_branch(git)
    name = default and git.value("rev-parse", "--abbrev-ref", default)
    return [each for each in dict.fromkeys([name, name.removeprefix("origin/")]) if each and git.commit(each)]


def contains(git: Git, branch: str, commit: str) -> bool:
    return git.value("merge-base", branch, commit) == commit


def theirs_came_first(repo: Repo) -> bool:
    """Whether it is the default branch that is being merged in."""
    git = repo.git
    ours, theirs = git.commit("HEAD"), git.commit("MERGE_HEAD")
    sides = ((contains(git, trunk, ours), contains(git, trunk, theirs)) for trunk in trunks(git) if theirs)
    return next((has_theirs for has_ours, has_theirs in sides if has_ours != has_theirs), False)


def order_added(git: Git, branch: str, folder: str) -> dict[str, int]:
    """For each file of a folder, how many commits had brought files to it on this branch before its own did."""
    options = ("--first-parent", "-m", "--reverse", "--no-renames", "--diff-filter=A")
    steps = changes.by_commit(git, *options, branch, "--", folder)
    return {change.path: at for at, step in enumerate(steps) for change in step.changes}


def writers(repo: Repo, file: str) -> dict[str, list[str]]:
    """For each line that a file has had on any side, the commits that have it while none of their parents does."""
    git, tips = repo.git, changes.parents(repo)
    rows = git.log("--full-history", "--format=%H %P", *tips, "--", file).splitlines() if tips else []
    commits = sorted({commit for row in rows for commit in row.split()})
    texts = (each or b"" for each in git.blobs([f"{commit}:{file}" for commit in commits]))
    lines = {
        commit: {line.strip() for line in text.decode(errors="replace").split("\n")}
        for commit, text in zip(commits, texts, strict=True)
    }
    found = defaultdict(list)
    for commit, *parents in map(str.split, rows):
        for line in lines[commit].difference(*(lines[parent] for parent in parents)):
            found[line].append(commit)
    return found


def rebase_will_name(repo: Repo, mark: str) -> bool:
    """Whether a commit that a rebase has yet to apply mentions this decision's number."""
    tips = (files.read_bytes(Path(repo.git_dir, folder, "orig-head")) for folder in ("rebase-merge", "rebase-apply"))
    tip, current = next(filter(None, tips), b"").decode().strip(), repo.git.commit("REBASE_HEAD")
    if not tip or not current:
        return False
    places = [folder for folder, _ in repo.layout.folders]
    return bool(repo.git.log("-1", "--format=%h", f"-G(^|[^0-9]){mark}([^0-9]|$)", f"{current}..{tip}", "--", *places))
