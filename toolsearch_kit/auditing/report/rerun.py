"""What one logged conversation would have cost with its tools changed. docs/audit.md gives the method.

Only what would differ is priced:

1. The prefix grows or shrinks by the conversation's own definitions.
2. A search that is no longer needed goes, with what it found.
3. A search comes before the first call of each tool that is now deferred.

Tokens that are added or removed cost what the request paid at that place in its prompt.
"""

from collections.abc import Callable, Iterable, Sequence
from itertools import accumulate, chain
from typing import NamedTuple

from toolsearch_kit.auditing.logs.traffic import Conversation, Prompt, Request, Search, outlasts, priced_as
from toolsearch_kit.auditing.report.setup import Bill

SEARCH_OUTPUT = 160  # the most tokens that a pass is taken to write for a search, thinking included
# The largest share of a prompt that is taken to be definitions. A client has a long prompt of its own.
MOST_IN_A_CLIENT, MOST_ON_THE_API = 0.9, 0.99

Size = Callable[[Iterable[str]], float]


class Change(NamedTuple):
    """What a set-up does to one conversation's tools. They are named as in the logs."""

    search: bool
    prefix: float  # tokens that are added to every prompt, or removed
    names: float  # the same for a client's list of deferred tools, which follows the first message
    deferred: frozenset[str]
    newly_deferred: frozenset[str]
    finds: Callable[[str], Sequence[str]]  # what a search for one of those finds
    old_result: Size  # the tokens of a search's result, as logged
    new_result: Size

    def needs(self, search: Search) -> bool:
        """Whether a logged search is still needed. It is not if all the tools it led to are now loaded."""
        return self.search and not (search.led_to and self.deferred.isdisjoint(search.led_to))


class Rerun:
    """Takes a conversation's requests in order. `was_warm` says if other traffic kept the prefix cached."""

    def __init__(self, talk: Conversation, change: Change, was_warm: Callable[[Request], bool]) -> None:
        self.talk, self.change, self.was_warm = talk, change, was_warm
        first = talk.requests[0].first_prompt()
        self.opening = first.size
        most = MOST_IN_A_CLIENT if talk.client else MOST_ON_THE_API
        self.prefix = max(change.prefix, -most * self.opening)
        # Places in the logged prompts, with the tokens added there.
        self.edits = [(0.0, self.prefix), (max(first.cached - 1, 0), change.names)]
        self.hidden = set(change.newly_deferred)
        self.previous: tuple[Request, Prompt, Prompt] | None = None  # with its logged and its new prompt
        self.held: float | None = None  # what the cache holds, straight after a search that was removed
        self.fits = True

    def difference(self) -> Bill:
        """How much more the conversation would have cost than it did."""
        return Bill(sum(map(self._request, self.talk.requests)), self.fits)

    def _request(self, request: Request) -> float:
        change, output = self.change, _search_output(request)

        # Each search on the server added a pass, which read the prompt again with all that was found so far.
        # That was plain input, so it cannot have been more than was billed as such.
        logged = [output + change.old_result(search.found) for search in request.searches]
        scale = min(1, request.tokens.input / (sum(accumulate(logged)) or 1))
        logged = [scale * tokens for tokens in logged]
        other_passes = [0.0] * (request.passes - 1 - len(logged))  # as for a web search
        old = request.first_prompt(sum(accumulate(logged + other_passes)))
        new = self._prompt(request, old)
        self.previous = request, old, new

        kept = [scale * (output + change.new_result(s.found)) for s in request.searches if change.needs(s)]
        added = [output + change.new_result(found) for found in self._searches_for(request.calls)]
        if logged or added:
            # A client's search is a request of its own, so the next request reads its result from the cache.
            place = max(old.cached - 1, 0) if self.talk.client else old.size
            self.edits.append((place, sum(kept + added) - sum(logged)))
        more_output = output * (len(kept + added) - len(logged))
        before = self._price(request, old, logged + other_passes)
        after = self._price(request, new, kept + added + other_passes, more_output)
        return after - before - self._lookup_saving(request, old, new, output)

    def _searches_for(self, calls: Iterable[str]) -> list[Sequence[str]]:
        """What the searches before these calls find. A client selects all the tools in one search."""
        searches = []
        for name in calls:
            if name in self.hidden:
                searches.append(self.change.finds(name))
                self.hidden.difference_update(searches[-1])
        return [list(chain(*searches))] if searches and self.talk.client else searches

    def _lookup_saving(self, request: Request, old: Prompt, new: Prompt, output: float) -> float:
        """What is saved if the request's search, whose result came with the next request, is not needed."""
        if (lookup := request.lookup) is None:
            return 0
        result = self.change.old_result(lookup.found)
        if self.change.needs(lookup):
            self.edits.append((old.size, self.change.new_result(lookup.found) - result))
            return 0
        self.edits.append((old.size, -output - result))
        if request.calls or request.searches:
            self.held = new.cached
            return self._price(request, Prompt(0, 0, 0), output=output)
        self.held = new.read  # the request did nothing else, so the next one takes its place
        return self._price(request, new, output=output)

    def _prompt(self, request: Request, old: Prompt) -> Prompt:
        """The logged prompt with the edits so far, as the cache would treat it."""
        read, cached, size = old.read, old.cached, old.size
        for place, tokens in self.edits:
            read += tokens if place < old.read else 0
            cached += tokens if place < old.cached else 0
            size += tokens if place < old.size else 0  # or else the client has cut it from the history

        model = priced_as(request.model)
        if size > model.context_window >= old.size and not (self.talk.client and self.previous):
            self.fits = False  # later in a conversation, a client would compact
        if self.held is not None:
            # Some clients lose the cache at a search. Without any search, they would not.
            read = min(self.held, read) if self.change.search else self.held
            self.held = None
        elif self.talk.ttl and not old.read:
            was_held, would_hold = self._held_by_time(request)
            if was_held < model.min_cache:  # too short to be cached, so the log cannot show if it was warm
                read, cached = would_hold, cached if old.size >= model.min_cache else size
            elif self.opening < model.min_cache:  # the history was lost, but a longer prefix would not be
                read = self.opening + self.prefix

        cached = min(cached, size) if cached >= model.min_cache else 0
        read = min(read, cached) if read >= model.min_cache else 0
        return Prompt(read, cached - read, max(size - cached, 0))

    def _held_by_time(self, request: Request) -> tuple[float, float]:
        """The tokens that the times say were still in the cache: as logged, and under the new set-up."""
        if self.previous:
            before, old, new = self.previous
            if outlasts(self.talk.ttl, before.time, request.time):
                return old.size, new.cached
        return (self.opening, self.opening + self.prefix) if self.was_warm(request) else (0, 0)

    def _price(
        self, request: Request, first: Prompt, later: Sequence[float] = (), output: float = 0
    ) -> float:
        """The dollars of a first pass, of later passes that each add so many tokens, and of some output."""
        model, tokens = priced_as(request.model), request.tokens
        prices = model.prices
        for_an_hour = tokens.cache_write_1h or (self.talk.ttl == "1h" and not tokens.cache_write_5m)
        write = prices.cache_write_1h if for_an_hour else prices.cache_write_5m
        dollars = first.read * prices.cache_read + first.written * write + first.plain * prices.input
        # What the server finds is plain input. A client sends it in a new request, which writes it.
        found = write if self.talk.client and first.cached else prices.input
        for added in accumulate(later):
            dollars += first.cached * prices.cache_read + first.plain * prices.input + added * found
        return (dollars + output * prices.output) * request.rate * model.price_factor(first.size) / 1e6


def _search_output(request: Request) -> float:
    """What a pass writes for a search: one thought and one call, each of the mean size in this response."""
    parts = request.passes + len(request.calls) + len(request.searches) + bool(request.lookup)
    return min(2 * request.tokens.output / max(parts, 2), SEARCH_OUTPUT)
