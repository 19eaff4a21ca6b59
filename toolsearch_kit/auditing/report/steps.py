"""The changes that are worth making. Each is priced on top of those before it, so the savings add up."""

from collections.abc import Iterator
from typing import NamedTuple

from toolsearch_kit.auditing.report.scenario import Scenario
from toolsearch_kit.auditing.report.setup import Bill, Setup
from toolsearch_kit.auditing.report.verdict import Bills, Verdict, is_worth
from toolsearch_kit.base.render.html import dollars, plural
from toolsearch_kit.tools.catalog.claude_code import has_entry


class Step(NamedTuple):
    """A change from `before` to `after`. `saving` is None where it cannot be told."""

    text: str
    before: Setup
    after: Setup
    saving: float | None


def steps(scenario: Scenario, bills: Bills, verdict: Verdict) -> tuple[Step, ...]:
    """The steps, in the order in which they are priced. The last one ends in the advised set-up."""
    made, setup = [], scenario.today

    def take(text: str, after: Setup) -> Setup:
        saving, effect = _effect(scenario, bills, verdict, setup, after)
        made.append(Step(f"{text} {effect}", setup, after, saving))
        return after

    for text, after in _setting(scenario, verdict):
        setup = take(text, after)
    if not verdict.too_little:
        text, gone = _unused(scenario)
        if gone and is_worth(bills, setup, after := setup._replace(gone=gone)):
            setup = take(text, after)
        if scenario.slimmer and is_worth(bills, setup, after := setup._replace(slim=True)):
            take(scenario.mechanism.slim, after)
    return tuple(made)


def _setting(scenario: Scenario, verdict: Verdict) -> Iterator[tuple[str, Setup]]:
    """Search on or off, and what stays loaded. In doubt, only the user's own choice is carried out."""
    mechanism, today, best = scenario.mechanism, scenario.today, verdict.searching
    if not verdict.fits or (verdict.doubts and (scenario.chosen is None or not today.search)):
        return
    if not (verdict.use_search or verdict.doubts):
        if today.search:
            yield mechanism.turn_off, Setup(search=False)
        return
    load = mechanism.load(scenario.to_mark(best.load), scenario.servers) if best.load else ""
    if not today.search:
        unless = "Skip this step if search is on already. " if scenario.setting_unseen else ""
        yield f"{unless}{mechanism.turn_on} {load}".strip(), best
        return
    if best.defer:
        yield mechanism.defer(best.defer, scenario.servers), today._replace(defer=best.defer)
    if best.load:
        yield load, best


def _unused(scenario: Scenario) -> tuple[str, frozenset[str]]:
    """The advice to remove the servers that the logs never call, and the tools of those servers."""
    unused = [name for name in scenario.unused_servers if has_entry(name) or not scenario.mechanism.is_client]
    unused = [name for name in unused if scenario.servers[name].isdisjoint(scenario.chosen or ())]
    if not (scenario.logs and unused) or len(unused) == len(scenario.servers):
        return "", frozenset()
    gone = frozenset(tool for name in unused for tool in scenario.servers[name])
    them, their = ("them", "their") if unused[1:] else ("it", "its")
    text = f"{scenario.mechanism.remove(unused)}, unless you need {them} at other times."
    return f"{text} The logs show no call to {their} {plural(len(gone), 'tool')}.", gone


def _effect(
    scenario: Scenario, bills: Bills, verdict: Verdict, before: Setup, after: Setup
) -> tuple[float | None, str]:
    """What a change saves, as a number and as a sentence."""
    old, new = bills.bill(before), bills.bill(after)
    if not old.fits:
        return None, "As it is, the conversation does not fit the context window."
    only_loads = before.search and after.load != before.load
    if verdict.too_little or (only_loads and not (scenario.calls or scenario.logs)):
        return None, "That is your choice, and too few calls are known to price it."
    saving = old.dollars - new.dollars
    low, high = bills.savings(before, after)
    if saving < 0:
        text = f"That is your choice, and it costs {bills.amount(Bill(-saving))}."
        return saving, f"{text} {bills.caveat}." if high - low > 0.2 * -saving else text
    text = f"This saves {bills.amount(Bill(saving, luck=old.luck - new.luck))}."
    if high - low > 0.2 * saving:
        text += f" {bills.caveat}, so the {dollars(saving)} may be {dollars(low)} to {dollars(high)}."
    return saving, text
