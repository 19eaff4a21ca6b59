"""Lesson 03: where a BM25 score comes from, and what it cannot see."""

import math
from collections.abc import Callable
from copy import deepcopy
from typing import Any

from rank_bm25 import BM25Okapi

from toolsearch_kit.course.exercises.exercise import Wrong, exercise
from toolsearch_kit.course.exercises.prediction import Prediction
from toolsearch_kit.tools.catalog.sample import sample_catalog

rare_or_common_term = Prediction(
    "Many tools say “list”, one says “blame”, and none says both. What comes first for `list blame`?",
    {
        "A list tool: that word comes first": "The order of the words does not matter.",
        "It is a tie: one word each": "Each has one of the words, but some words score more than others.",
        "✓ The blame tool": "A word that few tools have says more about which one you mean.",
    },
)
name_as_query = Prediction(
    "The query is `create jira issue`. Where does our BM25 rank the tool named `jira_create_issue`?",
    {
        "First, with a large lead": "An exact name gets no extra points. Other tools have those words too.",
        "✓ Behind other Jira tools": "They have similar words in much less text. Run the next cell to see.",
        "Nowhere: the word order differs": "BM25 ignores word order, so the tool does match.",
    },
)
bm25_and_meaning = Prediction(
    "BM25 takes natural language. What does `do I need an umbrella` find?",
    {
        "✓ Nothing": "No tool has the word “umbrella”, and BM25 does not know what it means.",
        "The weather tool": "You know that umbrellas are related to weather. BM25 only counts shared words.",
        "Five tools with low scores": "A tool that shares no term is never returned.",
    },
)


def _idf(holders: int, size: int) -> float:
    return math.log(1 + (size - holders + 0.5) / (holders + 0.5))


@exercise(
    hints=(
        "`N` is `len(documents)`. For `n`, count the documents for which `term in document` is true.",
        "`n = sum(term in document for document in documents)`. Then copy the formula, with `math.log`.",
    ),
    solution="""
        import math


        def idf(term, documents):
            n = sum(term in document for document in documents)
            return math.log(1 + (len(documents) - n + 0.5) / (n + 0.5))
    """,
    why="A term's weight depends on the whole catalog. "
    "Each new tool that says “issue” lowers the weight of that word for all the others.",
)
def weigh_a_term(idf: Callable[[str, list[list[str]]], Any]) -> None:
    depot = [["get", "rider"], ["get", "route", "route"], ["get", "weather"], ["plan", "route"], ["riders"]]
    for term, documents in (("weather", depot), ("route", depot), ("rider", depot), ("get", depot[:3])):
        yours, size = idf(term, deepcopy(documents)), len(documents)
        if not isinstance(yours, int | float):
            raise Wrong("Return a number.", yours=yours)
        holders = sum(term in document for document in documents)
        expected = _idf(holders, size)
        if math.isclose(yours, expected, abs_tol=0.005):
            continue
        slips = {
            _idf(sum(document.count(term) for document in documents), size): (
                "`n` counts documents. One that has the term twice still counts once."
            ),
            math.log(math.expm1(expected)): "Keep the `1 +`. Without it, a common term weighs less than 0.",
            **{expected / math.log(base): "Use the natural logarithm, `math.log`." for base in (2, 10)},
        }
        message = next(
            (advice for slip, advice in slips.items() if math.isclose(yours, slip)),
            f"Here `N` is {size} and `n` is {holders}. Check those, then the brackets.",
        )
        raise Wrong(message, given=(term, documents), yours=yours, expected=expected)


DOCUMENTS = [
    ["get", "rider", "rider", "rider", "status"],
    ["end", "shift"],
    ["list", "rider", "shift", "start", "time", "break", "depot"],
    ["plan", "route", "stop"],
    ["get", "weather", "forecast"],
]
# Each case adds one idea, so the first that fails shows which is missing: query, document, k1, b, advice.
SCORE_CASES = (
    (["route"], 3, 1.5, 0, "With one use of the term, and `b` at 0, the score is just the term's weight."),
    (["route", "stop"], 3, 1.5, 0, "Add up the points of every term in the query."),
    (["cake", "route"], 3, 1.5, 0, "A term that the document does not have adds nothing."),
    (["rider"], 0, 1.5, 0, "The term is repeated. Multiply its weight by `f * (k1 + 1) / (f + k1 * L)`."),
    (["rider"], 0, 0.5, 0, "Use the `k1` that you are given."),
    (["shift"], 1, 1.5, 1, "Length counts here. Check `L`, which multiplies only `k1`."),
    (["rider", "shift"], 2, 1.2, 0.75, "`L` is `1 - b + b * len(document) / average`."),
)


@exercise(
    hints=(
        "`L` is the same for every term: `1 - b + b * len(document) / average`.",
        "Inside the loop, add `weights[term] * f * (k1 + 1) / (f + k1 * L)` to the score.",
    ),
    solution="""
        def bm25(query, document, weights, average, k1, b):
            L = 1 - b + b * len(document) / average
            score = 0
            for term in query:
                if f := document.count(term):
                    score += weights[term] * f * (k1 + 1) / (f + k1 * L)
            return score
    """,
    why="Your scores equal rank-bm25's. That is all of BM25: a search scores each tool, and sorts them.",
)
def score_a_tool(bm25: Callable[..., Any]) -> None:
    for query, position, k1, b, advice in SCORE_CASES:
        index, document = BM25Okapi(DOCUMENTS, k1=k1, b=b), DOCUMENTS[position]
        yours = bm25(list(query), list(document), dict(index.idf), index.avgdl, k1, b)
        if not isinstance(yours, int | float):
            raise Wrong("Return a number.", yours=yours)
        expected = float(index.get_scores(query)[position])
        if not math.isclose(yours, expected, abs_tol=0.005):
            weights = {term: round(index.idf[term], 3) for term in query if term in document}
            given = {"query": query, "document": document, "weights": weights, "average": index.avgdl}
            raise Wrong(advice, given=given | {"k1": k1, "b": b}, yours=yours, expected=expected)


VERDICTS = {(True, True): "both", (True, False): "regex", (False, True): "bm25", (False, False): "neither"}
TEXTS = {
    "forecasting": "Are exactly those letters in the definition? BM25 ignores the ending of a word.",
    "temp": "A pattern can match part of a word. BM25 matches only whole terms.",
    "wind speed": "Those characters appear in that order, and each word is a term.",
    "speed of wind": "A pattern needs the words in the same order. BM25 matches each word separately.",
    "drizzle": "Neither search knows what a word means.",
}


def _verdict(text: str) -> str:
    by_regex, by_bm25 = (
        sample_catalog().search(text, method=method).why("get_weather_data").rank is not None
        for method in ("regex", "bm25")
    )
    return VERDICTS[by_regex, by_bm25]


@exercise(
    expects=dict,
    hints=(
        "Regex: is exactly that text in the description? BM25: is one of its words, with any ending?",
        "Type each text into both boxes of the widget above.",
    ),
    solution="""
        found_by = {
            "forecasting": "bm25",
            "temp": "regex",
            "wind speed": "both",
            "speed of wind": "bm25",
            "drizzle": "neither",
        }
    """,
    why="Regex can match part of a word. BM25 ignores word endings and order. Neither finds a synonym.",
)
def tell_variants_apart(found_by: dict[str, Any]) -> None:
    for text, advice in TEXTS.items():
        if text not in found_by:
            raise Wrong("Keep the five keys as they were.", expected=text)
        yours = str(found_by[text]).strip().casefold()
        if yours not in VERDICTS.values():
            raise Wrong("Use one of the four words.", yours=found_by[text], expected=list(VERDICTS.values()))
        if yours != _verdict(text):
            raise Wrong(advice, given=text, yours=found_by[text])
