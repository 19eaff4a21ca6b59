"""Which tools to keep loaded: those that save more in searches than they add to every prompt."""

from collections import defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from typing import NamedTuple

from toolsearch_kit.api.models import DEFAULT_MODEL
from toolsearch_kit.base.amounts import require_number
from toolsearch_kit.base.render.html import View
from toolsearch_kit.tools.catalog.catalog import Catalog
from toolsearch_kit.tools.cost.bill import bill
from toolsearch_kit.tools.cost.estimate import estimate_cost
from toolsearch_kit.tools.cost.workload import Workload

RUNNERS_UP = 3


class Candidate(NamedTuple):
    """A tool's `share` of all calls, and what loading it does to one conversation. `saving` is in dollars."""

    name: str
    share: float
    tokens: int
    searches_saved: float
    saving: float


@dataclass(frozen=True, repr=False)
class Recommendation(View):
    """`tools` are those to keep loaded, best first. `unknown` were called, but are not in the catalog."""

    tools: tuple[Candidate, ...]
    runners_up: tuple[Candidate, ...]
    unknown: tuple[str, ...]
    workload: Workload

    template = "tools/cost/keep_loaded.html"

    @property
    def names(self) -> list[str]:
        return [tool.name for tool in self.tools]

    def __repr__(self) -> str:
        return f"<Recommendation: keep {', '.join(self.names) or 'nothing'} loaded>"


def recommend_loaded(
    catalog: Catalog,
    calls: Mapping[str, float],
    *,
    model: str = DEFAULT_MODEL,
    workload: Workload = Workload(),  # noqa: B008 (it is frozen)
    limit: int = 5,
) -> Recommendation:
    """Up to `limit` tools that save more in searches than they cost to carry, with caching on.

    `calls` maps tool names to call counts, or to shares of all calls, which sum to 1 or less.
    """
    require_number("limit", limit, whole=True)
    estimate = estimate_cost(catalog, model=model, workload=workload)
    sizes, priced, shares = estimate.sizes, estimate.model, _shares(calls, catalog.spellings())
    unknown = tuple(str(name) for name in shares if name not in catalog)
    if len(unknown) == len(shares):
        raise ValueError(f"None of the called tools, such as {next(iter(shares))!r}, is in the catalog.")

    # While a tool is deferred, each conversation that calls it searches for it once.
    needs = {name: need for name, need in workload.call_chances(shares).items() if name in catalog}
    if workload.searches is None and not isinstance(workload.found, Sequence):
        workload = replace(workload, searches=sum(needs.values()))
    workload = replace(estimate, workload=workload).resolved

    # What one search costs: the difference between the bills with searches and without any.
    searching = workload if workload.search_count else replace(workload, searches=1, found=Workload.found)
    unsearched = replace(workload, searches=0, found=0)
    cost = bill(sizes, priced, searching, search=True).dollars
    per_search = (cost - bill(sizes, priced, unsearched, search=True).dollars) / searching.search_count

    # Loading a tool saves its searches, but makes every prompt larger.
    def candidate(name: str) -> Candidate:
        tokens, needed = sizes.by_name[name], needs[name]
        heavier = replace(sizes, kept_tokens=sizes.kept_tokens + tokens - sizes.name_tokens)
        carrying = bill(heavier, priced, searching, search=True).dollars - cost
        return Candidate(name, shares[name], round(tokens), needed, needed * per_search - carrying)

    ranked = sorted(map(candidate, needs), key=lambda tool: -tool.saving)
    kept = [tool for tool in ranked[:limit] if tool.saving > 0]
    runners_up = ranked[len(kept) : len(kept) + RUNNERS_UP]
    return Recommendation(tuple(kept), tuple(runners_up), unknown, workload)


def _shares(calls: Mapping[str, float], names: Mapping[str, str]) -> dict[str, float]:
    """Each tool's share of the calls, by its name in the catalog. Two spellings of one tool add up."""
    if not isinstance(calls, Mapping):
        raise ValueError('calls is a dict of counts or shares, such as {"get_weather": 120}, or a Counter.')
    for name, count in calls.items():
        require_number(f"The count for {name!r}", count)
    if not (total := sum(calls.values())):
        raise ValueError("There are no calls to use: give a count above 0 for at least one tool.")
    shares: defaultdict[str, float] = defaultdict(float)
    for name, count in calls.items():
        shares[names.get(name, name)] += count / max(total, 1)
    return {name: share for name, share in shares.items() if share}
