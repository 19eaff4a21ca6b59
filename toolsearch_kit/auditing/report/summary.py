"""An audit's first screen, in plain sentences: what is run today, what went wrong, and what to change."""

from collections import Counter
from collections.abc import Iterable, Iterator
from dataclasses import dataclass

from toolsearch_kit.auditing.report.comparison import Comparison
from toolsearch_kit.auditing.report.faults import COPY
from toolsearch_kit.auditing.report.findings import Findings
from toolsearch_kit.auditing.report.notes import notes
from toolsearch_kit.auditing.report.problems import Problem
from toolsearch_kit.auditing.report.setup import Setup, clearly_cheaper
from toolsearch_kit.auditing.report.today import what_is_run
from toolsearch_kit.auditing.report.verdict import WORTH
from toolsearch_kit.base.render.html import View, dollars, plural
from toolsearch_kit.base.render.words import listed

OTHER_COSTS = (
    "The bills leave out that a search takes time (1.5 to 3 seconds in public tests), and can lower accuracy."
)
DISTORTING = 0.2  # of the bill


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
        today=tuple(what_is_run(report)),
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
        notes=tuple(notes(report)),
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
    elif report.scenario.setting_unseen:
        action = f"make sure that tool search is {state}"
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
        if built_in := report.cost.sizes.also_loaded:
            yield f"Search is assumed to defer {built_in:,.0f} tokens of the client's built-in tools."
    yield from (doubt.text for doubt in decision.doubts[:1])
    if not decision.too_little and (decision.use_search or decision.doubts):
        yield OTHER_COSTS
    if report.logs and not decision.too_little and _distort(report.problems, report.logs.dollars):
        yield "Fix the problems first and audit again, because that changes both bills."


def _distort(problems: Iterable[Problem], bill: float) -> bool:
    """Whether the problems that have not ended can change the verdict and the savings."""
    current = [each for each in problems if not each.ended and each.kind != "search-off"]
    ignored = any(each.kind == "deferral-ignored" for each in current)
    return ignored or sum(each.dollars or 0 for each in current) > DISTORTING * bill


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
    low, high = bills.savings(Setup(search=False), report.as_run)
    if high - low > WORTH * search.dollars:
        yield f"{bills.caveat}, so search {_gain(low, high)}."
        if scenario.unsized and not (scenario.evidence.catalog or decision.doubts):
            yield "With your tools' definitions, the audit may find more to change."
    if dollars(search.expected) != dollars(search.dollars) and not decision.use_search:  # or a step says so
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
