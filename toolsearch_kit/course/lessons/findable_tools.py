"""Lesson 07: measuring recall, and raising it with words."""

import re
from collections.abc import Callable
from math import isclose
from typing import Any

from toolsearch_kit.base.tool import JSON
from toolsearch_kit.course.exercises.exercise import Wrong, exercise
from toolsearch_kit.course.exercises.prediction import Prediction
from toolsearch_kit.course.exercises.sending import request_with, send
from toolsearch_kit.course.lessons.rewrite_judge import judge_rewrite
from toolsearch_kit.tools.findability.queries import Query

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
RECALL_CASES = (
    ([RAIN], 5, 1, "The only query finds its tool, so recall is 1: a share, not a percentage."),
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
    judge_rewrite(rewrite)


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
        elif "search" not in yours.lower():
            message = "Tell Claude that it can search for these tools."
        else:
            continue
        raise Wrong(message, given=names, yours=yours)
