"""Lesson 12: how a task fails, what a search leaves in the usage, and how to compare fairly."""

from collections.abc import Callable
from copy import deepcopy
from typing import Any

from toolsearch_kit.api.context import referenced_names
from toolsearch_kit.api.wire import plain
from toolsearch_kit.base.tool import JSON
from toolsearch_kit.course.exercises.agent_loop import first_request
from toolsearch_kit.course.exercises.exercise import Wrong, exercise
from toolsearch_kit.course.exercises.prediction import Prediction
from toolsearch_kit.course.exercises.sending import send
from toolsearch_kit.course.lessons.slips import IN_A_RESPONSE
from toolsearch_kit.offline.emulator.script import Call, Pass, Say, Search
from toolsearch_kit.tools.catalog.catalog import Catalog
from toolsearch_kit.tools.catalog.sample import sample_catalog

five_hundred_tools = Prediction(
    "Sonnet 5.5 does 100 tasks with 500 tools: once with all of them loaded, and once with search. "
    "Which way finishes more tasks?",
    {
        "Search, by far": "Although the docs suggest it, Sonnet finished 99 with everything loaded, "
        "and 92 with search.",
        "Search, by a little": "Sonnet finished 99 with everything loaded, and only 92 with search.",
        "✓ Everything loaded": "Sonnet finished 99 with all 500 tools in its context, and 92 with search.",
    },
)

time_of_a_search = Prediction(
    "In the same study, search cut the input tokens by 92%. A task took 5.5 seconds with everything "
    "loaded. How long did it take with search?",
    {
        "About half as long": "It took 10.6 seconds. A long prompt costs little time: "
        "473 more loaded tools added only 0.7 seconds.",
        "About as long": "It took 10.6 seconds. Claude must write each search, and then read its result.",
        "✓ About twice as long": "It took 10.6 seconds, although it had far less to read.",
    },
)

three_tasks_of_twenty = Prediction(
    "You try 20 tasks. With everything loaded, 19 are right. With search, three more go wrong. "
    "Have you shown that search is worse?",
    {
        "Yes: 95% against 80%": "Only three tasks differ. If the two ways were equally good, all three "
        "would go to the same side one time in four.",
        "✓ No: this could be luck": "Three tasks differ, and three coins land on the same side one time "
        "in four.",
    },
)

WANTED = Call("get_weather_data", {"location": "Leeds"})
OTHER = Call("track_delivery", {"delivery_id": "D-1042"})
LOADED = Call("slack_post_message", {"channel": "#riders", "text": "Is it raining?"})
SORRY = Say("I cannot check that.")
# What Claude does, the outcome, and what a learner who gets it wrong has overlooked
ENDINGS: tuple[tuple[list[Pass], str, str], ...] = (
    ([[Search("weather")], [WANTED]], "right", "The first `tool_use` block names the wanted tool."),
    ([[SORRY]], "never_searched", "There is no search block here."),
    ([[LOADED]], "never_searched", "Claude called a loaded tool, which needs no search."),
    ([[Search("sandwich")], [SORRY]], "not_found", "A search that returns nothing is still a search."),
    ([[Search("track")], [OTHER]], "not_found", "The search returned a tool, but not the wanted one."),
    ([[Search("weather")], [SORRY]], "not_chosen", "The tool was returned, and Claude called nothing."),
    ([[Search("weather")], [Search("track")], [OTHER]], "not_chosen", "An earlier search counts too."),
    ([[Search("track")], [Search("weather")], [OTHER]], "not_chosen", "A later search counts too."),
    ([[Search("weather track")], [OTHER, WANTED]], "not_chosen", "Only the first call counts."),
    ([[Search("weather track")], [WANTED, OTHER]], "right", "The first call is right, whatever follows it."),
)


@exercise(
    hints=(
        "Collect three things: the names in the `tool_use` blocks, the `tool_search_tool_result` blocks, "
        "and the names that those returned.",
        "Ask in this order: is the first call right? Was there any search? Did any search return `wanted`?",
    ),
    solution="""
        def outcome(response, wanted):
            calls = [b.name for b in response.content if b.type == "tool_use"]
            results = [b for b in response.content if b.type == "tool_search_tool_result"]
            found = [r.tool_name for b in results for r in b.content.tool_references]
            if calls[:1] == [wanted]:
                return "right"
            if not results:
                return "never_searched"
            return "not_chosen" if wanted in found else "not_found"
    """,
    why="None of these responses is an error, so only the blocks tell you which fix to try. "
    "A better description cannot help a task in which Claude never searched.",
    slips={
        "IndexError": "A response may have no call, or no search. Check that a list is not empty first.",
        **IN_A_RESPONSE,
    },
)
def name_the_failure(outcome: Callable[..., Any]) -> None:
    for script, expected, overlooked in ENDINGS:
        response = send(first_request("Will it rain in Leeds?"), script)
        given = {"wanted": WANTED.name, "blocks": list(map(_outline, plain(response.content)))}
        if (yours := outcome(response, WANTED.name)) != expected:
            raise Wrong(overlooked, given=given, yours=yours, expected=expected)


def _outline(block: JSON) -> str:
    """A block's type, with the tools that it calls or returns."""
    names = [block["name"]] if block["type"] == "tool_use" else referenced_names(block)
    return f"{block['type']}: {', '.join(names)}" if names else block["type"]


# Real requests, from toolgz in data/studies.toml: the prefix, then the input, written and read tokens
USAGES = (
    (1815, (900, 0, 3630), True, "The prefix was read twice, so there were two passes."),
    (1815, (765, 0, 1815), False, "The prefix was read once, so there was one pass."),
    (1854, (3113, 1854, 1854), True, "On a cold cache, the first pass writes and the second reads."),
    (1854, (3412, 0, 1854), False, "A long history raises `input_tokens` too. Count only the prefix."),
    (19110, (191, 19110, 0), False, "One pass wrote the prefix, and no other pass read it."),
    (1815, (2600, 0, 5445), True, "Two searches in a row read the prefix three times."),  # made up
)
USAGE_KEYS = ("input_tokens", "cache_creation_input_tokens", "cache_read_input_tokens")


@exercise(
    hints=(
        "Each pass bills the whole prefix once: as a cache read or, on a cold cache, as a cache write.",
        "Add the two cache counts, and compare the sum with `prefix`.",
    ),
    solution="""
        def searched(usage, prefix):
            cached = usage["cache_creation_input_tokens"] + usage["cache_read_input_tokens"]
            return cached >= 2 * prefix
    """,
    why="Your function was tried on five real requests and a made-up one. "
    "`usage` has no count of searches, but it adds up every pass. "
    "If you also cache the history, the counts hold more than the prefix, so read the blocks.",
)
def spot_a_search(searched: Callable[..., Any]) -> None:
    for prefix, counts, expected, overlooked in USAGES:
        usage = dict(zip(USAGE_KEYS, counts, strict=True))
        if (yours := searched(dict(usage), prefix)) != expected:
            raise Wrong(overlooked, given={"usage": usage, "prefix": prefix}, yours=yours, expected=expected)


@exercise(
    hints=(
        "The search tool's `type` starts with `tool_search_tool_`. Your own tools may have no `type`.",
        "Copy each of the other tools without its `defer_loading` key.",
    ),
    solution="""
        def all_loaded(tools):
            return [
                {key: value for key, value in tool.items() if key != "defer_loading"}
                for tool in tools
                if not tool.get("type", "").startswith("tool_search_tool_")
            ]
    """,
    why="The two lists now differ only in search, so search is what you measure. "
    "Keep the model, the system prompt and the tasks the same too.",
)
def load_everything(all_loaded: Callable[..., Any]) -> None:
    own = [sample_catalog()[name] for name in ("slack_post_message", "jira_search_issues", WANTED.name)]
    catalog = Catalog(tuple(own))
    for search, position in (("bm25", 0), ("regex", 2)):
        search_tool, *others = catalog.to_tools(search=search, keep_loaded=[own[0].name])
        others[0]["cache_control"] = {"type": "ephemeral"}
        others.append({"type": "web_search_20250305", "name": "web_search"})
        tools = [*others[:position], search_tool, *others[position:]]
        given = deepcopy(tools)
        yours = all_loaded(given)
        if not isinstance(yours, list) or not all(isinstance(tool, dict) for tool in yours):
            raise Wrong("Return a list of tool definitions.", yours=yours)
        if given != tools:
            raise Wrong("You changed `tools`, so the run with search would change too. Copy each tool.")
        names, expected = [tool.get("name") for tool in yours], [tool["name"] for tool in others]
        if search_tool["name"] in names:
            raise Wrong(f"The {search} search tool is still there. Find it by its `type`.", yours=names)
        if names != expected:
            raise Wrong("Keep every tool but the search tool, in order.", yours=names, expected=expected)
        if deferred := [tool["name"] for tool in yours if tool.get("defer_loading")]:
            raise Wrong("These are still deferred, so Claude could never see them.", yours=deferred)
        for tool, original in zip(yours, others, strict=True):
            if tool | {"defer_loading": False} != original | {"defer_loading": False}:
                raise Wrong("Change nothing but `defer_loading`.", given=original, yours=tool)
