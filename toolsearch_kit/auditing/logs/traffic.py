"""The requests in a log, as numbers and tool names. This is all that a replay needs."""

import warnings
from collections.abc import Iterable
from datetime import UTC, datetime
from functools import lru_cache
from operator import mul
from typing import NamedTuple

from toolsearch_kit.api.cache import LIFETIMES
from toolsearch_kit.api.limits import SEARCH_TOOLS
from toolsearch_kit.api.models import DEFAULT_MODEL, Model, model_info
from toolsearch_kit.api.tokens import definition_tokens
from toolsearch_kit.base.names import server_of
from toolsearch_kit.base.tool import JSON
from toolsearch_kit.offline.agent.footprint import search_tokens
from toolsearch_kit.offline.agent.rules import DEFERRED_BUILT_INS

# Assumed for a definition that is not known. docs/evidence.md has the source of the second.
TYPICAL_TOOL_TOKENS, BUILT_IN_TOKENS = 400, 1_000
NAME_TOKENS = 14  # for each name in a client's list of deferred tools


class Tokens(NamedTuple):
    """What a request was billed for, in the order of `Prices`."""

    input: int = 0
    output: int = 0
    cache_write_5m: int = 0
    cache_write_1h: int = 0
    cache_read: int = 0

    @property
    def prompt(self) -> int:
        return self.input + self.cache_write_5m + self.cache_write_1h + self.cache_read


class Prompt(NamedTuple):
    """What the model reads in one pass: first from the cache, then what is written to it, then the rest."""

    read: float
    written: float
    plain: float

    @property
    def cached(self) -> float:
        return self.read + self.written

    @property
    def size(self) -> float:
        return self.read + self.written + self.plain


class Search(NamedTuple):
    """One pass that searched. `led_to` are the tools that were called because of it, or of its retry."""

    found: tuple[str, ...]
    led_to: tuple[str, ...]


class Request(NamedTuple):
    """One request, as it was billed."""

    time: float | None  # seconds since 1970
    model: str
    rate: float  # what list prices are multiplied by, as for a batch
    tokens: Tokens
    passes: int  # of the model. Each tool that the server runs adds one.
    calls: tuple[str, ...]
    searches: tuple[Search, ...]  # those that the server ran within the response
    lookup: Search | None  # a search whose result came with the next request, as in Claude Code

    def first_prompt(self, added: float = 0) -> Prompt:
        """The prompt of the first pass. `added` is the sum of what the later passes read beyond it.

        The usage of a response is the sum of its passes, and each later pass reads the same cached prefix.
        """
        plain, _, written_5m, written_1h, read = self.tokens
        cached = (read + written_5m + written_1h) / self.passes
        written = min(written_5m + written_1h, cached)
        return Prompt(cached - written, written, max(plain - added, 0) / self.passes)


class Toolset(NamedTuple):
    """The tools of one conversation. Of a client's loaded tools, only those that it can defer are listed."""

    search_on: bool | None = None  # None if the log does not show it
    deferred: tuple[str, ...] = ()
    loaded: tuple[str, ...] = ()
    unnamed: int = 0  # more deferred tools, which the log counts and does not name
    counted: bool = False  # whether the log says how many tools there were

    @property
    def names(self) -> tuple[str, ...]:
        return self.deferred + self.loaded

    def without(self, gone: frozenset[str]) -> "Toolset":
        deferred = tuple(name for name in self.deferred if name not in gone)
        loaded = tuple(name for name in self.loaded if name not in gone)
        return self._replace(deferred=deferred, loaded=loaded)

    @property
    def name_tokens(self) -> int:
        """The tokens of the list in which a client names its deferred tools."""
        return NAME_TOKENS * (len(self.deferred) + self.unnamed) if self.search_on else 0

    @property
    def loaded_servers(self) -> list[str]:
        """The MCP servers that were loaded although search was on."""
        loaded = set(map(server_of, self.loaded)) - set(map(server_of, self.deferred)) - {""}
        return sorted(loaded) if self.search_on else []


class Conversation(NamedTuple):
    """The requests that share one context. A subagent has its own, and a compaction starts a new one."""

    tools: Toolset
    requests: tuple[Request, ...]
    client: bool  # whether Claude Code or the Agent SDK sent them
    ttl: str | None  # the cache's lifetime, or None without caching
    ignored: bool = False  # whether the bill shows that deferred tools were loaded all the same
    tools_size: int = 0  # the `size_of` its tools' definitions, if its requests hold them all


@lru_cache
def priced_as(name: str) -> Model:
    """The model's row in the table, or that of the nearest model."""
    with warnings.catch_warnings(action="ignore"):  # the summary has a note instead
        return model_info(name.strip() or "unnamed")


def list_price(model: str, tokens: Tokens, passes: int = 1) -> float:
    """The dollars that these tokens cost."""
    row = priced_as(model)
    plain = sum(map(mul, tokens, row.prices))
    return plain * row.price_factor(tokens.prompt / passes) / 1e6


def size_of(definitions: Iterable[JSON]) -> int:
    """The tokens of these definitions on the default model, so that any two sets can be compared."""
    return sum(definition_tokens(each, model_info(DEFAULT_MODEL)) for each in definitions)


def assumed_tokens(name: str, typical: float = TYPICAL_TOOL_TOKENS) -> float:
    """The size of a tool whose definition is not known. A client's own tools are larger than most."""
    return BUILT_IN_TOKENS if name in DEFERRED_BUILT_INS else typical


def can_defer(name: str) -> bool:
    """Whether a client defers this tool when search is on. It always loads its core tools, such as Bash."""
    return bool(server_of(name)) or name in DEFERRED_BUILT_INS


def outlasts(ttl: str | None, earlier: float | None, later: float | None) -> bool:
    """Whether a cache of this lifetime outlasts a pause. Where a time is not known, it is taken to."""
    return ttl is not None and (earlier is None or later is None or later - earlier < LIFETIMES[ttl])


def moment(time: float | None) -> str:
    """A time as reports show it, or "" if it is not known. These texts sort in order of time."""
    return f"{datetime.fromtimestamp(time, UTC):%Y-%m-%d %H:%M} UTC" if time else ""


def search_overhead(model: Model, *, client: bool) -> float:
    """The tokens that the search tool puts in every prompt."""
    return search_tokens(model) if client else definition_tokens(SEARCH_TOOLS["bm25"], model)
