"""What a live server listed, as a catalog. A faulty tool is kept as far as it can be read, and is named."""

from dataclasses import replace
from typing import Any

from toolsearch_kit.auditing.mcp.secrets import MASK
from toolsearch_kit.auditing.mcp.server import McpServer
from toolsearch_kit.base.render.html import plural
from toolsearch_kit.base.render.words import once_each
from toolsearch_kit.base.tool import ALWAYS_LOAD, Tool
from toolsearch_kit.tools.catalog.catalog import Catalog
from toolsearch_kit.tools.catalog.definition import meta_value, read_tool, unread_arguments, unread_field
from toolsearch_kit.tools.catalog.shapes import at


def read_answer(server: McpServer, listed: list[Any], instructions: str | None) -> Catalog:
    entries = [entry for entry in listed if _is_wanted(at(entry, "name"), server)]
    answer = [instructions, *entries]
    properties = (at(entry, "inputSchema.properties") for entry in entries)
    arguments = (name for each in properties if isinstance(each, dict) for name in each)
    hidden = server.given.hide_in_tools(answer, (str(at(entry, "name")) for entry in entries), arguments)
    read = [_read(entry, server) for entry in hidden[1:]]
    notes = [
        *server.unused,
        *once_each(((tool.name or "(no name)", fault) for tool, fault in read if fault), 10),
    ]
    if hidden != answer:
        notes.append(
            f"its tools quote a value that it was given, which now reads {MASK}. Put it back to use them."
        )
    if len(entries) < len(listed):
        notes.append(f"left out {plural(len(listed) - len(entries), 'tool')} that the config switches off.")
    return Catalog(
        tuple(tool for tool, _ in read),
        instructions={server.name: hidden[0]} if instructions else {},
        notes=tuple(f"{server.name}: {note}" for note in notes),
    )


def _is_wanted(name: Any, server: McpServer) -> bool:
    return name not in server.without_tools and (server.only_tools is None or name in server.only_tools)


def _read(entry: Any, server: McpServer) -> tuple[Tool, str]:
    fields = entry if isinstance(entry, dict) else {}
    try:
        tool = read_tool(entry)
        problem = unread_field(fields).replace(f"tool {tool.name!r}", "the tool") or unread_arguments(tool)
        if not problem and not (tool.name and at(fields, "inputSchema.type") == "object"):
            problem = 'not valid MCP: a tool needs a name and an "inputSchema" of type object.'
    except ValueError as error:
        name = str(fields.get("name") or "")
        description = fields["description"] if isinstance(fields.get("description"), str) else ""
        try:
            tool = read_tool(
                {"name": name, "description": description, "inputSchema": fields.get("inputSchema")}
            )
        except ValueError:
            tool = Tool(name, description)
        problem = f"kept without its faulty part: {error}".replace(f"tool {name!r}", "the tool")
    mark = meta_value(fields, ALWAYS_LOAD)
    always_load = mark is True if server.always_load is None else server.always_load and mark is not False
    return replace(tool, server=server.name, always_load=always_load), problem
