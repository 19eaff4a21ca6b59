"""A catalog's tools as Claude Code holds them: named `mcp__server__tool`, some changed, some left out.

Measured on `MEASURED_VERSION` of offline/agent/rules.py. tests/real_client checks each rule.
"""

import re
import weakref
from collections.abc import Collection, Iterator
from dataclasses import replace
from difflib import get_close_matches
from typing import Any, NamedTuple

from toolsearch_kit.api.rules.metaschema import schema_problem
from toolsearch_kit.api.rules.schemas import KEY_PATTERN
from toolsearch_kit.api.rules.tools import MAX_NAME_LENGTH
from toolsearch_kit.base.names import cleaned, full_name, raw_full_name, server_and_name
from toolsearch_kit.base.tool import JSON, Tool
from toolsearch_kit.tools.catalog.catalog import Catalog, require_catalog
from toolsearch_kit.tools.repair.schema_root import UNIONS, flatten

TEXT_LIMIT = 4096  # characters that are read of a description, a search hint or a server's instructions
PROVIDED = re.compile(
    r"plugin_.+_.+|claude_ai_.+"  # the servers of plugins, and the connectors of claude.ai
    r"|claude-in-chrome|computer-use|workspace"  # Claude Code's own
    r"|Claude_.+|ccd_.+|mcp-registry|scheduled-tasks"  # the desktop app's own
)


class Change(NamedTuple):
    """What Claude Code does with the catalog's `tool`, whose full name is `name`. `fix` may be empty."""

    tool: Tool
    name: str
    left_out: bool
    what: str
    fix: str = ""


class Admitted(NamedTuple):
    """The `tools` that Claude can use, and the catalog's own tool behind each, both by full name."""

    tools: dict[str, Tool]
    sources: dict[str, Tool]
    changes: tuple[Change, ...]


def on_server(tool: Tool) -> Tool:
    """The tool as its MCP server lists it. A catalog that holds no schema stands for no arguments."""
    server, name = server_and_name(tool)
    schema = {"type": "object"} if tool.input_schema is None else tool.input_schema
    return replace(tool, name=name, server=server, input_schema=schema, options={})


def has_entry(server: str) -> bool:
    """Whether the user defines this server, and so has an entry in which to mark it or remove it."""
    return bool(server) and not PROVIDED.fullmatch(cleaned(server))


def mcp_tools(catalog: Catalog) -> dict[str, Tool]:
    """The tools that Claude can use, by full name. Each has a server, and the name that it has there."""
    return dict(admitted(catalog).tools)


def changes(catalog: Catalog) -> tuple[Change, ...]:
    """Each tool that Claude Code leaves out or changes. The user sees no error for any of them."""
    return admitted(catalog).changes


_remembered: dict[int, Admitted] = {}


def admitted(catalog: Catalog) -> Admitted:
    """Checking every schema is slow, and panels ask at each key press. So a catalog is checked once."""
    require_catalog(catalog, "This")
    if id(catalog) not in _remembered:
        _remembered[id(catalog)] = _admit(catalog)
        weakref.finalize(catalog, _remembered.pop, id(catalog))
    return _remembered[id(catalog)]


def _admit(catalog: Catalog) -> Admitted:
    tools: dict[str, Tool] = {}
    sources, found = {}, []
    for given in catalog:
        tool, name = on_server(given), full_name(given)
        if fault := _fault(name, tool.input_schema, tools):
            found.append(Change(given, name, True, *fault))
            continue
        found += [Change(given, name, False, *change) for change in _changes(given, tool, name)]
        sources[name] = given
        tools[name] = replace(
            tool,
            description=tool.description[:TEXT_LIMIT],
            search_hint=" ".join(tool.search_hint.split())[:TEXT_LIMIT],
            input_schema=_flat(tool.input_schema),
        )
    return Admitted(tools, sources, tuple(found))


def _flat(schema: JSON) -> JSON:
    """A top-level union becomes one object, without the arguments whose names the API refuses."""
    if any(keyword in schema for keyword in UNIONS) and not schema_problem(schema):
        flatten(schema)
        schema["properties"] = {k: v for k, v in schema["properties"].items() if KEY_PATTERN.fullmatch(k)}
    return schema


def _fault(name: str, schema: Any, taken: Collection[str]) -> tuple[str, str] | None:
    """Why a tool is left out, and the fix."""
    if not isinstance(schema, dict) or schema.get("type") != "object":
        return "Its schema is not of type `object`.", 'Give the schema `"type": "object"`.'
    if len(name) > MAX_NAME_LENGTH:
        return f"Its full name is over {MAX_NAME_LENGTH} characters.", "Shorten its name or the server's."
    if name in taken:
        return "An earlier tool has the same full name.", "Rename one of them, or remove the copy."
    arguments = _flat(schema).get("properties")
    if isinstance(arguments, dict) and (bad := [key for key in arguments if not KEY_PATTERN.fullmatch(key)]):
        fix = "Rename it, with at most 64 letters, digits, `_`, `.` and `-`."
        return f"The API refuses the argument name `{bad[0]}`.", fix
    if _is_checked(schema) and (problem := schema_problem(schema)):
        return f"Its schema is not valid: {problem}.", "Make it valid JSON Schema 2020-12."
    return None


def _is_checked(schema: JSON) -> bool:
    """Claude Code does not check a schema that says it follows an older draft."""
    return "2020-12" in str(schema.get("$schema", "2020-12"))


def _changes(given: Tool, tool: Tool, name: str) -> Iterator[tuple[str, str]]:
    schema = tool.input_schema
    if name != raw_full_name(given):
        yield "`_` replaces each character that a name cannot hold.", "Use the new name in permission rules."
    if any(keyword in schema for keyword in UNIONS):
        yield "The choices at the top of its schema are merged into one object.", ""
    if len(tool.description) > TEXT_LIMIT:
        yield f"Search reads only {TEXT_LIMIT:,} characters of its description.", "Put the key words first."
    if given.input_schema is None:
        yield "The catalog has no schema for it.", "Check that its server sends one, or it is left out."
    if problem := schema_problem(schema):
        what = (
            f"Its schema is not valid: {problem}. It names an older draft, so it is sent unchecked. "
            "The API may refuse it, and Claude Code then sends the tool again without its arguments."
        )
        yield what, "Make it valid JSON Schema 2020-12."


def require(name: str, known: Collection[str], kind: str) -> None:
    """Refuse a name that is not among `known`, and offer the nearest that are."""
    if name not in known:
        nearest = get_close_matches(str(name), known) or list(known)[:10]
        raise ValueError(f"Unknown {kind} {name!r}. Try: {', '.join(nearest) or 'there are none'}.")


def require_all(names: Collection[str], known: Collection[str], kind: str) -> frozenset[str]:
    """`names` (or one name), each checked to be among `known`."""
    listed = [names] if isinstance(names, str) else list(names)
    for name in listed:
        require(name, known, kind)
    return frozenset(listed)
