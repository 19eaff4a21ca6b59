"""What a conversation costs with everything loaded and with tool search, and whether search pays."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass, replace
from functools import cached_property

from toolsearch_kit.api.limits import MAX_DEFERRED_TOOLS
from toolsearch_kit.api.models import DEFAULT_MODEL, Model, Prices, model_info
from toolsearch_kit.base.amounts import require_number
from toolsearch_kit.base.render.html import View, dollars
from toolsearch_kit.tools.catalog.catalog import Catalog
from toolsearch_kit.tools.cost.bill import Bill, bill
from toolsearch_kit.tools.cost.sizes import ToolSizes, tool_sizes
from toolsearch_kit.tools.cost.thresholds import Criterion, break_even, criteria, favour_search
from toolsearch_kit.tools.cost.workload import Workload, about


@dataclass(frozen=True, repr=False)
class CostEstimate(View):
    """Four bills for one conversation. `pays`, `saving` and `break_even` compare the two cached ones."""

    sizes: ToolSizes
    model: Model
    workload: Workload
    own_prices: bool = False

    template = "tools/cost/estimate.html"

    def __post_init__(self) -> None:
        if not isinstance(self.workload, Workload):
            raise ValueError(f"workload is a Workload, such as Workload(turns=3), not {self.workload!r}.")
        if self.model.tool_search is False:
            raise ValueError(f"{self.model.id} has no tool search. Choose a model from Claude 4.5 on.")
        self.sizes.found(self.workload)  # refuses an unknown name now, and not when a bill is first read

    @cached_property
    def resolved(self) -> Workload:
        """The workload as it is priced, with each inferred field filled in."""
        workload = self.workload
        warm = workload.warm if workload.shared_cache is None else workload.shared_cache
        return replace(workload, searches=self.sizes.searches(workload), shared_cache=warm)

    @cached_property
    def loaded(self) -> Bill:
        return bill(self.sizes, self.model, self.workload, search=False, caching=False)

    @cached_property
    def loaded_cached(self) -> Bill:
        return bill(self.sizes, self.model, self.workload, search=False)

    @cached_property
    def search(self) -> Bill:
        return bill(self.sizes, self.model, self.workload, search=True, caching=False)

    @cached_property
    def search_cached(self) -> Bill:
        return bill(self.sizes, self.model, self.workload, search=True)

    @property
    def bills(self) -> tuple[Bill, ...]:
        return self.loaded, self.search, self.loaded_cached, self.search_cached

    @property
    def saving(self) -> float:
        """The share of the cost that search saves: negative when it costs more."""
        return 1 - self.search_cached.dollars / self.loaded_cached.dollars

    @property
    def pays(self) -> bool:
        """Whether search is the better choice: it fits the window, and loading costs more or does not fit."""
        return self.search_cached.fits and (self.saving > 0 or not self.loaded_cached.fits)

    @cached_property
    def break_even(self) -> int | None:
        """The catalog size from which search is cheaper. None if it is dearer at each size that fits."""
        return break_even(self.sizes, self.model, self.workload)

    @property
    def criteria(self) -> tuple[Criterion, ...]:
        return criteria(self.sizes)

    @property
    def verdict(self) -> str:
        """The answer, in one sentence."""
        loading, searching = self.loaded_cached, self.search_cached
        window = f"the window of {self.model.context_window:,} tokens"
        if not (loading.fits or searching.fits):
            least = min(loading.context, searching.context)
            return f"Neither way fits {window}: the conversation grows to at least {least:,}."
        if not searching.fits:
            return f"Load everything: with what its searches find, the conversation grows past {window}."
        if not loading.fits:
            return (
                f"Use tool search, at {dollars(searching.monthly)} a month: with {loading.tool_tokens:,} "
                f"tokens of tools all loaded, the conversation does not fit {window}."
            )
        share = f"{abs(self.saving):.0%}" if abs(self.saving) >= 0.01 else "under 1%"
        return (
            f"Tool search {'pays' if self.pays else 'does not pay'}: it costs {share} "
            f"{'less' if self.pays else 'more'} than loading everything, both cached "
            f"({dollars(searching.monthly)} a month against {dollars(loading.monthly)})."
        )

    @property
    def disagreement(self) -> str:
        """Why the documented criteria and the arithmetic point different ways. Empty when they agree."""
        if favour_search(self.criteria) == self.pays or not self.search_cached.fits:
            return ""
        sizes, workload = self.sizes, self.resolved
        if self.pays:
            return (
                "The documented criteria advise against search for so small a catalog, but they ignore "
                f"your conversation: {sizes.deferred * sizes.mean_deferred:,.0f} tokens stay out of every "
                f"prompt, at the price of only {about(workload.search_count, 'search', 'searches')}."
            )
        if not sizes.deferred:
            return (
                "The documented criteria favour search, but every tool is kept loaded, so it saves nothing."
            )
        reread = self.loaded_cached.tokens.cache_read / self.loaded_cached.input_tokens
        return (
            "The documented criteria favour search, but they are about context and accuracy, not the bill. "
            f"With everything loaded, {reread:.0%} of the input is read from the cache. Search leaves out "
            f"{sizes.deferred * sizes.mean_deferred:,.0f} tokens of definitions, but adds "
            f"{sizes.search_tool:,.0f} for the search tool, "
            f"{about(workload.search_count, 'more pass', 'more passes')} over the prompt, and "
            f"{sum(sizes.found(workload)):,.0f} tokens of found definitions in each conversation."
        )

    @property
    def cautions(self) -> list[str]:
        """The warnings that belong with the figures."""
        model, sizes = self.model, self.sizes
        prefix = self.search_cached.tool_tokens + self.resolved.system_tokens
        longest = max(self.loaded.context, self.search.context)
        cautions = []
        if sizes.deferred > MAX_DEFERRED_TOOLS:
            cautions.append(
                f"The API takes at most {MAX_DEFERRED_TOOLS:,} deferred tools, and this catalog has "
                f"{sizes.deferred:,}."
            )
        if prefix < model.min_cache:
            cautions.append(
                f"With search, the tools and the system prompt come to {prefix:,.0f} tokens. {model.id} "
                f"caches nothing until a prompt reaches {model.min_cache:,}."
            )
        if (factor := model.price_factor(longest)) > 1:
            cautions.append(
                f"Some prompts are long enough for {model.id} to bill them at {factor:g} times its prices."
            )
        if sizes.escape_share >= 0.05:
            cautions.append(
                f"Token counts may be {sizes.escape_share:.0%} lower, because little is known about "
                "definitions outside English."
            )
        if model.tool_search is None:
            cautions.append(f"It is not confirmed that {model.id} has tool search.")
        return cautions

    def __repr__(self) -> str:
        return f"<CostEstimate: {self.verdict}>"


def estimate_cost(
    catalog: Catalog,
    *,
    model: str = DEFAULT_MODEL,
    workload: Workload = Workload(),  # noqa: B008 (it is frozen)
    keep_loaded: Iterable[str] = (),
    search: str = "bm25",
    prices: Mapping[str, float] | None = None,
) -> CostEstimate:
    """The estimated cost of a workload: all loaded against tool search, with and without caching.

    `prices` overrides any of input, output, cache_write_5m, cache_write_1h and cache_read, in dollars per
    million tokens. The cache prices that you leave out keep their ratio to the input price.
    """
    priced = model_info(model) if prices is None else repriced(model_info(model), prices)
    sizes = tool_sizes(catalog, priced, keep_loaded=keep_loaded, search=search)
    return CostEstimate(sizes, priced, workload, own_prices=bool(prices))


def repriced(model: Model, prices: Mapping[str, float]) -> Model:
    """The model at the user's own prices."""
    if not isinstance(prices, Mapping) or not set(prices) <= set(Prices._fields):
        raise ValueError(f"prices is a dict with any of {', '.join(Prices._fields)}, not {prices!r}.")
    for name, price in prices.items():
        require_number(f"The {name} price", price)
        if not price and name in ("input", "output"):
            raise ValueError(f"The {name} price must be above 0: it is in dollars per million tokens.")
    scale = prices.get("input", model.prices.input) / model.prices.input
    scaled = Prices(*(price * scale for price in model.prices))._replace(output=model.prices.output)
    return replace(model, prices=scaled._replace(**prices))
