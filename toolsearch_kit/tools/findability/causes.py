"""Why a search misses a tool, and what to change. Each search reads other text, in another way."""

import re
from collections.abc import Sequence
from dataclasses import replace
from typing import NamedTuple

from toolsearch_kit.base.names import full_name
from toolsearch_kit.base.render.words import quoted
from toolsearch_kit.base.tool import SEARCH_HINT, Tool
from toolsearch_kit.tools.catalog.catalog import Catalog
from toolsearch_kit.tools.catalog.claude_code import Admitted, admitted, on_server
from toolsearch_kit.tools.search.bm25 import tool_terms
from toolsearch_kit.tools.search.claude_code import has_word, score
from toolsearch_kit.tools.search.text import terms

USE_ENGLISH = "Make sure that the description has English words, and tell Claude to search in English."


class Cause(NamedTuple):
    """`rule` names the kind of cause. `words` are those of the query that the search does not match."""

    rule: str
    problem: str
    fix: str
    words: tuple[str, ...] = ()


def cause_of(
    query: str, catalog: Catalog, name: str, search: str, *, rivals: Sequence[Tool] = (), error: str = ""
) -> Cause:
    """Why `search` missed the tool `name`. `rivals` filled its results, and are empty if there was room."""
    tool = catalog[name]
    if error:
        return Cause("failed search", f"The search failed. {error}.", "Correct the query.")
    if search == "regex":
        return _by_pattern(query, tool)
    if search == "claude-code":
        return _by_keywords(query, tool, admitted(catalog), rivals)
    return _by_terms(query, tool)


def _by_pattern(pattern: str, tool: Tool) -> Cause:
    if Catalog((tool,)).search(pattern, method="regex").names:
        problem = "The pattern matches it, but also the tools before it, which fill the results."
        return Cause("outranked", problem, "Take the matching text out of those tools, or keep it loaded.")
    problem = "As a pattern, the whole query must match within one field, and it matches none."
    return Cause("no match", problem, "Add text that the pattern matches to the description.")


def _by_terms(query: str, tool: Tool) -> Cause:
    words = [word for word in dict.fromkeys(re.findall(r"[^\s,.;:!?()\"“”/_-]+", query)) if terms(word)]
    known = set(tool_terms(tool))
    if not words:
        return Cause("no terms", "The query has only words that BM25 drops.", "Correct the query.")
    if lacking := tuple(word for word in words if known.isdisjoint(terms(word))):
        problem = f"Its definition lacks {quoted(lacking)}."
        if set(terms(tool.search_hint)) & set(terms(" ".join(lacking))):
            problem += " The API never gets its search hint."
        return Cause("missing words", problem, "Add the useful ones to its description.", lacking)
    problem = "It has the query's words, but other tools score more for them."
    if unnamed := [word for word in words if set(terms(tool.name)).isdisjoint(terms(word))]:
        return Cause("outranked", problem, f"Put {quoted(unnamed)} in its name, or shorten its definition.")
    return Cause("outranked", problem, "Shorten its definition: in a long one, each word counts for less.")


def _by_keywords(query: str, given: Tool, held: Admitted, rivals: Sequence[Tool]) -> Cause:
    if held.sources.get(full_name(given)) is not given:
        change = next(change for change in held.changes if change.tool is given)
        return Cause("left out", f"Claude Code leaves it out. {change.what}", change.fix)
    if query.strip().lower().startswith(("select:", "mcp__")):
        return Cause("other name", "The query asks for other tools by name.", "Correct the query.")
    tool, typed = held.tools[full_name(given)], query.lower().split()
    bare = [word.removeprefix("+") or word for word in typed]
    keywords = [word for word in dict.fromkeys(bare) if terms(word) or f"+{word}" in typed] or bare
    lacking = tuple(word for word in keywords if not score([word], tool))
    addable = [word for word in lacking if has_word(word, word)]
    unmatchable = [word for word in lacking if word not in addable]

    problem = ""
    if unmatchable:
        problem += f"ToolSearch cannot match {quoted(unmatchable)} in any description, because a keyword "
        problem += "must begin and end with an ASCII letter or digit. "
    if addable:
        problem += f"ToolSearch does not find {quoted(addable)} in it. "
    if set(tool_terms(given)) & set(terms(" ".join(addable))):
        problem += "It reads no arguments, and takes no other form of a word. "

    # Try the smallest fix first: would the tool pass the last result with these words in its hint?
    points = score(typed, replace(tool, search_hint=" ".join([tool.search_hint, *addable])))
    if addable and points > (score(typed, on_server(rivals[-1])) if rivals else 0):
        fix = f"Add the useful words to {SEARCH_HINT} in its _meta."
        return Cause("missing words", problem.strip(), fix, lacking)
    if not points:
        fix = "Remove the punctuation from the query." if query.isascii() else USE_ENGLISH
        return Cause("unmatchable words", problem.strip(), fix, lacking)
    unnamed = [word for word in keywords if has_word(word, word) and word not in tool.name.lower()]
    fix = f"Put the useful words in its name: {quoted(unnamed)}." if unnamed else "Keep it loaded."
    problem += "Other tools come first, since a word counts most in a name."
    return Cause("outranked", problem, fix, lacking)
