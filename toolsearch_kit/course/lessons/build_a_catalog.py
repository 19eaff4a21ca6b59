"""Lesson 01: defining, deferring and namespacing tools."""

import json
from collections.abc import Callable
from copy import deepcopy
from typing import Any

from toolsearch_kit.api.limits import SEARCH_TOOLS
from toolsearch_kit.api.wire import search_variant
from toolsearch_kit.base.tool import JSON
from toolsearch_kit.course.exercises.exercise import Wrong, exercise
from toolsearch_kit.course.exercises.prediction import Prediction
from toolsearch_kit.course.exercises.sending import request_with, send, sending
from toolsearch_kit.course.lessons.slips import IN_A_REQUEST
from toolsearch_kit.tools.catalog.catalog import Catalog
from toolsearch_kit.tools.catalog.sample import sample_catalog

what_a_request_carries = Prediction(
    "You defer all but three of these tools. How many definitions does your request contain?",
    {
        "Three": "That is how many Claude reads at first. But the server has to search something.",
        "Three, and the names of the rest": "The server searches descriptions and arguments too.",
        "✓ All of them": "The server searches what you send, so every request contains them all.",
    },
)


PUNCTURE_CALLS: tuple[tuple[JSON, bool, str], ...] = (
    ({"bike_id": "B-17", "wheel": "rear"}, True, "This call should be valid. Both arguments are strings."),
    ({"bike_id": "B-17", "wheel": "front"}, True, "This call should be valid: `front` is a wheel too."),
    ({"bike_id": "B-17"}, True, "`wheel` is optional, so leave it out of `required`."),
    ({"wheel": "front"}, False, "A call without `bike_id` should be invalid. List it in `required`."),
    ({"bike_id": 17}, False, "`bike_id` is a string, so give it a `type`."),
    (
        {"bike_id": "B-17", "wheel": "spare"},
        False,
        "Only two wheels exist. An `enum` lists the values allowed.",
    ),
)


@exercise(
    expects=dict,
    hints=(
        "Copy the shape of `track_delivery` above: each argument is an entry of `properties`.",
        'An argument looks like `{"type": "string", "description": "…"}`. An `"enum"` limits its values.',
    ),
    solution="""
        tool = {
            "name": "report_puncture",
            "description": "Report a flat tyre on a courier's bike, so that a mechanic is sent.",
            "input_schema": {
                "type": "object",
                "properties": {
                    "bike_id": {"type": "string", "description": "The number on the bike's frame."},
                    "wheel": {"type": "string", "enum": ["front", "rear"], "description": "Which is flat."},
                },
                "required": ["bike_id"],
            },
        }
    """,
    why="A definition has two readers. Claude needs the schema to call the tool, "
    "and the search needs its words to find it.",
)
def define_a_tool(tool: JSON) -> None:
    send(request_with(tools=[SEARCH_TOOLS["bm25"], tool]))
    try:
        json.dumps(tool)
    except TypeError as error:
        raise Wrong("Use only lists, dicts and plain values. JSON has no sets.", yours=str(error)) from None
    if tool.get("name") != "report_puncture":
        raise Wrong("Keep the tool's name.", yours=tool.get("name"), expected="report_puncture")
    from jsonschema import Draft202012Validator  # slow to import
    from referencing import Registry

    schema = Draft202012Validator(tool["input_schema"], registry=Registry())  # which fetches no $ref
    for call, valid, message in PUNCTURE_CALLS:
        if schema.is_valid(call) != valid:
            raise Wrong(message, given=call)
    catalog = sample_catalog().add(tool)
    found = catalog.search("flat tyre").names + catalog.search("flat tire").names
    if tool["name"] not in found:
        raise Wrong(
            "The schema is right, but “flat tyre” misses the tool. Describe it in a rider's words.",
            yours=tool.get("description"),
        )


@exercise(
    hints=(
        "Start a list with `search_tool`, then add every definition. None is left out.",
        '`{**definition, "defer_loading": True}` is a deferred copy, for a name not in `keep_loaded`.',
    ),
    solution="""
        def with_tool_search(definitions, keep_loaded):
            tools = [{"type": "tool_search_tool_bm25_20251119", "name": "tool_search_tool_bm25"}]
            for definition in definitions:
                deferred = definition["name"] not in keep_loaded
                tools.append({**definition, "defer_loading": deferred})
            return tools
    """,
    why="Tool search needs only this: one more tool, and one flag on the others. "
    "`catalog.to_tools(keep_loaded=...)` does the same.",
    slips=IN_A_REQUEST,
)
def defer_by_hand(with_tool_search: Callable[[list[JSON], list[str]], Any]) -> None:
    for server, count in (("splunk", 2), ("sentry", 0), ("jira", 3)):
        catalog = Catalog(sample_catalog().servers[server].tools[:4])
        kept, definitions = catalog.names[4 - count :], catalog.to_tools(search=None)
        tools = with_tool_search(definitions, list(kept))
        if not isinstance(tools, list) or not all(isinstance(tool, dict) for tool in tools):
            raise Wrong("Return a list of dicts: the request's `tools`.", yours=tools)
        with sending(request_with(tools=tools)):
            _judge_search_tool([tool for tool in tools if search_variant(tool)])
            _judge_deferral([tool for tool in tools if not search_variant(tool)], catalog, kept)
        if definitions != catalog.to_tools(search=None):
            raise Wrong(
                "You changed the caller's definitions, so later requests would get the flags too. "
                "Build a new list of copies."
            )


def _judge_search_tool(found: list[JSON]) -> None:
    if len(found) != 1:
        raise Wrong(
            "The list needs one search tool, or Claude cannot find the rest.",
            yours=found,
            expected=SEARCH_TOOLS["bm25"],
        )
    if found[0].get("defer_loading"):
        raise Wrong("Never defer the search tool: nothing would be left to find it with.", yours=found[0])


def _judge_deferral(tools: list[JSON], catalog: Catalog, kept: list[str]) -> None:
    names = [str(tool.get("name")) for tool in tools]
    if sorted(names) != sorted(catalog.names):
        raise Wrong(
            "Send each tool once, deferred or not. The server can only search what the request contains.",
            yours=names,
            expected=catalog.names,
        )
    for tool in tools:
        if {key: value for key, value in tool.items() if key != "defer_loading"} != catalog[
            tool["name"]
        ].definition():
            raise Wrong("Send the whole definition, with only `defer_loading` added.", yours=list(tool))
        if not isinstance(tool.get("defer_loading", False), bool):
            raise Wrong("`defer_loading` is `True` or `False`.", yours=tool["defer_loading"])
    loaded = [tool["name"] for tool in tools if not tool.get("defer_loading")]
    if set(loaded) != set(kept):
        raise Wrong(
            "The wrong tools stay loaded. Set `defer_loading` on those that are not in `keep_loaded`.",
            given={"keep_loaded": kept},
            yours=loaded,
            expected=kept,
        )


BY_WORD = {"type": "object", "properties": {"word": {"type": "string"}}}
SERVERS: dict[str, list[JSON]] = {
    "mail": [
        {"name": "search", "description": "Find an email.", "inputSchema": BY_WORD},
        {"name": "sync", "inputSchema": {"type": "object"}, "annotations": {"idempotentHint": True}},
    ],
    "wiki": [{"name": "search", "description": "Find a page.", "inputSchema": BY_WORD}],
}


@exercise(
    hints=(
        "Loop over `servers.items()`, then over each server's tools. Build a new dict for each tool.",
        'A definition has `"name"`, `"description"` and `"input_schema"`, and no other field of MCP.',
    ),
    solution="""
        def definitions_of(servers):
            return [
                {
                    "name": f"{server}_{tool['name']}",
                    "description": tool.get("description", ""),
                    "input_schema": tool["inputSchema"],
                }
                for server, tools in servers.items()
                for tool in tools
            ]
    """,
    why="A namespace keeps each name unique, and tells both Claude and the search whose tool it is. "
    "When Claude calls the tool, remove the namespace again: the server does not know it.",
    slips={
        "KeyError: 'description'": 'An MCP tool may have no description. Use `tool.get("description", "")`.',
        "KeyError: 'input_schema'": "MCP calls it `inputSchema`. Only the API calls it `input_schema`.",
        "values to unpack|string indices": "`servers` maps each name to a list of tools. Loop over "
        "`servers.items()`, then over each list.",
        **IN_A_REQUEST,
    },
)
def convert_mcp_tools(definitions_of: Callable[[dict[str, list[JSON]]], Any]) -> None:
    yours = definitions_of(deepcopy(SERVERS))
    if not isinstance(yours, list) or not all(isinstance(tool, dict) for tool in yours):
        raise Wrong("Return one flat list of dicts, with the tools of every server.", yours=yours)
    expected = {f"{server}_{tool['name']}": tool for server, tools in SERVERS.items() for tool in tools}
    with sending(request_with(tools=[*yours, SEARCH_TOOLS["bm25"]])):  # so the answer may defer its tools
        names = sorted(str(tool.get("name")) for tool in yours)
        if names != sorted(expected):
            message = "Return every tool once, and start its name with its server's name and `_`."
            raise Wrong(message, yours=names, expected=sorted(expected))
        for tool in yours:
            _judge_conversion(tool, expected[tool["name"]])


def _judge_conversion(tool: JSON, listed: JSON) -> None:
    if tool.get("input_schema") != listed["inputSchema"]:
        raise Wrong("MCP's `inputSchema` is the API's `input_schema`. Pass it on whole.", yours=tool)
    if tool.keys() & {"inputSchema", "annotations"}:
        raise Wrong("The API refuses MCP's own fields. Copy only the three of a definition.", yours=tool)
    if not isinstance(description := tool.get("description", ""), str):
        raise Wrong('A description is text. If a tool has none, leave the key out or use `""`.', yours=tool)
    if listed.get("description", "") not in description:
        raise Wrong("Keep the description: Claude and the search both read it.", yours=tool)
