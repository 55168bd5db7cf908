"""`kb review`"""

import click

from compound_kb.cli import output
from compound_kb.repo.repository import Repo


@click.command("review")
@click.argument("base", required=False)
@output.json_option
def command(base: str | None, as_json: bool) -> None:
    """Print a pull-request comment on what this branch learned and touches.

    It compares the working tree with the commit at which the branch left BASE (default: the main branch), and prints
    nothing if there is nothing to say.

    \b
    Example:
      kb review origin/main
    """
    from compound_kb.repo import gaps
    from compound_kb.review import branch, comment

    repo = Repo()
    review = branch.review(repo, base)
    if repo.git.skipped:
        output.note(gaps.notice(repo.git))
    markdown = comment.render(review)
    if as_json:
        output.emit(
            {
                "base": review.base,
                "entries": [entry.as_json() for entry in review.entries],
                "findings": [finding.as_json() for finding in review.findings],
                "loaded": [load._asdict() for load in review.loads],
                "markdown": markdown,
            }
        )
    elif markdown:
        output.say(markdown)
