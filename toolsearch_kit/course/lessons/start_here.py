"""Lesson 00: a first search, a first request, and the three mechanisms."""

from collections.abc import Callable
from typing import Any

from toolsearch_kit.course.exercises.exercise import Wrong, exercise
from toolsearch_kit.course.exercises.prediction import Prediction
from toolsearch_kit.course.exercises.sending import request_with, send
from toolsearch_kit.course.lessons.slips import IN_A_RESPONSE
from toolsearch_kit.offline.emulator.script import Call, Pass, Say, Search
from toolsearch_kit.tools.catalog.sample import sample_catalog

who_writes_the_query = Prediction(
    "A user asks “What is the weather in San Francisco?” Who writes the search query?",
    {
        "The user: their message is the query": "The user never sees the search, and cannot change it.",
        "✓ Claude": "Claude reads the message, decides that it needs a tool, and writes its own query.",
        "My code, before it sends the request": "Your code only offers the search tool. It does not use it.",
    },
)


@exercise(
    expects=str,
    hints=(
        "Try words in the search box above until `track_delivery` comes first.",
        "A search matches words in the tool's definition. Try the words in this tool's name.",
    ),
    solution='query = "track a delivery"',
    why="A search matches the words in a definition, so Claude has to guess the words that its author chose.",
)
def find_a_tool(query: str) -> None:
    result = sample_catalog().search(query)
    if result.error:
        raise Wrong("The search refused this query. A few words are enough.", yours=result.error.message)
    if not result.names:
        raise Wrong("No tool has any of these words. Try words that a tool's author would use.", given=query)
    if result.names[0] != "track_delivery":
        near = "track_delivery" in result.names
        message = (
            "The tool is found, but it is not first. Add a word that only this tool has."
            if near
            else "Other tools match better. Use words that describe only this tool."
        )
        raise Wrong(message, given=query, yours=result.names, expected="track_delivery first")


TWO_KEYS = "The variants use different keys: `pattern` for regex, `query` for BM25."


@exercise(
    hints=(
        'Loop over `response.content`. The search is the block whose `type` is `"server_tool_use"`.',
        "Its `input` is a dict: the regex variant uses the key `pattern`, and BM25 uses `query`.",
    ),
    solution="""
        def searches(response):
            return [
                block.input.get("pattern") or block.input["query"]
                for block in response.content
                if block.type == "server_tool_use"
            ]
    """,
    why="Each search is a `server_tool_use` block. Log these in production: when a tool is missed, "
    "the query is the first thing that you will want to see.",
    slips={"KeyError: '(query|pattern)'": TWO_KEYS, **IN_A_RESPONSE},
)
def read_the_searches(searches: Callable[[Any], Any]) -> None:
    for variant, queries in (
        ("bm25", ["rider shifts"]),
        ("regex", ["slack_.*"]),
        ("bm25", ["logs", "alerts"]),
        ("bm25", []),
    ):
        response = _response(variant, queries)
        given = [block.type for block in response.content]
        yours = searches(response)
        if yours == queries:
            continue
        if not isinstance(yours, list):
            message = "Return a list of strings, with one for each search. No search gives an empty list."
        elif yours and not queries:
            message = "A `tool_use` block is a call of your own tool. Keep only `server_tool_use` blocks."
        elif any(isinstance(each, dict) for each in yours):
            message = "That is the whole `input`. Take the text out of it."
        elif 3 in yours:
            message = "Claude may add a `limit` to the input. Take only the `pattern` or the `query`."
        elif None in yours:
            message = TWO_KEYS
        else:
            message = "Collect the text of every `server_tool_use` block. There can be none, one or several."
        raise Wrong(message, given=given, yours=yours, expected=queries)


def _response(variant: str, queries: list[str]) -> Any:
    """With no search, Claude calls a loaded tool. That block has an `input` too."""
    searches: Pass = [Search(query, limit=3) for query in queries]
    steps: Pass = [Say("Let me see."), *(searches or [Call("github_search_code", {"query": "TODO"})])]
    tools = sample_catalog().to_tools(search=variant, keep_loaded=["github_search_code"])
    return send(request_with(tools=tools), [steps, [Say("Done.")]])


MECHANISMS = ("Messages API", "Agent SDK", "Claude Code")
SITUATIONS = {
    "defer_loading on a tool": (
        "Messages API",
        "`defer_loading` is a field of a request, which only code that writes requests can set.",
    ),
    "a variable in query() options": (
        "Agent SDK",
        "`query()` starts an agent that writes its own requests. You give it `ENABLE_TOOL_SEARCH`.",
    ),
    "asking for select:Name": (
        "Claude Code",
        "`select:` belongs to the ToolSearch tool, which Claude uses when you ask in the terminal.",
    ),
    "choosing regex or BM25": (
        "Messages API",
        "The two variants are search tools that you list in a request yourself.",
    ),
}


@exercise(
    expects=dict,
    hints=(
        "Read the column “You control it with” in the table above.",
        "One of the three mechanisms is the answer twice.",
    ),
    solution="\n".join(
        ["mechanism = {", *(f'    "{key}": "{name}",' for key, (name, _) in SITUATIONS.items()), "}"]
    ),
    why="Advice for one mechanism is often wrong for another, so first check which one you are using.",
)
def tell_mechanisms_apart(mechanism: dict[str, Any]) -> None:
    for situation, (right, reason) in SITUATIONS.items():
        if situation not in mechanism:
            raise Wrong("Keep the four keys as they were.", expected=situation)
        yours = str(mechanism[situation]).strip().casefold()
        named = [name for name in MECHANISMS if yours in (name.casefold(), name.split()[-1].casefold())]
        if not named:
            raise Wrong("Name one of the three mechanisms.", yours=mechanism[situation], expected=MECHANISMS)
        if named != [right]:
            raise Wrong(reason, given=situation, yours=mechanism[situation])
