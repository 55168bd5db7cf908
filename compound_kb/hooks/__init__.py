"""Entry points for agents: the hook and the MCP server."""
