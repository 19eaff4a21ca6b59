"""Lesson 13: five steps of a server. Each is compared with the emulator, and solved in tiny_server.py."""

from functools import partial
from itertools import count
from typing import Any

from toolsearch_kit.base.tool import JSON
from toolsearch_kit.course.exercises.exercise import exercise
from toolsearch_kit.course.lessons import build_cases as cases
from toolsearch_kit.course.lessons.build_compare import BAD_PATTERN, OURS, among_ours, compare, source_of
from toolsearch_kit.course.lessons.wire_blocks import REGEX


@exercise(
    hints=(
        "One key of a tool decides it: `defer_loading`. It may be true, false or absent.",
        'Keep each tool for which `tool.get("defer_loading")` is not true.',
    ),
    solution=source_of("loaded_tools"),
    why="That is all that deferring is. The request still carries every tool, and the model reads a few.",
)
def build_the_prefix(answer: Any) -> None:
    def explain(case: JSON, yours: Any, expected: Any) -> str:
        if not isinstance(yours, list) or not all(str(item).startswith("definition") for item in yours):
            return "Return a list of the whole definitions, not only their names."
        if len(yours) == len(expected):
            return "Keep the order of the request."
        if len(yours) > len(expected):
            return "The model sees nothing of a deferred tool."
        return "A tool is loaded unless its `defer_loading` is true. That includes the search tool."

    compare(
        cases.tools_case, cases.emulated_tools, lambda case: cases.outline(answer(case["tools"])), explain
    )


def _hits(result: Any) -> Any:
    """What matters in a search's result. The wording of an error is free."""
    match result:
        case {"type": "tool_search_tool_result_error", "error_code": code}:
            return {"failed": code}
        case {"type": "tool_search_tool_search_result", "tool_references": references}:
            return {"found": [reference["tool_name"] for reference in references]}
    return result


def _explain_search(answer: Any, case: JSON, yours: Any, expected: Any) -> str:
    if not isinstance(yours, dict) or not yours.keys() & {"found", "failed"}:
        return "Return `found(names)` or `failed(message)`."
    if len(case["pattern"]) >= 200:
        return f"A pattern may have 200 characters, but no more. This one has {len(case['pattern'])}."
    if "failed" in expected:
        return BAD_PATTERN
    if "failed" in yours:
        return "This pattern is valid. Even with no match, the result is `found([])` and not an error."
    if len(yours["found"]) < len(expected["found"]):
        return _explain_miss(answer)
    return _explain_hits(case, yours["found"], expected["found"])


def _explain_miss(answer: Any) -> str:
    """One missed tool can have several causes, so try them one at a time."""
    tool = {"name": "mail", "description": "Posts", "input_schema": {"properties": {"cc": {}}}}
    for pattern, deferred, cause in (
        ("mail", True, "A tool is a hit if the pattern matches any one of its fields."),
        ("MAIL", True, "The search ignores case: use `re.IGNORECASE`."),
        ("ail", True, "A pattern can match anywhere in a field: use `search`, not `match`."),
        ("cc", True, "Read all of `fields_of(tool)`. The arguments count too."),
        ("mail", False, "Search the loaded tools too."),
    ):
        if _hits(answer([REGEX, tool | {"defer_loading": deferred}], pattern, 5)) == {"found": []}:
            return cause
    return "You miss a tool. Try the pattern as a regex on every tool, even the search tool itself."


def _explain_hits(case: JSON, yours: list[Any], expected: list[str]) -> str:
    if not all(isinstance(name, str) for name in yours):
        return "Give `found` the names of the tools, not their definitions."
    if len(set(yours)) < len(yours):
        return "A tool is one hit, however many of its fields match."
    if len(yours) > case["limit"]:
        return "Return at most `limit` tools."
    if len(yours) == len(expected):
        return "Hits are not ranked or sorted. They keep the order of the request."
    return "Search only the texts that `fields_of(tool)` gives."


@exercise(
    hints=(
        "Check the length first. Then call `re.compile(pattern, re.IGNORECASE)`, and catch `re.error`.",
        "A tool is a hit if `any(regex.search(field) for field in fields_of(tool))`.",
        "Collect the names of all hits in order, and return `found(names[:limit])`.",
    ),
    solution=source_of("regex_search"),
    why="Nothing here ranks, so with a broad pattern the order of your tools decides what Claude gets.",
)
def build_regex_search(answer: Any) -> None:
    with among_ours(answer, "regex_search"):
        compare(
            cases.regex_case,
            lambda case: _hits(cases.emulated_search(case)),
            lambda case: _hits(answer(*case.values())),
            partial(_explain_search, answer),
        )


def _explain_context(case: JSON, yours: Any, expected: Any) -> str:
    if isinstance(expected, str):
        if "Tool reference" in expected:
            return "A reference to a tool that is not in `tools` raises `BadRequest(NOT_FOUND.format(name))`."
        return "If every tool is deferred, nothing can search. Raise `BadRequest(ALL_DEFERRED)`."
    if str(yours).startswith("400"):
        return "This request is valid. It may have no tools at all, and a reference may name any of `tools`."
    if not isinstance(yours, list) or "text" not in yours:
        return "Return one list: the loaded definitions, then every block of `blocks_of(messages)`."
    if sorted(map(str, yours)) == sorted(expected):
        return (
            "Loaded tools come first. A found definition goes directly after its result, not in the prefix."
        )
    if len(yours) > len(expected):
        return "A definition appears only if its tool is loaded, and once for each reference."
    return (
        "Keep every block. Expand every reference of every turn, even if its tool is in the context already."
    )


@exercise(
    hints=(
        "Start with `context = loaded_tools(tools)`. If there are tools, but none is loaded, raise.",
        'Append each block. After a `"tool_search_tool_result"`, also append the definitions that it names.',
        'Loop over `block["content"].get("tool_references", [])`, and look up each `"tool_name"` in a dict.',
    ),
    solution=source_of("build_context"),
    why="The server stores nothing. That is why you send every tool and the whole history each time.",
)
def build_expansion(answer: Any) -> None:
    def run(case: JSON) -> Any:
        try:
            return cases.outline(answer(*case.values()))
        except OURS["BadRequest"] as error:
            return f"400: {error}"

    with among_ours(answer, "build_context"):
        compare(cases.history_case, cases.emulated_context, run, _explain_context)


def _explain_response(case: JSON, yours: Any, expected: Any) -> str:
    if not isinstance(yours, dict) or yours.keys() != expected.keys():
        return "Return three values: `content, stop_reason, billed`."
    if "pause_turn" in (yours["stop_reason"], expected["stop_reason"]) and len(case["passes"]) > 2:
        return 'Allow exactly ten passes. Run the searches of the tenth, then stop with `"pause_turn"`.'
    if yours["content"] != expected["content"]:
        return "Keep what each pass wrote, then add a result for each of its searches. Only then read again."
    if yours["stop_reason"] != expected["stop_reason"]:
        return 'A call of the caller\'s tool gives `"tool_use"`. No call and no search gives `"end_turn"`.'
    if yours["each pass read"] != expected["each pass read"]:
        return "Build the context again for each pass, with this response so far as the last message."
    return "Each pass pays for all that it reads. Add up `count_tokens(context)` over the passes."


@exercise(
    hints=(
        'In each pass, add `{"role": "assistant", "content": content}` to a copy of `messages`.',
        "Build the context from that copy, count it, and give it to `model`. Add what it wrote to `content`.",
        'Return at a `"tool_use"` block, or if there is no `"server_tool_use"`. Otherwise run each search.',
    ),
    solution=source_of("respond"),
    why="One response can hold several passes. That is where the extra tokens and seconds of a search go.",
)
def build_the_passes(answer: Any) -> None:
    def run(case: JSON) -> Any:
        script, numbers, read = iter(case["passes"]), count(), []

        def model(context: list[JSON]) -> list[JSON]:
            read.append(cases.outline(context))
            steps = next(script, [("says", "Done.")])
            return [cases.as_block(verb, text, next(numbers)) for verb, text in steps]

        match answer(case["tools"], case["messages"], model):
            case (content, stop_reason, billed):
                parts = {"content": cases.outline(content), "stop_reason": stop_reason}
                return parts | {"each pass read": read, "billed": billed}
            case other:
                return other

    with among_ours(answer, "respond", count_tokens=cases.emulated_tokens):
        compare(cases.passes_case, cases.emulated_response, run, _explain_response)


def _ranking(scores: Any) -> Any:
    """Pairs of a name and a rounded score. Tools with equal scores may come in any order."""
    if not isinstance(scores, dict) or not all(isinstance(score, int | float) for score in scores.values()):
        return {"not a dict of scores": scores}
    pairs = [(name, round(score, 4)) for name, score in scores.items()]
    best_first = sorted(pairs, key=lambda pair: (-pair[1], pair[0]))
    return best_first if [pair[1] for pair in pairs] == [pair[1] for pair in best_first] else pairs


def _explain_ranking(answer: Any, case: JSON, yours: Any, expected: Any) -> str:
    if not isinstance(yours, list):
        return "Return a dict from each tool's name to its score."
    if len(yours) > len(expected):
        return "Leave out a tool that has no term of the query. The API does not fill the list."
    if set(yours) == set(expected):
        return "The scores are right. Put the best first."
    terms, documents = OURS["terms_of"](case["query"]), OURS["documents_of"](case["tools"]).values()
    if _ranking(answer(case["tools"], " ".join(terms))) == expected:
        return "A query can have capitals and punctuation. Cut it with `terms_of`, like the tools."
    if len(terms) > 1:
        return "Add up the shares of the query's terms. A term counts once, however often the query has it."
    if len({len(document) for document in documents}) > 1:
        return "Check `L`, the part with `b`. It compares the tool's number of terms with the average."
    return "Check `idf`, with its `1 +`, and the part with `k1`. `N` counts the entries of `documents_of`."


@exercise(
    hints=(
        "Loop over `set(terms_of(query))`. For each term, list the tools that have it: there are `n`.",
        "In each of those tools, `f` is `documents[name].count(term)`. Add the term's share to its score.",
        "`sorted(scores, key=scores.get, reverse=True)` gives the names, best first.",
    ),
    solution=source_of("bm25_rank"),
    why="Only shared words score. A tool that says the same thing in other words is never found.",
)
def build_bm25(answer: Any) -> None:
    with among_ours(answer, "bm25_rank"):
        compare(
            cases.query_case,
            lambda case: _ranking(cases.emulated_scores(case)),
            lambda case: _ranking(answer(*case.values())),
            partial(_explain_ranking, answer),
        )
