"""From what was recorded to a Usage."""

from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from itertools import groupby, takewhile
from operator import itemgetter
from statistics import median_low, mode
from typing import Any

from toolsearch_kit.api.limits import SEARCH_TOOLS
from toolsearch_kit.api.models import DEFAULT_MODEL, MODELS, find_model
from toolsearch_kit.api.tokens import definition_tokens
from toolsearch_kit.auditing.logs import average, cache_use
from toolsearch_kit.auditing.logs.conversations import Logged, conversations
from toolsearch_kit.auditing.logs.incidents import incidents, losses
from toolsearch_kit.auditing.logs.recording import READY_SEARCHES, Entry, Recording
from toolsearch_kit.auditing.logs.traffic import Conversation, Tokens, Toolset, list_price
from toolsearch_kit.auditing.logs.usage import Defined, Deploy, LoggedQuery, Usage
from toolsearch_kit.base.names import server_of
from toolsearch_kit.base.render.words import listed
from toolsearch_kit.base.tool import Tool
from toolsearch_kit.offline.agent.rules import release_of
from toolsearch_kit.tools.catalog.catalog import Catalog
from toolsearch_kit.tools.cost.workload import Workload

MAX_QUERIES = 2_000
LATEST = 10  # main conversations that describe what is run today
NEIGHBOURS = 10  # of a tool, kept so that five remain when some are loaded


def summarise(recording: Recording) -> Usage:
    made = conversations(recording)
    history = tuple(conversation for conversation, _, _ in made)
    entries = recording.entries.values()
    lookups = [lookup for entry in entries for lookup in entry.lookups]
    searcher = _searcher(made)
    billed, dollars = _bill(entries)
    mechanism, latest, catalog = _mechanism(recording), _latest(made), _catalog(recording)
    served = catalog.with_tools(tuple(tool for tool in catalog if tool.server))  # without a client's own
    counted = [tools for tools in latest if tools.counted] or latest
    totals = history_totals(history, _defined(recording, catalog, history))
    guessed = any(agent.guessed for _, _, agent in made)
    wasted = list(cache_use.wasted(made))
    queries = Counter((lookup.query, lookup.found, lookup.called_first) for lookup in lookups)
    return Usage(
        **totals,
        searches=len(lookups),
        empty_searches=sum(not lookup.found for lookup in lookups),
        regex=searcher == SEARCH_TOOLS["regex"]["name"],
        own_search="" if searcher in READY_SEARCHES or mechanism != "api" else searcher,
        tools_ttl=next((agent.tools_ttl for _, _, agent in reversed(made) if agent.offered), None),
        dollars=round(dollars, 6),
        mechanism=mechanism,
        versions=tuple(sorted({e.version for e in entries} - {""}, key=version_order)),
        simulated=recording.simulated,
        billed=billed,
        call_counts=tuple(Counter(name for entry in entries for name in entry.calls).most_common()),
        queries=tuple(LoggedQuery(*key, count) for key, count in queries.most_common(MAX_QUERIES)),
        today=_today(latest, client=mechanism != "api"),
        typical_deferred=median_low(len(tools.deferred) + tools.unnamed for tools in counted),
        deploy=_deploy(made),
        cache_losses=losses(wasted),
        incidents=incidents(recording, made, wasted),
        measured=tuple(
            name for name in totals["workload"].given if not guessed or name in average.UNTHREADED
        ),
        notes=(*remarks(recording), *_notes(recording, dollars, len(queries), guessed=guessed)),
        catalog=catalog if mechanism == "api" else served,
    )


def history_totals(history: tuple[Conversation, ...], defined: tuple[Defined, ...]) -> dict[str, Any]:
    """The fields of a Usage that follow from its conversations and its definitions."""
    requests = [request for each in history for request in each.requests]
    times = [request.time for request in requests if request.time]
    models = Counter(request.model for request in requests)
    model = max(models, key=models.__getitem__, default=DEFAULT_MODEL)
    searches = (search for each in requests for search in (*each.searches, each.lookup) if search)
    toolsets = {each.tools for each in history}
    averages = average.averages(history, {each.name: each for each in defined}) if history else {}
    return {
        "history": history,
        "defined": defined,
        "requests": len(requests),
        "conversations": len(history),
        "days": round((max(times, default=0) - min(times, default=0)) / average.DAY, 3),
        "model": known.id if (known := find_model(model)) else model,
        "offered": tuple(sorted({name for tools in toolsets for name in tools.names})),
        "found": tuple(sorted({name for search in searches for name in search.found})),
        "workload": Workload(**averages),
    }


def version_order(version: str) -> tuple[tuple[int, ...], str]:
    return release_of(version) or (), version


def _bill(entries: Iterable[Entry]) -> tuple[tuple[int, ...], float]:
    """The totals under the four keys of the API's `usage`, and their dollars."""
    counts, dollars = [Tokens()], 0.0
    for entry in entries:
        counts.append(entry.tokens)
        dollars += entry.rate * list_price(entry.model, entry.tokens, entry.passes)
        for model, tokens in entry.apart:
            counts.append(tokens)
            dollars += entry.rate * list_price(model, tokens)
    plain, output, written_5m, written_1h, read = (sum(map(itemgetter(at), counts)) for at in range(5))
    return (plain, output, written_5m + written_1h, read), dollars


def _mechanism(recording: Recording) -> str:
    """What sent most of the requests. If all were refused, a transcript still says who sent them."""
    requests = Counter({agent.mechanism: 0 for agent in recording.agents.values()})
    for agent, entries in recording.conversations:
        requests[agent.mechanism] += len(entries)
    return max(requests, key=requests.__getitem__, default="api")


def remarks(recording: Recording) -> Iterator[str]:
    """What was left out, and why."""
    for reason, count in recording.skipped.items():
        yield f"Skipped {count:,} line{'s' * (count > 1)}: {reason}."
    for reason, count in recording.unread.items():
        yield f"Skipped {count:,} path{'s' * (count > 1)} that {reason}."


def _notes(recording: Recording, billed: float, queries: int, *, guessed: bool) -> Iterator[str]:
    models = dict.fromkeys(entry.model for entry in recording.entries.values())
    if unknown := [name for name in models if not find_model(name)]:
        yield f"The kit has no prices for {listed(unknown, 3)}, so it uses those of the nearest model."
    if (stated := sum(recording.stated_dollars.values())) > 1.05 * billed:
        yield (
            f"The client's own total is ${stated:,.2f}. Its logs leave out some requests, such as "
            "those that compact a conversation, and a stream can lack a subagent's."
        )
    if guessed:
        yield (
            "Responses alone do not say which conversation they belong to, so that is guessed from their "
            "order. Log each request with its response."
        )
    if queries > MAX_QUERIES:
        yield f"Every search is counted, but only the {MAX_QUERIES:,} most frequent queries are kept."


def _catalog(recording: Recording) -> Catalog:
    """The definitions that the logs hold, each once."""
    tools = []
    for name, entry in recording.definitions.items():
        description = entry.get("description")
        text = description if isinstance(description, str) else ""
        options = {key: entry[key] for key in ("strict", "input_examples") if key in entry}
        tools.append(Tool(name, text, entry.get("input_schema"), server_of(name), options))
    return Catalog(tuple(tools))


def _defined(recording: Recording, catalog: Catalog, history: Sequence[Conversation]) -> tuple[Defined, ...]:
    tokenizers = {model.tokenizer: model for model in MODELS.values()}
    loaded = {name for each in {c.tools for c in history if not c.client} for name in each.loaded}
    called = {name for each in history for request in each.requests for name in request.calls}
    rows = []
    for name in catalog.names:
        old, new = (definition_tokens(recording.definitions[name], tokenizers[key]) for key in ("old", "new"))
        # A replay needs to know what a search for each loaded tool would find.
        near = catalog.search(name, limit=NEIGHBOURS).names if name in loaded & called else ()
        rows.append(Defined(name, old, new, tuple(near)))
    return tuple(rows)


def _latest(made: Sequence[Logged]) -> list[Toolset]:
    """The tools of the latest main conversations since search was last turned on or off, newest first."""
    known = [(each.tools, agent) for each, _, agent in made if each.tools.search_on is not None]
    main = [(tools, agent) for tools, agent in known if not agent.parent] or known
    toolsets = [tools.without(agent.lost) for tools, agent in main[-LATEST:]]
    latest = takewhile(lambda tools: tools.search_on == toolsets[-1].search_on, reversed(toolsets))
    return list(latest) or [Toolset()]


def _searcher(made: Sequence[Logged]) -> str:
    """The search tool that the latest conversation with a search used most."""
    for _, entries, _ in reversed(made):
        if tools := [lookup.tool for entry in entries for lookup in entry.lookups]:
            return mode(tools)
    return ""


def _today(latest: Sequence[Toolset], *, client: bool) -> Toolset:
    """Today's tools. A client's log shows a loaded server only if it was called, so several are joined."""
    today = next((tools for tools in latest if tools.counted), latest[0])
    if not client:
        return today
    loaded, deferred = set[str](), set[str]()
    for tools in latest if today.search_on else [today]:
        loaded |= set(tools.loaded) - deferred
        deferred |= set(tools.deferred) - loaded
    return today._replace(loaded=tuple(sorted(loaded - set(today.deferred))))


def _deploy(made: Sequence[Logged]) -> Deploy:
    """Find deploys on the API: one system prompt, with sets of tools that each last a while and then end."""
    api = [(each.tools, entries[0].prefix) for each, entries, _ in made if not each.client]
    prompts = {prefix.system_without_digits for tools, prefix in api if prefix and tools.counted}
    sets = (frozenset(tools.names) for tools, _ in api if tools.counted)
    runs = [(names, len(list(same))) for names, same in groupby(sets)]
    in_turns = len(dict(runs)) < len(runs) or any(length < 2 for _, length in runs)
    if len(runs) < 2 or len(prompts) > 1 or in_turns:  # several agents, or tools chosen for each question
        return Deploy()
    *older, latest = (names for names, _ in runs)
    came, went = latest - frozenset.intersection(*older), frozenset.union(*older) - latest
    return Deploy(tuple(sorted(came)), tuple(sorted(went)))
