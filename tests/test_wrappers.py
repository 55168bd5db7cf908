"""Which lines are particular to one fault."""

import pytest

from compound_kb.repeats.complaints import is_ordinary
from compound_kb.wrappers import is_particular, without_wrappers

WRAPPERS = """\
error: script "bundle" exited with code 1
error: "swc" exited with code 2
make: *** [test] Error 2
make[2]: *** [Makefile:40: all] Error 1
ELIFECYCLE  Command failed with exit code 1.
 ELIFECYCLE  Test failed. See above for more details.
npm ERR! code 1
npm ERR! code ELIFECYCLE
npm error command sh -c vite build
npm error Lifecycle script `compile` failed with error:
npm ERR! Failed at the shop@1.0.0 build script.
error Command failed with exit code 1.
Error: Command failed: git push origin main
husky - pre-push script failed (code 1)
husky - pre-commit hook exited with code 1 (error)
Error: Process completed with exit code 1.
##[error]Process completed with exit code 2.
Error: The process '/usr/bin/git' failed with exit code 128
subprocess.CalledProcessError: Command '['git', 'push']' returned non-zero exit status 128.
CalledProcessError: Command 'make all' returned non-zero exit status 2.
Execution failed for task ':app:compileKotlin'.
FAILURE: Build failed with an exception.
error: Recipe `deploy` failed on line 4 with exit code 1
task: Failed to run task "lint": exit status 1
[docs:site] ERROR task failed
ERR_PNPM_RECURSIVE_RUN_FIRST_FAIL  @shop/web@1.0.0 bundle: `vite build`
ERROR: Job failed: exit code 1
Command failed with exit code 2: vite build --watch
error: subprocess-exited-with-error
error: command 'gcc' failed with exit status 1
collect2: error: ld returned 1 exit status
ninja: build stopped: subcommand failed.
The command '/bin/sh -c npm ci' returned a non-zero code: 1
Tests: 2 failed, 31 passed, 33 total
Blocked by a hook: deploys go through the pipeline
PreToolUse:Bash hook error: [./guard.sh]: deploys go through the pipeline
Permission to use Bash with command rm -rf dist has been denied.
kb refused this call: Use pnpm, never npm
""".splitlines()
PARTICULAR = """\
sqlite3.OperationalError: database is locked
error: Script not found "bundle"
KeyError: 'user_id'
npm ERR! code ERESOLVE
npm error Missing script: "bundle"
make: *** No rule to make target 'docs'.  Stop.
fatal: Authentication failed for 'https://example.com/a.git'
UNIQUE constraint failed: users.email
TypeError: fetch failed
Failed to resolve 'left-pad'
Error: Command failed: python3: command not found
Container exited with code 137 (OOMKilled)
Permission denied (publickey).
error: could not compile `shop` because the linker is missing
[ERROR] disk quota exceeded [worker]
error: pathspec 'main' did not match any files
ERR_PNPM_RECURSIVE_EXEC_FIRST_FAIL  Command "vite" not found
Error: ENOSPC
Request failed with status code 429
ERR_PNPM_OUTDATED_LOCKFILE Cannot install with a frozen lockfile
the webhook failed
错误 error: 找不到模块
""".splitlines()


def test_a_wrappers_line_is_not_particular():
    assert list(filter(is_particular, WRAPPERS)) == []


def test_a_line_that_says_what_went_wrong_is_particular():
    assert list(filter(is_particular, PARTICULAR)) == PARTICULAR


def test_only_the_wrappers_are_taken_from_an_output():
    assert without_wrappers(f"{WRAPPERS[0]}\n{PARTICULAR[0]}\n{WRAPPERS[2]}") == PARTICULAR[0]


@pytest.mark.parametrize("line", [WRAPPERS[0], "usage: tool [-h]", "Try --help for more information.", "Aborted"])
def test_no_command_mistake_is_mined_from_boilerplate(line):
    assert is_ordinary(line)


def test_a_hooks_denial_can_be_mined_as_a_command_mistake():
    assert not is_ordinary("Blocked by a hook: deploys go through the pipeline")
