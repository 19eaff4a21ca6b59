"""The shape of a typical conversation, and how often one happens."""

import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, fields
from typing import Any

from toolsearch_kit.api.cache import LIFETIMES
from toolsearch_kit.api.limits import DEFAULT_RESULTS
from toolsearch_kit.base.amounts import require_number
from toolsearch_kit.base.tool import Copied

LIFETIME_MINUTES = {ttl: seconds // 60 for ttl, seconds in LIFETIMES.items()}
MONTH_DAYS = 30
MAX_CALLS = 1_000  # and as many turns, and as many searches


class DefaultNumber(int):
    """A field's default. Its type tells it from an equal value that was given, also after `replace`."""


class DefaultText(str):
    """The same, for a field that holds text."""


@dataclass(frozen=True, kw_only=True, repr=False)
class Workload:
    """A typical conversation. Counts are averages, so they may be fractions. docs/cost.md has every field.

    turns: each is a question, its tool calls and a reply.
    searches: in the whole conversation. By default, one for each deferred tool that it needs.
    found: how many tools each search finds, or for each search a list of their names.
    shared_cache: whether, or how often, other conversations keep the tools and the system prompt in the
        cache. By default this is inferred from `conversations`.
    conversations: in a month.
    """

    turns: float = DefaultNumber(5)
    calls_per_turn: float = DefaultNumber(1)
    calls_per_pass: float = DefaultNumber(1)
    searches: float | None = None
    found: Copied = Copied(DefaultNumber(DEFAULT_RESULTS))
    system_tokens: float = DefaultNumber(1_000)
    question_tokens: float = DefaultNumber(50)
    search_tokens: float = DefaultNumber(60)
    call_tokens: float = DefaultNumber(80)
    result_tokens: float = DefaultNumber(500)
    reply_tokens: float = DefaultNumber(200)
    thinking_tokens: float = DefaultNumber(100)
    pause_minutes: float = DefaultNumber(1)
    cache_ttl: str = DefaultText("5m")
    shared_cache: float | None = None
    conversations: float = DefaultNumber(1_000)

    def __post_init__(self) -> None:
        for name in ("turns", "calls_per_pass"):
            require_number(name, getattr(self, name), least=1)
        share = self.shared_cache
        if not (share is None or (isinstance(share, int | float) and 0 <= share <= 1)):
            raise ValueError(f"shared_cache is True or False, or a share from 0 to 1, not {share!r}.")
        for field in fields(self):
            if field.type is float:
                require_number(field.name, getattr(self, field.name))
        if self.cache_ttl not in tuple(LIFETIME_MINUTES):
            raise ValueError(f'cache_ttl is "5m" or "1h", not {self.cache_ttl!r}.')
        self._check_searches()
        counts = {"tool calls": self.calls, "turns": self.turns, "searches": self.search_count}
        for noun, count in counts.items():
            if count > MAX_CALLS:
                raise ValueError(
                    f"A conversation can have up to {MAX_CALLS:,} {noun} here, not {count:,.0f}."
                )

    def _check_searches(self) -> None:
        if self.searches is not None:
            require_number("searches", self.searches)
        if not isinstance(self.found, Sequence):
            require_number("found", self.found)
        elif isinstance(self.found, str) or not all(isinstance(names, list | tuple) for names in self.found):
            raise ValueError('found is a number, or a list of names for each search: [["a", "b"], ["c"]].')
        elif self.searches not in (None, len(self.found)):
            listed = about(len(self.found), "search", "searches")
            raise ValueError(f"found names the tools of {listed}, but searches is {self.searches}.")

    @property
    def given(self) -> dict[str, Any]:
        """The fields that were given a value, even one that equals the default. None is not a value."""
        values = {field.name: getattr(self, field.name) for field in fields(self)}
        unset = DefaultNumber | DefaultText | None
        return {
            name: value
            for name, value in values.items()
            if not (isinstance(value, unset) and value == getattr(Workload, name))
        }

    @property
    def calls(self) -> float:
        """The tool calls of a whole conversation."""
        return self.turns * self.calls_per_turn

    @property
    def search_count(self) -> float:
        """How many searches a conversation makes if every tool is deferred."""
        if isinstance(self.found, Sequence):
            return len(self.found)
        if self.searches is not None:
            return self.searches
        # A found tool stays found, and n calls use about √n different tools.
        return min(self.calls, math.sqrt(self.calls))

    @property
    def warm(self) -> float:
        """The share of conversations that start with the tools and the system prompt in the cache."""
        if self.shared_cache is not None:
            return float(self.shared_cache)
        # The chance that another conversation began within the cache's lifetime, if they arrive at random.
        recent = self.conversations * LIFETIME_MINUTES[self.cache_ttl] / (MONTH_DAYS * 24 * 60)
        return 1 - math.exp(-recent)

    @property
    def expires(self) -> bool:
        """Whether the pause between two turns empties the cache."""
        return self.pause_minutes >= LIFETIME_MINUTES[self.cache_ttl]

    def call_chances(self, calls: Mapping[str, float]) -> dict[str, float]:
        """For each tool, the chance that a conversation calls it. `calls` are counts or shares."""
        total = max(sum(calls.values()), 1)
        return {name: 1 - (1 - count / total) ** self.calls for name, count in calls.items() if count}

    def __str__(self) -> str:
        searches = about(self.search_count, "search", "searches")
        if self.search_count and not isinstance(self.found, Sequence):
            searches += f" of {about(self.found, 'tool')}"
        pauses = f", {round(self.pause_minutes, 1):g} min between turns" if self.turns > 1 else ""
        if (percent := round(100 * self.warm)) == 0:
            start = "starts empty"
        else:
            start = f"already holds the tools at the start of {percent}% of conversations"
        return (
            f"{about(self.turns, 'turn')}, {about(self.calls, 'tool call')}, {searches}{pauses}, "
            f"a {self.cache_ttl} cache that {start}"
        )

    def __repr__(self) -> str:
        return f"<Workload: {self}>"


def stored_fields(stored: Mapping[str, Any]) -> dict[str, Any]:
    """A stored workload's fields, without those that 8bf1af1 had only to fit an average to logs."""
    values = {field.name: stored[field.name] for field in fields(Workload) if field.name in stored}
    if stored.get("opening_tokens"):
        values["system_tokens"] = (
            values.get("system_tokens", Workload.system_tokens) + stored["opening_tokens"]
        )
    return values


def about(count: float, noun: str, many: str = "") -> str:
    """An average with its noun: 1 turn, 2.2 searches."""
    shown = f"{count:,.1f}".removesuffix(".0")
    return f"{shown} {noun if shown == '1' else many or noun + 's'}"
