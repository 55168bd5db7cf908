"""GitPython's walk gives what git itself does, in the repositories where its objects alone would not."""

import shutil

import pytest

from compound_kb.repo import history
from compound_kb.repo.repository import Repo


@pytest.mark.parametrize("hashes", ["sha1", "sha256"])
def test_commits_have_their_full_ids_and_the_parents_that_git_sees(repo, hashes):
    shutil.rmtree(repo.root / ".git")
    repo.git("init", "-q", f"--object-format={hashes}")
    for name in ("n[1].md", "n1.md", "größe.md"):
        repo.write(name, name)
        repo.commit()
    third, second, first = repo.git("rev-list", "HEAD").split()
    opened = Repo(str(repo.root))

    assert history.commits(opened, "HEAD", 9) == [(third, second), (second, first), (first, "")]

    repo.write(".git/shallow", f"{second}\n")
    assert history.commits(opened, "HEAD", 9) == [(third, second), (second, "")]
