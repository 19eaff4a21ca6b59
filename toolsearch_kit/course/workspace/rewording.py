"""New names and descriptions for a set of tools, and the list of changes to take back to their servers."""

import json
import re
from dataclasses import replace

from toolsearch_kit.course.workspace.tool_set import ToolSet
from toolsearch_kit.tools.findability.queries import Query
from toolsearch_kit.tools.findability.rewrite import Rewrite, try_rewrite
from toolsearch_kit.tools.search.text import spelled


def searches_for(tools: ToolSet, at: int) -> tuple[str, ...]:
    """The searches that should find the tool at this position: its labelled queries, or its original name."""
    name = tools.catalog.tools[at].name
    labelled = tuple(query.query for query in tools.queries if name in query.expected)
    return labelled or (spelled(tools.original(at).name),)


def with_searches(tools: ToolSet, at: int, searches: tuple[str, ...], *, earlier: tuple[str, ...]) -> ToolSet:
    """Label the tool at this position with `searches`, in place of the `earlier` ones."""
    name = tools.catalog.tools[at].name
    if searches == earlier:
        return tools
    dropped = set(earlier) - set(searches)
    labels = [_unlabelled(query, name) if query.query in dropped else query for query in tools.labels]
    have = {query.query for query in labels if name in query.expected}
    labels += [Query(search, (name,)) for search in searches if search not in have]
    return tools.labelled(query for query in labels if query.expected)


def effect(tools: ToolSet, at: int, searches: tuple[str, ...]) -> Rewrite:
    """What the tool at this position gains and costs, against its server's wording."""
    old, new = tools.original(at), tools.catalog.tools[at]
    # Another tool of the same name gets a trailing underscore, which does not change its search terms.
    others = (
        replace(tool, name=tool.name + "_") if tool.name in (old.name, new.name) else tool
        for tool in tools.catalog
    )
    before = tools.catalog.with_tools(old if place == at else tool for place, tool in enumerate(others))
    labelled = [query for query in tools.queries if not {old.name, new.name} & set(query.expected)]
    named = {name for query in tools.queries for name in query.expected} | {old.name}
    stand_ins = [Query(spelled(name), (name,)) for name in before.names if name not in named]
    own = [Query(search, (old.name,)) for search in searches]
    queries = own + labelled + stand_ins
    return try_rewrite(before, old.name, queries, name=new.name, description=new.description)


def change_list(tools: ToolSet) -> str:
    """Each edit as Markdown, with the user's text in code blocks."""
    sections = ["# Changes to make in the servers' code"]
    for number, (old, new) in enumerate(tools.edits, 1):
        before, after = old.definition(), new.definition()
        lines = [f"  server: {old.server or '(none)'}"] + [f"  name: {old.name}"] * (old.name == new.name)
        for key in ("name", "description", "input_schema"):
            if before.get(key) != after.get(key):
                for sign, definition in (("-", before), ("+", after)):
                    value = definition.get(key, "")
                    text = value if isinstance(value, str) else json.dumps(value, ensure_ascii=False)
                    lines += [f"{sign} {line}" for line in f"{key}: {text}".splitlines()]
        block = "\n".join(lines)
        fence = "`" * max(3, 1 + max(map(len, re.findall("`+", block)), default=0))
        sections.append(f"## Change {number}\n\n{fence}diff\n{block}\n{fence}")
    return "\n\n".join(sections) + "\n"


def _unlabelled(query: Query, name: str) -> Query:
    return replace(query, expected=tuple(each for each in query.expected if each != name))
