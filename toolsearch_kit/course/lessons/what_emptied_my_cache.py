"""Extra: keeping a prefix the same, and choosing its lifetime."""

import json
from collections.abc import Callable
from copy import deepcopy
from typing import Any

from toolsearch_kit.api.wire import plain
from toolsearch_kit.base.tool import JSON
from toolsearch_kit.course.exercises.exercise import Wrong, exercise
from toolsearch_kit.course.exercises.prediction import Prediction
from toolsearch_kit.course.exercises.sending import send
from toolsearch_kit.course.lessons.slips import IN_A_REQUEST
from toolsearch_kit.tools.catalog.sample import sample_catalog
from toolsearch_kit.tools.cost.cache_miss import explain_cache_miss

a_miss_against_no_cache = Prediction(
    "Caching is on, but every request misses. How does the bill compare with no caching at all?",
    {
        "A little lower": "Only a read is cheap, and there are none.",
        "Exactly the same": "A missed prefix is written again, and a write has a price of its own.",
        "✓ Higher": "Each request pays extra for a write that is never read.",
    },
)


def _require_complete(request: JSON, question: str, now: str, history: list[JSON], tools: list[JSON]) -> None:
    """The learner's request must leave nothing out."""
    names = sorted(tool["name"] for tool in request.get("tools") or ())
    if names != sorted(tool["name"] for tool in tools):
        raise Wrong("Send every tool that you are given.", yours=names)
    added = request["messages"][len(history) :]
    if question not in json.dumps(plain(added)):
        raise Wrong("Send the whole history, then the question.", yours=request["messages"])
    if now not in json.dumps(plain([request.get("system"), added])):
        raise Wrong("Claude still has to be told the time.", given={"now": now}, yours=added)


@exercise(
    hints=(
        "Two things vary from turn to turn. "
        "The time can go in the newest message, where nothing comes after it.",
        'For the other: `sorted(tools, key=lambda tool: tool["name"])`.',
    ),
    solution="""
        def next_request(tools, history, question, now):
            return {
                "model": "claude-opus-5",
                "max_tokens": 1024,
                "cache_control": {"type": "ephemeral"},
                "tools": sorted(tools, key=lambda tool: tool["name"]),
                "system": "You help the couriers.",
                "messages": [*history, {"role": "user", "content": f"It is {now}. {question}"}],
            }
    """,
    why="What never changes comes first, and what always changes comes last. "
    "Each request now begins with the one before.",
    slips={
        "'<' not supported": "Dicts have no order of their own. Give `sorted` a `key`, such as the name.",
        **IN_A_REQUEST,
    },
)
def steady_prefix(next_request: Callable[[list[JSON], list[JSON], str, str], Any]) -> None:
    tools = sample_catalog().servers["dispatch"].to_tools(keep_loaded=["track_delivery", "plan_route"])
    history: list[JSON] = []
    previous = None
    for question, now in (("Who is on shift?", "09:14"), ("And after lunch?", "09:16"), ("Thanks.", "09:17")):
        request = next_request(deepcopy(tools), deepcopy(history), question, now)
        if not isinstance(request, dict):
            raise Wrong("Return the request, as a dict.", yours=request)
        if not (reply := send(request)) or request.get("stream"):
            raise Wrong("Use only the fields that the cell began with.", yours=list(request))
        _require_complete(request, question, now, history, tools)
        if previous and (miss := explain_cache_miss(previous, request)).cause:
            advice = {
                "tools": "The tools arrive in a new order each turn. Give them one order.",
                "system": (
                    "The system prompt differs from the last turn's. What varies belongs after the history."
                ),
                "cache_control": "Keep the request's `cache_control`, or nothing is cached at all.",
            }
            raise Wrong(advice.get(miss.path.split(".")[0], miss.fix), yours=miss)
        previous, tools = request, tools[::-1]
        history = [*request["messages"], {"role": "assistant", "content": plain(reply.content)}]


@exercise(
    hints=(
        "Count the writes and the reads for each lifetime. The first turn is always a write.",
        "Each later turn is a read if the pause is shorter than the lifetime, and a write if it is not.",
    ),
    solution="""
        def cheaper_lifetime(turns, pause_minutes):
            def cost(minutes, write):
                later = 0.1 if pause_minutes < minutes else write
                return write + (turns - 1) * later

            return "1h" if cost(60, 2) < cost(5, 1.25) else "5m"
    """,
    why="One hour saves money only when a request comes after five minutes and within sixty. "
    "Otherwise its writes just cost more.",
)
def cheaper_lifetime(answer: Callable[[int, float], Any]) -> None:
    for turns, pause, expected, mistake in (
        (6, 2, "5m", "Each read renews an entry, so five minutes is enough, and its writes are cheaper."),
        (6, 20, "1h", "A 5-minute entry is gone by the next turn, so every turn writes everything again."),
        (6, 90, "5m", "Both entries expire during this pause, and one-hour writes cost more."),
        (1, 20, "5m", "A single turn has no pause and no read, so a one-hour write only costs more."),
        (2, 20, "1h", "One read is enough: a one-hour write and a read cost less than two 5-minute writes."),
    ):
        yours = answer(turns, pause)
        if yours not in ("5m", "1h"):
            raise Wrong('Return `"5m"` or `"1h"`.', yours=yours)
        if yours != expected:
            given = {"turns": turns, "pause_minutes": pause}
            raise Wrong(mistake, given=given, yours=yours, expected=expected)
