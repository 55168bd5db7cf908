"""Calls to `kb mcp`, through the SDK's own client."""

import asyncio

from mcp import Client, StdioServerParameters


def call(repo, *calls):
    """The tools on offer, and each call's result or the text of its error."""

    async def session():
        server = StdioServerParameters(command=repo.program("mcp"), args=["mcp"], env=repo.env, cwd=repo.root)
        async with Client(server) as client:
            tools = {tool.name: tool.annotations for tool in (await client.list_tools()).tools}
            results = [await client.call_tool(name, arguments) for name, arguments in calls]
        return tools, [each.content[0].text if each.is_error else each.structured_content for each in results]

    return asyncio.run(session())
