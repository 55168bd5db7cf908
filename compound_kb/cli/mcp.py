"""`kb mcp`"""

from importlib.util import find_spec

import click

from compound_kb.errors import KbError


@click.command("mcp")
def command() -> None:
    """Serve search, show, recall and propose over MCP, on stdin and stdout.

    \b
    Example:
      claude mcp add kb -- kb mcp
    """
    if find_spec("mcp") is None:
        raise KbError("`kb mcp` needs the `mcp` extra. From kb's checkout, run: pip install '.[mcp]'")

    from compound_kb.hooks.mcp_server import server

    server.run()
