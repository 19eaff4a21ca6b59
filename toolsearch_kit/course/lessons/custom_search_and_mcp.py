"""Lesson 08: a search tool of your own, and MCP toolsets."""

from collections.abc import Callable
from copy import deepcopy
from typing import Any

from toolsearch_kit.api.toolset import resolve_toolset
from toolsearch_kit.api.wire import plain
from toolsearch_kit.base.tool import JSON
from toolsearch_kit.course.exercises.exercise import Wrong, exercise
from toolsearch_kit.course.exercises.prediction import Prediction
from toolsearch_kit.course.exercises.sending import followed_by, request_with, send, sending
from toolsearch_kit.course.lessons import wire_blocks as wire
from toolsearch_kit.course.lessons.slips import IN_A_RESPONSE
from toolsearch_kit.offline.emulator.script import Call, Pass, Say
from toolsearch_kit.tools.catalog.catalog import Catalog
from toolsearch_kit.tools.catalog.sample import sample_catalog

a_note_beside_references = Prediction(
    "Your `tool_result` holds two references and a text block, “Prefer the first”. What happens?",
    {
        "✓ The request is refused": "A result that holds references can hold nothing else, "
        "though the SDK's types allow it.",
        "Claude gets the tools and the note": "The SDK's types allow it, but the API answers with a 400.",
        "Claude gets the tools, and the note is dropped": "Nothing is dropped. The whole "
        "request fails with a 400.",
    },
)

a_server_defers_itself = Prediction(
    "You write an MCP server and put `defer_loading: true` on each of its tools. Are they deferred?",
    {
        "Yes, in every client": "MCP has no such field, so a client has no reason to look for it.",
        "✓ No": "`defer_loading` belongs to the Messages API, so the code that writes the request decides.",
        "Only through the MCP connector": "The connector reads the flag from your "
        "request, not from the server.",
    },
)

FIND_TOOLS = {
    "name": "find_tools",
    "description": "Search for tools.",
    "input_schema": {"type": "object", "properties": {"query": {"type": "string"}}, "required": ["query"]},
}
FOUND = {"weather": ["get_weather_data", "plan_route"], "shifts": ["list_shifts"], "sourdough": []}


def _blocks(value: Any) -> list[JSON]:
    blocks = plain(value)
    if not isinstance(blocks, list) or not all(isinstance(block, dict) for block in blocks):
        raise Wrong("Return a list of blocks: the `content` of the next user message.", yours=value)
    return blocks


def _result_of(call: Any, blocks: list[JSON]) -> Any:
    for block in blocks:
        if block.get("type") == "tool_result" and block.get("tool_use_id") == call.id:
            return block.get("content")
    raise Wrong("Each `tool_use` block needs a `tool_result` with its id in `tool_use_id`.", yours=blocks)


def _judge_references(content: Any, names: list[str]) -> None:
    parts = [part for part in content if isinstance(part, dict)] if isinstance(content, list) else []
    references = [part for part in parts if part.get("type") == "tool_reference"]
    if not names:
        if content and not references:
            return
        message = "When nothing matches, say so in plain text, so that Claude can try other words."
    elif not references:
        message = "Plain names or definitions load nothing. Return a `tool_reference` block for each tool."
    elif len(references) < len(content):
        message = "A result that holds references can hold nothing else."
    elif any("tool_name" not in reference for reference in references):
        message = "A reference names its tool under `tool_name`."
    elif [reference["tool_name"] for reference in references] != names:
        message = "Refer to each tool that the search found, in the same order."
    else:
        return
    raise Wrong(message, given={"found": names}, yours=content)


@exercise(
    hints=(
        'When `block.name == "find_tools"`, get the names from `search(block.input["query"])`. '
        "Any other block goes to `run_tool(block.name, block.input)`.",
        'A search\'s content is `[{"type": "tool_reference", "tool_name": '
        "name} for name in names]`, or a sentence if that list is empty.",
    ),
    solution="""
        def answer_calls(response, search, run_tool):
            results = []
            for block in response.content:
                if block.type != "tool_use":
                    continue
                if block.name == "find_tools":
                    names = search(block.input["query"])
                    references = [{"type": "tool_reference", "tool_name": name} for name in names]
                    content = references or "No tool matches. Try other words."
                else:
                    content = run_tool(block.name, block.input)
                results.append({"type": "tool_result", "tool_use_id": block.id, "content": content})
            return results
    """,
    why="The check ran a whole conversation with your code, through the SDK. "
    "To the loop, a search is one more tool. "
    "Only its result differs: references, which the API expands.",
    slips=IN_A_RESPONSE,
)
def return_references(answer_calls: Callable[..., Any]) -> None:
    def run_tool(name: str, arguments: JSON) -> str:
        if name == "find_tools":
            raise Wrong("`run_tool` does not know `find_tools`. Answer that one with `search`.")
        return f"{name} ran with {arguments}"

    def search(query: Any) -> list[str]:
        if not isinstance(query, str) or query not in FOUND:
            raise Wrong('Call `search` only for `find_tools`, with `block.input["query"]`.', yours=query)
        return list(FOUND[query])

    passes: tuple[Pass, ...] = (
        [Say("Let me look."), Call("find_tools", {"query": "weather"})],
        [Call("get_weather_data", {"location": "Leeds"}), Call("find_tools", {"query": "shifts"})],
        [Call("find_tools", {"query": "sourdough"})],
    )
    request = request_with(tools=sample_catalog().servers["dispatch"].to_tools(search=FIND_TOOLS))
    for steps in passes:
        response = send(request, [steps])
        blocks = _blocks(answer_calls(deepcopy(response), search, run_tool))
        with sending(request := followed_by(request, response, blocks)):
            for call in (block for block in response.content if block.type == "tool_use"):
                content = _result_of(call, blocks)
                if call.name == "find_tools":
                    _judge_references(content, FOUND[call.input["query"]])
                elif content not in (ran := run_tool(call.name, call.input), [wire.text(ran)]):
                    message = "Answer any other call with what `run_tool` returns."
                    raise Wrong(message, yours=content, expected=ran)


@exercise(
    hints=(
        "`catalog.search(query)` returns five tools. "
        "If you filter those, what is left when all five are forbidden?",
        "Ask for the whole ranking with `limit=len(catalog)`, keep the "
        "allowed names, and only then cut to five.",
    ),
    solution="""
        def search_allowed(catalog, allowed, query):
            ranking = catalog.search(query, limit=len(catalog)).names
            return [name for name in ranking if name in allowed][:5]
    """,
    why="Filter first and cut second, so that forbidden tools take none of the five places. "
    "But hiding a tool does not protect it. Check the permission again when it is called.",
    slips={"SearchResult": "A search returns a result, not a list. Its names are in `.names`."},
)
def search_within_a_role(search_allowed: Callable[[Catalog, set[str], str], Any]) -> None:
    catalog = sample_catalog()
    for server, query in (("jira", "create an issue"), ("grafana", "list issues"), ("slack", "sourdough")):
        own = catalog.servers[server]
        yours = search_allowed(catalog, set(own.names), query)
        if not isinstance(yours, list | tuple) or not all(isinstance(name, str) for name in yours):
            raise Wrong("Return a list of names. A search result has them in `.names`.", yours=yours)
        expected = [name for name in catalog.search(query, limit=len(catalog)).names if name in own][:5]
        if list(yours) in (expected, own.search(query).names):  # or searching only the allowed tools
            continue
        if not set(yours) <= set(own.names):
            message = "That returns a tool that is not in `allowed`."
        elif len(yours) > 5:
            message = "Return five at most: each one is loaded into the context."
        elif len(yours) < len(expected):
            message = "Forbidden tools took some of the five places. Filter the whole ranking, then cut it."
            if not yours:
                message += " Or the search failed, and its `.error` says so: `limit` is from 1 to 10,000."
        else:
            message = "Return the best matches for the query, the best first."
        given = {"query": query, "allowed": f"the {server} tools"}
        raise Wrong(message, given=given, yours=yours, expected=expected)


MCP_BETA = "mcp-client-2025-11-20"
MISPLACED = {
    "deferred": "Every tool that you were not told about should be deferred. Set that in `default_config`.",
    "loaded": "A busy tool should be loaded. Set `defer_loading` to `False` in its entry of `configs`.",
    "disabled": "A blocked tool should be disabled. A deferred one can still be found and called.",
}


@exercise(
    hints=(
        "You are not told the server's other tools, so defer them in `default_config`.",
        '`configs` maps a name to its exceptions: `{"defer_loading": '
        'False}` for a busy tool, `{"enabled": False}` for a blocked one.',
    ),
    solution="""
        def toolset_for(server, busy, blocked):
            configs = {name: {"defer_loading": False} for name in busy}
            configs |= {name: {"enabled": False} for name in blocked}
            return {
                "type": "mcp_toolset",
                "mcp_server_name": server,
                "default_config": {"defer_loading": True},
                "configs": configs,
            }
    """,
    why="The default covers every tool that you do not name, even one that the server adds next week. "
    "`configs` holds only the exceptions.",
    slips={
        "unhashable type: 'list'": "`busy` and `blocked` are lists. `configs` needs one entry for each name."
    },
)
def configure_a_toolset(toolset_for: Callable[[str, list[str], list[str]], Any]) -> None:
    for server, busy, blocked in (
        ("postgres", ["run_query"], ["drop_table", "apply_migration"]),
        ("calendar", ["list_events", "create_event"], []),
    ):
        toolset = toolset_for(server, list(busy), list(blocked))
        servers = [{"type": "url", "name": server, "url": "https://example.com/mcp"}]
        with sending(request_with(tools=[wire.BM25, toolset], mcp_servers=servers, betas=[MCP_BETA])):
            _judge_toolset(toolset, server, busy, blocked)


def _judge_toolset(toolset: Any, server: str, busy: list[str], blocked: list[str]) -> None:
    given = {"server": server, "busy": busy, "blocked": blocked}
    wanted = (
        {"any_other_tool": "deferred"} | dict.fromkeys(busy, "loaded") | dict.fromkeys(blocked, "disabled")
    )
    try:
        resolved = resolve_toolset(toolset, wanted)
    except ValueError as error:
        raise Wrong(str(error), yours=toolset) from None
    if toolset["mcp_server_name"] != server:
        raise Wrong("Name the server that you are given.", given=given, yours=toolset)
    if resolved.unknown:
        message = "`configs` names an unknown tool, which the API ignores. Use the names as given."
        raise Wrong(message, given=given, yours=resolved.unknown)
    for name, state, reason in resolved.tools:
        if state != wanted[name]:
            raise Wrong(MISPLACED[wanted[name]], given=given, yours=f"{name} is {state}: {reason}")
