"""The hook of .pre-commit-hooks.yaml under the real pre-commit, with the kb that is installed already."""

import pytest
import yaml
from lessons import BROKEN, WEBHOOK
from sandbox import PROJECT

from compound_kb.harvest import announcements
from compound_kb.repo.repository import Repo


@pytest.fixture
def hooked(repo):
    (hook,) = yaml.safe_load((PROJECT / ".pre-commit-hooks.yaml").read_text(encoding="utf-8"))
    config = {"repos": [{"repo": "local", "hooks": [hook | {"language": "system"}]}]}
    repo.write(".pre-commit-config.yaml", yaml.safe_dump(config))
    repo.commit()
    return repo


def test_a_run_that_stages_nothing_checks_the_store_or_the_range(hooked):
    hooked.write("docs/solutions/b.md", BROKEN)
    hooked.commit()
    hooked.commit()

    def between(start, end, code):
        return hooked.run("pre-commit", "run", "--from-ref", start, "--to-ref", end, code=code).stdout

    assert "invalid-frontmatter" in hooked.run("pre-commit", "run", "--all-files", code=1).stdout
    assert "invalid-frontmatter" in between("HEAD~2", "HEAD", code=1)
    between("HEAD~1", "HEAD", code=0)
    hooked.git("switch", "-q", "--detach", "HEAD~2")
    assert "Check it out" in between("HEAD", "main", code=1)


def test_a_commit_is_judged_by_what_it_stages_and_hears_of_the_inbox(hooked):
    hooked.write("docs/solutions/old.md", BROKEN)
    hooked.commit()
    (waiting,) = hooked.propose(WEBHOOK, flags=())
    announcements.add(Repo(str(hooked.root)), [waiting["id"]])
    hooked.run("pre-commit", "install")

    assert "1 new lesson in the inbox" in hooked.run("git", "commit", "--allow-empty", "-m", "x").stderr
