"""Signs that a catalog got worse, which need no labelled queries. docs/audit.md gives the method."""

import re
from collections import Counter
from collections.abc import Iterable

from toolsearch_kit.api.limits import DEFAULT_RESULTS, MAX_QUERY_LENGTH
from toolsearch_kit.base.tool import Tool
from toolsearch_kit.tools.catalog.catalog import Catalog
from toolsearch_kit.tools.catalog.loading import LEFT_OUT
from toolsearch_kit.tools.catalog.shapes import at
from toolsearch_kit.tools.findability.vocabulary import FILLER
from toolsearch_kit.tools.search.text import terms

# The words of a placeholder, such as "Tool: get_weather" or "No description provided."
PLACEHOLDER = frozenset(terms("describe description endpoint fixme tbd todo tool"))
EMPTY = FILLER | PLACEHOLDER | set(terms("available none provided"))
SEVERAL = 3  # tools whose new descriptions differ only by their names show a template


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
    templates = Counter(_own_words(new[tool.name]) for tool in reworded)

    def is_harder(then: Tool, now: Tool) -> bool:
        had, has = _own_words(then), _own_words(now)
        templated = templates[has] >= SEVERAL and len(had - has) > 2 and not has <= had
        pasted = _is_pasted(then.description, now.description, known)
        return templated or pasted or _lost_a_script(had, has) or _is_lost(then, before, after)

    return [tool.name for tool in reworded if is_harder(tool, new[tool.name])]


def lost_hints(old: Catalog, new: Catalog) -> list[str]:
    """The tools that had a search hint, and have none now."""
    return [
        tool.name for tool in old if tool.search_hint and tool.name in new and not new[tool.name].search_hint
    ]


def lost_arguments(old: Catalog, new: Catalog) -> list[str]:
    """The tools that have none of their former arguments. A tool's only argument may be renamed."""

    def is_lost(then: Tool, now: Tool) -> bool:
        had = at(then.input_schema, "properties")
        has = {field.text for field in now.fields if field.kind == "argument name"}
        return bool(had) and isinstance(had, dict) and has.isdisjoint(had) and (len(had) > 1 or not has)

    return [tool.name for tool in old if tool.name in new and is_lost(tool, new[tool.name])]


def incomplete(catalog: Catalog) -> set[str]:
    """The tools that have no name or no schema."""
    return {
        tool.name or f"a tool of {tool.server}"
        for tool in catalog
        if not tool.name or tool.input_schema is None
    }


def is_placeholder(tool: Tool) -> bool:
    return not _own_words(tool)


def _own_words(tool: Tool) -> frozenset[str]:
    """The terms that a description adds to the tool's name, apart from those of a placeholder."""
    return frozenset(terms(tool.description)) - set(terms(tool.name)) - EMPTY


def _lost_a_script(had: frozenset[str], has: frozenset[str]) -> bool:
    """Whether the words in ASCII are gone, or all the others. A text in two languages must keep both."""
    before, after = (Counter(map(str.isascii, words)) for words in (had, has))
    return bool(has) and any(count > 2 and not after[script] for script, count in before.items())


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
    if is_placeholder(new) and (len(had - has - named) > 2 or PLACEHOLDER & (has - had - named)):
        return True
    return has.isdisjoint(had | named) and _finding_words(after, new) < 2 <= len(had)


def _finding_words(catalog: Catalog, tool: Tool) -> int:
    """How many words of a description each find the tool, without being in its name."""
    named, words = set(terms(tool.name)), set(re.findall(r"\w+", tool.description.lower()))
    return sum(_finds(catalog, word, tool) for word in words if set(terms(word)) - named)


def _finds(catalog: Catalog, query: str, tool: Tool, *, first: int = DEFAULT_RESULTS) -> bool:
    return tool.name in catalog.search(query[:MAX_QUERY_LENGTH], limit=first).names
