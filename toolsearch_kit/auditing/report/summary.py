"""An audit's first screen, in plain sentences: what is run today, what went wrong, and what to change."""

from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass
from math import isclose

from toolsearch_kit.auditing.logs.usage import MECHANISMS, Usage
from toolsearch_kit.auditing.report.comparison import Comparison
from toolsearch_kit.auditing.report.faults import COPY
from toolsearch_kit.auditing.report.findings import Findings
from toolsearch_kit.auditing.report.setup import Setup, clearly_cheaper
from toolsearch_kit.auditing.report.verdict import WORTH
from toolsearch_kit.base.names import server_of
from toolsearch_kit.base.render.html import View, dollars, plural
from toolsearch_kit.base.render.words import listed

OTHER_COSTS = (
    "The bills leave out that a search takes time (1.5 to 3 seconds in public tests), and can lower accuracy."
)
DISTORTING = 0.2  # of the bill. Problems that cost more can change the verdict and the savings.


@dataclass(frozen=True, repr=False)
class Summary(View):
    """`mood` is good, warning or error. `notes` say what was set aside or filled in."""

    template = "auditing/report/summary.html"

    today: tuple[str, ...]
    problems: tuple[str, ...]
    verdict: str
    mood: str
    reasons: tuple[str, ...]
    steps: tuple[str, ...]
    comparison: Comparison | None
    notes: tuple[str, ...]
    decided: bool  # whether the steps carry out a team's choice

    @property
    def no_steps(self) -> str:
        return "Nothing to change, apart from the problems above." if self.problems else "Nothing to change."

    def __repr__(self) -> str:
        return f"<Summary: {self.verdict}>"


def summarise(report: Findings, comparison: Comparison | None) -> Summary:
    sure = report.decision.fits and not report.close_call
    savings = sorted(report.changes, key=lambda step: -(step.saving or 0))
    return Summary(
        today=tuple(_today(report)),
        problems=tuple(problem.text for problem in report.problems),
        verdict=verdict_sentence(report, listed(list(_repairs(report)), 2)),
        mood="error" if report.faults else "good" if sure else "warning",
        reasons=tuple(reasons(report)),
        steps=(
            *report.scenario.mechanism.repairs(report.faults),
            *(step.text for step in savings),
            *_misses(report),
        ),
        comparison=comparison,
        notes=(*report.given.notes, *(report.logs.notes if report.logs else ()), *_notes(report)),
        decided=bool(report.choice),
    )


def verdict_sentence(report: Findings, first: str = "") -> str:
    """The verdict in one sentence. `first` is what the user must do before following it."""
    decision, on_today = report.decision, report.scenario.today.search
    state = "on" if decision.use_search else "off"
    if not decision.fits:
        action = "shorten the conversation or its results, which do not fit the window either way"
    elif decision.doubts and any(problem.kind == "search-off" for problem in report.problems):
        action = "find out why tool search is off"
    elif decision.doubts:
        state = "as it is" if report.scenario.on_today is None else state
        settled = not (decision.too_little or decision.doubts[0].input)  # the gap is known, and it is small
        action = f"leave tool search {state}{'' if settled else ' until you know more'}"
    elif decision.use_search == on_today:
        action = f"{'keep' if on_today else 'leave'} tool search {state}"
    else:
        action = f"turn tool search {state}"
    if first:
        action = f"{first}, then {action}"
    if decision.too_little:
        return f"The logs show too little: {action}."
    return f"It is a close call: {action}." if decision.doubts else f"{action[0].upper()}{action[1:]}."


def _repairs(report: Findings) -> Iterator[str]:
    faults, is_client = report.faults, report.scenario.mechanism.is_client
    repeated = sum(COPY in (*fault.repairs, *fault.messages) for fault in faults)
    if any(not fault.tool and not fault.repairs for fault in faults) and not is_client:
        yield "bring the list within the API's limits"
    elif broken := len(faults) - repeated:
        yield f"{'fix' if is_client else 'repair'} {plural(broken, 'tool')}"
    if repeated:
        yield f"remove {plural(repeated, 'identical copy', 'identical copies')}"


def reasons(report: Findings) -> Iterator[str]:
    """The two bills, and how sure the answer is."""
    decision = report.decision
    if not decision.too_little:
        yield from _replayed(report) if report.scenario.replays else _estimated(report)
    yield from (doubt.text for doubt in decision.doubts[:1])
    if not decision.too_little and (decision.use_search or decision.doubts):
        yield OTHER_COSTS
    if report.logs and not decision.too_little:
        waste = sum(each.dollars or 0 for each in report.problems if each.kind != "search-off")
        if waste > DISTORTING * report.logs.dollars:
            yield "Fix the problems first and audit again, because that changes both bills."


def _replayed(report: Findings) -> Iterator[str]:
    bills, decision, scenario = report.bills, report.decision, report.scenario
    loaded, search = report.both_bills
    if not loaded.fits:
        yield "With everything loaded, the same requests do not fit the context window."
        return
    kept = " and the busiest tools loaded" if report.as_run.load and scenario.chosen is None else ""
    yield (
        f"Replayed both ways, the same requests cost {dollars(search.dollars)} with search{kept}, "
        f"and {dollars(loaded.dollars)} with everything loaded."
    )
    low, high = sorted(bills.savings(Setup(search=False), report.as_run))
    if high - low > WORTH * search.dollars:
        yield f"{bills.caveat}, so search {_gain(low, high)}."
        if scenario.unsized and not (scenario.evidence.catalog or decision.doubts):
            yield "With your tools' definitions, the audit may find more to change."
    if dollars(search.expected) != dollars(search.dollars):
        yield f"Later traffic may call other tools, so expect {dollars(search.expected)} with search."
    looks_close = low < 0 or clearly_cheaper(loaded, search, avoidable=0) != "Search"
    if decision.use_search and not decision.doubts and looks_close:
        yield "Search is clearly cheaper once you make the fixes and changes in this report."


def _gain(low: float, high: float) -> str:
    """A range of savings in words. A negative saving is a cost."""
    if low >= 0:
        return f"saves between {dollars(low)} and {dollars(high)}"
    if high <= 0:
        return f"costs between {dollars(-high)} and {dollars(-low)} more"
    return f"may cost {dollars(-low)} more, or save up to {dollars(high)}"


def _estimated(report: Findings) -> Iterator[str]:
    loaded, search = report.both_bills
    cost, amount = report.cost, report.bills.amount
    if not (loaded.fits and search.fits):
        yield (
            f"The window holds {cost.model.context_window:,} tokens. A conversation grows to "
            f"{cost.loaded_cached.context:,} all loaded, and to {cost.search_cached.context:,} with search."
        )
        return
    share = 1 - search.dollars / loaded.dollars if loaded.dollars else 0
    advised = report.searching != Setup(search=True) and report.scenario.chosen is None
    yield (
        f"{'With the advised tools loaded, search' if advised else 'Search'} costs an estimated "
        f"{amount(search)}, against {dollars(loaded.dollars)} with "
        f"everything loaded: {abs(share):.0%} {'less' if share > 0 else 'more'}, both with caching."
    )
    if not report.close_call and any(each.basis == "assumed" for each in report.inputs):
        yield "The answer holds when each assumed input is varied over a plausible range."


def _today(report: Findings) -> Iterator[str]:
    logs, scenario = report.logs, report.scenario
    servers = [row.server for row in report.weights.servers if row.server]
    given = plural(len(report.given), "tool") + (f" from {listed(servers, 5)}" if servers else "")
    if logs is None:
        yield f"{given}, for {MECHANISMS[report.mechanism]} on {scenario.model.id}."
        yield "There are no logs, so the bills are estimates for a typical conversation."
        return
    yield _set_up(logs)
    if not logs.requests:
        yield "No request in them was answered."
        return
    yield (
        f"{plural(logs.requests, 'request')} in {plural(logs.conversations, 'conversation')} cost "
        f"{dollars(logs.dollars)} at list prices{' (simulated)' if logs.simulated else ''}."
    )
    yield from _with_todays_set_up(report, logs)
    lost = sum(loss.dollars for loss in logs.cache_losses)
    named = max((each.dollars or 0 for each in report.problems if each.kind == "cache-lost"), default=0)
    if lost - named > WORTH * logs.dollars:  # or else one problem says nearly the same
        yield f"Lost caches account for {dollars(lost)} of the {dollars(logs.dollars)}."
        rest = lost - sum(each.dollars or 0 for each in report.problems if each.kind == "cache-lost")
        if rest > WORTH * logs.dollars:
            yield f"Of that, {dollars(rest)} has small or normal causes, such as pauses."
    if scenario.evidence.catalog:
        yield f"You gave {given}."
    if logs.today.search_on is not None and scenario.on_today is None:
        default = "on" if scenario.today.search else "off"
        yield f"The rest is for a move to {MECHANISMS[report.mechanism]}, where search starts {default}."


def _with_todays_set_up(report: Findings, logs: Usage) -> Iterator[str]:
    """The bill that the savings are taken from, if it is not the real one, and that of a month."""
    scenario, rate = report.scenario, report.replay and report.replay.per_month
    # A deferral that was ignored changes this bill too, and is reported as a problem.
    if scenario.replays and not (report.decision.too_little or any(each.ignored for each in logs.history)):
        bill = report.bills.bill(scenario.today)
        if not isclose(bill.dollars, logs.dollars, rel_tol=WORTH):
            yield f"{_difference(logs)} Run as today, the requests would cost {report.bills.amount(bill)}."
            return
    if rate:
        yield f"That is about {dollars(logs.dollars * rate)} a month."


def _difference(logs: Usage) -> str:
    """How the logged conversations differ from today's set-up, which is that of the latest."""
    settings = Counter(each.tools.search_on for each in logs.history)
    if not (settings[True] and settings[False]):
        return "Today's tools or settings differ from the logged ones."
    return (
        f"Search was on in {settings[True]:,} of them and off in {settings[False]:,}, and the latest counts "
        "as today's. If they come from different agents, audit each agent's logs alone."
    )


def _set_up(logs: Usage) -> str:
    today = logs.today
    if today.search_on is None:
        return f"These are logs of {logs.source}."
    ran = f"You run {logs.source} with tool search {'on' if today.search_on else 'off'}"
    if not today.counted:
        return f"{ran}."
    if not today.search_on:
        if logs.mechanism == "api":
            return f"{ran} and {plural(len(today.loaded), 'tool')}."
        served = sum(bool(server_of(name)) for name in today.loaded)
        own = len(today.loaded) - served
        more = f" Search would also defer {plural(own, 'built-in tool')}." if own else ""
        return f"{ran} and {plural(served, 'MCP tool')}.{more}"
    loaded = today.loaded if logs.mechanism == "api" else today.loaded_servers
    kept = f", and {listed(loaded, 5)} {'stay' if loaded[1:] else 'stays'} loaded" if loaded else ""
    return f"{ran}: {plural(logs.typical_deferred, 'tool is', 'tools are')} deferred{kept}."


def _misses(report: Findings) -> Iterator[str]:
    """A step for the tools that searches miss. A loaded tool needs no search, so it is left out."""
    misses = report.evaluation.misses if report.use_search and report.evaluation else ()
    kept = report.keep_loaded
    if misses := [miss for miss in misses if miss.tool not in kept]:
        rules = Counter(miss.cause.rule for miss in misses)
        typical = max(misses, key=lambda miss: rules[miss.cause.rule])
        tools = list(dict.fromkeys(miss.tool for miss in (typical, *misses)))
        example = " Take the first as an example." if tools[1:] else ""
        yield f"Searches miss {listed(tools, 2)}.{example} {typical.cause.problem} {typical.cause.fix}"


def _notes(report: Findings) -> Iterator[str]:
    scenario, logs = report.scenario, report.logs
    evidence, catalog = scenario.evidence, report.catalog
    if logs and evidence.catalog and logs.calls and not any(name in catalog for name in scenario.calls):
        yield "The logs show no call to any of the given tools. Are they the logs of the same agent?"
    if scenario.replays and report.bills is not report.replay:
        if scenario.added:
            yield f"The replay adds {listed(scenario.added, 2)}, which you gave and the logs do not have."
        if scenario.removed:
            yield f"The replay leaves out {listed(scenario.removed, 2)}, which you did not give."
    if logs and not scenario.replays and not report.decision.too_little:
        why = "This is a what-if" if logs.history else "This summary of logs has no requests to replay"
        if scenario.busier:
            why = "At the given volume, the cache is warm more often than in the logs"
        yield f"{why}, so the bills are estimates for the logs' average conversation on {scenario.model.id}."
    unknown = [name for name in scenario.calls if name not in report.what_if.sizes.by_name]
    if unknown and evidence.calls is not None:
        yield (
            f"Calls of {listed(unknown, 3)} do not count toward what stays loaded, because the catalog has "
            "no such tool. They may be built-in tools."
        )
    labels = (scenario.name(name) for query in evidence.queries or () for name in query.expected)
    if lost := [name for name in dict.fromkeys(labels) if name not in catalog]:
        yield f"The queries for {listed(lost, 3)} are not scored, because Claude gets no such tool."
