"""What emptied the cache between two consecutive requests, and what that cost."""

from collections import Counter
from dataclasses import dataclass
from typing import Any

from toolsearch_kit.api.cache import LIFETIMES, LOOK_BACK, PromptCache
from toolsearch_kit.api.context import Context, read_context
from toolsearch_kit.api.models import Model
from toolsearch_kit.base.render.html import View, dollars
from toolsearch_kit.tools.cost.prefix_change import Change, first_change

MARK = (
    'Mark the last tool that is not deferred, and pass cache_control={"type": "ephemeral"} with the request.'
)


@dataclass(frozen=True, repr=False)
class CacheMiss(View):
    """Why the second request missed the cache. `path`, `cause` and `fix` are empty if it did not.

    Of what the first request cached, the second reads `read_tokens` and misses `lost_tokens`.
    `dollars` is what those cost beyond the price of reading them. `unmarked_tokens` are found definitions
    that come after the second request's last marker: they are no miss, but they are never cached.
    """

    path: str
    cause: str
    fix: str
    was: str
    now: str
    read_tokens: int
    lost_tokens: int
    dollars: float
    model: Model
    unmarked_tokens: int = 0

    template = "tools/cost/cache_miss.html"

    def __repr__(self) -> str:
        if not self.cause:
            found = f", but {self.unmarked_tokens:,} of found tools uncached" if self.unmarked_tokens else ""
            return f"<No cache miss: {self.read_tokens:,} tokens read{found}>"
        price = (
            f" {self.lost_tokens:,} tokens lost, {dollars(self.dollars)} extra" if self.lost_tokens else ""
        )
        return f"<Cache miss at {self.path}: {self.cause}{price}>"


def explain_cache_miss(before: Any, after: Any) -> CacheMiss:
    """The first change to the cached prefix between two request bodies, sent within the cache's lifetime."""
    old, new = read_context(before), read_context(after)
    if refusal := _refusal(old) or _refusal(new):
        return CacheMiss(*refusal, 0, 0, 0, new.model)
    if unknown := {*old.breakpoints.values(), *new.breakpoints.values()} - set(LIFETIMES):
        raise ValueError(f'A cache marker\'s ttl is "5m" or "1h", not {min(unknown)!r}.')
    cache = PromptCache()
    stored = old.tokens - cache.bill(old, old.breakpoints)["uncached"]
    billed = cache.bill(new, new.breakpoints)
    lost = min(stored, new.tokens - new.segments[-1].tokens) - billed["read"]
    if not stored:
        change = _never_cached(old)
    elif not lost:
        change = Change("", "")
    else:
        change = first_change(old, new, within=max(old.breakpoints) + 1) or _out_of_reach(old, new)
    after_markers = new.segments[max(new.breakpoints, default=-1) + 1 :]
    unmarked = sum(segment.tokens for segment in after_markers if segment.kind == "expansion")
    return CacheMiss(*change, billed["read"], lost, _extra_cost(lost, billed, new), new.model, unmarked)


def _refusal(context: Context) -> Change | None:
    for name, tool in context.definitions.items():
        if tool.get("defer_loading") and tool.get("cache_control"):
            return Change("tools", f"A cache marker is on {name}, a deferred tool: that is a 400.", MARK)
    return None


def _never_cached(old: Context) -> Change:
    if marked := old.breakpoints:
        size = sum(segment.tokens for segment in old.segments[: max(marked) + 1])
        return Change(
            old.segments[max(marked)].path,
            f"The first request cached nothing: its marked prefix is about {size:,} tokens, "
            f"and {old.model.id} caches none under {old.model.min_cache:,}.",
            "Put a marker later, after the system prompt or on the latest message."
            if old.tokens - old.segments[-1].tokens >= old.model.min_cache
            else "No marker can help yet. One on the latest message will work once the prompt is that long.",
        )
    return Change("cache_control", "The first request cached nothing: it has no cache marker.", MARK)


def _out_of_reach(old: Context, new: Context) -> Change:
    """Why a prefix that is still the same was not read."""
    cached = max(old.breakpoints)
    path = old.segments[cached].path
    if max(new.breakpoints, default=-1) < cached:
        cause = "The prefix is the same, but the second request has no marker at or after its end."
        return Change(
            path, cause, "A request reads the cache only up to its own last marker. Keep the marker."
        )
    cause = f"The prefix is the same, but it ends {LOOK_BACK} or more blocks before the next marker."
    fix = (
        "The API looks back no further, though parallel calls count as one block, as do their results. "
        "Keep a marker where the last request had one."
    )
    return Change(path, cause, fix)


def _extra_cost(lost: int, billed: Counter[str], new: Context) -> float:
    """What the lost tokens cost, minus the price of reading them.

    They follow the tokens that were read, and the API bills the rest of a prompt in the order below.
    """
    prices, extra = new.model.prices, 0.0
    rates = {"1h": prices.cache_write_1h, "5m": prices.cache_write_5m, "uncached": prices.input}
    for kind, price in rates.items():
        tokens = min(lost, billed[kind])
        extra += tokens * (price - prices.cache_read)
        lost -= tokens
    return extra * new.model.price_factor(new.tokens) / 1e6
