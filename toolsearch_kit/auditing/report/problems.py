"""What went wrong in the logs: how often, what it cost, and what this kind of user can do about it."""

from collections.abc import Iterator, Sequence
from itertools import pairwise
from typing import NamedTuple

from toolsearch_kit.auditing.logs import cache_use
from toolsearch_kit.auditing.logs.traffic import (
    Conversation,
    Toolset,
    list_price,
    moment,
    outlasts,
    priced_as,
)
from toolsearch_kit.auditing.logs.usage import CacheLoss, Incident, Usage
from toolsearch_kit.auditing.report import fixes
from toolsearch_kit.auditing.report.replay import Replay
from toolsearch_kit.auditing.report.setup import LEAST_GAP, Setup
from toolsearch_kit.base.render.html import dollars, plural

# Waste is a problem when it is this share of the bill. The second is for normal waste, as after a pause.
NOTABLE, NOTABLE_IF_NORMAL = 0.005, 0.05
CHANCES = 3  # times that a problem should have come back, before it is taken to have ended


class Problem(NamedTuple):
    """`dollars` is its cost in the logged period, if known. It has `ended` if the later logs lack it."""

    kind: str
    count: int  # type: ignore[assignment]
    dollars: float | None
    text: str
    ended: bool = False


def problems(logs: Usage, replay: Replay | None) -> tuple[Problem, ...]:
    """The problems that stop work come first, then the others by their cost, then those that have ended."""
    found = [_dated(problem, last, logs) for problem, last in (*_incidents(logs), *_cache_losses(logs))]
    if replay:
        found += [*_ignored_deferral(replay), *_search_off(replay)]
    return tuple(sorted(found, key=lambda each: (each.ended, each.dollars is not None, -(each.dollars or 0))))


def _dated(problem: Problem, last: str, logs: Usage) -> Problem:
    """Add when a problem last happened, and whether it has ended."""
    if not last:
        return problem
    ended = problem.count > 1 and _has_ended(problem.count, last, logs.history)
    rest = ", and not in the conversations since" if ended else ""
    return problem._replace(text=f"{problem.text} This last happened on {last}{rest}.", ended=ended)


def _has_ended(count: int, last: str, history: Sequence[Conversation]) -> bool:
    """Whether the same agent has since made enough requests for the problem to come back several times."""
    earlier = [each for each in history if moment(each.requests[0].time) <= last]
    if not earlier:
        return False
    later = (each for each in history[len(earlier) :] if _same_agent(earlier[-1].tools, each.tools))
    apart = sum(len(each.requests) for each in earlier) / min(count, len(earlier))
    return sum(len(each.requests) for each in later) >= CHANCES * apart


def _same_agent(one: Toolset, other: Toolset) -> bool:
    return one == other or not set(one.names).isdisjoint(other.names)


def _incidents(logs: Usage) -> Iterator[tuple[Problem, str]]:
    for incident in logs.incidents:
        if incident.kind == "refused":
            text = f"{_refusal(incident)} {fixes.for_refusal(logs.mechanism, incident.subject)}"
        elif incident.kind == "server-without-tools":
            text = f"The server {incident.subject} {fixes.for_server(logs.mechanism, incident.detail)}"
        elif (incident.dollars or 0) >= NOTABLE * logs.dollars:
            text = (
                f"In {plural(incident.times, 'request')}, the prompt was not cached to its end. Caching "
                f"would have saved about {dollars(incident.dollars or 0)}. "
                f"{fixes.for_no_caching(logs.mechanism)}"
            )
        else:
            continue
        yield Problem(incident.kind, incident.times, incident.dollars, text), incident.last


def _refusal(incident: Incident) -> str:
    refused = f"The API refused {plural(incident.times, 'request')} with a 400"
    if not incident.subject:
        return f"{refused} that the kit does not know. Read its message in the log."
    if not incident.detail:
        return f"{refused} that has the words “{incident.subject}”."
    said = "It said" if incident.times == 1 else "The last one said"
    return f"{refused} (the rule {incident.subject}). {said}: “{incident.detail}”."


def _cache_losses(logs: Usage) -> Iterator[tuple[Problem, str]]:
    for loss in logs.cache_losses:
        if loss.dollars < (NOTABLE_IF_NORMAL if loss.cause in cache_use.NORMAL else NOTABLE) * logs.dollars:
            continue
        fix = fixes.for_cache(logs.mechanism, loss.cause)
        if loss.cause == cache_use.PAUSE:
            fix = f"{fix} {_longer_cache(logs, loss)}".strip()
        times = "once" if loss.times == 1 else f"{loss.times:,} times"
        text = f"The cache was lost {times} {loss.cause}, which cost {dollars(loss.dollars)}. {fix}"
        yield Problem("cache-lost", loss.times, loss.dollars, text), loss.last


def _longer_cache(logs: Usage, loss: CacheLoss) -> str:
    """What a cache of one hour would save. It outlasts only some pauses, and each write to it costs more."""
    if not logs.history:  # a stored report has no requests
        return ""
    if logs.history[-1].ttl == "1h":
        return "The cache now lasts an hour, which is the most."
    lost = kept = written = 0.0
    for conversation in logs.history:
        written += sum(request.tokens.cache_write_5m for request in conversation.requests)
        for before, after in pairwise(conversation.requests):
            if not outlasts(conversation.ttl, before.time, after.time):
                cached = before.first_prompt().cached
                lost += cached
                kept += cached if outlasts("1h", before.time, after.time) else 0
    prices, share = priced_as(logs.model).prices, kept / (lost or 1)
    still_written = max(written - share * loss.tokens, 0)
    saving = share * loss.dollars - still_written * (prices.cache_write_1h - prices.cache_write_5m) / 1e6
    if saving <= 0:
        return "These pauses alone do not pay for a cache of one hour."
    how = fixes.ONE_HOUR["api" if logs.mechanism == "api" else "client"]
    return f"A cache of one hour would save about {dollars(saving)} or more: set {how}."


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
        text = f"Tool search was off, although it is on by default. That cost about {dollars(cost)}"
        if not (logs.today.counted or replay.scenario.evidence.catalog):
            text += " for the built-in tools and the called ones alone"
        count = sum(len(conversation.requests) for conversation in off)
        yield Problem("search-off", count, cost, f"{text}. {fixes.SEARCH_OFF}")
