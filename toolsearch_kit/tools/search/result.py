"""A search's result, which can explain why any tool was found, cut off or not matched."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from difflib import get_close_matches
from functools import cached_property
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from toolsearch_kit.api.limits import ErrorCode
from toolsearch_kit.base.render.html import View, plural
from toolsearch_kit.base.render.words import listed
from toolsearch_kit.base.tool import Copied, Field, Tool
from toolsearch_kit.tools.search.text import is_unspaced

Scores = NDArray[np.floating[Any]]
Spans = dict[str, tuple[int, int]]  # where a pattern first matches, in each text that it matches

UNCONFIRMED = (
    "A match on Japanese, Chinese, Korean or Thai text alone is unconfirmed for the API's BM25, which missed "
    "one in a public report. Add English words too."
)


@dataclass(frozen=True)
class SearchError:
    """A search that failed, which the API reports inside a 200 response."""

    code: ErrorCode
    message: str


class Postings(NamedTuple):
    """The positions of the tools that have a term, in order, and what the term scores in each."""

    positions: NDArray[np.intp]
    scores: Scores


class Match(NamedTuple):
    """Where a pattern first matches in one field: `field.text[start:end]`."""

    field: Field
    start: int
    end: int

    def excerpt(self) -> tuple[str, str, str]:
        """The text before the match, the match and the text after it, each shortened for a table."""
        text = self.field.text
        before, matched, after = text[: self.start], text[self.start : self.end], text[self.end :]
        if len(before) > 40:
            before = "…" + before[-40:].split(" ", 1)[-1]
        if len(matched) > 240:
            return before, matched[:240] + "…", ""
        if len(after) > 40:
            after = after[:40].rsplit(" ", 1)[0] + "…"
        return before, matched, after


@dataclass(frozen=True, repr=False)
class Hit:
    """A tool with the evidence for it: `matches` by field for regex, `terms` and their shares for BM25."""

    name: str
    score: float
    matches: tuple[Match, ...] = ()
    terms: Copied = Copied({})

    def __repr__(self) -> str:
        return f"Hit(name={self.name!r})"


@dataclass(frozen=True, repr=False, eq=False)
class SearchResult(View):
    """The tools that a search returned. An explanation is worked out only when it is asked for."""

    template = "tools/search/result.html"

    query: str
    method: str
    limit: int
    _tools: Sequence[Tool]
    _scores: Scores
    error: SearchError | None = None
    _spans: Spans = field(default_factory=dict)
    _postings: Mapping[str, Postings] = field(default_factory=dict)  # for each term of the query

    @property
    def names(self) -> list[str]:
        """The returned tools: the best first, or in catalog order for regex."""
        return [self._tools[position].name for position in self._returned]

    @cached_property
    def total(self) -> int:
        """How many tools matched before the cut at `limit`."""
        return int(np.count_nonzero(self._scores > 0))

    @property
    def hits(self) -> tuple[Hit, ...]:
        """The returned tools, each with its evidence."""
        return tuple(map(self._hit, self._returned))

    @property
    def unconfirmed(self) -> list[str]:
        """The returned tools that BM25 found only by text such as Japanese."""
        if self.error or self.method != "bm25" or self.query.isascii():
            return []
        return [hit.name for hit in self.hits if all(map(is_unspaced, hit.terms))]

    @property
    def caveat(self) -> str:
        return f"Unconfirmed: {listed(self.unconfirmed, 5)}. {UNCONFIRMED}" if self.unconfirmed else ""

    @property
    def runners_up(self) -> list[str]:
        """Up to five tools that matched and just missed the cut."""
        return [self._tools[position].name for position in self._leaders[len(self._returned) :]]

    @property
    def terms(self) -> dict[str, int]:
        """Each term of a BM25 query, with the number of tools that have it."""
        return {term: len(postings.positions) for term, postings in self._postings.items()}

    def why(self, name: str | int) -> "Explanation":
        """Why a tool, given by name or by position, was returned or missed, and which came before it."""
        position = name if isinstance(name, int) and 0 <= name < len(self._tools) else self._position(name)
        scores, score = self._scores, self._scores[position]
        ahead = np.count_nonzero(scores > score) + np.count_nonzero(scores[:position] == score)
        rank = int(ahead) + 1 if score else None
        return Explanation(self, self._tools[position], self._hit(position), rank)

    def _hit(self, position: int) -> Hit:
        tool, spans = self._tools[position], self._spans
        matches = tuple(Match(each, *spans[each.text]) for each in tool.fields if each.text in spans)
        shares = {}
        for term, (positions, scores) in self._postings.items():
            at = positions.searchsorted(position)
            if at < len(positions) and positions[at] == position:
                shares[term] = float(scores[at])
        return Hit(tool.name, float(self._scores[position]), matches, shares)

    def _position(self, name: object) -> int:
        names = [tool.name for tool in self._tools]
        if name not in names:
            near = get_close_matches(str(name), names, n=1)
            advice = f" Did you mean {near[0]!r}?" if near else ""
            raise ValueError(f"No tool in this catalog is named {name!r}.{advice}")
        return names.index(str(name))

    @cached_property
    def _leaders(self) -> list[int]:
        """The positions of the returned tools, then of the runners-up."""
        return [] if self.error else best(self._scores, self.limit + 5)

    @property
    def _returned(self) -> list[int]:
        return [] if self.error else self._leaders[: self.limit]

    def __repr__(self) -> str:
        outcome = self.error.code if self.error else f"{self.names}, {self.total:,} matched"
        return f"SearchResult({self.method} {self.query!r}: {outcome})"


@dataclass(frozen=True, repr=False, eq=False)
class Explanation(View):
    """How one tool fared in a search. `rank` counts from 1, and is None if it did not match at all."""

    template = "tools/search/explanation.html"

    result: SearchResult
    tool: Tool
    hit: Hit
    rank: int | None

    @property
    def returned(self) -> bool:
        return self.rank is not None and self.rank <= self.result.limit

    @property
    def beaten_by(self) -> list[str]:
        """The returned tools that came before this one."""
        return self.result.names[: self.rank - 1 if self.rank else None]

    @property
    def missing_terms(self) -> list[str]:
        """The terms of a BM25 query that this tool lacks."""
        return [term for term in self.result.terms if term not in self.hit.terms]

    @property
    def reason(self) -> str:
        """The outcome in a sentence."""
        result, name = self.result, self.tool.name
        if result.error:
            return f"{name} was missed because the search failed with {result.error.code}."
        if self.rank is None and result.method == "regex":
            return f"{name} was missed: the pattern matches none of its fields."
        if self.rank is None:
            return f"{name} was missed: it shares no term with the query."
        order = "in catalog order" if result.method == "regex" else "by score"
        place = f"number {self.rank:,} of {plural(result.total, 'match', 'matches')} {order}"
        if name in result.unconfirmed:
            return f"{name} was returned: it is {place}. {UNCONFIRMED}"
        if self.returned:
            return f"{name} was returned: it is {place}."
        return f"{name} was cut off: it is {place}, and the limit is {result.limit:,}."

    def __repr__(self) -> str:
        return f"Explanation({self.reason})"


def best(scores: Scores, limit: int) -> list[int]:
    """The positions of the `limit` highest scores above 0. Ties go to the earlier position."""
    # Sorting every score is slow. So cut the scores into `limit` stretches, and take the best of each.
    # At least `limit` tools reach the lowest of those, so only the tools that reach it need sorting.
    stretch = len(scores) // limit
    floor = scores[: stretch * limit].reshape(limit, stretch).max(axis=1).min() if stretch else 0
    contenders = (scores >= floor if floor else scores > 0).nonzero()[0]
    winners: list[int] = contenders[(-scores[contenders]).argsort(kind="stable")[:limit]].tolist()
    return winners
