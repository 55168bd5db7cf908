"""How to run each real client. A module here is one client, named as for `kb init --agent`, and has:

PACKAGE                  its npm package, with the version
PROGRAM                  the program that the package installs
API                      the module in `apis` that speaks its model's protocol
MEMORY_FILE              what it loads at its start
prepare(repo)            writes its settings into `repo.home` and adds its variables to `repo.env`
command(prompt, resume)  the command line of one headless run
call(step)               the (name, input) of the tool that does a `run`, `read` or `edit` step

A step is {"say": TEXT}, {"run": COMMAND}, {"read": PATH}, {"edit": PATH, "old": LINE, "new": LINE} or
{"tool": NAME, "input": …}. Paths are absolute.
"""

from importlib import import_module
from pkgutil import iter_modules

PORT = 8765  # the namespace is ours alone
URL = f"http://127.0.0.1:{PORT}"
NAMES = [module.name for module in iter_modules(__path__) if not module.ispkg]


def adapter(name):
    return import_module(f"{__name__}.{name}")
