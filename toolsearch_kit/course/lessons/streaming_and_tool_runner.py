"""Extra: a search in a stream, and the SDK's own agent loop."""

from collections.abc import Callable
from typing import Any

from toolsearch_kit.api.wire import search_variant
from toolsearch_kit.base.tool import JSON
from toolsearch_kit.course.exercises.agent_loop import first_request
from toolsearch_kit.course.exercises.exercise import Wrong, exercise
from toolsearch_kit.course.exercises.prediction import Prediction
from toolsearch_kit.course.exercises.sending import request_with, sending
from toolsearch_kit.course.lessons.slips import IN_A_RESPONSE
from toolsearch_kit.offline.emulator.emulator import Emulator
from toolsearch_kit.offline.emulator.script import Call, Pass, Say, Search

how_a_search_streams = Prediction(
    "Text streams in small pieces. How do a search and its result arrive?",
    {
        "Both in pieces, like the text around them": "The query comes in pieces, because Claude writes it. "
        "The server writes the result, all at once.",
        "✓ The query in pieces, the result whole": "Claude writes the query token by token. "
        "The server writes the result, all at once.",
        "Both whole, in a second stream": "One stream covers the search, its result and the call after it.",
    },
)


@exercise(
    hints=(
        "A `content_block_start` says what kind of block is at `event.index`. Its `input` is still empty.",
        "Join the `partial_json` of that index's deltas. Only the joined text is valid JSON.",
    ),
    solution="""
        import json


        def streamed_searches(events):
            pieces = {}
            for event in events:
                if event.type == "content_block_start" and event.content_block.type == "server_tool_use":
                    pieces[event.index] = ""
                elif event.type == "content_block_delta" and event.index in pieces:
                    pieces[event.index] += event.delta.partial_json
            return [json.loads(text) for text in pieces.values()]
    """,
    why="A delta does not say what kind of block it belongs to, and calls stream just as searches do. "
    "Only the `index` shows which is which.",
    slips={
        "JSONDecodeError": "One piece is not valid JSON. Join all of a block's pieces, then parse them.",
        "(Event|Delta)' object has no attribute": "Each type of event and delta has its own fields. "
        "Check the event's `type`, and that its `index` belongs to a search.",
        **IN_A_RESPONSE,
    },
)
def read_a_streamed_search(streamed_searches: Callable[[Any], Any]) -> None:
    call = Call("get_weather_data", {"location": "Leeds"})
    cases: tuple[tuple[str, list[Pass]], ...] = (
        ("bm25", [[Say("Let me look."), Search("weather forecast for today")], [call]]),
        ("regex", [[Search("weather|rain", limit=2), Search("track_.*")], [Say("Found them.")]]),
        ("bm25", [[Say("No need to search.")]]),
    )
    for variant, script in cases:
        client, request = Emulator(script).client(), first_request(search=variant)
        content = client.messages.create(**request).content
        expected = [block.input for block in content if block.type == "server_tool_use"]
        yours = streamed_searches(client.messages.create(**request, stream=True))
        if yours == expected:
            continue
        if not isinstance(yours, list):
            message = "Return a list, with one dict for each search."
        elif {} in yours:
            message = "The `input` in `content_block_start` is always empty. The deltas that follow fill it."
        elif call.input in yours:
            message = "That includes a call of your own tool. Keep only the `server_tool_use` blocks."
        elif any(isinstance(each, str) for each in yours):
            message = "Join each block's pieces, then parse that text with `json.loads`."
        else:
            message = "Collect the input of every search. A stream can hold none, one or several."
        raise Wrong(message, yours=yours, expected=expected)


def count_riders(zone: str) -> str:
    """Count the riders on shift in a zone."""
    return f"7 riders in {zone}"


def page_mechanic(bike_id: str) -> str:
    """Send a mechanic to a broken bike."""
    return f"A mechanic is on the way to {bike_id}"


def order_tyres(quantity: int) -> str:
    """Order spare tyres."""
    return f"{quantity} tyres ordered"


@exercise(
    hints=(
        "`beta_tool(function)` makes a loaded tool. Add `defer_loading=True` for a deferred one.",
        "The search tool stays a plain dict. A function's name is `function.__name__`.",
    ),
    solution="""
        from anthropic import beta_tool


        def runner_tools(functions, keep_loaded):
            search_tool = {"type": "tool_search_tool_bm25_20251119", "name": "tool_search_tool_bm25"}
            wrapped = [beta_tool(f, defer_loading=f.__name__ not in keep_loaded) for f in functions]
            return [search_tool, *wrapped]
    """,
    why="The runner calls the functions that `beta_tool` wraps. It sends a plain dict unchanged, "
    "which is right for a tool that the server runs.",
    slips={"'function' object": "These are plain functions. A function's name is `function.__name__`."},
)
def defer_runner_tools(runner_tools: Callable[..., Any]) -> None:
    cases: tuple[tuple[list[Any], list[str]], ...] = (
        ([count_riders, page_mechanic, order_tyres], ["count_riders"]),
        ([order_tyres, page_mechanic], []),
    )
    for functions, keep_loaded in cases:
        tools = runner_tools(list(functions), list(keep_loaded))
        if not isinstance(tools, list) or not all(
            isinstance(t, dict) or hasattr(t, "to_dict") for t in tools
        ):
            raise Wrong("Return a list of tools. Wrap each function with `beta_tool`.")
        sent = [tool if isinstance(tool, dict) else tool.to_dict() for tool in tools]
        with sending(request_with(tools=sent)):
            _judge_deferral(sent, {f.__name__: f.__name__ not in keep_loaded for f in functions})
        if any(isinstance(tool, dict) and not search_variant(tool) for tool in tools):
            raise Wrong("The runner cannot call a dict. Keep each function as `beta_tool` returns it.")
        _run(tools)


def _judge_deferral(sent: list[JSON], expected: dict[str, bool]) -> None:
    if not any(search_variant(tool) and not tool.get("defer_loading") for tool in sent):
        raise Wrong(
            "Add a loaded search tool. The runner adds none, so Claude could not find a deferred tool."
        )
    yours = {tool.get("name"): bool(tool.get("defer_loading")) for tool in sent if not search_variant(tool)}
    if yours != expected:
        raise Wrong("Defer each function whose name is not in `keep_loaded`.", yours=yours, expected=expected)


def _run(tools: list[Any]) -> None:
    from anthropic import APIStatusError

    script: list[Pass] = [[Search("mechanic")], [Call("page_mechanic", {"bike_id": "B-7"})], [Say("Sent.")]]
    request: JSON = first_request() | {"tools": tools}
    try:
        Emulator(script).client().beta.messages.tool_runner(**request).until_done()
    except APIStatusError as error:
        raise Wrong("The API refuses these tools.", api=str(error.api_message)) from None
