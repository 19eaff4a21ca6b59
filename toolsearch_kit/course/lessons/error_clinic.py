"""Lesson 06: code that avoids the documented 400s, and notices a failed search inside a 200."""

from collections.abc import Callable
from copy import deepcopy
from typing import Any

from toolsearch_kit.api.models import DEFAULT_MODEL
from toolsearch_kit.base.tool import JSON
from toolsearch_kit.course.exercises.exercise import Wrong, exercise
from toolsearch_kit.course.exercises.sending import send, sending
from toolsearch_kit.course.lessons import wire_blocks as wire
from toolsearch_kit.course.lessons.clinic.refusals import STRICT_MODEL, after_finding
from toolsearch_kit.course.lessons.slips import IN_A_REQUEST, IN_A_RESPONSE
from toolsearch_kit.offline.emulator.script import Say, Search

REQUEST = wire.request([wire.BM25, wire.tool("clock"), wire.deferred("rain")])


def _tools(answer: Any) -> list[JSON]:
    if not isinstance(answer, list) or not all(isinstance(tool, dict) for tool in answer):
        raise Wrong("Return a list of dicts: the request's `tools`.", yours=answer)
    return answer


def _names(tools: list[JSON], having: str = "name") -> list[Any]:
    return [tool.get("name") for tool in tools if tool.get(having)]


@exercise(
    hints=(
        "Only a built-in tool has a `type` such as `tool_search_tool_regex_20251119`. Yours may have none.",
        'Use `tool.get("type", "").startswith("tool_search")`, and defer when that is false.',
    ),
    solution="""
        def defer_all(tools):
            fixed = []
            for tool in tools:
                is_search = tool.get("type", "").startswith("tool_search")
                fixed.append({**tool, "defer_loading": not is_search})
            return fixed
    """,
    why="Identify the search tool by its `type`, "
    "not by its place in the list or by the word “search” in a name.",
    slips={
        "KeyError: 'type'|'NoneType'": 'Your own tools may have no `type`. Use `tool.get("type", "")`.',
        **IN_A_REQUEST,
    },
)
def spare_the_search_tool(defer_all: Callable[[list[JSON]], Any]) -> None:
    for search, place in ((wire.BM25, 0), (wire.REGEX, 2)):
        given = [
            wire.tool("search_riders", description="Find a rider."),
            wire.tool("plan_route", type="custom"),
        ]
        given.insert(place, search)
        tools = _tools(defer_all(deepcopy(given)))
        loaded = [tool.get("name") for tool in tools if not tool.get("defer_loading")]
        with sending(wire.request(tools)):
            if len(tools) != len(given) or any(
                _flagless(tool) not in map(_flagless, tools) for tool in given
            ):
                message = "Return each tool that you were given, once. Change only its `defer_loading`."
                raise Wrong(message, given=given, yours=tools)
            if search["name"] not in loaded:
                message = "The search tool is still deferred. It can be either variant, anywhere in the list."
                raise Wrong(message, given=_names(given), yours=loaded)
            if loaded != [search["name"]]:
                message = "One of your own tools stays loaded. Check how `type` begins."
                raise Wrong(message, given=given, yours=loaded, expected=[search["name"]])


def _flagless(tool: JSON) -> JSON:
    return {key: value for key, value in tool.items() if key != "defer_loading"}


CURRENT = [wire.BM25, wire.deferred("route", description="Plan a route.")]
ARCHIVE = {name: wire.deferred(name, description=f"Use the {name}.") for name in ("atlas", "fax", "telex")}
LOST = wire.deferred("pager", description="Use the pager.")  # it is not in the archive


@exercise(
    hints=(
        "Collect the names in `tools`. Each referenced name that is not among them needs a definition.",
        "A name can be referenced twice, but may be defined only once. Subtract one `set` from another.",
        '`archive.get(name, {"name": name, **stub})` is the original definition, or else a stub.',
    ),
    solution="""
        def with_retired(tools, referenced, archive):
            stub = {"description": "Retired.", "input_schema": {"type": "object"}, "defer_loading": True}
            missing = set(referenced) - {tool["name"] for tool in tools}
            return tools + [archive.get(name, {"name": name, **stub}) for name in sorted(missing)]
    """,
    why="A reference needs a definition with its name. The original one keeps the history the same, so the "
    "thinking in it stays valid. If a model refuses a stub, also remove the history's `thinking` blocks.",
    slips={
        "KeyError: 'pager'": "`archive` does not have every tool. Send a stub for one that it lacks.",
        **IN_A_REQUEST,
    },
)
def stub_retired_tools(with_retired: Callable[[list[JSON], list[str], dict[str, JSON]], Any]) -> None:
    for referenced in (["atlas"], ["route", "fax", "pager", "fax"], []):
        tools = _tools(with_retired(deepcopy(CURRENT), list(referenced), deepcopy(ARCHIVE)))
        model = DEFAULT_MODEL if LOST["name"] in referenced else STRICT_MODEL
        request = after_finding(referenced, [*CURRENT, *ARCHIVE.values(), LOST], model)
        with sending(request | {"tools": tools}):
            _judge_retired(tools, referenced)


def _judge_retired(tools: list[JSON], referenced: list[str]) -> None:
    names, expected = _names(tools), list(dict.fromkeys([*_names(CURRENT), *referenced]))
    if len(names) < len(tools):
        message = "A stub needs the `name` of the tool that it replaces."
    elif any(tool not in tools for tool in CURRENT):
        message = "Keep the tools that you were given, unchanged."
    elif len(names) > len(set(names)):
        message = "Names must be unique. Add each missing tool once, and no tool that is already there."
    elif set(names) != set(expected):
        message = "Add a definition for each referenced name that is missing, and no others."
    elif len(_names(tools, "defer_loading")) < len(tools) - 1:
        message = "Defer the tools that you add. A loaded one changes the prefix, so the cache is lost."
    elif any(ARCHIVE[name] not in tools for name in referenced if name in ARCHIVE):
        message = (
            "Use the original definition if `archive` has it. A stub changes what Claude read before it "
            f"thought, and `{STRICT_MODEL}` refuses that."
        )
    else:
        return
    raise Wrong(message, given={"referenced": referenced}, yours=names, expected=expected)


@exercise(
    hints=(
        "Deferred and loaded tools can come in any order, and a tool without `defer_loading` is loaded.",
        'List the tools for which `not tool.get("defer_loading")`, and take the last.',
    ),
    solution="""
        def tool_to_mark(tools):
            loaded = [tool for tool in tools if not tool.get("defer_loading")]
            return loaded[-1]["name"]
    """,
    why="Deferred tools are not in the cached prefix, so the definitions end at the last loaded tool.",
    slips=IN_A_REQUEST,
)
def place_the_cache_marker(tool_to_mark: Callable[[list[JSON]], Any]) -> None:
    rain, route = wire.deferred("rain"), wire.deferred("route")
    for tools, expected in (
        ([wire.BM25, wire.tool("clock"), rain, route], "clock"),
        ([wire.BM25, rain, wire.tool("pager", defer_loading=False), route], "pager"),
        ([wire.tool("clock"), rain, wire.REGEX, route], wire.REGEX["name"]),
    ):
        yours = tool_to_mark(deepcopy(tools))
        marked = [tool | {"cache_control": wire.MARKER} if tool["name"] == yours else tool for tool in tools]
        with sending(wire.request(marked)):
            if yours == expected:
                continue
            if yours in _names(tools, "defer_loading"):
                message = "That tool is deferred, so a marker on it is a 400."
            elif yours in _names(tools):
                message = "A later tool is loaded too, and it would not be cached. The search tool counts."
            else:
                message = "Return the name of one of the tools."
            flags = {tool["name"]: tool.get("defer_loading", "not set") for tool in tools}
            raise Wrong(message, given={"defer_loading": flags}, yours=yours, expected=expected)


FINDS, DOWN = Search("rain"), Search("rain", error="unavailable")
AFTER_SEARCHES: tuple[tuple[list[Search], str, str], ...] = (
    ([FINDS], "carry on", "This search succeeded."),
    ([DOWN], "retry", "This search failed, as its `.type` shows. An outage ends after a while."),
    ([Search("rain", error="too_many_requests")], "retry", "A rate limit ends after a while."),
    ([Search("rain " * 101)], "reword", "Waiting does not help: an invalid search always fails."),
    (
        [Search("rain", error="execution_time_exceeded")],
        "reword",
        "A search that is too slow has to be simpler.",
    ),
    ([Search("snow")], "carry on", "An empty result is not an error."),
    ([DOWN, FINDS], "carry on", "Claude searched again, and that worked. Only the last search counts."),
    ([FINDS, DOWN], "retry", "The second search failed. Only the last search counts."),
    ([], "carry on", "Claude did not search at all."),
)


@exercise(
    hints=(
        "`outcomes` may be empty. If it is not, only `outcomes[-1]` matters.",
        'Only an outcome whose `type` is `"tool_search_tool_result_error"` has an `error_code`.',
    ),
    solution="""
        def next_step(response):
            outcomes = [b.content for b in response.content if b.type == "tool_search_tool_result"]
            if not outcomes or outcomes[-1].type != "tool_search_tool_result_error":
                return "carry on"
            return "retry" if outcomes[-1].error_code in ("unavailable", "too_many_requests") else "reword"
    """,
    why="Two codes are about the service and two are about the search. "
    "Limit the number of tries in both cases, because each one is billed.",
    slips={
        "IndexError": "Claude may not search at all, and then there is no last search.",
        "no attribute 'error_code'": "Only a failed search has an `error_code`. Check the outcome's `type`.",
        **IN_A_RESPONSE,
    },
)
def triage_a_response(next_step: Callable[[Any], Any]) -> None:
    for searches, expected, message in AFTER_SEARCHES:
        response = send(REQUEST, [*([search] for search in searches), [Say("Done.")]])
        if (yours := next_step(response)) != expected:
            given = [
                block.content.to_dict()
                for block in response.content
                if block.type == "tool_search_tool_result"
            ]
            if yours not in ("retry", "reword", "carry on"):
                raise Wrong('Return `"retry"`, `"reword"` or `"carry on"`.', given=given, yours=yours)
            raise Wrong(message, given=given, yours=yours, expected=expected)
