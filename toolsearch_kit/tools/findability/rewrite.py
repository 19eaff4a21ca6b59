"""What rewording one tool gains in its own searches, and what it costs the other tools in theirs."""

from collections.abc import Iterable
from dataclasses import dataclass

from toolsearch_kit.api.check import check_tools
from toolsearch_kit.api.limits import DEFAULT_RESULTS
from toolsearch_kit.api.models import DEFAULT_MODEL, model_info
from toolsearch_kit.api.tokens import definition_tokens
from toolsearch_kit.base.render.html import View
from toolsearch_kit.tools.catalog.catalog import Catalog
from toolsearch_kit.tools.findability.causes import cause_of
from toolsearch_kit.tools.findability.queries import Query
from toolsearch_kit.tools.search.result import UNCONFIRMED


@dataclass(frozen=True)
class Move:
    """Where a query ranks the tool that it should find, before and after. None means no match."""

    query: str
    tool: str
    before: int | None
    after: int | None
    note: str = ""  # why it is still missed and what to change, or why the hit is in doubt

    @property
    def was_found(self) -> bool:
        return self.before is not None and self.before <= DEFAULT_RESULTS

    @property
    def is_found(self) -> bool:
        return self.after is not None and self.after <= DEFAULT_RESULTS


@dataclass(frozen=True)
class Rewrite(View):
    """A rewrite's effect on BM25 searches. `own` should find this tool, and `others` counts the rest."""

    template = "tools/findability/rewrite.html"

    own: tuple[Move, ...]
    others: int
    intrusions: tuple[Move, ...]  # searches for other tools in which the rewritten tool has moved up
    overtaken: tuple[Move, ...]  # the right tools that it passed there, with those now missed first
    tokens: tuple[int, int]  # the definition's estimated size, before and after


def name_fault(name: str) -> str | None:
    """The error that the API gives for a tool of this name, if it gives one."""
    errors = check_tools([{"name": name, "input_schema": {"type": "object"}}]).errors
    return errors[0].message if errors else None


def try_rewrite(
    catalog: Catalog, tool: str, queries: Iterable[Query], *, name: str, description: str
) -> Rewrite:
    """Search for each of `queries` before and after `tool` gets this name and description."""
    edited = catalog.edit(tool, name=name, description=description)
    own, intrusions, overtaken, others = [], [], [], 0
    for query in queries:
        text, after = query.query, edited.search(query.query)
        if tool in query.expected:
            if after.error:
                raise ValueError(f"The search “{text[:40]}…” failed. {after.error.message}.")
            ranks = catalog.search(text).why(tool).rank, after.why(name).rank
            note = UNCONFIRMED if name in after.unconfirmed else ""
            if name not in after.names:
                cause = cause_of(text, edited, name, "bm25")
                note = f"{cause.problem} {cause.fix}"
            own.append(Move(text, name, *ranks, note))
            continue
        others += 1
        if name in after.names:
            before = catalog.search(text).names
            was = before.index(tool) + 1 if tool in before else None
            now = after.names.index(name) + 1
            if was is None or now < was:
                intrusions.append(Move(text, name, was, now))
                rivals = before if was is None else before[: was - 1]
                overtaken += [
                    Move(text, rival, rank, after.why(rival).rank)
                    for rank, rival in enumerate(rivals, 1)
                    if rival in query.expected and rival not in after.names[:now]
                ]
    intrusions.sort(key=lambda move: move.after or 0)
    overtaken.sort(key=lambda move: (move.is_found, move.before))
    model = model_info(DEFAULT_MODEL)
    old, new = (definition_tokens(each.definition(), model) for each in (catalog[tool], edited[name]))
    return Rewrite(tuple(own), others, tuple(intrusions), tuple(overtaken), (old, new))
