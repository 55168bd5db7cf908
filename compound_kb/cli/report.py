"""`kb report`"""

import click

from compound_kb.cli import output
from compound_kb.repo.repository import Repo


@click.command("report")
@click.option("--output", "file", metavar="FILE", help="Write it here, not under the git directory.")
@click.option("--quote", is_flag=True, help="With --output: also quote conversations and the inbox.")
@output.json_option
def command(file: str | None, quote: bool, as_json: bool) -> None:
    """Write one HTML page that shows what repeats, what has stopped, and what to do next.

    The page works offline. Its path is printed.

    \b
    Examples:
      kb report
      kb report --output site/lessons.html
    """
    from compound_kb import report

    repo = Repo()
    output.progress("Writing the report…")
    path, counts = report.write(repo, file, quote)
    output.progress("")
    if as_json:
        output.emit({"path": repo.relative(str(path)) or str(path), **counts})
    else:
        output.say(str(path))
