"""What an audit finds. A Scenario gives two bills, and they give the verdict and the steps."""

import re
from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from functools import cached_property
from math import isclose
from typing import Any

from toolsearch_kit.auditing.logs.usage import Usage
from toolsearch_kit.auditing.report.api import MessagesApi
from toolsearch_kit.auditing.report.faults import Fault, Faults
from toolsearch_kit.auditing.report.inputs import Input
from toolsearch_kit.auditing.report.problems import Problem, problems
from toolsearch_kit.auditing.report.replay import Replay
from toolsearch_kit.auditing.report.scenario import Scenario
from toolsearch_kit.auditing.report.setup import OFF, ON, REGEX, Bill, Plan, Setup
from toolsearch_kit.auditing.report.steps import Step, steps
from toolsearch_kit.auditing.report.verdict import WORTH, Bills, Verdict, decide
from toolsearch_kit.auditing.report.weights import Weights, estimated_weights
from toolsearch_kit.auditing.report.what_if import WhatIf
from toolsearch_kit.tools.catalog.catalog import Catalog
from toolsearch_kit.tools.cost.estimate import CostEstimate
from toolsearch_kit.tools.findability.advice import Advice
from toolsearch_kit.tools.findability.causes import Cause
from toolsearch_kit.tools.findability.evaluation import Evaluation, Outcome
from toolsearch_kit.tools.findability.queries import Query

PLAIN_WORDS = re.compile(r"[^|*\\ ]+( +[^|*\\ ]+){2,} *")  # three or more, with no mark of a pattern
LOGGED = "(a search from the logs)"
HOW_TO_SEE = (
    "To see the search and why it misses, write a starter file of queries, and audit again with that file."
)


@dataclass(frozen=True, repr=False, eq=False)
class Findings:
    """Each finding is computed when it is first read. `counted` replaces the estimated token counts.

    `choice` is a team's decision. It changes the steps and the things to paste, but not the verdict.
    """

    scenario: Scenario
    counted: Weights | None = None
    choice: str = field(default="", kw_only=True)

    def supposing(self, workload: Mapping[str, Any], tool_count: int | None) -> "Findings":
        """A what-if with these fields of the workload given, and perhaps another number of tools."""
        given = {**self.scenario.evidence.workload, **workload}
        scenario = self.scenario.supposing(workload=given, tool_count=tool_count)
        return Findings(scenario, Weights(self.what_if.sizes))

    # The two bills

    @cached_property
    def replay(self) -> Replay | None:
        logs = self.logs
        return Replay(self.scenario, logs) if logs and logs.history else None

    @cached_property
    def what_if(self) -> WhatIf:
        return WhatIf(self.scenario, self.counted and self.counted.sizes)

    @cached_property
    def bills(self) -> Bills:
        """What the advice is priced on. A replay gets today's tools, if the logged ones differ enough."""
        if not ((logged := self.replay) and self.scenario.replays):
            return self.what_if
        today = Replay(self.scenario, logged.logs, as_today=True)
        pairs = ((logged.bill(each), today.bill(each)) for each in (Setup(search=False), Setup(search=True)))
        return logged if all(isclose(a.dollars, b.dollars, rel_tol=WORTH) for a, b in pairs) else today

    # What follows from them

    @cached_property
    def decision(self) -> Verdict:
        return decide(self.scenario, self.bills)

    @property
    def use_search(self) -> bool:
        return self.choice != OFF if self.choice else self.decision.use_search

    @property
    def close_call(self) -> bool:
        return bool(self.decision.doubts)

    @cached_property
    def changes(self) -> tuple[Step, ...]:
        verdict = self.decision
        if self.choice:
            verdict = replace(verdict, searching=self.searching, use_search=self.use_search, doubts=())
        return steps(self.scenario, self.bills, verdict)

    @property
    def plan(self) -> Plan:
        """The settings that the steps change."""
        today = self.scenario.today
        advised = self.changes[-1].after if self.changes else today
        search = None if advised.search == today.search else advised.search
        if self.choice and self.scenario.on_today is None:  # today's setting is only assumed
            search = self.use_search
        plan = Plan(search, self.scenario.to_mark(advised.load), advised.defer)
        if not isinstance(self.scenario.mechanism, MessagesApi):
            return plan
        in_use = self.scenario.mechanism.search
        variant = {ON: "bm25", REGEX: "regex"}.get(self.choice, in_use)
        return plan._replace(search=search if variant == in_use else True, variant=variant)

    @cached_property
    def searching(self) -> Setup:
        """The set-up with search that the report shows: the advised one, or today's in a close call."""
        stays = self.close_call and self.scenario.on_today and self.scenario.chosen is None
        return Setup(search=True) if stays else self.decision.searching

    @property
    def as_run(self) -> Setup:
        """The set-up with search that the logs ran. If they ran without search, it is the advised one."""
        return Setup(search=True) if self.logs and self.logs.today.search_on else self.searching

    @property
    def both_bills(self) -> tuple[Bill, Bill]:
        """The bill with everything loaded, and the bill with search."""
        searching = self.as_run if self.scenario.replays else self.searching
        return self.bills.bill(Setup(search=False)), self.bills.bill(searching)

    @property
    def replayed_bills(self) -> tuple[Bill, ...]:
        """The two bills for the logged requests, even in a what-if. Empty if there are no such requests."""
        return tuple(map(self.replay.bill, (Setup(search=False), self.as_run))) if self.replay else ()

    @property
    def keep_loaded(self) -> list[str]:
        """The tools that stay loaded when search is on, the most called first."""
        scenario = self.scenario
        kept = self.searching.keeps_loaded(scenario.loaded_today) & self.what_if.sizes.by_name.keys()
        order = {scenario.name(name): at for at, name in enumerate(scenario.evidence.keep_loaded or ())}
        return sorted(
            kept, key=lambda name: (order.get(name, len(order)), -scenario.calls.get(name, 0), name)
        )

    @cached_property
    def cost(self) -> CostEstimate:
        """The estimate for the workload. With logs, the bills come from their replay instead."""
        return self.what_if.estimate(self.searching)

    @property
    def inputs(self) -> tuple[Input, ...]:
        """The inputs of `cost`, each with its value and its basis."""
        return self.what_if.inputs(self.searching)

    @property
    def cautions(self) -> list[str]:
        """The warnings that belong with the bills."""
        return [] if self.scenario.replays or self.decision.too_little else self.cost.cautions

    @cached_property
    def problems(self) -> tuple[Problem, ...]:
        return problems(self.logs, self.replay) if self.logs else ()

    # The tools

    @property
    def logs(self) -> Usage | None:
        return self.scenario.logs

    @property
    def given(self) -> Catalog:
        """The tools before any repair. `faults` describes these."""
        return self.scenario.given

    @property
    def catalog(self) -> Catalog:
        """The tools as Claude gets them. Every finding but `faults` describes these."""
        return self.scenario.catalog

    @property
    def mechanism(self) -> str:
        return self.scenario.mechanism.key

    @property
    def unused_servers(self) -> list[str]:
        return self.scenario.unused_servers

    @cached_property
    def weights(self) -> Weights:
        return self.counted or estimated_weights(self.catalog, self.cost.sizes)

    @property
    def faults(self) -> tuple[Fault, ...]:
        return self._checked.faults

    @property
    def warnings(self) -> tuple[str, ...]:
        return self._checked.warnings

    @cached_property
    def _checked(self) -> Faults:
        if not self.given:
            return Faults()
        kept = [name for name in self.keep_loaded if name in self.catalog]
        return self.scenario.mechanism.faults(kept, self.scenario.model, use_search=self.use_search)

    @cached_property
    def advice(self) -> Advice:
        return self.scenario.mechanism.advise()

    @property
    def labelled(self) -> list[Query]:
        """The given queries and those of the logs, which may name tools that the catalog lacks."""
        given, logged = self.scenario.evidence.queries or (), self.logs.labelled_queries if self.logs else ()
        queries = [*given, *(query for query in logged if query.query not in self.given_queries)]
        return [query.relabelled(self.scenario.names) for query in queries]

    @cached_property
    def given_queries(self) -> frozenset[str]:
        """The queries that the user gave. A report never shows a logged one, which may quote a user."""
        return frozenset(query.query for query in self.scenario.evidence.queries or ())

    @property
    def scorable(self) -> list[Query]:
        """The labelled queries, with those of their tools that the catalog has."""
        catalog = self.catalog
        held = (replace(q, expected=tuple(n for n in q.expected if n in catalog)) for q in self.labelled)
        return [query for query in held if query.expected]

    @cached_property
    def evaluation(self) -> Evaluation | None:
        """How well the queries find their tools. Logged searches lose their text here, before any view."""
        if not (queries := self.scorable):
            return None
        mechanism = self.scenario.mechanism
        if isinstance(mechanism, MessagesApi) and any(map(PLAIN_WORDS.fullmatch, self.given_queries)):
            mechanism = replace(mechanism, search="bm25")  # as patterns, these would find nothing
        scored = mechanism.evaluate(queries)
        safe = (
            each if each.query.query in self.given_queries else _without_text(each)
            for each in scored.outcomes
        )
        return replace(scored, outcomes=tuple(safe))


def _without_text(outcome: Outcome) -> Outcome:
    misses = []
    for miss in outcome.misses:
        cause = Cause(miss.cause.rule, "A report never shows the text of a logged search.", HOW_TO_SEE)
        misses.append(replace(miss, query=LOGGED, cause=cause, error=""))
    return replace(outcome, query=replace(outcome.query, query=LOGGED), misses=tuple(misses))
