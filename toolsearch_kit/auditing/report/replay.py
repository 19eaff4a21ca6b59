"""Bills from the logged requests: the real bill, plus the difference that `rerun.py` finds for a set-up."""

from bisect import bisect_left
from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence
from functools import cache, cached_property, partial
from typing import Any

from toolsearch_kit.api.limits import DEFAULT_RESULTS
from toolsearch_kit.api.models import Model
from toolsearch_kit.api.tokens import FRAMING
from toolsearch_kit.auditing.logs import cache_use
from toolsearch_kit.auditing.logs.traffic import (
    TYPICAL_TOOL_TOKENS,
    Conversation,
    Request,
    Toolset,
    outlasts,
    priced_as,
    search_overhead,
)
from toolsearch_kit.auditing.logs.usage import Usage
from toolsearch_kit.auditing.report.inputs import DIALS, FROM_A_TRIAL
from toolsearch_kit.auditing.report.rerun import Change, Rerun
from toolsearch_kit.auditing.report.scenario import Scenario
from toolsearch_kit.auditing.report.setup import Bill, Doubt, Setup
from toolsearch_kit.base.render.html import dollars

# What logs may not show, with its plausible range and the words that say so.
ASSUMPTIONS = {
    "tool_tokens": (DIALS["tool_tokens"].plausible, "Some definitions' sizes are assumed"),
    "found": (range(3, 9), "The logs do not show how many tools a search finds"),
}
NOTICEABLE = 0.1  # a forecast that differs by this share from the logged period gets its own sentence
LEAST_NEEDS = 2  # conversations that searched for a tool, before it is worth keeping loaded


class Replay:
    """Prices set-ups over the whole logged period."""

    def __init__(self, scenario: Scenario, logs: Usage) -> None:
        self.scenario, self.logs = scenario, logs
        self.bill = cache(self._bill)
        self._sizes = cache(scenario.sizes)
        self._finds = cache(self._search)
        # A client selects tools by name, so only sizes are assumed. The API's logs mostly hold the sizes.
        self._assumed = "tool_tokens" if scenario.mechanism.is_client or scenario.unsized else "found"
        self._range, self.caveat = ASSUMPTIONS[self._assumed]

    @property
    def per_month(self) -> float | None:
        """What a bill is multiplied by to give that of a month, if the volume is measured or given."""
        known = self.scenario.basis("conversations") != "assumed"
        return self.scenario.workload.conversations / len(self.logs.history) if known else None

    @property
    def avoidable(self) -> float:
        """The cost of caches that were lost after a search. It can be fixed, so the verdict ignores it."""
        return sum(loss.dollars for loss in self.logs.cache_losses if loss.cause == cache_use.SEARCH)

    @property
    def tool_counts(self) -> tuple[int, int]:
        """The fewest and the most tools of a conversation whose log counts them."""
        known = (each.tools for each in self.logs.history if each.tools.counted)
        counts = [len(tools.deferred + tools.loaded) + tools.unnamed for tools in known] or [0]
        return min(counts), max(counts)

    def amount(self, bill: Bill) -> str:
        """A bill or a saving in words, for the logged requests and for those to come."""
        text = f"{dollars(bill.dollars)} in the logged period"
        if abs(bill.luck) > NOTICEABLE * bill.dollars:
            text += f". Later traffic will call other tools too, so expect {dollars(bill.expected)} next time"
        return (
            f"{text}, or about {dollars(bill.expected * rate)} a month" if (rate := self.per_month) else text
        )

    def _bill(self, setup: Setup, **assumed: Any) -> Bill:
        extra = self.difference(self.logs.history, setup, **assumed)
        total = self.logs.dollars + extra.dollars
        if not (setup.load and self.scenario.replays and self.scenario.chosen is None):
            return Bill(total, extra.fits)
        # One need of each chosen tool is only how it came to be chosen, and says nothing about new traffic.
        needs = [self._needs(tools) for tools in self.scenario.groups if tools & setup.load]
        saved = self.bill(setup._replace(load=frozenset()), **assumed).dollars - total
        return Bill(total, extra.fits, luck=max(saved, 0) * len(needs) / sum(needs))

    def savings(self, before: Setup, after: Setup) -> tuple[float, float]:
        """What a change saves at each end of the range of what is assumed."""
        ends = ({self._assumed: end} for end in (self._range[0], self._range[-1]))
        low, high = (self.bill(before, **end).dollars - self.bill(after, **end).dollars for end in ends)
        return low, high

    def is_needed(self, tools: frozenset[str]) -> bool:
        """Whether enough conversations call these tools to show a habit."""
        return self._needs(tools) >= LEAST_NEEDS

    def _needs(self, tools: frozenset[str]) -> int:
        return sum(not tools.isdisjoint(called) for called in self._called)

    def tipping_points(self, searching: Setup) -> Iterator[Doubt]:
        """A doubt if what is assumed decides whether search is cheaper."""
        if not self.bill(Setup(search=False)).fits:
            return

        def pays(value: float) -> bool:
            loaded, search = (self.bill(each, **{key: value}) for each in (Setup(search=False), searching))
            return search.expected - self.avoidable < loaded.dollars

        key, values = self._assumed, self._range
        if pays(values[0]) != pays(values[-1]):
            bound, side = ("at least", values) if pays(values[-1]) else ("at most", values[::-1])
            tipping = side[bisect_left(side, True, key=pays)]
            settle = FROM_A_TRIAL if key == "found" else self.scenario.mechanism.how_to_give_tools
            yield Doubt(
                f"Search is cheaper only if {DIALS[key].condition(bound, tipping)}. {settle}", key, tipping
            )

    def difference(
        self,
        conversations: Iterable[Conversation],
        setup: Setup,
        tool_tokens: float = TYPICAL_TOOL_TOKENS,
        found: int = DEFAULT_RESULTS,
    ) -> Bill:
        """How much more these conversations would have cost than they did.

        `tool_tokens` is the size of each unknown definition, and each added search finds `found` tools.
        """
        total, fits = 0.0, True
        changes: dict[tuple[object, ...], Change | None] = {}
        for conversation in conversations:
            model = priced_as(conversation.requests[0].model)
            if conversation.tools.search_on is None or model.tool_search is False:
                continue  # nothing is known that would differ
            key = id(conversation.tools), conversation.client, conversation.ignored, model.id
            if key not in changes:
                changes[key] = self._change(conversation, model, setup, tool_tokens, found)
            if change := changes[key]:
                extra = Rerun(conversation, change, partial(self._was_warm, conversation.ttl)).difference()
                total, fits = total + extra.dollars, fits and extra.fits
        return Bill(total, fits)

    def _tools(self, conversation: Conversation) -> Toolset:
        """A conversation's tools as they were billed. The given catalog fills in those that its log lacks."""
        logged, scenario = conversation.tools, self.scenario
        if conversation.ignored:
            return Toolset(False, loaded=logged.deferred + logged.loaded)
        named = set(map(scenario.name, logged.deferred + logged.loaded))
        missing = tuple(name for name in scenario.catalog.names if name not in named)
        if not scenario.evidence.catalog:
            missing = ()
        if not logged.search_on:
            built_in = scenario.mechanism.built_in_tools if conversation.client else 0
            return logged if logged.counted else Toolset(False, (), logged.loaded + missing, built_in)
        # A client's log names only those loaded tools that were called.
        loaded = tuple(name for name in missing if conversation.client and name in scenario.loaded_today)
        deferred = tuple(name for name in missing if name not in scenario.loaded_today)
        if logged.counted and len(deferred) > logged.unnamed:
            deferred = ()  # the catalog has tools that this conversation did not have
        unnamed = max(logged.unnamed - len(deferred), 0)
        return Toolset(True, logged.deferred + deferred, logged.loaded + loaded, unnamed)

    def _change(
        self, talk: Conversation, model: Model, setup: Setup, assumed: float, most_found: int
    ) -> Change | None:
        """What a set-up changes in one conversation's tools, or None if it changes nothing."""
        old, name, sizes = self._tools(talk), self.scenario.name, self._sizes(model)
        meant = old if old.search_on else talk.tools  # they differ where a gateway ignored the deferral
        stay = setup.keeps_loaded(frozenset(map(name, meant.loaded if meant.search_on else ())))
        remaining = [tool for tool in old.deferred + old.loaded if name(tool) not in setup.gone]
        deferred = frozenset(tool for tool in remaining if setup.search and name(tool) not in stay)
        loaded = tuple(tool for tool in remaining if tool not in deferred)
        # A client sends its search tool only while some tool is deferred.
        searchable = old.unnamed or (deferred if talk.client else remaining)
        new = Toolset(setup.search and bool(searchable), tuple(deferred), loaded, old.unnamed)

        def tokens(tools: Iterable[str], slimmer: Mapping[str, float]) -> float:
            return sum(sizes.get(name(tool), assumed) * slimmer.get(name(tool), 1) for tool in tools)

        def prefix(tools: Toolset, slimmer: Mapping[str, float]) -> float:
            if not tools.search_on:
                return tokens(tools.loaded, slimmer) + tools.unnamed * assumed
            return tokens(tools.loaded, slimmer) + search_overhead(model, client=talk.client)

        def finds(tool: str) -> Sequence[str]:
            """A client selects the tool by its name. On the API, a search finds its neighbours too."""
            spelled = {} if talk.client else {name(each): each for each in deferred - {tool}}
            near = [spelled[each] for each in self._finds(name(tool)) if each in spelled] if spelled else []
            return [tool, *near][:most_found]

        slimmer = self.scenario.slimmer if setup.slim else {}
        growth, framing = prefix(new, slimmer) - prefix(old, {}), FRAMING[model.tokenizer].search_result
        if not (growth or slimmer) and deferred == set(old.deferred):
            return None
        return Change(
            search=setup.search,
            prefix=growth,
            names=new.name_tokens - old.name_tokens if talk.client else 0,
            deferred=deferred,
            newly_deferred=deferred.intersection(old.loaded),
            finds=cache(finds),
            old_result=lambda found: framing + tokens(found, {}),
            new_result=lambda found: framing + tokens(found, slimmer),
        )

    def _search(self, name: str) -> Sequence[str]:
        """What the kit's BM25 finds for a tool's name, best first."""
        catalog, own_name = self.scenario.catalog, self.scenario.name
        for logged in self.logs.defined:
            if logged.finds and own_name(logged.name) == name:
                return list(map(own_name, logged.finds))
        return catalog.search(name, limit=2 * DEFAULT_RESULTS).names if name in catalog else ()

    def _was_warm(self, ttl: str | None, request: Request) -> bool:
        """Whether another request to the same model came within the cache's lifetime."""
        times = self._times[request.model]
        at = bisect_left(times, request.time) if request.time else 0
        return at > 0 and outlasts(ttl, times[at - 1], request.time)

    @cached_property
    def _times(self) -> defaultdict[str, list[float]]:
        times = defaultdict(list)
        requests = (request for conversation in self.logs.history for request in conversation.requests)
        for time, model in sorted((request.time, request.model) for request in requests if request.time):
            times[model].append(time)
        return times

    @cached_property
    def _called(self) -> list[set[str]]:
        """The tools that each conversation called."""
        name, history = self.scenario.name, self.logs.history
        return [{name(call) for request in each.requests for call in request.calls} for each in history]
