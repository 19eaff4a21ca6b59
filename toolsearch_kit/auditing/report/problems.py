"""What went wrong in the logs: how often, what it cost, and what this kind of user can do about it."""

from collections.abc import Iterator
from itertools import pairwise
from typing import NamedTuple

from toolsearch_kit.auditing.logs import cache_use
from toolsearch_kit.auditing.logs.traffic import list_price, outlasts, priced_as
from toolsearch_kit.auditing.logs.usage import CacheLoss, Incident, Usage
from toolsearch_kit.auditing.report import fixes
from toolsearch_kit.auditing.report.replay import Replay
from toolsearch_kit.auditing.report.setup import LEAST_GAP, Setup
from toolsearch_kit.base.render.html import dollars, plural

# Waste is a problem when it is this share of the bill. The second is for normal waste, as after a pause.
NOTABLE, NOTABLE_IF_NORMAL = 0.005, 0.05


class Problem(NamedTuple):
    """`dollars` is what it cost in the logged period, where that can be told."""

    kind: str
    count: int  # type: ignore[assignment]
    dollars: float | None
    text: str


def problems(logs: Usage, replay: Replay | None) -> tuple[Problem, ...]:
    """The problems that stop work come first, then the others by their cost."""
    found = [*_incidents(logs), *_cache_losses(logs)]
    if replay:
        found += [*_ignored_deferral(replay), *_search_off(replay)]
    return tuple(sorted(found, key=lambda problem: (problem.dollars is not None, -(problem.dollars or 0))))


def _incidents(logs: Usage) -> Iterator[Problem]:
    for incident in logs.incidents:
        if incident.kind == "refused":
            text = f"{_refusal(incident)} {fixes.for_refusal(logs.mechanism, incident.subject)}"
        elif incident.kind == "server-without-tools":
            text = f"The server {incident.subject} {fixes.for_server(logs.mechanism, incident.detail)}"
        elif (incident.dollars or 0) >= NOTABLE * logs.dollars:
            text = (
                f"{plural(incident.times, 'request')} did not use the prompt cache, which would have saved "
                f"about {dollars(incident.dollars or 0)}. {fixes.for_no_caching(logs.mechanism)}"
            )
        else:
            continue
        yield Problem(incident.kind, incident.times, incident.dollars, text)


def _refusal(incident: Incident) -> str:
    refused = f"The API refused {plural(incident.times, 'request')} with a 400{_when(incident.last)}"
    if not incident.subject:
        return f"{refused}. The kit has no rule for the message, which the log has after “400”."
    return f"{refused}: “{incident.detail}” (the rule {incident.subject})."


def _cache_losses(logs: Usage) -> Iterator[Problem]:
    for loss in logs.cache_losses:
        if loss.dollars < (NOTABLE_IF_NORMAL if loss.cause in cache_use.NORMAL else NOTABLE) * logs.dollars:
            continue
        fix = fixes.for_cache(logs.mechanism, loss.cause, logs.versions[-1] if logs.versions else "")
        if loss.cause == cache_use.PAUSE:
            fix = f"{fix} {_longer_cache(logs, loss)}".strip()
        times = "once" if loss.times == 1 else f"{loss.times:,} times"
        lost = f"The cache was lost {times} {loss.cause}{_when(loss.last)}"
        yield Problem(
            "cache-lost", loss.times, loss.dollars, f"{lost}, which cost {dollars(loss.dollars)}. {fix}"
        )


def _longer_cache(logs: Usage, loss: CacheLoss) -> str:
    """What a cache of one hour would save. It outlasts only some pauses, and each write to it costs more."""
    if logs.workload.cache_ttl == "1h":
        return "The cache already lasts an hour, which is the most."
    lost = kept = 0.0
    for conversation in logs.history:
        for before, after in pairwise(conversation.requests):
            if not outlasts(conversation.ttl, before.time, after.time):
                cached = before.first_prompt().cached
                lost += cached
                kept += cached if outlasts("1h", before.time, after.time) else 0
    if not lost:  # a stored report has no requests
        return ""
    prices, share = priced_as(logs.model).prices, kept / lost
    written = max(logs.tokens["cache_creation_input_tokens"] - share * loss.tokens, 0)
    saving = share * loss.dollars - written * (prices.cache_write_1h - prices.cache_write_5m) / 1e6
    if saving <= 0:
        return "A cache of one hour would cost more than it saves."
    how = fixes.ONE_HOUR["api" if logs.mechanism == "api" else "client"]
    return f"A cache of one hour would save about {dollars(saving)}: set {how}."


def _ignored_deferral(replay: Replay) -> Iterator[Problem]:
    if ignored := [conversation for conversation in replay.logs.history if conversation.ignored]:
        count = sum(len(conversation.requests) for conversation in ignored)
        cost = max(-replay.difference(ignored, Setup(search=True)).dollars, 0)
        text = (
            f"{plural(count, 'request')} deferred tools, and the bill shows that they were loaded all the "
            f"same. That cost about {dollars(cost)}. A gateway may drop defer_loading: update it, or use its "
            "pass-through route."
        )
        yield Problem("deferral-ignored", count, cost, text)


def _search_off(replay: Replay) -> Iterator[Problem]:
    """For a client, search is on unless something turns it off."""
    logs = replay.logs
    if logs.mechanism == "api" or logs.today.search_on is not False:
        return
    off = [conversation for conversation in logs.history if conversation.tools.search_on is False]
    cost = -replay.difference(off, Setup(search=True)).dollars
    paid = sum(list_price(request.model, request.tokens) for each in off for request in each.requests)
    if cost > LEAST_GAP * paid:
        text = f"Tool search was off, although it is on by default. That cost about {dollars(cost)}."
        count = sum(len(conversation.requests) for conversation in off)
        yield Problem("search-off", count, cost, f"{text} {fixes.SEARCH_OFF}")


def _when(last: str) -> str:
    return f" (last on {last})" if last else ""
