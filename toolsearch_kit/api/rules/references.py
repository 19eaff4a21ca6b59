"""Check that the request defines each tool and each MCP server that it refers to."""

from toolsearch_kit.api.rules.expected import Shape, check_fields
from toolsearch_kit.api.rules.fields import Findings
from toolsearch_kit.api.rules.request import REVEALING, Request
from toolsearch_kit.api.rules.tools import Inventory, check_tool

SERVER = Shape({"type": ("url",), "name": str, "url": str}, closed=False)
MAX_LOOKALIKES = 20  # each takes a pass over the tools


def check_references(request: Request) -> Findings:
    tools = request.tools
    if not tools.unlisted:
        yield from _check_names(request)
    revealed: set[str] = set()
    for block in request.blocks:
        if block.kind in REVEALING:
            revealed.add(block.name)
        elif block.kind == "tool_use" and (name := block.name) in tools.deferred and name not in revealed:
            revealed.add(name)  # once is enough
            yield block.about(name, tools.positions.get(name)).breaks("undiscovered-call", name=name)
        elif block.kind == "tool_result":
            kinds = {child.kind for child in block.children()}
            if "tool_reference" in kinds and len(kinds) > 1:
                yield (block / "content").breaks("mixed-references")
    searches = tools.search_tools or tools.client_search or request.revealed
    if tools.deferrals == {True, False} and not searches:
        yield (request / "tools").breaks("nothing-searches")


def check_inline_tools(request: Request) -> Findings:
    """A tool that a message defines follows the same rules as one in `tools`."""
    for block in request.blocks:
        if isinstance((definition := block / "tool" / "definition").value, dict):
            yield from check_tool(definition.about(block.name))


def check_servers(request: Request) -> Findings:
    """Each server needs exactly one toolset, which is in `tools` or is added by a message."""
    servers: set[str] = set()
    for server in request.each("mcp_servers"):
        name = server.text("name")
        yield from check_fields(server, SERVER)
        configured = name in request.servers or "tool_configuration" in server.fields  # the first beta's form
        if name in servers:
            yield server.breaks("duplicate-server", name=name)
        elif name and not configured:
            yield server.breaks("server-without-toolset", name=name)
        servers.add(name)
    seen: set[str] = set()
    for toolset in request.tools.toolsets:
        if (name := toolset.text("mcp_server_name")) in seen:
            yield toolset.breaks("duplicate-server", name=name)
        elif name not in servers:
            yield (toolset / "mcp_server_name").breaks("toolset-without-server", name=name)
        seen.add(name)


def _check_names(request: Request) -> Findings:
    """Find names that no tool has. A reference is reported only where its name first appears."""
    settled = {"", *request.tools.positions, *request.added_names}
    # An MCP tool reaches the model as {server}_{name}.
    prefixes = tuple(f"{server}_" for server in request.servers)
    unknown = 0
    for block in request.blocks:
        name = block.name
        if name in settled or name.startswith(prefixes):
            continue
        if block.kind == "tool_reference":
            settled.add(name)
            unknown += 1
            lookalike = _lookalike(name, request.tools) if unknown <= MAX_LOOKALIKES else ""
            yield block.about(name).breaks("unknown-reference", name=name, lookalike=lookalike)
        elif (block / "tool").kind == "tool_reference":
            yield block.about(name).breaks("unknown-tool-change", name=name)


def _lookalike(name: str, inventory: Inventory) -> str:
    """Point out a tool whose name differs from `name` only by a prefix, which gateways often add."""
    for other in inventory.positions:
        if other.endswith(f"_{name}") or name.endswith(f"_{other}"):
            return f" `{other}` is there: was a prefix added to only one of the two?"
    return ""
