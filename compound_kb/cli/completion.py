"""What the shell offers for a REF or an inbox id. Outside a repository it offers nothing."""

import click

from compound_kb.errors import KbError


def refs(context: click.Context, parameter: click.Parameter, typed: str) -> list[str]:
    """Paths, or slugs once what is typed starts one."""
    from compound_kb.repo.location import Location
    from compound_kb.search.index import Index
    from compound_kb.search.schema import OWN

    try:
        paths = [
            path
            for (path,) in Index(Location()).rows(f"select path from records where kind != 'instruction' and {OWN}")
        ]
    except KbError:
        return []
    slugs = (path.removesuffix("/SKILL.md").replace("#", "/").rpartition("/")[2].removesuffix(".md") for path in paths)
    return sorted(
        {name for name in [*paths, *(slugs if typed else ())] if name.startswith(typed) and name.isprintable()}
    )


def ids(context: click.Context, parameter: click.Parameter, typed: str) -> list[str]:
    from compound_kb.repo.repository import Repo
    from compound_kb.writing.inbox import Inbox

    try:
        return [each.id for each in Inbox(Repo()).waiting() if each.id.startswith(typed)]
    except KbError:
        return []
