"""Bills from the logged requests: the real bill, plus the difference that `rerun.py` finds for a set-up."""

from bisect import bisect_left
from collections import defaultdict
from collections.abc import Iterable, Iterator
from functools import cache, cached_property, partial
from typing import Any

from toolsearch_kit.auditing.logs import cache_use
from toolsearch_kit.auditing.logs.traffic import (
    TYPICAL_TOOL_TOKENS,
    Conversation,
    Request,
    outlasts,
    priced_as,
)
from toolsearch_kit.auditing.logs.usage import Usage
from toolsearch_kit.auditing.report.changes import Changes
from toolsearch_kit.auditing.report.inputs import DIALS, FROM_A_TRIAL
from toolsearch_kit.auditing.report.rerun import Change, Rerun
from toolsearch_kit.auditing.report.scenario import Scenario
from toolsearch_kit.auditing.report.setup import Bill, Doubt, Setup, clearly_cheaper
from toolsearch_kit.base.render.html import dollars

# What logs may not show, with its plausible range and the words that say so.
ASSUMPTIONS = {
    "tool_tokens": (DIALS["tool_tokens"].plausible, "Some definitions' sizes are assumed"),
    "found": (range(3, 9), "A search is assumed to find 3 to 8 tools"),
}
LEAST_NEEDS = 2  # conversations that searched for a tool, before it is worth keeping loaded


class Replay:
    """Prices set-ups over the whole logged period: with the logged tools, or `as_today` with today's."""

    def __init__(self, scenario: Scenario, logs: Usage, *, as_today: bool = False) -> None:
        self.scenario, self.logs = scenario, logs
        self.changes = Changes(scenario, logs, as_today=as_today)
        self.bill = cache(self._bill)
        self._usual = {"tool_tokens": TYPICAL_TOOL_TOKENS, "found": max(round(logs.workload.found), 1)}
        # A client selects tools by name, so only sizes are assumed. The API's logs mostly hold the sizes.
        self._assumed = "tool_tokens" if scenario.mechanism.is_client or scenario.unsized else "found"
        self._range, self.caveat = ASSUMPTIONS[self._assumed]
        if self._assumed in logs.measured:
            self._range = [self._usual[self._assumed]]

    @property
    def per_month(self) -> float | None:
        """What a bill is multiplied by to give that of a month, if the volume is measured or given."""
        known = self.scenario.basis("conversations") != "assumed" and not self.scenario.busier
        return self.scenario.workload.conversations / len(self.logs.history) if known else None

    @property
    def avoidable(self) -> float:
        """The cost of caches that were lost after a search. It can be fixed, so the verdict ignores it."""
        return sum(loss.dollars for loss in self.logs.cache_losses if loss.cause == cache_use.SEARCH)

    @property
    def tool_counts(self) -> tuple[int, int]:
        """The fewest and the most tools of a conversation whose log counts them."""
        known = (each.tools for each in self.logs.history if each.tools.counted)
        counts = [len(tools.names) + tools.unnamed for tools in known] or [0]
        return min(counts), max(counts)

    def amount(self, bill: Bill) -> str:
        """A bill or a saving in words, for the logged requests and for those to come."""
        text = f"{dollars(bill.dollars)} in the logged period"
        if dollars(bill.expected) != dollars(bill.dollars):
            text += f". Later traffic may call other tools, so expect {dollars(bill.expected)} next time"
        return (
            f"{text}, or about {dollars(bill.expected * rate)} a month" if (rate := self.per_month) else text
        )

    def _bill(self, setup: Setup, **assumed: Any) -> Bill:
        extra = self.difference(self.logs.history, setup, **assumed)
        total = self.logs.dollars + extra.dollars
        if not (setup.load and self.scenario.replays and self.scenario.chosen is None):
            return Bill(total, extra.fits)
        # About one need of each tool is only how it came to be chosen, unless every conversation needs it.
        needs = [self._needs(tools) for tools in self.scenario.groups if tools & setup.load]
        saved = self.bill(setup._replace(load=frozenset()), **assumed).dollars - total
        by_chance = sum(need < len(self.logs.history) for need in needs)
        return Bill(total, extra.fits, luck=max(saved, 0) * by_chance / sum(needs))

    def savings(self, before: Setup, after: Setup) -> tuple[float, float]:
        """The least and the most that a change saves: as usual, and at each end of what is assumed."""
        cases = [{}, *({self._assumed: end} for end in (self._range[0], self._range[-1]))]
        saved = [self.bill(before, **case).dollars - self.bill(after, **case).dollars for case in cases]
        return min(saved), max(saved)

    def is_needed(self, tools: frozenset[str]) -> bool:
        """Whether enough conversations call these tools to show a habit."""
        return self._needs(tools) >= LEAST_NEEDS

    def _needs(self, tools: frozenset[str]) -> int:
        return sum(not tools.isdisjoint(called) for called in self._called)

    def tipping_points(self, searching: Setup) -> Iterator[Doubt]:
        """A doubt if what is assumed decides which way is clearly cheaper."""
        if not self.bill(Setup(search=False)).fits:
            return

        def winner(value: float) -> str:
            loaded, search = (self.bill(each, **{key: value}) for each in (Setup(search=False), searching))
            return clearly_cheaper(loaded, search, self.avoidable)

        key, values = self._assumed, self._range
        low, high = winner(values[0]), winner(values[-1])
        if low != high:
            way = "Search" if "Search" in (low, high) else low or high
            bound, side = ("at least", values) if high == way else ("at most", values[::-1])
            tipping = side[bisect_left(side, True, key=lambda value: winner(value) == way)]
            settle = FROM_A_TRIAL if key == "found" else self.scenario.mechanism.how_to_give_tools
            condition = DIALS[key].condition(bound, tipping)
            yield Doubt(f"{way} is clearly cheaper only if {condition}. {settle}", key, tipping)

    def difference(self, conversations: Iterable[Conversation], setup: Setup, **assumed: Any) -> Bill:
        """How much more these conversations would have cost than they did."""
        total, fits = 0.0, True
        changes: dict[tuple[object, ...], Change | None] = {}
        for conversation in conversations:
            model = priced_as(conversation.requests[0].model)
            if conversation.tools.search_on is None or model.tool_search is False:
                continue  # nothing is known that would differ
            key = (
                id(conversation.tools),
                conversation.client,
                conversation.ignored,
                conversation.tools_size,
                model.id,
            )
            if key not in changes:
                changes[key] = self.changes.of(conversation, model, setup, **self._usual | assumed)
            if change := changes[key]:
                extra = Rerun(conversation, change, partial(self._was_warm, conversation.ttl)).difference()
                total, fits = total + extra.dollars, fits and extra.fits
        return Bill(total, fits)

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
