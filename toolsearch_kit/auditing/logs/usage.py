"""What happened in some logs. It holds counts, tool names and search queries, and no other text of theirs."""

import re
from collections import Counter
from dataclasses import dataclass, field, fields
from types import UnionType
from typing import Any, NamedTuple, get_args

from toolsearch_kit.api.models import Model
from toolsearch_kit.api.wire import plain
from toolsearch_kit.auditing.logs.traffic import Conversation, Toolset
from toolsearch_kit.base.names import server_of, without_account
from toolsearch_kit.base.render.html import View, dollars, plural
from toolsearch_kit.base.render.terminal import printable
from toolsearch_kit.base.tool import JSON
from toolsearch_kit.tools.catalog.catalog import Catalog
from toolsearch_kit.tools.cost.workload import Workload, about, stored_fields
from toolsearch_kit.tools.findability.queries import Query

FORMAT = 2
TOKEN_KEYS = ("input_tokens", "output_tokens", "cache_creation_input_tokens", "cache_read_input_tokens")
MECHANISMS = {"api": "the Messages API", "agent-sdk": "the Agent SDK", "claude-code": "Claude Code"}
# Words of common 400s that no rule describes. The last two are Claude Code's, in place of the API's.
OTHER_REFUSALS = NO_CREDIT, OVER_LIMIT, TOO_LONG, BAD_BETA, CONCURRENCY, MISMATCH = (
    "credit balance is too low",
    "API usage limits",
    "prompt is too long",
    "anthropic-beta",
    "tool use concurrency issues",
    "in conversation history",
)


def other_refusal(message: str) -> str:
    """The words of OTHER_REFUSALS that an error's message has, if any."""
    return next((words for words in OTHER_REFUSALS if words.lower() in message.lower()), "")


class LoggedQuery(NamedTuple):
    """A query, what it found, and the first tools that were called after it or after its retry."""

    query: str
    found: tuple[str, ...]
    called: tuple[str, ...]
    times: int


class CacheLoss(NamedTuple):
    """The requests that missed the cache for one `cause`, what that cost, and the `last` time."""

    cause: str
    times: int
    tokens: int
    dollars: float
    last: str


class Incident(NamedTuple):
    """Something that went wrong, other than a lost cache."""

    kind: str  # "refused", "server-without-tools" or "no-caching"
    subject: str  # a rule, one of OTHER_REFUSALS, or a server
    detail: str  # the rule's message, or the server's status
    times: int
    last: str
    dollars: float | None = None


class Deploy(NamedTuple):
    """The tools that came and those that went, when an agent's list of tools changed."""

    came: tuple[str, ...] = ()
    went: tuple[str, ...] = ()


class Defined(NamedTuple):
    """A tool that the logs define: its tokens with each tokenizer, and what a search for its name finds."""

    name: str
    old: int
    new: int
    finds: tuple[str, ...]

    def tokens(self, model: Model) -> int:
        return self.old if model.tokenizer == "old" else self.new


@dataclass(frozen=True, kw_only=True, repr=False)
class Usage(View):
    """`workload` is the average conversation. `measured` names its fields that the logs really show."""

    requests: int
    conversations: int
    searches: int
    empty_searches: int
    dollars: float
    days: float
    mechanism: str
    versions: tuple[str, ...]
    model: str
    simulated: bool
    billed: tuple[int, ...]
    call_counts: tuple[tuple[str, int], ...]
    offered: tuple[str, ...]
    found: tuple[str, ...]
    queries: tuple[LoggedQuery, ...]
    today: Toolset  # the tools of the latest main conversation
    typical_deferred: int  # tools, in the latest main conversations
    cache_losses: tuple[CacheLoss, ...]
    incidents: tuple[Incident, ...] = ()
    deploy: Deploy = field(default=Deploy())
    regex: bool = False  # whether the latest searches used the API's regex search
    own_search: str = ""  # the name of the user's own search tool, if the latest searches used one
    tools_ttl: str | None = None  # of the cache marker on the latest conversation's tools, if they had one
    workload: Workload
    measured: tuple[str, ...]
    notes: tuple[str, ...]
    defined: tuple[Defined, ...] = ()
    history: tuple[Conversation, ...] = ()  # empty in a baseline, and in a summary of format 1
    catalog: Catalog = field(default=Catalog(), compare=False)  # the logs' own definitions, never stored

    template = "auditing/logs/usage.html"

    @property
    def tokens(self) -> dict[str, int]:
        """The totals, by the keys of the API's `usage`."""
        return dict(zip(TOKEN_KEYS, self.billed, strict=True))

    @property
    def calls(self) -> dict[str, int]:
        """By tool, the most called first. Searches are left out."""
        return dict(self.call_counts)

    @property
    def servers(self) -> dict[str, int]:
        """The calls by MCP server. Tools whose names show no server are under ""."""
        counts: Counter[str] = Counter()
        for name, count in self.call_counts:
            counts[server_of(name)] += count
        return dict(counts.most_common())

    @property
    def unused_servers(self) -> list[str]:
        """Those whose tools were offered, and never called."""
        return sorted({server_of(name) for name in self.offered} - {"", *self.servers})

    @property
    def found_not_called(self) -> list[str]:
        return sorted(set(self.found) - set(self.calls))

    @property
    def labelled_queries(self) -> list[Query]:
        """Each search by keywords or pattern that led to a call, labelled with the tools that were called."""
        by_words = (each for each in self.queries if not each.query.strip().lower().startswith("select:"))
        return list(
            dict.fromkeys(
                Query(each.query, each.called) for each in by_words if each.query.strip() and each.called
            )
        )

    @property
    def selections(self) -> tuple[LoggedQuery, ...]:
        """The searches that are `select:` and tools' names alone. Only these are safe to show to others."""
        known = {*self.offered, *self.found, *self.calls}

        def is_safe(query: str) -> bool:
            names = (name.strip() for name in query.removeprefix("select:").split(","))
            return all(name in known or re.fullmatch(r"mcp__[\w-]+__[\w-]+", name) for name in names)

        return tuple(
            each for each in self.queries if each.query.startswith("select:") and is_safe(each.query)
        )

    @property
    def source(self) -> str:
        """What sent the requests, with the newest version of Claude Code if that is known."""
        name = MECHANISMS[self.mechanism]
        if not self.versions:
            return name
        newest = f"Claude Code {self.versions[-1]}"
        return newest if self.mechanism == "claude-code" else f"{name} ({newest})"

    @property
    def headline(self) -> str:
        if not self.requests:
            refused = sum(incident.times for incident in self.incidents if incident.kind == "refused")
            return f"{plural(refused, 'refused request')} and no answer with {self.source}"
        return (
            f"{plural(self.requests, 'request')} in {plural(self.conversations, 'conversation')} "
            f"with {self.source}: "
            f"{plural(sum(self.calls.values()), 'tool call')}, "
            f"{plural(self.searches, 'search', 'searches')}, {dollars(self.dollars)} at list prices"
            f"{' (simulated)' if self.simulated else ''}"
        )

    @property
    def average(self) -> str:
        """A sentence on the average conversation, without what the workload only assumes."""
        if "turns" not in self.measured:
            return ""
        if {"searches", "cache_ttl"} <= set(self.measured):
            return f"On average: {self.workload}."
        return f"On average: {about(self.workload.turns, 'turn')}, {about(self.workload.calls, 'tool call')}."

    def to_dict(self) -> JSON:
        """As plain JSON data, which `from_dict` reads."""
        values = {each.name: getattr(self, each.name) for each in fields(self) if each.name != "catalog"}
        toolsets = {tools: at for at, tools in enumerate(dict.fromkeys(each.tools for each in self.history))}
        history = [(toolsets[tools], *rest) for tools, *rest in self.history]
        changed = {"workload": self.workload.given, "toolsets": list(toolsets), "history": history}
        return {"format": FORMAT, **plain(values | changed)}

    @classmethod
    def from_dict(cls, data: Any) -> "Usage":
        if not isinstance(data, dict) or data.get("format") not in (1, FORMAT):
            raise ValueError("This is not a summary of logs that this version of the kit can read.")
        try:
            values = _from_format_1(data) if data["format"] == 1 else dict(data)
            toolsets = _typed(values["toolsets"], tuple[Toolset, ...], "toolsets")
            # A conversation may lack its optional values. As a plain tuple, it is then checked like the rest.
            values["history"] = [tuple(Conversation(toolsets[at], *rest)) for at, *rest in values["history"]]
            values["workload"] = Workload(**values["workload"])
            stored = (each for each in fields(cls) if each.name in values)
            usage = cls(**{each.name: _typed(values[each.name], each.type, each.name) for each in stored})
            usage.__html__(), str(usage)  # so that a value that cannot be shown fails now
        except (ArithmeticError, AttributeError, LookupError, TypeError, ValueError) as error:
            raise ValueError(f"This summary of logs is damaged ({error}). Read the logs again.") from None
        return usage

    def __repr__(self) -> str:
        return f"<Usage: {printable(self.headline)}>"

    def __str__(self) -> str:
        lines = f"{self.headline}.", self.average, *self.notes
        return "\n".join(printable(line) for line in lines if line)


def _from_format_1(values: JSON) -> JSON:
    """Convert a summary of format 1. It kept no requests, so the audit prices its average conversation."""
    workload = values["workload"]
    deferred = tuple(name for name, share in values["deferred_shares"] if share >= 0.5)
    loaded = tuple(name for name, _, was_loaded in workload["needs"] if was_loaded)
    if values["mechanism"] != "api":
        loaded = tuple(filter(server_of, loaded))
    if not values["search_on"]:
        loaded = tuple(name for name in values["offered"] if name not in deferred) or loaded
    return values | {
        "today": (values["search_on"], deferred, loaded, 0, bool(values["offered"])),
        "typical_deferred": len(deferred),
        "workload": stored_fields(workload),
        "measured": tuple(name for name in values["measured"] if name in stored_fields(workload)),
        **dict.fromkeys(("incidents", "defined", "toolsets", "history"), ()),
    }


def _typed(value: Any, kind: Any, name: str) -> Any:
    """Convert JSON data to `kind`, the type of the field `name`. A list becomes a tuple or a named tuple."""
    if isinstance(value, str) and "arn" in value:  # an earlier release kept a model's ARN whole
        value = without_account(value)
    if type(value) is kind or (kind in (int, float) and isinstance(value, int | float)):
        return value
    if isinstance(kind, UnionType):  # always "X | None"
        return None if value is None else _typed(value, get_args(kind)[0], name)
    is_named = hasattr(kind, "_fields")
    kinds = tuple(kind.__annotations__.values()) if is_named else get_args(kind)
    if isinstance(value, list | tuple) and kinds:
        kinds = kinds[:1] * len(value) if kinds[-1] is ... else kinds
        if len(value) == len(kinds):
            items = [_typed(item, each, name) for item, each in zip(value, kinds, strict=True)]
            return kind(*items) if is_named else tuple(items)
    raise ValueError(f"“{name}” holds a wrong kind of value")
