"""What went wrong in the logs, counted by kind: lost caches, 400s and servers without tools."""

import re
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence

from toolsearch_kit.api.rules.recognise import known_words
from toolsearch_kit.auditing.logs import cache_use
from toolsearch_kit.auditing.logs.conversations import Logged
from toolsearch_kit.auditing.logs.recording import Lookup, Recording
from toolsearch_kit.auditing.logs.traffic import moment
from toolsearch_kit.auditing.logs.usage import CacheLoss, Incident, other_refusal
from toolsearch_kit.base.names import server_of


def incidents(
    recording: Recording, made: Sequence[Logged], wasted: Iterable[cache_use.Waste]
) -> tuple[Incident, ...]:
    return *_refusals(recording), *_silent_servers(made), *_uncached(wasted)


def losses(wasted: Iterable[cache_use.Waste]) -> tuple[CacheLoss, ...]:
    by_cause = defaultdict(list)
    for waste in wasted:
        if waste.cause != cache_use.NO_CACHING:
            by_cause[waste.cause].append(waste)
    rows = (
        CacheLoss(
            cause,
            times=len(group),
            tokens=round(sum(waste.tokens for waste in group)),
            dollars=round(sum(waste.dollars for waste in group), 6),
            last=_last(waste.time for waste in group),
        )
        for cause, group in by_cause.items()
    )
    return tuple(sorted(rows, key=lambda loss: -loss.dollars))


def _uncached(wasted: Iterable[cache_use.Waste]) -> Iterator[Incident]:
    group = [waste for waste in wasted if waste.cause == cache_use.NO_CACHING]
    if (dollars := sum(waste.dollars for waste in group)) > 0:
        yield Incident(
            "no-caching", "", "", len(group), _last(each.time for each in group), round(dollars, 6)
        )


def _refusals(recording: Recording) -> Iterator[Incident]:
    """The 400s by rule, each with the words of its latest message."""
    by_rule = defaultdict(list)
    for refused in sorted(recording.refused.values(), key=lambda refused: refused.time or 0):
        rule, message = known_words(refused.message)
        by_rule[rule or other_refusal(refused.message)].append((message, refused.time))
    for rule, group in by_rule.items():
        yield Incident("refused", rule, group[-1][0], len(group), _last(time for _, time in group))


def _silent_servers(made: Sequence[Logged]) -> Iterator[Incident]:
    """The MCP servers whose tools Claude did not get, and did not get in any later conversation."""
    silent: dict[str, Incident] = {}
    wanted: set[str] = set()  # the servers that Claude has called or asked for so far
    for conversation, entries, agent in made:
        if agent.parent or not conversation.client:
            continue
        tools = conversation.tools
        names = {*tools.names, *(agent.offered or ())}
        faulty = set(map(server_of, agent.left_out - names))
        served = set(map(server_of, names - agent.lost)) - faulty
        asked = {server for entry in entries for each in entry.lookups for server in _asked_in_vain(each)}
        wanted.update(asked, (server_of(name) for entry in entries for name in entry.calls))
        # Many servers wait for a login that nobody wants, so such a one counts only if it is wanted.
        statuses = dict.fromkeys(asked, "absent") if tools.counted and not tools.unnamed else {}
        for name, status in agent.servers:
            if status in ("connected", "failed") or name in (wanted if status == "needs-auth" else asked):
                statuses[name] = status
        statuses |= dict.fromkeys(faulty, "left-out")
        for server in served:
            silent.pop(server, None)
        for server in sorted(statuses.keys() - served):
            times = silent[server].times + 1 if server in silent else 1
            last = moment(entries[-1].time)
            silent[server] = Incident("server-without-tools", server, statuses[server], times, last)
    return iter(silent.values())


def _asked_in_vain(lookup: Lookup) -> Iterator[str]:
    """The servers of the full names in a search that found nothing."""
    names = () if lookup.found else re.split(r"[\s,:]+", lookup.query)
    return filter(None, map(server_of, names))


def _last(times: Iterable[float | None]) -> str:
    return moment(max(filter(None, times), default=None))
