"""The one verdict: should tool search be on, and how sure is that? Every panel, page and command shows it."""

from collections.abc import Iterator
from dataclasses import dataclass

from toolsearch_kit.auditing.logs.traffic import priced_as
from toolsearch_kit.auditing.report.replay import Replay
from toolsearch_kit.auditing.report.scenario import Scenario
from toolsearch_kit.auditing.report.setup import LEAST_GAP, Doubt, Setup, clearly_cheaper
from toolsearch_kit.auditing.report.what_if import WhatIf
from toolsearch_kit.base.render.html import plural

LEAST_REQUESTS = 15  # logs with fewer requests give no verdict
WORTH = 0.02  # of the bill. A smaller saving is not worth a change.
CANDIDATES = 8  # how many tools or servers are tried for loading, and for deferring
MOST_LOADED = 5  # as the docs advise

Bills = Replay | WhatIf


@dataclass(frozen=True)
class Verdict:
    """Whether search should be on, and why that may be in doubt."""

    searching: Setup  # the best set-up with search
    use_search: bool
    fits: bool  # whether the context window holds the conversation, at least one way
    doubts: tuple[Doubt, ...]
    too_little: bool  # whether the logs show too little for any advice on cost


def decide(scenario: Scenario, bills: Bills) -> Verdict:
    """Choose the cheaper way. In doubt, keep the setting that the logs show, if there are logs."""
    lacking = tuple(_lacking(scenario))
    searching = _searching(scenario, bills, advise=not lacking)
    loaded, search = bills.bill(Setup(search=False)), bills.bill(searching)
    use_search = search.fits and (not loaded.fits or search.expected - bills.avoidable < loaded.dollars)
    doubts = lacking or tuple(_doubts(bills, searching))
    if doubts and not lacking and _both_beat_today(scenario, bills, searching):
        doubts = ()
    if doubts and scenario.logs:
        use_search = scenario.today.search
    return Verdict(searching, use_search, loaded.fits or search.fits, doubts, bool(lacking))


def _doubts(bills: Bills, searching: Setup) -> Iterator[Doubt]:
    """The reasons why the bills may not show whether `searching` is cheaper than loading everything."""
    yield from bills.tipping_points(searching)
    loaded, search = bills.bill(Setup(search=False)), bills.bill(searching)
    if loaded.fits and search.fits and not clearly_cheaper(loaded, search, bills.avoidable):
        yield Doubt(f"The two bills differ by less than {LEAST_GAP:.0%}, which is too little to act on.")


def _both_beat_today(scenario: Scenario, bills: Bills, searching: Setup) -> bool:
    """Whether today's set-up clearly costs more than both others. If so, change it even in a close call."""
    today = scenario.today
    if not scenario.on_today or scenario.chosen is not None:
        return False
    both_save = all(is_worth(bills, today, other) for other in (searching, Setup(search=False)))
    return both_save and not any(_doubts(bills, today))


def is_worth(bills: Bills, before: Setup, after: Setup, share: float = WORTH) -> bool:
    """Whether a change saves this share of the bill, and saves something whatever is assumed."""
    old, new = bills.bill(before), bills.bill(after)
    is_large = old.expected - new.expected >= share * old.dollars
    return new.fits and is_large and min(bills.savings(before, after)) > 0


def _lacking(scenario: Scenario) -> Iterator[Doubt]:
    """A doubt for each thing that a verdict needs and the logs do not show."""
    logs, mechanism = scenario.logs, scenario.mechanism
    if logs is None:
        return
    if logs.requests < LEAST_REQUESTS and not scenario.evidence.workload:
        held = f"only {plural(logs.requests, 'request')}" if logs.requests else "no answered request"
        yield Doubt(f"The logs hold {held}. Audit again with a few days of logs.")
    if scenario.evidence.model is None and priced_as(logs.model).tool_search is False:
        yield Doubt(f"{logs.model} has no tool search. To price another model, give its name.")
    if scenario.setting_unseen and not scenario.given:
        unseen = f"The logs do not show whether search was on. {mechanism.how_to_see_search}"
        yield Doubt(f"{unseen} For an estimate, give your tools.")
    elif not (logs.today.counted or scenario.evidence.catalog):
        yield Doubt(f"The logs do not say how many tools there are today. {mechanism.how_to_give_tools}")


def _searching(scenario: Scenario, bills: Bills, *, advise: bool) -> Setup:
    """Search on, with the user's own choice of tools loaded, or else with those that are worth it."""
    loaded = scenario.loaded_today
    if (chosen := scenario.chosen) is not None:
        defer = frozenset() if scenario.mechanism.is_client else loaded - chosen
        return Setup(True, load=chosen - loaded, defer=defer)
    setup = Setup(search=True)
    if not (advise and scenario.calls):
        return setup
    groups = sorted(scenario.groups, key=lambda tools: -sum(scenario.calls.get(name, 0) for name in tools))
    # Try to defer the least called, then to load the most called. Each change builds on those before it.
    for tools in [each for each in groups if each & loaded][::-1][:CANDIDATES]:
        if is_worth(bills, setup, changed := setup._replace(defer=setup.defer | tools & loaded)):
            setup = changed
    start, added = setup, 0
    for tools in filter(bills.is_needed, [each for each in groups if not each <= loaded][:CANDIDATES]):
        changed = setup._replace(load=setup.load | tools - loaded)
        if added < MOST_LOADED and is_worth(bills, setup, changed, WORTH / 4):
            setup, added = changed, added + 1
    return setup if is_worth(bills, start, setup) else start
