"""Adding more logs to a summary, when the files behind that summary are gone."""

from collections import Counter
from collections.abc import Hashable
from dataclasses import replace
from operator import add
from typing import TypeVar

from toolsearch_kit.auditing.logs.conversations import spread_output
from toolsearch_kit.auditing.logs.recording import Entry, Recording
from toolsearch_kit.auditing.logs.summary import MAX_QUERIES, history_totals, summarise, version_order
from toolsearch_kit.auditing.logs.traffic import Request
from toolsearch_kit.auditing.logs.usage import CacheLoss, Incident, LoggedQuery, Usage
from toolsearch_kit.base.names import server_of

Row = TypeVar("Row", CacheLoss, Incident, LoggedQuery)


def added(saved: Usage | None, recording: Recording) -> Usage:
    """One summary of both, in which each request counts once. This uses up `recording`."""
    if saved is None or (saved.requests and not saved.history):  # an earlier release kept no requests
        return summarise(recording)
    spread_output(recording)
    unseen = Counter(_mark(request) for each in saved.history for request in each.requests)
    new = {}
    for identity, entry in recording.entries.items():
        if unseen[_mark(entry)]:
            unseen[_mark(entry)] -= 1
        else:
            new[identity] = entry
    if saved.requests and not unseen.total():  # such as the same folder, a week later
        return summarise(recording) if new else saved
    repeats, kept = len(new) < len(recording.entries), set(map(id, new.values()))
    rest = ((agent, [e for e in entries if id(e) in kept]) for agent, entries in recording.conversations)
    recording.conversations = [(agent, entries) for agent, entries in rest if entries]
    recording.entries, recording.output_totals = new, []
    if repeats:  # the client's own totals cover the repeated requests too
        recording.stated_dollars = {}
    more = summarise(recording)
    # A summary does not list each refusal, so those of logs that it partly holds are taken to be in it.
    known = {each[:2] for each in saved.incidents if each.kind == "refused"}
    fresh = (e for e in more.incidents if e not in saved.incidents and not (repeats and e[:2] in known))
    more = replace(more, incidents=tuple(fresh))
    return _sum(*sorted((saved, more), key=_recency)) if new or more.incidents else saved


def _mark(request: Request | Entry) -> Hashable:
    """What identifies a request, as a summary keeps no ids. The output may differ between two copies."""
    return request.time, request.model, request.tokens._replace(output=0) if request.time else request.tokens


def _recency(usage: Usage) -> tuple[bool, float]:
    """Sort last the summary that best shows today's set-up: the latest that shows if search was on."""
    starts = (each.requests[0].time or 0 for each in usage.history)
    return usage.today.search_on is not None, max(starts, default=0)


def _sum(old: Usage, new: Usage) -> Usage:
    history = tuple(sorted(old.history + new.history, key=lambda each: each.requests[0].time or 0))
    defined = tuple({each.name: each for each in old.defined + new.defined}.values())
    totals = history_totals(history, defined)
    guessed = {name for each in (old, new) for name in each.workload.given if name not in each.measured}
    served = set(map(server_of, new.offered))
    unsolved = (e for e in old.incidents if e.kind != "server-without-tools" or e.subject not in served)
    searching = new if new.searches else old
    return replace(
        new,
        **totals,
        searches=old.searches + new.searches,
        empty_searches=old.empty_searches + new.empty_searches,
        regex=searching.regex,
        own_search=searching.own_search,
        dollars=round(old.dollars + new.dollars, 6),
        mechanism=max(new, old, key=lambda each: each.requests).mechanism,
        versions=tuple(sorted({*old.versions, *new.versions}, key=version_order)),
        simulated=old.simulated or new.simulated,
        billed=tuple(map(add, old.billed, new.billed)),
        call_counts=tuple((Counter(old.calls) + Counter(new.calls)).most_common()),
        queries=_merged([*old.queries, *new.queries], 3, "times")[:MAX_QUERIES],
        cache_losses=_merged([*old.cache_losses, *new.cache_losses], 1, "dollars", "times", "tokens"),
        incidents=_merged([*unsolved, *new.incidents], 2, "times", "dollars"),
        measured=tuple(name for name in totals["workload"].given if name not in guessed),
        notes=tuple(dict.fromkeys(old.notes + new.notes)),
    )


def _merged(rows: list[Row], key_length: int, *amounts: str) -> tuple[Row, ...]:
    """Merge the rows whose first `key_length` values are equal, and add their `amounts`. Largest first."""
    totals: dict[Hashable, Row] = {}
    for row in rows:
        earlier = totals.get(row[:key_length])
        sums = {n: getattr(earlier, n) + getattr(row, n) for n in amounts if getattr(earlier, n, None)}
        totals[row[:key_length]] = row._replace(**sums)
    return tuple(sorted(totals.values(), key=lambda row: -getattr(row, amounts[0])))
