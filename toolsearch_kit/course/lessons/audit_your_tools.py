"""Lesson 11: which definitions the API refuses."""

from collections.abc import Callable
from copy import deepcopy
from typing import Any

from toolsearch_kit.base.tool import JSON
from toolsearch_kit.course.exercises.exercise import Wrong, exercise
from toolsearch_kit.course.exercises.prediction import Prediction
from toolsearch_kit.course.lessons.slips import IN_A_REQUEST

folklore_or_fault = Prediction(
    "People say that each of these causes a 400. Which one does the API really refuse?",
    {
        "A tool name of 100 characters": "Older docs say 64, but the API takes 128.",
        "An `anyOf` inside one of the arguments": "A union is refused only at the top level of the schema.",
        "A schema with no `required` list": "`required` is optional. Without it, so is every argument.",
        "✓ An argument named `ids[]`": "An argument's name takes only letters, digits, `_`, `.` and `-`.",
    },
)


def _tool(name: str = "get_bike", **schema: Any) -> JSON:
    plain = {"type": "object", "properties": {"id": {"type": "string"}}, "required": ["id"]}
    return {"name": name, "input_schema": plain | schema}


def _taking(argument: str, **schema: Any) -> JSON:
    return _tool(properties={"id": {"type": "string"}, argument: schema or {"type": "string"}})


EITHER = [{"required": ["id"]}, {"maxProperties": 3}]
LINT_CASES: tuple[tuple[JSON, bool, str], ...] = (
    (_tool(), False, "Nothing is wrong with this tool."),
    (_tool("API-get-Bike2"), False, "A name may hold capitals, digits and hyphens."),
    (_tool("bikes.get"), True, "MCP allows a dot in a name, and the API does not. Match the whole name."),
    (_tool("vélo"), True, "Only ASCII letters are allowed, and `\\w` matches others. Write `a-zA-Z0-9`."),
    (_tool("b" * 128), False, "A false alarm: names stop at 128 characters, not at 64."),
    (_tool("b" * 129), True, "A name over 128 characters is refused."),
    (_taking("ids[]"), True, "Brackets in an argument's name are refused. Test each key of `properties`."),
    (_taking("$top"), True, "A `$` in an argument's name is refused."),
    (_taking("page.size"), False, "A false alarm: an argument's name may hold a dot, unlike a tool's."),
    (_taking("k" * 65), True, "An argument's name does stop at 64 characters."),
    (_tool(anyOf=EITHER), True, "An `anyOf` at the top level of the schema is refused."),
    (_tool(oneOf=EITHER), True, "`oneOf` at the top level is refused, like `anyOf`."),
    (_tool(allOf=EITHER), True, "`allOf` at the top level is refused, like `anyOf`."),
    (
        _taking("size", anyOf=[{"type": "integer"}, {"type": "string"}]),
        False,
        "A false alarm: a union inside an argument is fine. Look only at the schema's own keys.",
    ),
    (
        {"name": "get_bike", "input_schema": {"type": "object", "properties": {}}},
        False,
        "A false alarm: `required` is optional.",
    ),
    ({"name": "ping", "input_schema": {"type": "object"}}, False, "A tool needs no `properties`."),
)


@exercise(
    hints=(
        '`re.fullmatch(r"[a-zA-Z0-9_-]{1,128}", name)` is `None` for a bad name. '
        "Arguments need their own pattern.",
        'The arguments are the keys of `schema.get("properties", {})`. '
        '`"anyOf" in schema` looks only at the top level.',
    ),
    solution="""
        import re


        def is_refused(tool):
            schema = tool["input_schema"]
            bad_name = not re.fullmatch(r"[a-zA-Z0-9_-]{1,128}", tool["name"])
            bad_argument = any(
                not re.fullmatch(r"[a-zA-Z0-9_.-]{1,64}", key) for key in schema.get("properties", {})
            )
            top_level_union = any(key in schema for key in ("anyOf", "oneOf", "allOf"))
            return bad_name or bad_argument or top_level_union
    """,
    why="It catches the real faults and raises no false alarm. A linter with false alarms makes "
    "people rewrite tools that work, and soon they ignore it.",
    slips={
        "KeyError: 'properties'": 'A tool may have no arguments. Use `schema.get("properties", {})`.',
        **IN_A_REQUEST,
    },
)
def lint_a_tool(is_refused: Callable[[JSON], Any]) -> None:
    for tool, refused, message in LINT_CASES:
        yours = is_refused(deepcopy(tool))
        if yours is None:
            raise Wrong("Return `True` or `False`, whatever the tool.", given=tool, yours=yours)
        if bool(yours) != refused:
            raise Wrong(message, given=tool, yours=yours, expected=refused)
