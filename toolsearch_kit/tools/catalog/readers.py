"""Finding the tools in a document, by the table of shapes, and saying what was set aside."""

from collections.abc import Iterator
from dataclasses import replace
from typing import Any

from toolsearch_kit.base.render.html import plural
from toolsearch_kit.base.render.words import once_each
from toolsearch_kit.base.tool import JSON, Tool
from toolsearch_kit.tools.catalog.catalog import SAVED_VERSION, Catalog
from toolsearch_kit.tools.catalog.definition import (
    KNOWN_KEYS,
    NATIVE_KEYS,
    NO_ARGUMENTS,
    REQUEST_KEYS,
    read_new_tool,
    read_saved_tool,
    schema_place,
    sketch,
    unread_arguments,
    unread_field,
    unwrapped,
)
from toolsearch_kit.tools.catalog.shapes import EXPECTED, SCHEMA_KEYS, TOOLS_AT, at

MAX_TOOLS = 50_000

SERVER_NAME_KEYS = ("server", "server_name", "serverName", "server_label", "name")
NO_CATALOG_KEYS = {"openapi", "swagger", "messages", "contents"}  # what looks like a tool in these is not
CONFIG_KEYS = {"mcpServers", "servers", "mcp_servers", "context_servers", "mcp"}


def read_document(document: Any, *, server: str = "") -> Catalog:
    """Every tool in `document`, which is plain JSON data. A ValueError names the place of a fault."""
    if isinstance(document, dict) and "toolsearch_kit_catalog" in document:
        return _read_saved(document)
    if isinstance(document, list) and any(map(_is_logged, document)):
        raise ValueError("this is a log, not a list of tools. Give it as your logs, or with --logs.")
    found = _Collector()
    found.visit(document, "", server)
    notes = tuple(_notes(document, found))
    return Catalog(_with_empty_schemas(found), instructions=found.instructions, notes=notes)


class _Collector:
    """Walks through a document, and collects its tools."""

    def __init__(self) -> None:
        self.tools: list[Tool] = []
        self.entries: list[JSON] = []  # each tool as the document gave it
        self.others: list[str] = []  # the kinds of entry that define no tool
        self.instructions: dict[str, str] = {}

    def visit(self, value: Any, place: str, server: str, *, optional: bool = False) -> None:
        """Collect the tools in `value`. With `optional`, a tool there may leave its schema out."""
        if isinstance(value, list):
            for position, item in enumerate(value):
                self.visit(item, f"{place}[{position}]", server, optional=optional)
        elif isinstance(value, dict) and _is_by_server(value):
            self._visit_named(value, place, server)
        elif not isinstance(value, dict) or _is_definition(value):
            self._add(value, place, server, optional)
        elif lists := [(key, shape) for key, shape in TOOLS_AT if at(value, key) is not None]:
            names = (value.get(key) for key in SERVER_NAME_KEYS if place.endswith("]"))
            server = next((name for name in names if isinstance(name, str)), server)
            self._keep_instructions(value, server)
            for key, shape in lists:
                self.visit(at(value, key), f"{place}.{key}".lstrip("."), server, optional=shape.optional)
        elif place and "jsonrpc" in value and "error" not in value:
            self._keep_instructions(value.get("result"), server)  # the handshake, in a log of a session
        elif "name" in value and not _is_built_in(value) and (value.keys() <= KNOWN_KEYS or optional):
            self._add(value, place, server, optional)
        else:
            self._visit_unknown(value, place, server)

    def _visit_unknown(self, value: JSON, place: str, server: str) -> None:
        """An object that fits no shape may be a built-in tool, a holder of tools, settings or a mistake."""
        is_named = isinstance(value.get("name"), str)
        is_one_thing = is_named and bool(place or CONFIG_KEYS.isdisjoint(value))
        if place and _is_built_in(value) and not ("description" in value and unread_field(value)):
            self.others.append(value["type"])
        elif not is_one_thing and NO_CATALOG_KEYS.isdisjoint(value) and _holds_tools(value):
            self._visit_named(value, place, server)
        elif not place:
            raise ValueError((is_named and unread_field(value)) or _what_it_is(value))
        elif _holds_only_settings(value):
            self.others += _set_fields(value)  # such as Bedrock's cachePoint and Gemini's googleSearch
        else:
            self._add(value, place, server, False)

    def _visit_named(self, value: JSON, place: str, server: str) -> None:
        """Collect from an object whose keys are the names of tools, or of servers."""
        for name, part in value.items():
            inner = f"{place}.{name}".lstrip(".")
            if isinstance(part, dict) and (_is_definition(part) or _is_described(part)):
                self._add({"name": name} | part, inner, server, False)
            elif _holds_tools(part):
                self.visit(part, inner, server if name in (*CONFIG_KEYS, "data", "config") else name)
            elif part and isinstance(part, dict | list):
                self.others.append(name)

    def _add(self, entry: Any, place: str, server: str, optional: bool) -> None:
        if optional and isinstance(entry, dict):
            entry = entry | {"type": "function"}
        try:
            self.tools.append(read_new_tool(entry, server=server))
        except ValueError as error:
            raise ValueError(f"{place}: {error}" if place else str(error)) from None
        self.entries.append(unwrapped(entry))
        if len(self.tools) > MAX_TOOLS:
            raise ValueError(f"more than {MAX_TOOLS:,} tools, which is the limit. Load a part of them.")

    def _keep_instructions(self, holder: Any, server: str) -> None:
        match holder:
            case {"instructions": str(text)} if text and "model" not in holder:  # OpenAI's requests have them
                self.instructions[server] = text


def _with_empty_schemas(found: _Collector) -> tuple[Tool, ...]:
    """Give a tool with no schema an empty one, if the other tools' shapes allow leaving it out."""
    shapes = [schema_place(entry)[1] for entry in found.entries]
    may_be_left_out = any(shapes) and all(shape.optional for shape in shapes if shape)
    return tuple(
        replace(tool, input_schema=NO_ARGUMENTS, options={}) if may_be_left_out and not shape else tool
        for tool, shape in zip(found.tools, shapes, strict=True)
    )


def _is_logged(line: Any) -> bool:
    """Whether this is a line of a transcript, a batch's result, or a request with its response."""
    match line:
        case {"message": {"role": _}} | {"custom_id": _, "result": _} | {"request": {}, "response": {}}:
            return True
    return False


def _is_by_server(value: JSON) -> bool:
    """Whether the keys of `value` are servers' names, as a list of tools under an unknown key shows."""
    if isinstance(value.get("name"), str) or not NATIVE_KEYS.isdisjoint(value):
        return False
    lists = (part for key, part in value.items() if isinstance(part, list) and key not in dict(TOOLS_AT))
    return any(isinstance(each, dict) and not NATIVE_KEYS.isdisjoint(each) for part in lists for each in part)


def _is_definition(value: JSON) -> bool:
    if "name" not in value and _is_built_in(value) and value["type"] != "function":
        return False  # such as OpenAI's tool_search, which may have parameters
    return value.get("type") == "function" or any(
        value.get(key) is not None for key in SCHEMA_KEYS & value.keys()
    )


def _is_described(value: JSON) -> bool:
    return isinstance(value.get("description"), str) and all(at(value, key) is None for key, _ in TOOLS_AT)


def _is_built_in(value: JSON) -> bool:
    """Whether the provider defines this tool, as it does a search tool or a toolset."""
    return isinstance(value.get("type"), str) and value["type"] != "custom"


def _holds_only_settings(value: JSON) -> bool:
    parts = _set_fields(value).values()
    if not parts or "error" in value:
        return False
    return all(isinstance(part, dict) and "description" not in part for part in parts)


def _set_fields(value: JSON) -> JSON:
    return {key: part for key, part in value.items() if part is not None}


def _holds_tools(value: Any) -> bool:
    if isinstance(value, list):
        return any(map(_holds_tools, value))
    if not isinstance(value, dict):
        return False
    is_described = isinstance(value.get("name"), str) and isinstance(value.get("description"), str)
    return is_described or _is_definition(value) or any(map(_holds_tools, value.values()))


def _what_it_is(document: JSON) -> str:
    """Explain why a document is not a catalog."""
    if "openapi" in document or "swagger" in document:
        return (
            "this is an OpenAPI document, not a tool catalog. "
            "Serve it through an MCP server, and load the tools that the server lists."
        )
    values = [value for value in document.values() if isinstance(value, dict)]
    if "messages" in document or "contents" in document:
        return 'this request has no "tools".'
    if CONFIG_KEYS & document.keys() or any({"command", "url"} & value.keys() for value in values):
        return (
            "this is an MCP config, which names servers but holds no tools. "
            "Read it with read_mcp_config, or give it to the audit command as --mcp-config."
        )
    if "error" in document:
        return "this is an error response, not a list of tools."
    return f"found {sketch(document)}. {EXPECTED}"


def _notes(document: Any, found: _Collector) -> Iterator[str]:
    if found.others:
        kinds = ", ".join(dict.fromkeys(found.others))
        entries = plural(len(found.others), "entry", "entries")
        yield f"Set aside {entries} with no definition to load: {kinds}."
    for key in REQUEST_KEYS:
        if count := sum(bool(entry.get(key)) for entry in found.entries):
            yield f"Set aside {key} on {plural(count, 'tool')}: a catalog holds definitions only."
    pairs = zip(found.tools, found.entries, strict=True)
    if count := sum(bool(entry.get("strict")) and "strict" not in tool.options for tool, entry in pairs):
        yield f"Set aside strict on {plural(count, 'tool')}: the Messages API has its own limits for it."
    yield from once_each(
        ((tool.name, fault) for tool in found.tools if (fault := unread_arguments(tool))), 10
    )
    last = document[-1] if isinstance(document, list) and document else document
    if at(last, "nextCursor") is not None or at(last, "result.nextCursor") is not None:
        yield "The list ends with a nextCursor: the server may have more tools than these."


def _read_saved(document: JSON) -> Catalog:
    """Read a file that `Catalog.save` wrote. Every tool is kept, whatever its faults."""
    if (version := document["toolsearch_kit_catalog"]) != SAVED_VERSION:
        raise ValueError(
            f"this catalog was saved in format {version!r}, and this toolsearch-kit reads format "
            f"{SAVED_VERSION}. Upgrade toolsearch-kit."
        )
    entries, texts = document.get("tools"), document.get("instructions", {})
    if not (isinstance(entries, list) and isinstance(texts, dict)):
        raise ValueError('a saved catalog has a list of "tools", and may have an object of "instructions".')
    tools = tuple(map(read_saved_tool, entries))
    notes = once_each(
        (tool.name, f'there is no schema, and the field "{key}" may hold one. Load the source again.')
        for tool in tools
        if tool.input_schema is None
        for key in SCHEMA_KEYS.intersection(tool.options)
    )
    instructions = {server: str(text) for server, text in texts.items()}
    return Catalog(tools, instructions=instructions, notes=tuple(notes))
