"""How often a search finds the labelled tools, and why it misses the rest."""

from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass, replace
from statistics import fmean
from typing import Any

from toolsearch_kit.api.limits import DEFAULT_RESULTS, MAX_RESULTS
from toolsearch_kit.base.render.html import View, plural
from toolsearch_kit.tools.catalog.catalog import Catalog
from toolsearch_kit.tools.catalog.claude_code import admitted, mcp_tools
from toolsearch_kit.tools.findability.causes import Cause, cause_of
from toolsearch_kit.tools.findability.queries import Query, as_queries
from toolsearch_kit.tools.search.claude_code import tool_search
from toolsearch_kit.tools.search.index import METHODS
from toolsearch_kit.tools.search.result import UNCONFIRMED

Ranking = Callable[[str], Iterable[str]]  # from a query to names, the best first


@dataclass(frozen=True)
class Miss:
    """An expected tool outside the first k. `rank` is None if the search did not list it at all."""

    query: str
    tool: str
    rank: int | None
    beaten_by: tuple[str, ...]
    cause: Cause
    error: str = ""  # why the search itself failed, if it did

    @property
    def unmatched(self) -> tuple[str, ...]:
        """The query's words that the search does not find in the tool."""
        return self.cause.words


@dataclass(frozen=True)
class Outcome:
    """One query, and the first k names that it returned."""

    query: Query
    names: tuple[str, ...]
    misses: tuple[Miss, ...]
    unconfirmed: tuple[str, ...] = ()  # expected tools that BM25 found only by text such as Japanese

    @property
    def recall(self) -> float:
        return 1 - len(self.misses) / len(self.query.expected)

    @property
    def reciprocal_rank(self) -> float:
        return next((1 / rank for rank, name in enumerate(self.names, 1) if name in self.query.expected), 0)


@dataclass(frozen=True, repr=False)
class Evaluation(View):
    """A search's score over labelled queries. Each query counts equally."""

    template = "tools/findability/evaluation.html"

    search: str
    k: int
    outcomes: tuple[Outcome, ...]

    @property
    def recall(self) -> float:
        """The share of a query's expected tools that came in the first k, on average."""
        return fmean(outcome.recall for outcome in self.outcomes)

    @property
    def mrr(self) -> float:
        """The mean of 1 / the rank of each query's first expected tool. A rank past k counts as 0."""
        return fmean(outcome.reciprocal_rank for outcome in self.outcomes)

    @property
    def misses(self) -> list[Miss]:
        return [miss for outcome in self.outcomes for miss in outcome.misses]

    @property
    def caveat(self) -> str:
        """How many of the hits the API's own search may miss. Empty if none is in such doubt."""
        count = sum(len(outcome.unconfirmed) for outcome in self.outcomes)
        return f"This counts {plural(count, 'unconfirmed hit')}. {UNCONFIRMED}" if count else ""

    @property
    def by_kind(self) -> dict[str, "Evaluation"]:
        """Each kind of query, scored apart."""
        groups: dict[str, list[Outcome]] = {}
        for outcome in self.outcomes:
            groups.setdefault(outcome.query.kind, []).append(outcome)
        return {kind: Evaluation(self.search, self.k, tuple(groups[kind])) for kind in sorted(groups)}

    def __repr__(self) -> str:
        queries = plural(len(self.outcomes), "query", "queries")
        return f"<Evaluation on {queries}: recall@{self.k} {self.recall:.2f}, MRR {self.mrr:.2f}>"


def evaluate(
    catalog: Catalog,
    queries: Iterable[Query | Mapping[str, Any]],
    *,
    search: str | Ranking = "bm25",
    k: int = DEFAULT_RESULTS,
) -> Evaluation:
    """Score `search`, a method of `Catalog.search`, "claude-code", or a function from a query to names."""
    if not isinstance(k, int) or not 1 <= k <= MAX_RESULTS:
        raise ValueError(f"k is a whole number from 1 to {MAX_RESULTS:,}, not {k!r}.")
    checked = checked_queries(catalog, queries)
    if callable(search):
        return scored(catalog, checked, "your search", search, k)
    if search == "claude-code":
        ranking, sources = claude_code_ranking(catalog), admitted(catalog).sources
        return scored(catalog, checked, search, lambda query: [sources[n].name for n in ranking(query)], k)
    if search not in METHODS:
        raise ValueError(f"search is 'bm25', 'regex', 'hybrid', 'claude-code' or a function, not {search!r}.")
    return scored(catalog, checked, search, None, k)


def scored(
    catalog: Catalog, queries: Iterable[Query], search: str, ranking: Ranking | None, k: int = DEFAULT_RESULTS
) -> Evaluation:
    """Score `ranking`, and explain its misses as those of `search`. Without one, the catalog searches."""
    return Evaluation(search, k, tuple(_outcome(catalog, query, search, ranking, k) for query in queries))


def claude_code_ranking(catalog: Catalog) -> Ranking:
    """All that ToolSearch matches, by full name. Every tool is deferred, as no search finds a loaded one."""
    tools = {name: replace(tool, always_load=False) for name, tool in mcp_tools(catalog).items()}
    return lambda query: tool_search(tools, query, max_results=len(tools) or 1)


def checked_queries(catalog: Catalog, queries: Iterable[Query | Mapping[str, Any]]) -> list[Query]:
    """`queries` as Query values. A label that names no tool is refused, as it would look like a miss.

    A label may be any spelling of a tool's name, such as Claude Code's `mcp__server__tool`.
    """
    if not isinstance(catalog, Catalog):
        raise ValueError("Give a Catalog first, then the queries. Make one with tk.load_catalog(...).")
    names = catalog.spellings()
    checked = [query.relabelled(names) for query in as_queries(queries)]
    if not checked:
        raise ValueError("There are no queries to score.")
    for query in checked:
        try:
            catalog.known(query.expected)
        except ValueError as error:
            raise ValueError(f"The query {query.query!r} has a label that does not fit. {error}") from None
    return checked


def _outcome(catalog: Catalog, query: Query, search: str, ranking: Ranking | None, k: int) -> Outcome:
    error, unconfirmed = "", []
    if ranking:
        listed = _names(ranking(query.query))
        names = listed[:k]
        missed = (name for name in query.expected if name not in names)
        ranks = {name: listed.index(name) + 1 if name in listed else None for name in missed}
    else:
        result = catalog.search(query.query, method=search, limit=k)
        names, error = result.names, result.error.message if result.error else ""
        ranks = {name: result.why(name).rank for name in query.expected if name not in names}
        unconfirmed = [name for name in result.unconfirmed if name in query.expected]
    others = tuple(name for name in names if name not in query.expected)
    rivals = [catalog[name] for name in names if name in catalog] if len(names) == k else []
    misses = []
    for name, rank in ranks.items():
        cause = cause_of(query.query, catalog, name, search, rivals=rivals, error=error)
        misses.append(Miss(query.query, name, rank, others, cause, error))
    return Outcome(query, tuple(names), tuple(misses), tuple(unconfirmed))


def _names(returned: Any) -> list[str]:
    if isinstance(returned, Iterable) and not isinstance(returned, str):
        names = list(returned)
        if all(isinstance(name, str) for name in names):
            return names
    raise ValueError(f"A search function returns a list of tool names, not {repr(returned)[:80]}.")
