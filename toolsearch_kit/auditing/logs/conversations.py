"""From what was recorded to conversations: which tools each one had, and what its searches led to."""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import replace

from toolsearch_kit.auditing.logs.recording import Agent, Entry, Lookup, Recording
from toolsearch_kit.auditing.logs.traffic import Conversation, Request, Search, Toolset, can_defer, size_of
from toolsearch_kit.base.names import name_parts, server_of
from toolsearch_kit.offline.agent.rules import release_of

LISTS_DEFERRED_FROM = (2, 1, 98)  # from this version, each transcript seen with search has a list of names


Logged = tuple[Conversation, list[Entry], Agent]  # with the entry behind each request, and who sent them


def conversations(recording: Recording) -> list[Logged]:
    """The conversations, in order of time."""
    spread_output(recording)
    _spell_as_called(recording)
    parts = [part for agent, entries in recording.conversations for part in _by_setting(agent, entries)]
    entries_of: defaultdict[Agent, list[Entry]] = defaultdict(list)
    for agent, entries in parts:
        entries_of[agent] += entries
        _link_searches(entries)

    shared: dict[Toolset, Toolset] = {}  # equal toolsets are kept in memory once
    toolsets: dict[Agent | None, Toolset] = {}
    for agent in sorted(entries_of, key=lambda agent: agent.parent is not None):  # parents first
        tools = _toolset(agent, entries_of[agent], toolsets.get(agent.parent))
        tools = tools._replace(loaded=_sorted(set(tools.loaded) - recording.search_tools))
        toolsets[agent] = shared.setdefault(tools, tools)

    made = []
    for agent, entries in sorted(parts, key=lambda pair: pair[1][0].time or 0):
        requests, client = tuple(map(_request, entries)), agent.mechanism != "api"
        ttl = _ttl(requests) or agent.ttl
        size = _size_without_search(agent, recording)
        conversation = Conversation(toolsets[agent], requests, client, ttl, agent.deferral_ignored, size)
        made.append((conversation, entries, agent))
    return made


def _by_setting(agent: Agent, entries: list[Entry]) -> list[tuple[Agent, list[Entry]]]:
    """Split a conversation where its requests turn search on or off, as when a gateway refuses it."""
    parts: list[list[Entry]] = [[]]
    settings: list[bool] = []  # of each part
    for entry in entries:
        on = entry.shape.search_on if entry.shape else None
        if on is not None and settings[-1:] != [on]:
            if settings:
                parts.append([])
            settings.append(on)
        parts[-1].append(entry)
    if not settings:
        return [(agent, entries)]
    return [(_as_sent(agent, part, on=on), part) for on, part in zip(settings, parts, strict=True)]


def _as_sent(agent: Agent, entries: Sequence[Entry], *, on: bool) -> Agent:
    """The agent with the tools that these requests sent. They overrule what its other lines say."""
    sets = [entry.shape.loaded for entry in entries if entry.shape]
    loaded, latest = frozenset().union(*set(sets)), sets[-1]
    deferred = (agent.deferred or frozenset()) - latest if on else frozenset()
    sent = replace(agent, search_on=on, loaded=loaded, offered=None if on else loaded)
    sent.lost = (agent.lost | (loaded - deferred)) - latest
    if on and agent.deferred:  # the list is whole, and a count may be that of another part
        sent.deferred, sent.total_deferred = deferred, None
    return sent


def _size_without_search(agent: Agent, recording: Recording) -> int:
    searches = recording.search_tools & recording.definitions.keys() & (agent.offered or set())
    return max(agent.tools_size - size_of(recording.definitions[name] for name in searches), 0)


def spread_output(recording: Recording) -> None:
    """In `stream-json`, only the `result` line has the true output. Divide it among the responses."""
    for entries, total in recording.output_totals:
        missing = total - sum(entry.tokens.output for entry in entries)
        for at, entry in enumerate(entries if missing > 0 else ()):
            share = (missing + at) // len(entries)
            entry.tokens = entry.tokens._replace(output=entry.tokens.output + share)


def _spell_as_called(recording: Recording) -> None:
    """Give found tools of the MCP connector their full names. How the API spells them is not known."""
    entries = [entry for agent, some in recording.conversations if agent.mechanism == "api" for entry in some]
    full: dict[str, str] = {}
    for call in {call for entry in entries for call in entry.calls} - recording.definitions.keys():
        server, name = name_parts(call)
        if server and name not in recording.definitions:
            full |= {name: call, f"{server}_{name}": call}
    for entry in entries if full else ():
        for lookup in entry.lookups:
            lookup.found = tuple(full.get(name, name) for name in lookup.found)


def _link_searches(entries: Sequence[Entry]) -> None:
    """Record which search led to each tool's first call: the latest search that found the tool.

    If a search led to no call and another followed at once, both count as leading to the same calls.
    """
    finders: dict[str, Lookup] = {}
    called: set[str] = set()
    runs: list[list[Lookup]] = [[]]  # searches with no call between them
    for entry in entries:
        for lookup in entry.lookups:
            finders |= dict.fromkeys(lookup.found, lookup)
            runs[-1].append(lookup)
        first_calls = [name for name in dict.fromkeys(entry.calls) if name in finders and name not in called]
        for name in first_calls:
            finders[name].led_to += (name,)
        for name in first_calls:
            finders[name].called_first = finders[name].called_first or finders[name].led_to
        called.update(entry.calls)
        ends_turn = all(lookup.within for lookup in entry.lookups)
        if runs[-1] and (entry.calls or ends_turn):
            runs.append([])
    for run in runs:
        for at in reversed(range(len(run) - 1)):
            if not run[at].led_to:
                run[at].led_to, run[at].called_first = run[at + 1].led_to, run[at + 1].called_first


def _request(entry: Entry) -> Request:
    by_pass: dict[int | None, Search] = {}  # the searches that one pass made count as one
    for each in entry.lookups:
        found, led_to = by_pass.get(each.within, ((), ()))
        by_pass[each.within] = Search(found + each.found, led_to + each.led_to)
    lookup = by_pass.pop(None, None)
    within = tuple(by_pass.values())
    return Request(
        entry.time, entry.model, entry.rate, entry.tokens, entry.passes, entry.calls, within, lookup
    )


def _ttl(requests: Sequence[Request]) -> str | None:
    for_an_hour = sum(request.tokens.cache_write_1h for request in requests)
    if for_an_hour > sum(request.tokens.cache_write_5m for request in requests):
        return "1h"
    return "5m" if any(request.tokens.prompt > request.tokens.input for request in requests) else None


def _toolset(agent: Agent, entries: Sequence[Entry], parent: Toolset | None) -> Toolset:
    if agent.mechanism == "api" and agent.offered is not None:  # its requests list every tool
        deferred = agent.deferred or frozenset()
        return Toolset(agent.search_on, _sorted(deferred), _sorted(agent.offered - deferred), counted=True)

    lookups = [lookup for entry in entries for lookup in entry.lookups]
    found = {name for lookup in lookups for name in lookup.found}
    called = {name for entry in entries for name in entry.calls}
    used = {*(agent.offered or ()), *agent.loaded, *called}
    if agent.mechanism != "api":
        # A client's own tools count only where search is known to be off, or the log lists them as deferred.
        used = set(filter(can_defer if agent.search_on is False else server_of, used))

    if lookups or agent.search_on:
        return _searching(agent, found, used, called & used, parent)
    # A main conversation that calls an MCP tool, and lists no deferred tools, had search off.
    recent = (release_of(entries[0].version) or ()) >= LISTS_DEFERRED_FROM
    if agent.search_on is False or (used and recent and not agent.parent):
        return Toolset(False, loaded=_sorted(used), counted=agent.offered is not None)
    return Toolset(loaded=_sorted(used))


def _searching(
    agent: Agent, found: set[str], used: set[str], called: set[str], parent: Toolset | None
) -> Toolset:
    """The tools of a conversation that had search on. A tool that is called with no search was loaded."""
    listed, total = agent.deferred, agent.total_deferred
    if listed is None and total is None and parent and parent.counted:  # a subagent has its parent's tools
        listed, total = frozenset(parent.deferred), len(parent.deferred) + parent.unnamed
    deferred = {*(listed or ()), *found}
    whole_list = listed is not None and len(deferred) >= (total or 0)
    if whole_list or agent.mechanism == "api":
        loaded = used - deferred
    else:
        # Without a whole list, judge by server: one that was never searched for, and was called, is loaded.
        servers = set(map(server_of, called)) - set(map(server_of, deferred))
        loaded = {name for name in used if server_of(name) in servers or name in agent.loaded}
        if total is None or len(deferred | used - loaded) <= total:  # or else some were loaded, unknown which
            deferred |= used - loaded
    counted = not (listed is None and total is None and agent.offered is None)
    return Toolset(True, _sorted(deferred), _sorted(loaded), max((total or 0) - len(deferred), 0), counted)


def _sorted(names: Iterable[str]) -> tuple[str, ...]:
    return tuple(sorted(names))
