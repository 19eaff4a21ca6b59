"""The average conversation in some logs, as a Workload. It is used for what-ifs, never for the real bill.

A log has no sizes of messages. They are measured as the growth of the billed prompt between two requests.
"""

from array import array
from collections import defaultdict
from collections.abc import Iterable, Mapping, MutableSequence, Sequence
from itertools import pairwise
from statistics import fmean, median
from typing import Any

from toolsearch_kit.auditing.logs.traffic import (
    Conversation,
    Request,
    assumed_tokens,
    list_price,
    priced_as,
    search_overhead,
)
from toolsearch_kit.auditing.logs.usage import Defined
from toolsearch_kit.tools.cost.workload import MAX_CALLS, MONTH_DAYS, Workload

DAY = 86_400
LEAST_DAYS, LEAST_CONVERSATIONS = 3, 10  # before logs tell the volume of a month
# The fields that can be measured even if it is not known which conversation a response belongs to.
UNTHREADED = ("calls_per_pass", "found", "call_tokens", "reply_tokens", "thinking_tokens", "cache_ttl")

Samples = dict[str, MutableSequence[float]]  # by the name of a field


def averages(conversations: Sequence[Conversation], defined: Mapping[str, Defined]) -> dict[str, Any]:
    """Each field of a Workload that these conversations show."""
    samples: Samples = defaultdict(lambda: array("d"))  # a quarter of the memory of a list
    for conversation in conversations:
        _sample_opening(conversation, defined, samples)
        for request in conversation.requests:
            _sample_output(request, samples)
        for before, request in pairwise(conversation.requests):
            _sample_growth(before, request, samples)
    pauses = samples.pop("pause_minutes", None)
    values: dict[str, Any] = {name: max(fmean(each), 0) for name, each in samples.items()}

    calls = values.pop("calls")
    excess = max(1, max(values["turns"], calls, values.get("searches", 0)) / (MAX_CALLS - 1))
    values["turns"] = max(values["turns"] / excess, 1)
    values["calls_per_turn"] = calls / excess / values["turns"]
    if "searches" in values:
        values["searches"] /= excess
    values["thinking_tokens"] = 0  # it is in the other counts of output
    if pauses:
        values["pause_minutes"] = max(median(pauses), 0)
    if volume := monthly_volume(conversations):
        values["conversations"] = volume
    values = {name: round(value, 3) for name, value in values.items()}
    if ttls := [conversation.ttl for conversation in conversations if conversation.ttl]:
        values["cache_ttl"] = max(sorted(set(ttls)), key=ttls.count)
    return values


def monthly_volume(conversations: Sequence[Conversation]) -> float | None:
    """The conversations of a month, from the last 30 days of the logs. None if those show too little.

    Claude Code deletes older transcripts, but a resumed one may keep its old lines.
    """
    requests = [request for each in conversations for request in each.requests]
    times = [request.time for request in requests if request.time]
    start = max(times, default=0) - MONTH_DAYS * DAY
    first = min((time for time in times if time > start), default=0)
    days = {(time - first) // DAY for time in times if time > start}  # counted from 0
    active = sum((each.requests[-1].time or start) > start for each in conversations)
    if active < LEAST_CONVERSATIONS or len(days) < LEAST_DAYS:
        return None
    older = _dollars(request for request in requests if request.time and request.time <= start)
    recent_share = 1 - older / _dollars(requests) if older else 1
    return len(conversations) * recent_share * MONTH_DAYS / (max(days) + 1)


def _dollars(requests: Iterable[Request]) -> float:
    return sum(list_price(request.model, request.tokens) for request in requests)


def _sample_opening(conversation: Conversation, defined: Mapping[str, Defined], samples: Samples) -> None:
    tools, requests = conversation.tools, conversation.requests
    model, first = priced_as(requests[0].model), requests[0].first_prompt()
    in_context: float = sum(
        defined[n].tokens(model) if n in defined else assumed_tokens(n) for n in tools.loaded
    )
    if tools.search_on:
        in_context += search_overhead(model, client=conversation.client)
        in_context += tools.name_tokens if conversation.client else 0
        samples["searches"].append(sum(len(each.searches) + bool(each.lookup) for each in requests))
    if tools.search_on is not None and not conversation.client:
        in_context += model.overheads.auto
    if tools.search_on or tools.counted:  # or else an unknown part of the prompt is tools
        samples["system_tokens"].append(first.size - in_context - Workload.question_tokens)
    samples["shared_cache"].append(first.read > 0)
    samples["turns"].append(1 + sum(map(_ends_turn, requests[:-1])))
    samples["calls"].append(sum(len(each.calls) for each in requests))


def _sample_output(request: Request, samples: Samples) -> None:
    output = request.tokens.output / request.passes
    for search in filter(None, (*request.searches, request.lookup)):
        samples["found"].append(len(search.found))
        samples["search_tokens"].append(output)
    if request.calls:
        samples["calls_per_pass"].append(len(request.calls))
        samples["call_tokens"].extend([output / len(request.calls)] * len(request.calls))
    elif not request.lookup:
        samples["reply_tokens"].append(output)


def _sample_growth(before: Request, request: Request, samples: Samples) -> None:
    if _ends_turn(before) and request.time and before.time:
        samples["pause_minutes"].append((request.time - before.time) / 60)
    if before.lookup or before.passes > 1 or request.passes > 1:
        return  # found definitions, and the sums of passes, hide the size of a message
    growth = request.tokens.prompt - before.tokens.prompt - before.tokens.output
    if before.calls:
        samples["result_tokens"].extend([growth / len(before.calls)] * len(before.calls))
    else:
        samples["question_tokens"].append(growth)


def _ends_turn(request: Request) -> bool:
    return not (request.calls or request.lookup)
