"""What is gathered while logs are read. A response counts once, however many lines and files repeat it."""

import sys
from collections import Counter
from collections.abc import Hashable, Iterable
from dataclasses import dataclass, field
from datetime import UTC, datetime
from functools import lru_cache
from typing import Any, NamedTuple

from toolsearch_kit.api.limits import SEARCH_TOOLS
from toolsearch_kit.api.models import price_rate
from toolsearch_kit.api.wire import blocks
from toolsearch_kit.auditing.logs.prefix import Prefix
from toolsearch_kit.auditing.logs.traffic import Tokens, priced_as
from toolsearch_kit.base.amounts import MAX_AMOUNT
from toolsearch_kit.base.names import without_account
from toolsearch_kit.base.tool import JSON

TOOLSEARCH = "ToolSearch"
READY_SEARCHES = (TOOLSEARCH, *(tool["name"] for tool in SEARCH_TOOLS.values()))
TEXT_LIMIT = 500  # characters of a query or a name
CALLS = ("tool_use", "server_tool_use", "mcp_tool_use")
BILLED_APART = ("advisor_message", "compaction")  # entries of `usage.iterations` that the totals leave out


class Shape(NamedTuple):
    """What a newer transcript says that a request sent."""

    search_on: bool | None  # None if there was nothing to defer, as the client then sends no search tool
    loaded: frozenset[str]  # of the tools that it can defer
    prefix: Prefix


@dataclass(slots=True)
class Lookup:
    """One search. `within` is the pass that made it, if the server answered it within the same response."""

    query: str
    tool: str  # the name of the search tool
    found: tuple[str, ...] = ()
    within: int | None = None
    led_to: tuple[str, ...] = ()
    called_first: tuple[str, ...] = ()


@dataclass(slots=True)
class Entry:
    """One request, with what all the lines about it say."""

    time: float | None
    model: str
    tokens: Tokens
    rate: float = 1
    passes: int = 1
    request_id: int = 0  # ids are kept as hashes, which take less memory
    use_ids: tuple[int, ...] = ()
    calls: tuple[str, ...] = ()
    lookups: tuple[Lookup, ...] = ()
    apart: tuple[tuple[str, Tokens], ...] = ()  # what an advisor or a compaction used, by model
    thought: bool = False
    version: str = ""
    stated_miss: str = ""  # the API's own reason for a cache miss
    prefix: Prefix | None = None
    shape: Shape | None = None


@dataclass(slots=True, eq=False)
class Agent:
    """What the logs state about one agent's tools. None stands for what they do not state."""

    mechanism: str = "api"
    parent: "Agent | None" = None
    search_on: bool | None = None
    offered: frozenset[str] | None = None  # all its tools
    deferred: frozenset[str] | None = None
    loaded: frozenset[str] = frozenset()
    lost: frozenset[str] = frozenset()  # tools that went away, and did not come back
    lost_at: float = 0  # when that was last stated
    left_out: frozenset[str] = frozenset()  # tools that the client did not accept
    folder: int = 0  # a digest of a client's working folder
    total_deferred: int | None = None
    servers: tuple[tuple[str, str], ...] = ()  # each MCP server, with its status
    ttl: str | None = None  # of the cache markers in its requests
    tools_ttl: str | None = None  # of the marker on its tools alone
    deferral_ignored: bool = False
    guessed: bool = False  # whether its conversations are guessed from the order of its responses
    tools_size: int = 0  # the `size_of` the offered tools' definitions


class Refused(NamedTuple):
    """A request that got a 400."""

    message: str
    time: float | None


@dataclass
class Recording:
    """All that the files have stated so far."""

    entries: dict[int, Entry] = field(default_factory=dict)  # by the hash of what identifies a response
    conversations: list[tuple[Agent, list[Entry]]] = field(default_factory=list)
    agents: dict[Hashable, Agent] = field(default_factory=dict)  # those of transcripts
    definitions: dict[str, JSON] = field(default_factory=dict)  # the latest of each name
    refused: dict[Hashable, Refused] = field(default_factory=dict)
    output_totals: list[tuple[list[Entry], int]] = field(default_factory=list)
    search_tools: set[str] = field(default_factory=lambda: set(READY_SEARCHES))
    skipped: Counter[str] = field(default_factory=Counter)  # lines, by the reason
    unread: Counter[str] = field(default_factory=Counter)  # files, by the reason
    responses: int = 0  # the lines that held one
    simulated: bool = False
    stated_dollars: dict[Hashable, float] = field(default_factory=dict)  # the client's own totals
    starts: dict[Hashable, Hashable] = field(default_factory=dict)  # by session. A fork has its parent's.
    _shared: dict[frozenset[str], frozenset[str]] = field(default_factory=dict)
    _defined_at: dict[str, float] = field(default_factory=dict)

    def define(self, tools: Iterable[JSON], time: float | None) -> None:
        """Keep these definitions, unless later ones were read first."""
        for tool in tools:
            name = name_of(tool["name"])
            if (time or 0) >= self._defined_at.get(name, 0):
                self.definitions[name], self._defined_at[name] = tool, time or 0

    def names(self, names: Iterable[str]) -> frozenset[str]:
        """These names as a set. Thousands of conversations have the same tools, so equal sets are shared."""
        raw = frozenset(names)
        if raw not in self._shared:
            self._shared[raw] = frozenset(map(name_of, raw))
        return self._shared[raw]


class Thread:
    """Takes one agent's responses and tool results, in the order of a file."""

    def __init__(self, recording: Recording, agent: Agent) -> None:
        self.recording, self.agent = recording, agent
        self.entries: list[Entry] = []  # the conversation so far
        self._uses: dict[str, tuple[Entry, str, Lookup]] = {}  # the latest response's calls, by id

    def restart(self) -> None:
        """The next response begins a new conversation."""
        self.entries = []

    def respond(self, identity: int, message: JSON, line: JSON) -> Entry:
        """Record a response, or the part of one that a line holds."""
        usage, content = message["usage"], blocks(message.get("content"))
        entry = self.recording.entries.get(identity)
        if entry is None:
            model = name_of(message.get("model") or "an unnamed model")
            entry = Entry(time_of(line), model, tokens_of(usage))
            _read_prices(entry, usage)
            self._begin(identity, entry, content)
        elif (usage.get("output_tokens") or 0) > entry.tokens.output or not entry.tokens.prompt:
            entry.tokens = tokens_of(usage)  # a later line has the final count
            _read_prices(entry, usage)
        if entry.time is None:
            entry.time = time_of(line)
        if miss := (message.get("diagnostics") or {}).get("cache_miss_reason"):
            entry.stated_miss = name_of(miss["type"])
        self._read_content(entry, content)
        self.recording.responses += 1
        return entry

    def take_results(self, content: Any) -> None:
        """Record what the searches among a user message's tool results found."""
        for block in blocks(content):
            if block.get("type") == "tool_result" and (names := _references(block.get("content"))):
                self._found(block["tool_use_id"], names)

    def _begin(self, identity: int, entry: Entry, content: list[JSON]) -> None:
        self.recording.entries[identity] = entry
        if not self.entries:
            self.recording.conversations.append((self.agent, self.entries))
        self.entries.append(entry)
        # A search that waited beside a call is answered at the start of the next response.
        waited = {block.get("tool_use_id") for block in content}
        self._uses = {key: use for key, use in self._uses.items() if key in waited}

    def _read_content(self, entry: Entry, content: list[JSON]) -> None:
        passes, after_result = 1, True
        for block in content:
            kind = block["type"]
            is_result = kind.endswith("_tool_result")
            if is_result and not after_result:  # the server ran a tool, so the model goes on in a new pass
                passes += 1
            after_result = is_result
            if kind in CALLS:
                self._use(entry, block)
            elif kind == "thinking":
                entry.thought = True
            elif kind == "tool_search_tool_result":
                names = _references(block["content"].get("tool_references"))
                self._found(block["tool_use_id"], names, within=passes - 1 or None)
        entry.passes = max(entry.passes, passes)

    def _use(self, entry: Entry, block: JSON) -> None:
        if hash(block["id"]) in entry.use_ids:
            return
        entry.use_ids += (hash(block["id"]),)
        name, arguments = name_of(block["name"]), block.get("input")
        if block["type"] == "mcp_tool_use":
            name = name_of(f"mcp__{block['server_name']}__{name}")
        query = (arguments.get("query") or arguments.get("pattern")) if isinstance(arguments, dict) else None
        lookup = Lookup(text_of(query) if isinstance(query, str) else "", name)
        self._uses[block["id"]] = entry, name, lookup
        if name in self.recording.search_tools:
            entry.lookups += (lookup,)
        else:
            entry.calls = _with(entry.calls, name)

    def _found(self, use_id: str, names: tuple[str, ...], *, within: int | None = None) -> None:
        if use_id not in self._uses:
            return
        entry, name, lookup = self._uses.pop(use_id)
        lookup.found, lookup.within = names, within
        if name in entry.calls:  # any tool that returns references is a search tool
            self.recording.search_tools.add(name)
            at = entry.calls.index(name)
            entry.calls = entry.calls[:at] + entry.calls[at + 1 :]
            entry.lookups += (lookup,)


def _read_prices(entry: Entry, usage: JSON) -> None:
    """Read what changes the bill beyond the four totals of `usage`."""
    entry.rate = price_rate(priced_as(entry.model), usage)
    if iterations := usage.get("iterations"):
        apart = [each for each in iterations if each.get("type") in BILLED_APART]
        entry.apart = tuple((name_of(each.get("model") or entry.model), tokens_of(each)) for each in apart)
        entry.passes = max(entry.passes, len(iterations) - len(apart))


def tokens_of(usage: JSON) -> Tokens:
    written = usage.get("cache_creation_input_tokens") or 0
    for_an_hour = min((usage.get("cache_creation") or {}).get("ephemeral_1h_input_tokens") or 0, written)
    counts = (
        usage["input_tokens"] or 0,
        usage.get("output_tokens") or 0,
        written - for_an_hour,
        for_an_hour,
        usage.get("cache_read_input_tokens") or 0,
    )
    if min(counts) < 0 or max(counts) > MAX_AMOUNT:
        raise ValueError("not a count of tokens")
    return Tokens._make(map(int, counts))


def time_of(line: JSON) -> float | None:
    """A line's time in seconds since 1970. The line may give seconds, milliseconds or an ISO date."""
    value: Any = line.get("timestamp") or line.get("time")
    try:
        if not isinstance(value, str):
            return datetime.fromtimestamp(value / 1000 if value > 1e11 else value, UTC).timestamp()
        moment = datetime.fromisoformat(value)
        return (moment if moment.tzinfo else moment.replace(tzinfo=UTC)).timestamp()
    except (TypeError, ValueError, OverflowError, OSError):
        return None


def text_of(value: str) -> str:
    """Text from a log, cut short, and without the half characters that a cut in the log can leave."""
    return value[:TEXT_LIMIT].encode(errors="replace").decode()


@lru_cache(maxsize=4_096)
def name_of(value: str) -> str:
    """A name from a log, cleaned as `text_of` does, with no account number. Equal names share memory."""
    return sys.intern(without_account(text_of(value)))


@lru_cache(maxsize=4_096)
def _with(calls: tuple[str, ...], name: str) -> tuple[str, ...]:
    """One more call. Many responses make the same calls, and the cache lets them share one tuple."""
    return (*calls, name)


def _references(content: Any) -> tuple[str, ...]:
    if not isinstance(content, list):
        return ()
    return tuple(
        name_of(each["tool_name"]) for each in blocks(content) if each.get("type") == "tool_reference"
    )
