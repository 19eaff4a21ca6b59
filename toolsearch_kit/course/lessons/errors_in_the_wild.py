"""The extra on the 400s that people report most: repairing a history."""

from collections.abc import Callable
from copy import deepcopy
from typing import Any

from toolsearch_kit.api.check import check_request
from toolsearch_kit.api.wire import blocks
from toolsearch_kit.base.tool import JSON
from toolsearch_kit.course.exercises.exercise import Wrong, exercise
from toolsearch_kit.course.exercises.prediction import Prediction
from toolsearch_kit.course.exercises.sending import sending
from toolsearch_kit.course.lessons import wire_blocks as wire
from toolsearch_kit.course.lessons.slips import IN_A_REQUEST

final_step_without_tools = Prediction(
    "To force a final answer, you send the history with no `tools`. A search found a tool earlier. "
    "What happens?",
    {
        "Claude answers from what it knows": "It would, if no search had ever found a tool in this "
        "conversation.",
        "✓ A 400": "The old search result still names a tool, and now nothing defines it.",
        "Claude calls the tool that it found": "The API remembers no definitions between these requests.",
    },
)

schema_myths = Prediction(
    "A tool has an `anyOf` argument, no `required`, and a name of 100 characters. How many faults is that?",
    {
        "Three": "Forum posts blame all three, but each is allowed. The real faults only look similar.",
        "One: the name": "Older docs say 64 characters, but the direct API takes 128.",
        "One: the `anyOf`": "Only a union at the root of the schema is refused.",
        "✓ None": "All three are allowed, although people often blame them.",
    },
)

gateway_drops_the_flag = Prediction(
    "A gateway between you and the API drops `defer_loading` from every tool. What do you get?",
    {
        "✓ A 200, and a larger bill": "Without the flag, it is a valid request in which every tool "
        "is loaded.",
        "A 400 about the search tool": "A search tool with nothing deferred is useless, but not an error.",
        "A search that ends in `unavailable`": "Nothing fails. That is what makes this one hard to notice.",
    },
)

TOOLS = [wire.BM25, wire.tool("clock"), wire.deferred("rain"), wire.deferred("snow")]


def _outline(messages: list[JSON]) -> list[str]:
    return [
        f"{message['role']}: {', '.join(str(block.get('type')) for block in blocks(message['content']))}"
        for message in messages
    ]


def _histories() -> list[tuple[list[JSON], list[JSON]]]:
    """Histories, each with its repair."""
    search, call, found = wire.search(), wire.call("clock"), wire.found("rain")
    answer, more = wire.user(wire.result()), wire.user(wire.text("And tomorrow?"))
    said, second = wire.text("Yes."), wire.search("snow", "srvtoolu_2")
    thought = wire.thinking()
    mixed = wire.assistant(thought, search, call)
    later = [mixed, answer, wire.assistant(found, thought, said), more]
    return [
        ([mixed, answer, more], [wire.assistant(thought, call), answer, more]),
        (
            [wire.assistant(thought, search, found, second, said), more],
            [wire.assistant(thought, search, found, said), more],
        ),
        (later, later),
    ]


@exercise(
    hints=(
        "First collect, from every message, the `tool_use_id` of each `tool_search_tool_result` block.",
        "Then rebuild each message without the `server_tool_use` blocks whose `id` is not among those.",
    ),
    solution="""
        def without_dead_searches(messages):
            blocks = [block for message in messages for block in message["content"]]
            finished = {b["tool_use_id"] for b in blocks if b["type"] == "tool_search_tool_result"}

            def is_dead(block):
                return block["type"] == "server_tool_use" and block["id"] not in finished

            return [{**m, "content": [b for b in m["content"] if not is_dead(b)]} for m in messages]
    """,
    why="A search and its result are paired by id across the whole history. "
    "Use this only after the user has spoken again: a search that can still resume should stay. "
    "On the newest models, also remove the thinking blocks that come after a removed search.",
    slips={
        "KeyError: '(id|tool_use_id)'": "A search has an `id`, its result has a `tool_use_id`, and text has "
        "neither. Check a block's `type` first.",
        **IN_A_REQUEST,
    },
)
def remove_dead_searches(without_dead_searches: Callable[[list[JSON]], Any]) -> None:
    opening = wire.user(wire.text("Will it rain?"))
    for history, repair in _histories():
        given, expected = [opening, *history], [opening, *repair]
        yours = without_dead_searches(deepcopy(given))
        if not isinstance(yours, list) or not all(
            isinstance(each, dict) and {"role", "content"} <= set(each) for each in yours
        ):
            raise Wrong("Return a list of messages, each with its `role` and `content`.", yours=yours)
        request = wire.request(TOOLS) | {"messages": yours}
        details: JSON = {"given": _outline(given), "yours": _outline(yours), "expected": _outline(expected)}
        advice = {
            "unfinished-search": "A search without a result is still there.",
            "orphan-search-result": "You removed a search that has a result. "
            "That may be in a later message, so look through them all.",
        }
        with sending(request):
            for error in check_request(request).errors:
                raise Wrong(advice.get(error.rule, f"The API would refuse this. {error.fix}"), **details)
            if "thinking" not in str(details["yours"]):
                raise Wrong("Keep the thinking blocks. Without them, Claude loses its reasoning.", **details)
            if yours != expected:
                raise Wrong(
                    "Remove only the dead searches. Without the others, Claude loses the tools it found.",
                    **details,
                )
