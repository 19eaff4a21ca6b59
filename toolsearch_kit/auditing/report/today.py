"""The first paragraph of an audit: what is run today, and what it cost."""

from collections import Counter
from collections.abc import Iterator
from math import isclose

from toolsearch_kit.auditing.logs.usage import MECHANISMS, Usage
from toolsearch_kit.auditing.report.findings import Findings
from toolsearch_kit.auditing.report.verdict import WORTH
from toolsearch_kit.base.names import server_of
from toolsearch_kit.base.render.html import dollars, plural
from toolsearch_kit.base.render.words import listed


def what_is_run(report: Findings) -> Iterator[str]:
    logs, scenario = report.logs, report.scenario
    servers = [row.server for row in report.weights.servers if row.server]
    given = plural(len(report.given), "tool") + (f" from {listed(servers, 5)}" if servers else "")
    if logs is None:
        yield f"{given}, for {MECHANISMS[report.mechanism]} on {scenario.model.id}."
        yield "There are no logs, so the bills are estimates for a typical conversation."
        return
    yield _set_up(logs)
    if scenario.setting_unseen and scenario.given:  # or else the verdict says so
        yield f"They do not show whether search was on. {scenario.mechanism.how_to_see_search}"
    if not logs.requests:
        yield "No request in them was answered."
        return
    yield (
        f"{plural(logs.requests, 'request')} in {plural(logs.conversations, 'conversation')} cost "
        f"{dollars(logs.dollars)} at list prices{' (simulated)' if logs.simulated else ''}."
    )
    yield from _with_todays_set_up(report, logs)
    yield from _differences(logs)
    yield from _lost_caches(report, logs)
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
            yield f"With today's tools and settings, they would cost {report.bills.amount(bill)}."
            return
    if rate:
        yield f"That is about {dollars(logs.dollars * rate)} a month."


def _lost_caches(report: Findings, logs: Usage) -> Iterator[str]:
    lost = sum(loss.dollars for loss in logs.cache_losses)
    named = max((each.dollars or 0 for each in report.problems if each.kind == "cache-lost"), default=0)
    if lost - named > WORTH * logs.dollars:  # or else one problem says nearly the same
        yield f"Lost caches account for {dollars(lost)} of the {dollars(logs.dollars)}."
        rest = lost - sum(each.dollars or 0 for each in report.problems if each.kind == "cache-lost")
        if rest > WORTH * logs.dollars:
            yield f"Of that, {dollars(rest)} has small or normal causes, such as pauses."


def _differences(logs: Usage) -> Iterator[str]:
    """Say so if the conversations do not all have the latest one's setting or, on the API, its tools."""
    settings = Counter(each.tools.search_on for each in logs.history)
    if settings[True] and settings[False]:
        yield (
            f"Search was on in {plural(settings[True], 'conversation')} and off in {settings[False]:,}. "
            "The latest counts as today's. If they come from different agents, audit each agent's logs alone."
        )
    toolsets = {each.tools for each in logs.history if each.tools.counted and not each.client}
    sizes = [len(names) for names in {frozenset(tools.names) for tools in toolsets}]
    if any(logs.deploy):
        yield "The tools changed during the logs, and the latest ones count as today's."
    elif len(sizes) > 1:
        yield (
            f"The logs have {len(sizes):,} sets of tools, with up to {plural(max(sizes), 'tool')}, and the "
            "bills cover them all. For advice on the latest set alone, give only its logs."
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
    deferred = len(today.deferred) + today.unnamed
    usual = f" ({logs.typical_deferred:,} in a typical recent conversation)"
    usual = "" if deferred == logs.typical_deferred else usual
    return f"{ran}: {plural(deferred, 'tool is', 'tools are')} deferred{usual}{kept}."
