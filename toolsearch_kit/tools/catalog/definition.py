"""Reading one tool's definition, in any shape of the table, without losing an argument."""

import json
import re
from dataclasses import replace
from typing import Any

from toolsearch_kit.api.wire import plain
from toolsearch_kit.base.schema import NESTING, require_shallow
from toolsearch_kit.base.tool import ALWAYS_LOAD, JSON, SEARCH_HINT, Tool
from toolsearch_kit.tools.catalog.shapes import EXPECTED, SCHEMA_AT, SCHEMA_KEYS, Shape, at, from_object

REQUEST_KEYS = ("defer_loading", "cache_control")  # choices of one request, no part of a definition
MCP_KEYS = {"title", "annotations", "icons", "execution", "outputSchema", "output_schema", "_meta", "meta"}
NATIVE_KEYS = {"input_schema", "inputSchema"}
NOT_OPTIONS = {"name", "description", "server", "input_schema", *REQUEST_KEYS, *MCP_KEYS}
KNOWN_KEYS = {*NOT_OPTIONS, *SCHEMA_KEYS, "type", "strict"}
NEVER_ARGUMENTS = {*KNOWN_KEYS, "input_examples", "eager_input_streaming"}
ABOUT_ARGUMENTS = re.compile(r"schema|param|arg|input|propert|field|signature", re.IGNORECASE)
ABOUT_RESULTS = re.compile(r"response|return|output", re.IGNORECASE)
NO_ARGUMENTS = {"type": "object", "properties": {}}


def read_tool(entry: Any, *, server: str = "") -> Tool:
    """Read one definition. Its faults are kept, so that they can be reported."""
    entry = plain(entry, from_object)
    require_shallow(entry)
    if isinstance(entry, dict):
        entry = unwrapped(entry)
    if not (isinstance(entry, dict) and is_tool(entry)):
        raise ValueError(f"found {sketch(entry)} where a tool should be. {EXPECTED}")
    for key in ("name", "description", "server"):
        if not isinstance(entry.get(key), str | None):
            raise ValueError(f'a tool\'s "{key}" must be text, not {sketch(entry[key])}.')
    place, shape = schema_place(entry)
    try:
        schema = shape.to_schema(at(entry, place)) if shape else None
    except ValueError as error:
        raise ValueError(f'tool {entry.get("name")!r}: its "{place}" cannot be read: {error}.') from None
    is_function = entry.get("type") == "function"
    is_api_tool = place in ("input_schema", "") and not is_function
    return Tool(
        name=entry.get("name") or "",
        description=entry.get("description") or "",
        input_schema=NO_ARGUMENTS if schema is None and is_function else schema,
        server=entry.get("server") or server,
        options=_options(entry) if is_api_tool else {},
        always_load=meta_value(entry, ALWAYS_LOAD) is True,
        search_hint=hint if isinstance(hint := meta_value(entry, SEARCH_HINT), str) else "",
    )


def read_new_tool(entry: Any, *, server: str = "") -> Tool:
    """Read one definition as `read_tool` does, but refuse it if its arguments would be lost."""
    tool = read_tool(entry, server=server)
    if isinstance(entry, dict):
        entry = unwrapped(entry)
        problem = unread_field(entry)
        if not problem and schema_place(entry)[0] not in NATIVE_KEYS:  # the audit reports a native one
            problem = (fault := unread_arguments(tool)) and f"tool {tool.name!r}: {fault}"
        if problem:
            raise ValueError(problem)
    return tool


def read_saved_tool(entry: Any) -> Tool:
    """Read back what `Tool.stored` wrote. No field is taken for another provider's schema."""
    if not isinstance(entry, dict):
        raise ValueError(f"found {sketch(entry)} where a tool should be.")
    options = plain(_options(entry))
    require_shallow(options)
    own = {key: value for key, value in entry.items() if key in NOT_OPTIONS}
    return replace(read_tool(own), options=options)


def unwrapped(entry: JSON) -> JSON:
    """Move the fields under a Chat Completions tool's "function" to the top, where other shapes have them."""
    if entry.get("type") == "function" and isinstance(entry.get("function"), dict):
        return {key: value for key, value in entry.items() if key != "function"} | dict(entry["function"])
    return entry


def is_tool(entry: JSON) -> bool:
    """Whether `entry` has a schema, or else a name and the look of a tool."""
    if not SCHEMA_KEYS.isdisjoint(entry):
        return True
    is_described = "description" in entry or entry.get("type") == "function"
    return "name" in entry and (is_described or entry.keys() <= KNOWN_KEYS)


def schema_place(entry: JSON) -> tuple[str, Shape | None]:
    """Where the tool's arguments are, and in which shape. A place that is filled wins over an empty one."""
    present = [(place, shape) for place, shape in SCHEMA_AT if at(entry, place) is not None]
    filled = [(place, shape) for place, shape in present if at(entry, place)]
    if not present:
        return "", None
    return filled[0] if filled else present[0]


def meta_value(entry: JSON, key: str) -> Any:
    """What an MCP tool has under this key of its `_meta`, or None."""
    meta = entry.get("_meta") or entry.get("meta")
    return meta.get(key) if isinstance(meta, dict) else None


def unread_field(entry: JSON) -> str:
    """Describe an unknown field that may hold the arguments of a tool with no schema. Empty if none does."""
    if schema_place(entry)[1] or at(entry, "format.type") in ("text", "grammar"):  # OpenAI's free text
        return ""
    for key, value in entry.items():
        if key not in NEVER_ARGUMENTS and value and _could_be_arguments(key, value):
            return (
                f'tool {entry.get("name")!r} has no schema that the kit knows, and its field "{key[:60]}" '
                'may hold its arguments. Put their JSON Schema under "input_schema", or remove that field.'
            )
    return ""


def unread_arguments(tool: Tool) -> str:
    """Describe an argument that stands outside the schema's `properties`. Empty if there is none."""
    schema = tool.input_schema
    if not isinstance(schema, dict):
        return f"{sketch(schema)} stands in place of a schema." if schema else ""
    if schema.get("properties") or "$ref" in schema:
        return ""
    is_schema = schema.get("type") == "object" or not NESTING.isdisjoint(schema)
    for key, value in schema.items():
        is_keyword = key in (*NESTING, "type", "title", "description", "required", "default") or "$" in key
        if not is_keyword and (isinstance(value, dict) or not is_schema):
            return (
                f'"{key[:60]}" is at the top of the schema, where it is not an argument. '
                'Arguments belong under "properties".'
            )
    return ""


def _could_be_arguments(key: str, value: Any) -> bool:
    if ABOUT_RESULTS.match(key):
        return False
    holds_objects = any(isinstance(each, dict) for each in (value if isinstance(value, list) else [value]))
    return holds_objects or str(value).startswith("{") or bool(ABOUT_ARGUMENTS.search(key))


def _options(entry: JSON) -> JSON:
    """The other fields of an API tool. Unknown ones are kept, so that the checker can report them."""
    return {
        key: value
        for key, value in entry.items()
        if key not in NOT_OPTIONS and value is not None and (key, value) != ("type", "custom")
    }


def sketch(value: Any) -> str:
    """Describe a value in a few words. Only an object's keys are shown, since its values may be secrets."""
    if isinstance(value, dict):
        keys = ", ".join(str(key)[:30] for key in list(value)[:5])
        return f"an object with the keys {keys}" if value else "an empty object"
    kinds = {str: "text", list: "a list", int: "a number", float: "a number"}
    return kinds.get(type(value)) or json.dumps(value)
