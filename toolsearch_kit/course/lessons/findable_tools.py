"""Lesson 07: measuring recall, and raising it with words."""

import re
from collections.abc import Callable
from itertools import groupby
from math import isclose
from typing import Any

from toolsearch_kit.api.limits import SEARCH_TOOLS
from toolsearch_kit.base.tool import JSON
from toolsearch_kit.course.exercises.exercise import Wrong, exercise
from toolsearch_kit.course.exercises.prediction import Prediction
from toolsearch_kit.course.exercises.sending import request_with, send
from toolsearch_kit.tools.catalog.sample import sample_catalog
from toolsearch_kit.tools.findability.queries import Query
from toolsearch_kit.tools.search.text import terms

stuffing_a_description = Prediction(
    "You pack one tool's name and description with every keyword you can think of. What happens?",
    {
        "It is found more often, at no cost to the other tools": "Only five tools come back. "
        "Each place that it takes, another tool loses.",
        "✓ It also appears where it does not belong": "Each word matches the searches that use it, "
        "and only five tools come back. Click `Every keyword` in the editor to count them.",
        "The search notices, and ranks it last": "BM25 cannot detect cheating. "
        "In a long text each word counts for less, but it still counts.",
    },
)

what_claude_knows_of_deferred_tools = Prediction(
    "On the Messages API, what does Claude know about your deferred tools before it searches?",
    {
        "Their names": "Claude Code does list their names. The Messages API does not.",
        "A summary that the API writes": "The API writes none. If you want one, you write it.",
        "✓ Nothing": "It sees a search tool, and has to guess whether it would find anything useful.",
    },
)

RANKINGS = {"rain": ["forecast", "route"], "late": ["shifts", "route", "track", "refund"], "cake": []}
RAIN, LATE, CAKE = Query("rain", ("forecast",)), Query("late", ("track",)), Query("cake", ("order",))
SHARE = "Count each name of `query.expected` that was returned, and divide by `len(query.expected)`."
RECALL_CASES = (
    ([RAIN], 5, 1, "The only query finds its tool, so recall is 1: a share, not a percentage. " + SHARE),
    ([RAIN, LATE], 5, 1, "Both queries find their tool. Take the average over the queries, at any rank."),
    ([RAIN, LATE, CAKE, CAKE], 5, 0.5, "A query that finds nothing scores 0, and still counts."),
    ([RAIN, LATE], 2, 0.5, "Only the first `k` names count: Claude never sees the rest."),
    ([LATE], 3, 1, "The name at rank `k` is one of the first `k`."),
    (
        [Query("late", ("track", "refund"))],
        3,
        0.5,
        "A query that needs two tools and finds one of them scores a half.",
    ),
    (
        [RAIN, Query("late", ("shifts", "track", "refund", "order"))],
        1,
        0.625,
        "Calculate each query's share first, then average those, so that each query counts equally.",
    ),
)


@exercise(
    hints=(
        "For one query, `search(query.query)[:k]` is what Claude would see. "
        "How many of `query.expected` are in it?",
        "Divide that count by `len(query.expected)`, collect the shares in a list, and return their mean.",
    ),
    solution="""
        def recall(search, queries, k):
            shares = []
            for query in queries:
                returned = search(query.query)[:k]
                shares.append(sum(name in returned for name in query.expected) / len(query.expected))
            return sum(shares) / len(shares)
    """,
    why="That is `tk.evaluate(...).recall`. It needs only a list of names from the search, "
    "so it can score any search, your own included.",
)
def measure_recall(recall: Callable[..., Any]) -> None:
    for queries, k, expected, message in RECALL_CASES:
        yours = recall(lambda text: list(RANKINGS[text]), list(queries), k)
        if not isinstance(yours, int | float):
            raise Wrong("Return a number from 0 to 1.", yours=yours)
        if not isclose(yours, expected, abs_tol=0.006):
            cases = [{"expected": query.expected, "ranking": RANKINGS[query.query]} for query in queries]
            raise Wrong(message, given={"k": k, "queries": cases}, yours=yours, expected=expected)


# Model-written searches that neither the lesson nor the editor shows. They need no fact that it leaves out.
UNSEEN = (
    "move idle riders to a busy zone",
    "rebalance riders between zones",
    "balance the number of idle riders",
    "send spare riders to where the orders are piling up",
    "one zone is quiet and the next is overloaded",
    "the north zone is too busy",
    "move idle couriers to a busier area",
    "take riders out of a quiet zone",
    "even out the workload of the zones",
    "redistribute riders to match demand",
    "half our couriers are idle while the centre is swamped",
    "busy area needs more riders",
)
FOR_OTHER_TOOLS = (
    "assign this delivery to a rider",
    "give the parcel to another courier",
    "where is the delivery now",
    "track a parcel",
    "plan a route for the rider",
    "who is working the evening shift",
    "cancel the order",
    "book a pickup",
    "price of a delivery",
    "is this address in our area",
    "rider location and status",
    "traffic in the north zone",
)
MUST_FIND = 6  # of the unseen searches
MAY_CROWD = 3  # of the searches for other tools, by coming first or second
MAX_WORDS = 80
MAX_KEYWORDS = 9  # in a row


@exercise(
    expects=dict,
    hints=(
        "The dispatchers' three sentences are only examples. Describe what the tool does: "
        "who moves, from where, to where, and why.",
        "People have two words for most things. Are they riders or couriers? Is it a zone or an area? "
        "Use both in your sentences.",
        "Name it as service, action and object. Then add a sentence that begins “Use it when…”.",
    ),
    solution="""
        rewrite = {
            "name": "dispatch_rebalance_riders",
            "description": "Move idle riders from quiet zones to a busy zone, to "
            "balance the fleet against demand. "
            "Use it when one area is short of couriers while others have no jobs.",
        }
    """,
    why="At least half of the unseen searches find the description, at least one finds the name, "
    "and it seldom leads a search for another tool. The check only counts words, as BM25 does. "
    "It cannot tell whether the text is true or clear, so read it once more: Claude chooses the tool by it.",
)
def rewrite_a_tool(rewrite: JSON) -> None:
    """Unseen searches must find the new name and description of `rebal_v2`, and others must seldom do so.

    BM25 counts words, so this cannot tell whether a text is true. Each message says only what was counted.
    """
    name, description = _read_rewrite(rewrite)
    if len(crowded := _finding(FOR_OTHER_TOOLS, name, description, limit=2)) > MAY_CROWD:
        raise Wrong(
            f"It comes first or second in {len(crowded)} searches for other tools, such as these. "
            "Remove the words for jobs that it does not do.",
            given=crowded[:3],
        )
    if (keywords := _longest_run(description)) > MAX_KEYWORDS:
        raise Wrong(
            f"It has {keywords} words in a row without a small word such as “the” or “to”. "
            "Claude chooses the tool by this text, so write sentences."
        )
    if not _finding(UNSEEN, name, ""):
        raise Wrong("No unseen search finds the name alone. Put the action and its object in it.", yours=name)
    if (found := len(_finding(UNSEEN, "rebal_v2", description))) < MUST_FIND:
        raise Wrong(
            f"{found} of {len(UNSEEN)} unseen searches find the description alone, and it needs {MUST_FIND}. "
            "Say who moves, from where and to where. Use the words of its author too."
        )


def _read_rewrite(rewrite: JSON) -> tuple[str, str]:
    if set(rewrite) != {"name", "description"} or not all(isinstance(text, str) for text in rewrite.values()):
        raise Wrong("Give just a `name` and a `description`, both strings.", yours=rewrite)
    name, description = rewrite["name"], rewrite["description"]
    send(request_with(tools=[SEARCH_TOOLS["bm25"], rewrite | {"input_schema": {"type": "object"}}]))
    if name in sample_catalog():
        raise Wrong("Give it a new name, one that says what it does and that no tool has yet.", yours=name)
    if (length := len(description.split())) > MAX_WORDS:
        raise Wrong(f"Keep to {MAX_WORDS} words. In a long text each counts for less.", yours=length)
    return name, description


def _finding(searches: tuple[str, ...], name: str, description: str, limit: int = 5) -> list[str]:
    """The searches that return the tool when it has this name and description."""
    catalog = sample_catalog().edit("rebal_v2", name=name, description=description)
    return [search for search in searches if name in catalog.search(search, limit=limit).names]


def _longest_run(text: str) -> int:
    """The most words in a row that are all search terms."""
    runs = groupby(re.findall(r"[^\W_]+", text), lambda word: bool(terms(word)))
    return max((len(list(run)) for is_term, run in runs if is_term), default=0)


@exercise(
    hints=(
        'A name\'s service is `name.split("_")[0]`. A set drops the repeats.',
        'A set has no fixed order, so use `", ".join(sorted(services))` in your sentence.',
    ),
    solution="""
        def hint_for(names):
            services = sorted({name.split("_")[0] for name in names})
            return f"You can search for tools to work with {', '.join(services)}."
    """,
    why="It grows with your services, not with your tools. "
    "And since it is sorted, the same tools always give "
    "the same system prompt, which the prompt cache needs.",
)
def hint_the_categories(hint_for: Callable[[list[str]], Any]) -> None:
    for names in (
        [
            "slack_post_message",
            "jira_get_issue",
            "slack_add_reaction",
            "github_merge",
            "zoom_call",
            "box_put",
        ],
        ["stripe_refund", "notion_get_page", "stripe_list_invoices"],
    ):
        services, yours = sorted({name.split("_")[0] for name in names}), hint_for(list(names))
        if not isinstance(yours, str):
            raise Wrong("Return one sentence, as a string.", yours=yours)
        send(request_with(system=yours))
        named = re.findall(rf"\b(?:{'|'.join(services)})\b", yours.lower())
        if any(name in yours for name in names):
            message = "Name the services, not the tools. A list of every tool would fill the context again."
        elif set(named) != set(services):
            message = "Name every service that `names` has."
        elif len(named) > len(services):
            message = "Name each service once."
        elif named != services:
            message = "Sort the services. If their order changes, so does the prompt, and the cache is lost."
        elif "[" in yours:
            message = "That is a list as Python prints it. Write the services as words, with `', '.join`."
        elif "search" not in yours.lower():
            message = "Tell Claude that it can search for these tools."
        else:
            continue
        raise Wrong(message, given=names, yours=yours)
