"""Extra: renaming tools so that the API accepts them."""

from collections.abc import Callable
from typing import Any

from toolsearch_kit.api.check import check_request
from toolsearch_kit.course.exercises.exercise import Wrong, exercise
from toolsearch_kit.course.exercises.prediction import Prediction
from toolsearch_kit.course.exercises.sending import request_with, sending

one_bad_tool = Prediction(
    "One new tool has a name that MCP allows and the API does not. You load every tool and say “Hello”. "
    "What comes back?",
    {
        "A reply, with that one tool left out": "The API never leaves a tool out. It checks every definition "
        "before Claude reads a word.",
        "✓ An error, and no reply": "Every definition is checked first, and one fault fails the request.",
        "A reply, until Claude tries to call that tool": "The check comes before Claude reads anything, "
        "so it does not matter whether the tool is needed.",
    },
)

# A server's names that the API accepts, then its other names, and what those need.
NAME_CASES: tuple[tuple[list[str], list[str], str], ...] = (
    (
        ["list-Vans2"],
        ["locks.open"],
        "Replace each character that the API refuses, and use the result as key.",
    ),
    ([], ["bikes/list all", "vélo"], "Replace all but `a-zA-Z0-9_-`, not only dots. `\\w` allows too much."),
    (["bikes_list"], ["bikes.list", "bikes/list"], "Give each of these a name of its own."),
    ([], ["b" * 129, "b" * 130], "A name stops at 128 characters, with anything that you add to it."),
)


@exercise(
    hints=(
        '`re.sub(r"[^a-zA-Z0-9_-]", "_", name)` replaces the refused characters. Cut the result short too.',
        "Put the valid names in the dict first. While a new name is taken, add a higher number to it.",
    ),
    solution="""
        import re


        def safe_names(names):
            original = {name: name for name in names if re.fullmatch(r"[a-zA-Z0-9_-]{1,128}", name)}
            for name in names:
                if name not in original.values():
                    stem = re.sub(r"[^a-zA-Z0-9_-]", "_", name)[:120]
                    safe, number = stem, 1
                    while safe in original:
                        number += 1
                        safe = f"{stem}_{number}"
                    original[safe] = name
            return original
    """,
    why="Send the keys to Claude, and look up each call in this dict. An old name cannot be guessed from "
    "a new one, so the record is the only way back.",
)
def rename_for_the_api(safe_names: Callable[[list[str]], Any]) -> None:
    for valid, refused, advice in NAME_CASES:
        names = refused + valid
        yours = safe_names(list(names))
        if not isinstance(yours, dict) or not all(isinstance(name, str) for name in yours):
            raise Wrong("Return a dict, from each new name to the server's own.", yours=yours)
        if any(name not in names for name in yours.values()):
            raise Wrong(
                "The new name is the key, and the server's own is the value.", given=names, yours=yours
            )
        if sorted(yours.values()) != sorted(names):
            message = "Each tool needs one entry. If two get the same new name, one replaces the other."
            raise Wrong(message, given=names, yours=yours)
        if any(yours.get(name) != name for name in valid):
            message = "A valid name keeps its own tool. Reserve those names before you make new ones."
            raise Wrong(message, given=names, yours=yours)
        request = request_with(tools=[{"name": name, "input_schema": {"type": "object"}} for name in yours])
        with sending(request):
            if check_request(request).errors:
                raise Wrong(advice, given=names, yours=yours)
