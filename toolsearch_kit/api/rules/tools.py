"""Check a request's `tools`, and gather what the other rules need to know about them."""

import json
import re
from dataclasses import replace
from functools import lru_cache
from typing import Any

from toolsearch_kit.api.limits import MAX_DEFERRED_TOOLS, SEARCH_TOOLS
from toolsearch_kit.api.rules.advice import nearest
from toolsearch_kit.api.rules.expected import Expected, Shape, check_fields, check_value
from toolsearch_kit.api.rules.fields import Findings, Place, dict_of, list_of, text_of
from toolsearch_kit.api.rules.schemas import check_examples, check_schema, reference_cycle
from toolsearch_kit.api.rules.strict import check_subset
from toolsearch_kit.api.rules.toolsets import (
    CLIENT_TOOLSETS,
    check_client_toolset,
    check_toolset,
    deferrals,
    family,
)
from toolsearch_kit.api.wire import search_variant
from toolsearch_kit.base.render.html import plural
from toolsearch_kit.base.tool import JSON

MAX_NAME_LENGTH = 128
MAX_REFERENCE_LENGTH = 64
NAME_PATTERN = re.compile(r"^[a-zA-Z0-9_-]{1,128}$")

OPTIONS: dict[str, Expected] = {
    "defer_loading": bool,
    "cache_control": dict,
    "strict": bool,
    "allowed_callers": list,
}
SEARCH_TOOL = Shape({"name": str}, OPTIONS)
CUSTOM_TOOL = Shape(
    {"name": str, "input_schema": object},
    {**OPTIONS, "description": str, "input_examples": list, "eager_input_streaming": bool},
)
BUILT_IN_TOOL = Shape({"name": str}, OPTIONS, closed=False)
SEARCH_TYPES = {search["name"]: search["type"] for search in SEARCH_TOOLS.values()}
CODE_TOOL = "code_execution_20260120"
OTHER_BUILT_IN = re.compile(r"(?!tool_search)\w+_\d{8}")
CLIENT_SEARCH = re.compile(r"^\S*tool|(search|find|load|discover).{0,60}\b(tools|capabilit)", re.IGNORECASE)


class Inventory:
    """The facts about a request's `tools`. It is cached and shared, so rules must not change it."""

    def __init__(self, entries: list[Place]) -> None:
        tools = [entry for entry in entries if isinstance(entry.value, dict)]
        self.types = {tool.kind for tool in tools}
        self.marked = [tool for tool in tools if is_marked(tool)]

        toolsets = [tool for tool in tools if "toolset" in tool.kind]
        self.toolsets = [toolset for toolset in toolsets if toolset.text("mcp_server_name")]  # MCP's only
        # A built-in toolset brings tools that the request does not name.
        self.unlisted = any(toolset.kind != "mcp_toolset" for toolset in toolsets)

        named = [tool for tool in tools if "toolset" not in tool.kind]
        self.positions: dict[str, int] = {}  # where each name first appears
        self.callers: dict[str, list[Any]] = {}  # allowed_callers, where a tool sets it
        for tool in named:
            if (name := tool.text("name")) and tool.position is not None:
                self.positions.setdefault(name, tool.position)
            if callers := list_of(tool.value, "allowed_callers"):
                self.callers[name] = callers
        self.deferred = {tool.text("name") for tool in named if _is_deferred(tool)}
        # The values that defer_loading takes, in toolsets too.
        self.deferrals = set(map(_is_deferred, named)).union(*map(deferrals, toolsets))
        self.search_tools = [tool for tool in named if search_variant(tool.value)]
        self.client_search = any(map(_reads_like_search, named))
        strict = (tool for tool in named if tool.get("strict") is True and "input_schema" in tool.value)
        self.strict_schemas = [_strict_schema(tool.tagged("custom")) for tool in strict]

        self.findings = [finding for entry in entries for finding in check_tool(entry)]
        self.findings += [*_check_conflicts(entries, self.positions), *_check_together(tools, self)]


@lru_cache(maxsize=4)
def read_tools(tools_json: str) -> Inventory:
    """Check the tools and make their inventory. It is cached by their JSON, so any change is seen."""
    entries = []
    for i, entry in enumerate(Place({"tools": json.loads(tools_json)}).each("tools")):
        name = entry.text("name") or (entry / "function").text("name")  # or in OpenAI's form
        entries.append(entry.about(name, i))
    return Inventory(entries)


def is_marked(place: Place) -> bool:
    """Whether a tool, a block or a request has a cache marker."""
    return isinstance(place.get("cache_control"), dict)


def _is_deferred(tool: Place) -> bool:
    return tool.get("defer_loading") is True


def _reads_like_search(tool: Place) -> bool:
    """Whether this is a loaded tool with which Claude may search for tools."""
    words = f"{tool.text('name')} {tool.text('description')}"
    return not _is_deferred(tool) and bool(CLIENT_SEARCH.search(words))


def _strict_schema(tool: Place) -> Place:
    """A tool's schema at the tool's own place, where the API reports what `strict` does not allow."""
    return replace(tool, value=dict_of(tool.value, "input_schema"))


def check_tool(tool: Place) -> Findings:
    kind = tool.get("type")
    if not isinstance(tool.value, dict):
        yield from check_value(tool, dict)
    elif kind in (None, "custom"):
        yield from _check_custom(tool.tagged("custom"))
    elif not isinstance(kind, str):
        yield from check_value(tool / "type", ("custom",))
    elif kind == "mcp_toolset":
        yield from check_toolset(tool.tagged(kind))
    elif kind in CLIENT_TOOLSETS:
        yield from check_client_toolset(tool.tagged(kind))
    elif variant := search_variant(tool.value):
        yield from check_fields(tool.tagged(kind), SEARCH_TOOL)
        name = SEARCH_TOOLS[variant]["name"]
        if tool.value.get("name", name) != name:
            yield (tool.tagged(kind) / "name").breaks("search-tool-name", name=name)
    elif not OTHER_BUILT_IN.fullmatch(kind):
        yield tool.breaks("unknown-type", tag=kind, advice=_to_known_type(tool.value, kind))
    elif "toolset" not in kind:
        yield from check_fields(tool.tagged(kind), BUILT_IN_TOOL)


def _to_known_type(tool: JSON, kind: str) -> str:
    if kind.startswith("tool_search"):
        variant = "regex" if "regex" in kind + text_of(tool, "name") else "bm25"
        return f'Change `type` to `"{SEARCH_TOOLS[variant]["type"]}"`.'
    if {"function", "input_schema", "parameters"} & {*tool}:
        return _to_custom_tool(tool)
    if kind == "namespace":  # OpenAI's group of tools
        return (
            "Move each of its `tools` into the request's `tools`, and keep `defer_loading` where it is set."
        )
    if nearest(kind, ["mcp_toolset"]):
        return 'Change `type` to `"mcp_toolset"`.'
    return (
        "A built-in tool's `type` ends in a date, as in `web_search_20250305`. Copy it from the tool's docs."
    )


def _to_custom_tool(tool: JSON) -> str:
    """The steps from OpenAI's form of a tool, or one with a stray `type`, that lose none of its options."""
    fields = tool | dict_of(tool, "function")
    steps = ["A tool of your own has no `type`, so remove it."]
    if "function" in tool:
        steps.append("Move the fields of `function` up into the tool.")
    if "parameters" in fields:
        steps.append("Rename `parameters` to `input_schema`.")
    if options := [f"`{key}`" for key in CUSTOM_TOOL.optional if key in fields and key != "description"]:
        steps.append(f"Keep {' and '.join(options)}.")
    return " ".join(steps)


def _check_custom(tool: Place) -> Findings:
    if search_type := SEARCH_TYPES.get(tool.text("name")):
        if "input_schema" not in tool.fields:
            advice = f'This is a built-in search tool. Add `"type": "{search_type}"`, and no schema.'
            yield tool.lacks("input_schema", advice)
            return
        if not (dict_of(tool.get("input_schema"), "properties") or tool.get("defer_loading")):
            yield tool.breaks("search-tool-as-custom", type=search_type)
    yield from check_fields(tool, CUSTOM_TOOL)
    yield from _check_callers(tool)
    if tool.get("strict") is True:
        yield from check_subset(_strict_schema(tool))
    if isinstance(name := tool.get("name"), str):
        yield from _check_name(name, tool / "name", deferred=_is_deferred(tool))
    if "input_schema" in tool.fields:
        yield from check_schema(tool / "input_schema")
    if list_of(tool.value, "input_examples"):
        yield from check_examples(tool)


def is_code(caller: Any) -> bool:
    """Whether `caller` is the code execution tool, through which Claude calls tools from a program."""
    return isinstance(caller, str) and caller.startswith("code_execution_")


def _check_callers(tool: Place) -> Findings:
    callers = tool.each("allowed_callers")
    advice = f'Change it to `"direct"`, or to your code execution tool\'s type, such as `"{CODE_TOOL}"`.'
    for caller in callers:
        if caller.value != "direct" and not is_code(caller.value):
            yield caller.should_be(f"'direct' or '{CODE_TOOL}'", advice)
    if any(is_code(caller.value) for caller in callers):
        if reference_cycle((tool / "input_schema").fields):
            yield (tool / "input_schema").breaks("recursive-from-code")
        if tool.get("strict") is True:
            yield (tool / "strict").breaks("option-with-code", option="strict")


def _check_name(name: str, place: Place, *, deferred: bool) -> Findings:
    if len(name) > MAX_NAME_LENGTH:
        yield place.breaks("name-length", length=len(name))
    elif not NAME_PATTERN.fullmatch(name):
        yield place.breaks("name-pattern")
    elif len(name) > MAX_REFERENCE_LENGTH and deferred:
        yield place.breaks("long-deferred-name")


def _check_conflicts(entries: list[Place], positions: dict[str, int]) -> Findings:
    """Find the names that are taken twice. A client toolset takes the name of its family."""
    seen = set()
    for tool in entries:
        kind, first = tool.kind, positions.get(tool.text("name"), tool.position)
        if kind in CLIENT_TOOLSETS and kind in seen:
            yield tool.breaks("toolset-conflict", name=family(kind))
        elif "toolset" not in kind and first != tool.position:
            yield (tool / "name").breaks("duplicate-name", first=first)
        seen.add(kind)
    for name in (family(kind) for kind in CLIENT_TOOLSETS if kind in seen):
        if name in positions:
            yield (entries[positions[name]] / "name").breaks("toolset-conflict", name=name)


def _check_together(tools: list[Place], inventory: Inventory) -> Findings:
    """Apply the rules that concern the list as a whole."""
    everything = Place() / "tools"
    for tool in filter(_is_deferred, inventory.marked):
        yield (tool / "cache_control").breaks("deferred-cache-marker", name=tool.text("name"))
    hidden = [tool / "defer_loading" for tool in inventory.search_tools if _is_deferred(tool)]
    if inventory.deferrals == {True}:
        yield (hidden[0] if hidden else everything).breaks("all-deferred")
    else:
        yield from (place.breaks("search-tool-deferred") for place in hidden)
    if inventory.search_tools and True not in inventory.deferrals:
        yield everything.breaks("nothing-deferred")
    if len(inventory.deferred) > MAX_DEFERRED_TOOLS:
        yield everything.breaks("too-many-deferred", count=f"{len(inventory.deferred):,}")
    if older := sum("/draft-0" in text_of(tool.get("input_schema"), "$schema") for tool in tools):
        yield everything.breaks("older-draft", count=plural(older, "tool"))
