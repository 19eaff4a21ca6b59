"""Signs that a catalog got worse, which need no labelled queries. docs/audit.md gives the method."""

import re
from collections.abc import Iterable

from toolsearch_kit.api.limits import DEFAULT_RESULTS, MAX_QUERY_LENGTH
from toolsearch_kit.base.tool import Tool
from toolsearch_kit.tools.catalog.catalog import Catalog
from toolsearch_kit.tools.catalog.loading import LEFT_OUT
from toolsearch_kit.tools.catalog.shapes import at
from toolsearch_kit.tools.findability.vocabulary import FILLER, content_words
from toolsearch_kit.tools.search.text import terms

# The words of a placeholder, such as "Tool: get_weather" or "No description provided."
EMPTY = FILLER | set(terms("available describe description endpoint none provided tbd todo fixme"))
SEVERAL = 3  # tools


def silent_servers(catalog: Catalog) -> list[str]:
    """The notes on servers that did not answer. A server that lists no tools is not among them."""
    return [note for note in catalog.notes if re.search(": no tools listed: (?!it has none)", note)]


def left_out(notes: Iterable[str]) -> dict[str, str]:
    """The notes on a folder's files that could not be read as tools, by file."""
    return {note.partition(": ")[0]: note for note in notes if note.startswith(LEFT_OUT)}


def harder_to_find(old: Catalog, new: Catalog) -> list[str]:
    """The tools that are harder to find with their new description than with their old one."""
    reworded = [tool for tool in old if tool.name in new and tool.description != new[tool.name].description]
    before, after = (Catalog(tuple(Tool(t.name, t.description) for t in each)) for each in (old, new))
    known = {tool.description for tool in old if tool.name in new}
    # An honest rewording may keep none of its former words. When most keep none, a template replaced them.
    unfound = {tool.name for tool in reworded if _misses_former_words(tool, before, after)}
    if len(unfound) < max(SEVERAL, len(reworded) / 2):
        unfound.clear()
    return [
        tool.name
        for tool in reworded
        if tool.name in unfound
        or _is_pasted(tool.description, new[tool.name].description, known)
        or _is_lost(tool, before, after)
    ]


def lost_hints(old: Catalog, new: Catalog) -> list[str]:
    """The tools that had a search hint, and have none now."""
    return [
        tool.name for tool in old if tool.search_hint and tool.name in new and not new[tool.name].search_hint
    ]


def lost_arguments(old: Catalog, new: Catalog) -> list[str]:
    """The tools that had arguments, and have none now."""
    had, has = ({t.name for t in each if at(t.input_schema, "properties")} for each in (old, new))
    return [name for name in new.names if name in had - has]


def incomplete(catalog: Catalog) -> set[str]:
    """The tools that have no name or no schema."""
    return {
        tool.name or f"a tool of {tool.server}"
        for tool in catalog
        if not tool.name or tool.input_schema is None
    }


def is_placeholder(description: str) -> bool:
    return EMPTY.issuperset(terms(description))


def _misses_former_words(old: Tool, before: Catalog, after: Catalog) -> bool:
    """Whether the words that the former description added to the name no longer find the tool."""
    words = content_words(old.description, besides=[*terms(old.name), *EMPTY])
    # A description in two languages must keep both, so the words in ASCII and the others are tried apart.
    queries = (" ".join(word for word in words if word.isascii() == ascii_) for ascii_ in (True, False))
    return any(
        len(terms(query)) > 1 and _finds(before, query, old) and not _finds(after, query, old)
        for query in queries
    )


def _is_pasted(old: str, new: str, known: set[str]) -> bool:
    """Whether a description became another tool's. If one word did that, a typo was fixed."""
    return new in known and len(set(terms(old)) ^ set(terms(new))) > 2


def _is_lost(old: Tool, before: Catalog, after: Catalog) -> bool:
    new, former = after[old.name], f"{old.name} {old.description}"
    if _finds(before, former, old, first=1) and not _finds(after, former, new):
        return True
    # A name can find a tool that has no description, so look at the description alone too.
    had, has, named = (set(terms(text)) for text in (old.description, new.description, old.name))
    if not has:
        return bool(had)
    if has <= named:
        return _finding_words(before, old) > 2
    if has <= named | EMPTY and len(had - has - named) > 2:
        return True
    return has.isdisjoint(had | named) and _finding_words(after, new) < 2 <= len(had)


def _finding_words(catalog: Catalog, tool: Tool) -> int:
    """How many words of a description each find the tool, without being in its name."""
    named, words = set(terms(tool.name)), set(re.findall(r"\w+", tool.description.lower()))
    return sum(_finds(catalog, word, tool) for word in words if set(terms(word)) - named)


def _finds(catalog: Catalog, query: str, tool: Tool, *, first: int = DEFAULT_RESULTS) -> bool:
    return tool.name in catalog.search(query[:MAX_QUERY_LENGTH], limit=first).names
