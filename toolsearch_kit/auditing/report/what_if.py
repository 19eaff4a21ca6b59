"""Bills from a workload, for an audit without logs or for a what-if. Assumed inputs are varied one by one."""

from bisect import bisect_left
from collections.abc import Sequence
from dataclasses import replace
from functools import cache
from typing import Any

from toolsearch_kit.api.tokens import escape_tokens
from toolsearch_kit.auditing.logs.traffic import TYPICAL_TOOL_TOKENS, assumed_tokens
from toolsearch_kit.auditing.report.inputs import DIALS, Input
from toolsearch_kit.auditing.report.scenario import Scenario
from toolsearch_kit.auditing.report.setup import Bill, Doubt, Setup
from toolsearch_kit.base.render.html import dollars
from toolsearch_kit.tools.cost.estimate import CostEstimate
from toolsearch_kit.tools.cost.sizes import ToolSizes
from toolsearch_kit.tools.cost.workload import MAX_CALLS, Workload

BURSTS = (0.25, 4)  # traffic comes in busy hours, so a cache may see this much less or more of it
MOST_TRIES = 3  # searches for one tool
PLACEHOLDER = "(unnamed)"  # stands in where there is no tool to price


class WhatIf:
    """Prices set-ups for a month of the scenario's workload. `sizes` may come from the API's own counts."""

    avoidable = 0.0  # `Replay` describes the members that both classes have
    caveat = ""

    def __init__(self, scenario: Scenario, sizes: ToolSizes | None = None) -> None:
        self.scenario = scenario
        self._tools = (*scenario.catalog.names, *scenario.others) or (PLACEHOLDER,)
        self.unsized = scenario.unsized | {PLACEHOLDER}.intersection(self._tools)
        self.sizes = sizes or self._estimated()
        self._sizes_of = cache(self._resized)

    def _estimated(self) -> ToolSizes:
        scenario = self.scenario
        known = scenario.sizes(scenario.model)
        by_name = {name: known.get(name, assumed_tokens(name)) for name in self._tools}
        sizes = scenario.mechanism.sizes(by_name, scenario.model)
        escapes = escape_tokens((tool.definition() for tool in scenario.catalog), scenario.model)
        unlisted = () if scenario.logs_list_built_ins else scenario.mechanism.built_in_tools
        built_in = sum(map(assumed_tokens, unlisted))
        return replace(sizes, escape_share=escapes / sizes.definitions, also_loaded=built_in)

    @property
    def per_month(self) -> float | None:
        """1, because these bills are for a month. None if there are logs, and they do not show a volume."""
        return None if self.scenario.logs and self.scenario.basis("conversations") == "assumed" else 1

    def amount(self, bill: Bill) -> str:
        if self.scenario.basis("conversations") != "assumed":
            return f"{dollars(bill.dollars)} a month"
        return f"{dollars(bill.dollars)} for each {self.scenario.workload.conversations:,} conversations"

    def bill(self, setup: Setup) -> Bill:
        estimate = self.estimate(setup)
        bill = estimate.search_cached if setup.search else estimate.loaded_cached
        return Bill(bill.monthly, bill.fits)

    def savings(self, before: Setup, after: Setup) -> tuple[float, float]:
        saved = self.bill(before).dollars - self.bill(after).dollars
        return saved, saved

    def is_needed(self, tools: frozenset[str]) -> bool:
        return not tools.isdisjoint(self.scenario.calls)

    def estimate(self, setup: Setup, **varied: float) -> CostEstimate:
        """The estimate for a set-up, with some of the `inputs` changed."""
        sizes = self._sizes_of(setup)
        unsized = len(self.unsized - setup.gone)
        more = (varied.pop("tool_tokens", TYPICAL_TOOL_TOKENS) - TYPICAL_TOOL_TOKENS) * unsized
        scale = varied.pop("token_share", 1) * (1 + more / sizes.definitions)
        sizes = replace(
            sizes,
            mean_deferred=sizes.mean_deferred * scale,
            kept_tokens=sizes.kept_tokens * scale,
            also_loaded=varied.pop("built_in_tokens", sizes.also_loaded),
        )
        workload = replace(self.scenario.workload, **varied)  # type: ignore[arg-type]
        if "searches" not in varied and self.scenario.basis("searches") != "given":
            workload = self._with_searches(workload, sizes)
        return CostEstimate(sizes, self.scenario.model, workload)

    def _resized(self, setup: Setup) -> ToolSizes:
        scenario, sizes = self.scenario, self.sizes
        if setup.gone or setup.slim:
            slimmer = scenario.slimmer if setup.slim else {}
            sizes = sizes.of(
                {n: size * slimmer.get(n, 1) for n, size in sizes.by_name.items() if n not in setup.gone}
            )
        sizes = sizes.keeping(setup.keeps_loaded(scenario.loaded_today) & sizes.by_name.keys())
        count = scenario.evidence.tool_count
        return sizes.resized(max(count - len(setup.gone), sizes.kept + 1)) if count else sizes

    def _with_searches(self, workload: Workload, sizes: ToolSizes) -> Workload:
        """With call counts, a conversation searches once for each deferred tool that it calls."""
        scenario, calls = self.scenario, self.scenario.calls
        if scenario.basis("calls_per_turn") != "measured":  # logs count the calls of built-in tools too
            calls = {name: count for name, count in calls.items() if name in self.sizes.by_name}
        needs = {name: need for name, need in workload.call_chances(calls).items() if name in sizes.by_name}
        if not needs or isinstance(workload.found, Sequence):
            return workload
        searches = sum(need for name, need in needs.items() if name not in sizes.kept_names)
        today = sum(need for name, need in needs.items() if name not in scenario.loaded_today)
        if workload.searches is not None and today:  # logs measured them, retries included
            searches *= workload.searches / today
        return replace(workload, searches=min(searches, MAX_CALLS))

    def inputs(self, setup: Setup) -> tuple[Input, ...]:
        """Each input of the estimate, as it is priced."""
        estimate, scenario = self.estimate(setup), self.scenario
        values: dict[str, Any] = dict(vars(estimate.resolved))
        if isinstance(values["found"], Sequence):
            del values["found"], values["searches"]
        if not values["thinking_tokens"]:  # logs count it with the rest of the output
            del values["thinking_tokens"]
        if self.unsized:
            values["tool_tokens"] = TYPICAL_TOOL_TOKENS
        if estimate.sizes.escape_share >= 0.05:
            values["token_share"] = 1
        if scenario.mechanism.is_client and not scenario.logs_list_built_ins:
            values["built_in_tokens"] = estimate.sizes.also_loaded
        return tuple(Input(key, values[key], scenario.basis(key)) for key in DIALS if key in values)

    def tipping_points(self, searching: Setup) -> list[Doubt]:
        """Each assumed input that changes the answer within its plausible range, the nearest first."""
        tips = (self._tip(searching, each) for each in self.inputs(searching) if each.basis == "assumed")
        return [doubt for _, doubt in sorted(filter(None, tips))]

    def _tip(self, setup: Setup, now: Input) -> tuple[float, Doubt] | None:
        """The nearest value that changes the answer, with its distance as a share of the input's range."""
        pays, dial = self.estimate(setup).pays, DIALS[now.key]

        def flips(value: float) -> bool:
            try:
                varied = self.estimate(setup, **{now.key: value})
            except ValueError:
                return False  # a conversation of that length cannot be priced
            return varied.search_cached.fits and varied.pays != pays

        plausible, tips = self._plausible(now), []
        above = [each for each in plausible if each > now.value]
        below = [each for each in reversed(plausible) if each < now.value]
        for bound, side in (("at least", above), ("at most", below)):
            if side and flips(side[-1]):
                steps = bisect_left(side, True, key=flips)
                cheaper = "Loading everything" if pays else "Search"
                text = f"{cheaper} is cheaper if {dial.condition(bound, side[steps])} (assumed: {now.text})."
                tips.append(
                    ((steps + 1) / len(dial.plausible), Doubt(f"{text} {dial.measure}", now.key, side[steps]))
                )
        return min(tips, default=None)

    def _plausible(self, now: Input) -> Sequence[float]:
        key, workload, values = now.key, self.scenario.workload, DIALS[now.key].plausible
        if key == "searches":
            most = min(workload.calls, len(self.scenario.calls) or workload.calls)  # one for each called tool
            if self.scenario.logs and self.scenario.calls:  # the logs show how many tools must be found
                most = min(most, max(MOST_TRIES * now.value, 1))
            return [each for each in values if each <= most]
        if key == "token_share":
            return [each for each in values if each >= 1 - self.sizes.escape_share]
        if key == "shared_cache" and self.scenario.basis("conversations") != "assumed":
            low, high = (replace(workload, conversations=workload.conversations * n).warm for n in BURSTS)
            return [each for each in values if low <= each <= high]
        return values
