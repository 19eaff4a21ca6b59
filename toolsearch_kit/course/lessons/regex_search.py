"""Lesson 02: what a pattern finds, and what it loses to the cut."""

import re
from collections.abc import Callable
from copy import deepcopy
from typing import Any

from toolsearch_kit.base.tool import JSON, Tool
from toolsearch_kit.course.exercises.exercise import Wrong, exercise
from toolsearch_kit.course.exercises.prediction import Prediction
from toolsearch_kit.tools.catalog.catalog import Catalog
from toolsearch_kit.tools.catalog.sample import sample_catalog
from toolsearch_kit.tools.search.result import SearchResult

sentence_as_pattern = Prediction(
    "The catalog has a weather tool. What does the pattern `what is the weather in Kyoto` find?",
    {
        "The weather tool": "It has only one of those words. The whole pattern must match, in that order.",
        "✓ Nothing": "No definition contains exactly that text, so the result is empty.",
        "An error: it is not a pattern": "Plain text is a valid pattern, which matches that same text.",
    },
)
a_short_pattern = Prediction(
    "A rider asks whether it will rain. What does the pattern `rain` find among the company's tools?",
    {
        "The weather tool": "Its author wrote “precipitation”, and a pattern knows no synonyms.",
        "Nothing at all": "No tool has that word. But one tool has those four letters.",
        "✓ A database tool": "The letters are part of a longer word. Run the next cell to see it.",
    },
)
which_five_return = Prediction(
    "The pattern `pull request` matches more than five tools. Which does Claude get?",
    {
        "✓ The five listed first": "A pattern matches or it does not, so there is nothing to rank by.",
        "The five that match it best": "That would need a score, and a pattern only says yes or no.",
        "All of them": "A search returns five, unless Claude asks for more.",
    },
)

PUMP: JSON = {
    "name": "order_pump",
    "description": "Buy a Floor pump for a depot.",
    "input_schema": {
        "type": "object",
        "properties": {
            "valve": {"type": "string", "description": "Presta or Schrader."},
            "quantity": {"type": "integer", "description": "How many to buy."},
        },
    },
}
BARE: JSON = {"name": "ring", "input_schema": {"type": "object", "properties": {"bell": {"type": "string"}}}}
NO_ARGUMENTS: JSON = {"name": "ping", "input_schema": {"type": "object", "properties": {}}}
ONE_AT_A_TIME = (
    "Search each field separately. If you join them into one text, `^` and `.*` match differently."
)
FIELD_CASES: tuple[tuple[str, JSON, bool, str], ...] = (
    ("order_pump", PUMP, True, "The name is searched. The pattern is the first argument of `re.search`."),
    ("tyre", PUMP, False, "No field matches, so the answer is `False`."),
    ("_pump", PUMP, True, "A match can start anywhere in a field. Use `re.search`, not `re.match`."),
    ("order.*pump", PUMP, True, "The pattern is a regular expression, so `in` does not work."),
    ("depot", PUMP, True, "The description is searched too."),
    ("FLOOR", PUMP, True, "Case is ignored. Pass `re.IGNORECASE`."),
    ("valve", PUMP, True, "Argument names are searched too. They are the keys of `properties`."),
    ("schrader", PUMP, True, "Each argument's description is searched too."),
    ("quantity", PUMP, True, "Search every argument, not only the first."),
    ("string", PUMP, False, "Search only the four kinds of field, not the definition's whole JSON."),
    ("^buy", PUMP, True, ONE_AT_A_TIME),
    (r"depot[\s\S]*presta", PUMP, False, ONE_AT_A_TIME),
    (r"order\Spump", PUMP, True, r"Leave the pattern as it is: `.lower()` turns `\S` into `\s`."),
    ("bell", BARE, True, "A tool without descriptions is still searched by its names."),
    ("ping", NO_ARGUMENTS, True, "A tool without arguments is still searched by its name."),
    ("none", BARE, False, "A missing description is no text at all, not the word `None`."),
)


@exercise(
    hints=(
        "Collect the texts in a list: the name, the description, then two for each argument.",
        '`for name, argument in arguments.items()` gives each argument. Use `.get("description", "")`.',
        "Finish with `any(re.search(pattern, text, re.IGNORECASE) for text in texts)`.",
    ),
    solution="""
        import re


        def matches(pattern, definition):
            texts = [definition["name"], definition.get("description", "")]
            for name, argument in definition["input_schema"]["properties"].items():
                texts += [name, argument.get("description", "")]
            return any(re.search(pattern, text, re.IGNORECASE) for text in texts)
    """,
    why="That is regex search. When a tool is missed in production, try Claude's pattern in it.",
)
def match_a_definition(matches: Callable[[str, JSON], Any]) -> None:
    for pattern, definition, expected, message in FIELD_CASES:
        yours = matches(pattern, deepcopy(definition))
        if not isinstance(yours, int | re.Match | None):
            raise Wrong("Return `True` or `False`.", yours=yours)
        if bool(yours) != expected:
            raise Wrong(message, given=(pattern, definition), yours=yours, expected=expected)


def _scan(tools: Catalog, pattern: str) -> SearchResult:
    result = tools.search(pattern, method="regex")
    if result.error:
        raise Wrong("The search could not run this pattern.", given=pattern, yours=result.error.message)
    return result


UNDERSCORE = r"`_` counts as a letter, so `\b` sees no edge beside it. Allow either: `(\b|_)`."
WORD_CASES = (
    ("Read the log of a job", True, "The word alone should match."),
    ("Query container logs in Loki", True, "The plural should match too. `s?` is an optional s."),
    ("Add it to the backlog", False, "This only ends with those letters. Say what may come before them."),
    ("The user's login", False, "This only begins with those letters. Say what may come after them."),
    ("Open the logbook", False, "This only begins with those letters. Say what may come after them."),
    ("Log time on an issue", True, r"A field can begin with the word. `\b` matches there; a space does not."),
    ("Download the logs", True, r"A field can end with the word. `\b` matches there; a space does not."),
    ("Attach a log, or a picture", True, r"Punctuation can follow the word. `\b` matches before it."),
    ("github_get_job_logs", True, UNDERSCORE),
    ("log_level", True, UNDERSCORE),
    ("jira_add_worklog", False, "Here the letters are part of a longer word."),
    ("get_login_url", False, "Here the letters are part of a longer word."),
)


@exercise(
    expects=str,
    hints=(
        r"`\b` matches at the edge of a word, and `logs?` matches both forms. Try `\blogs?\b` first.",
        r"In a name, the edge of a word is an underscore. `(\b|_)` matches either kind of edge.",
    ),
    solution=r'pattern = r"(\b|_)logs?(\b|_)"',
    why=r"`\b` alone finds a word in descriptions and misses it in snake_case names. "
    "With no edges, the pattern finds both, and also every longer word that contains it.",
)
def match_a_whole_word(pattern: str) -> None:
    if "\b" in pattern:
        raise Wrong(r'In a plain string, Python reads `\b` as a backspace. Write `r"…"`.', yours=pattern)
    for text, expected, message in WORD_CASES:
        yours = bool(_scan(Catalog((Tool(text),)), pattern).names)
        if yours != expected:
            raise Wrong(message, given=text, yours=yours, expected=expected)


NEW_SERVICE = (
    Tool("linear_get_issue", "Get one Linear issue."),
    Tool("linear_list_issues", "List a team's issues."),
    Tool("linear_get_issue_history", "Show each change made to one issue."),
)


@exercise(
    expects=str,
    hints=(
        "Try patterns in the box above. Descriptions have spaces, so an underscore matches mostly names.",
        "`$` matches the end of a field, so longer names do not match.",
    ),
    solution='pattern = r"_get_issue$"',
    why="When all services name their tools in one style, a short pattern finds related tools and no others.",
)
def get_under_the_cut(pattern: str) -> None:
    sample = sample_catalog()
    for catalog in (sample, sample.merge(Catalog(NEW_SERVICE))):
        wanted = [name for name in catalog.names if name.endswith("_get_issue")]
        result = _scan(catalog, pattern)
        missed = [result.why(name) for name in wanted if name not in result.names]
        if any(why.rank for why in missed):
            message = "Too many earlier tools match, so a tool that you need is cut off. Make it narrower."
        elif missed and catalog is sample:
            message = f"The pattern does not match `{missed[0].tool.name}`."
        elif missed:
            message = "The company has added Linear, and the pattern misses it. Match what the names share."
        elif result.names != wanted:
            message = "Other tools match too, and each uses context. Say where the name ends."
        else:
            continue
        raise Wrong(message, given=pattern, yours=result.names, expected=wanted)
