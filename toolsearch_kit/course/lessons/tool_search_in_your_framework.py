"""Extra: telling from its requests whether a framework does tool search right."""

from collections.abc import Callable, Iterator
from copy import deepcopy
from typing import Any

from toolsearch_kit.base.tool import JSON
from toolsearch_kit.course.exercises.exercise import Wrong, exercise
from toolsearch_kit.course.exercises.sending import followed_by, request_with, send
from toolsearch_kit.course.lessons import wire_blocks as wire
from toolsearch_kit.course.lessons.slips import IN_A_REQUEST
from toolsearch_kit.offline.emulator.script import Call, Search
from toolsearch_kit.tools.catalog.sample import sample_catalog


def _conversations(keep_loaded: list[str]) -> Iterator[tuple[str, list[JSON], bool]]:
    """What a framework does, the two requests that it sends, and whether they are right."""
    catalog = sample_catalog().servers["dispatch"]
    first = request_with(tools=catalog.to_tools(keep_loaded=keep_loaded))
    reply = send(first, [[Search("weather delivery")], [Call("get_weather_data", {"location": "Leeds"})]])
    call = next(block for block in reply.content if block.type == "tool_use")
    results = [wire.result("Rain", call.id)]
    second = followed_by(first, reply, results)
    yield "does everything right", [first, second], True

    loaded = {"tools": catalog.to_tools(keep_loaded=catalog.names)}
    yield "defers no tool", [first | loaded, second | loaded], False

    grown = {"tools": catalog.to_tools(keep_loaded=[*keep_loaded, "get_weather_data"])}
    yield "loads the tool that was called", [first, second | grown], False

    reply.content = [block for block in reply.content if block.type in ("thinking", "tool_use")]
    yield "drops the search blocks from the history", [first, followed_by(first, reply, results)], False


@exercise(
    hints=(
        "Some of the first request's `tools` must have `defer_loading`, and the last must send the same.",
        "An assistant message in the last request must still hold a `tool_search_tool_result` block.",
    ),
    solution="""
        def search_works(requests):
            first, last = requests[0], requests[-1]
            defers = any(tool.get("defer_loading") for tool in first["tools"])
            replies = [m["content"] for m in last["messages"] if m["role"] == "assistant"]
            kinds = [block["type"] for reply in replies for block in reply]
            return defers and last["tools"] == first["tools"] and "tool_search_tool_result" in kinds
    """,
    why="The API accepts all of these requests, so only a test like this one notices.",
    slips=IN_A_REQUEST,
)
def watch_a_framework(search_works: Callable[[list[JSON]], Any]) -> None:
    for keep_loaded in ([], ["track_delivery", "plan_route"]):
        for behaviour, requests, expected in _conversations(keep_loaded):
            if not isinstance(yours := search_works(deepcopy(requests)), bool):
                raise Wrong(
                    "Return `True` or `False`. `bool(...)` turns a list into one of them.", yours=yours
                )
            if yours != expected:
                message = f"This framework {behaviour}. It was given {len(keep_loaded)} tools to keep loaded."
                raise Wrong(message, yours=yours, expected=expected)
