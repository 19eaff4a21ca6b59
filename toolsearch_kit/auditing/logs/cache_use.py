"""Where requests paid for a prompt that the cache could have held, and why."""

from collections import Counter, defaultdict
from collections.abc import Hashable, Iterator, Sequence
from itertools import pairwise
from typing import NamedTuple

from toolsearch_kit.auditing.logs.conversations import Logged
from toolsearch_kit.auditing.logs.prefix import Prefix
from toolsearch_kit.auditing.logs.recording import Agent, Entry
from toolsearch_kit.auditing.logs.traffic import Conversation, Request, outlasts, priced_as

LEAST_LOSS = 1_000  # tokens. A smaller difference is not reported.

# Each completes "The cache was lost 3 times ...". Stored summaries hold them, so they must not be reworded.
PAUSE = "after a long pause"
SEARCH = "after a search"
MODEL = "after a change of model"
TOOLS = "after a change to the loaded tools"
SYSTEM = "after a change to the system prompt"
SETTINGS = "after a change to tool_choice, thinking, effort or speed"
MESSAGES = "after a change to an earlier message"
THINKING = "at a new question, where this model drops its earlier thinking"
HISTORY = "with the same tools, system prompt and settings"
UNKNOWN = "for a reason that the logs do not show"
NO_CACHING = "no caching"
NORMAL = (PAUSE, THINKING)  # these happen in any healthy traffic

STATED = {
    "model_changed": MODEL,
    "tools_changed": TOOLS,
    "system_changed": SYSTEM,
    "messages_changed": MESSAGES,
}


class Waste(NamedTuple):
    """The tokens of one request that could have come from the cache, and the extra dollars they cost."""

    cause: str
    tokens: float
    dollars: float
    time: float | None


def wasted(logged: Sequence[Logged]) -> Iterator[Waste]:
    """Each loss of the cache, and each request that cached too little. `logged` must be in order of time."""
    cached = [each for each in logged if each[0].ttl]
    for each in cached:
        yield from _lost_within(*each)
    yield from _lost_between(cached)
    for conversation, entries, _ in logged:
        yield from _history_not_cached(conversation, entries)
    yield from _openings_not_cached([conversation for conversation, _, _ in logged if not conversation.ttl])


def _lost_within(conversation: Conversation, entries: Sequence[Entry], agent: Agent) -> Iterator[Waste]:
    """A request should read all that the one before it cached."""
    cached = 0.0
    for at, request in enumerate(conversation.requests):
        prompt = request.first_prompt()
        lost = min(cached, prompt.size) - prompt.read
        # Where conversations are guessed, a shorter read may only belong to another one.
        if lost >= LEAST_LOSS and not (agent.guessed and prompt.read and not entries[at].stated_miss):
            yield _loss(_cause(entries[at - 1], entries[at], conversation.ttl), lost, request)
        cached = prompt.cached


def _cause(before: Entry, now: Entry, ttl: str | None) -> str:
    """What the API stated, or else what the two requests show."""
    searched = any(lookup.found and not lookup.within for lookup in before.lookups)
    changed_tools = SEARCH if searched else TOOLS  # some clients add what they find to the loaded tools
    if stated := STATED.get(now.stated_miss):
        return changed_tools if stated == TOOLS else stated
    if now.model != before.model:
        return MODEL
    if not outlasts(ttl, before.time, now.time):
        return PAUSE
    drops_thinking = before.thought and not before.calls and not priced_as(now.model).keeps_thinking
    if not (before.prefix and now.prefix):
        return SEARCH if searched else THINKING if drops_thinking else UNKNOWN
    if now.prefix.tools != before.prefix.tools:
        return changed_tools
    if now.prefix.system != before.prefix.system:
        return SYSTEM
    if now.prefix.settings != before.prefix.settings:
        return SETTINGS
    if _is_trimmed(before, now):
        return MESSAGES
    return THINKING if drops_thinking else HISTORY


def _is_trimmed(before: Entry, now: Entry) -> bool:
    """Whether the client dropped earlier messages, so that the history did not grow."""
    return bool(before.prefix and now.prefix and now.prefix.messages <= before.prefix.messages)


def _lost_between(logged: Sequence[Logged]) -> Iterator[Waste]:
    """Conversations share no cache if their tools are in another order, or their prompts tell the time."""
    latest: dict[Hashable, tuple[Conversation, Prefix]] = {}
    uses = Counter((prefix.tools, prefix.system) for _, entries, _ in logged if (prefix := entries[0].prefix))
    for conversation, entries, agent in logged:
        first, prefix = conversation.requests[0], entries[0].prefix
        if not (prefix and first.time):
            continue
        # A client orders the tools itself, and its system prompt names its folder.
        tools = conversation.tools if conversation.tools.counted and not conversation.client else prefix.tools
        key = first.model, tools, prefix.system_without_digits, agent.folder
        before, earlier = latest.get(key, (conversation, prefix))
        latest[key] = conversation, prefix
        prompt = first.first_prompt()
        lost = min(before.requests[0].first_prompt().cached, prompt.cached) - prompt.read
        last_use = max(each.time for each in before.requests if each.time and each.time <= first.time)
        varies = uses[prefix.tools, prefix.system] == 1  # a prefix that is used again had to be written once
        if varies and lost >= LEAST_LOSS and outlasts(conversation.ttl, last_use, first.time):
            if earlier.tools != prefix.tools:
                yield _loss(TOOLS, lost, first)
            elif earlier.system != prefix.system:
                yield _loss(SYSTEM, lost, first)


def _loss(cause: str, tokens: float, request: Request) -> Waste:
    model, prompt = priced_as(request.model), request.first_prompt()
    prices = model.prices
    write = prices.cache_write_1h if request.tokens.cache_write_1h else prices.cache_write_5m
    written = min(tokens, prompt.written)
    extra = written * write + (tokens - written) * prices.input - tokens * prices.cache_read
    return Waste(cause, tokens, extra * request.rate * model.price_factor(prompt.size) / 1e6, request.time)


def _history_not_cached(conversation: Conversation, entries: Sequence[Entry]) -> Iterator[Waste]:
    """What a marker on the last message would save, if earlier messages were sent as plain input."""
    if conversation.ttl and all(entry.tokens.input < LEAST_LOSS for entry in entries):
        return  # as in most conversations, which this spares the work below
    found: list[Waste] = []
    requests, opening = conversation.requests, conversation.requests[0].first_prompt()
    for at in range(1, len(requests)):
        repeated = requests[at - 1].first_prompt().size
        if _is_trimmed(entries[at - 1], entries[at]):
            repeated = opening.cached or opening.size  # about the tools and the system prompt
        recent = outlasts(conversation.ttl or "5m", requests[at - 1].time, requests[at].time)
        found += _unsaved(requests[at], repeated if recent else 0)
    if not conversation.ttl or any(waste.tokens >= LEAST_LOSS for waste in found):
        yield from found


def _openings_not_cached(conversations: Sequence[Conversation]) -> Iterator[Waste]:
    """Conversations with the same tools would share about their shortest prompt."""
    openings = defaultdict(list)
    for conversation in conversations:
        openings[conversation.tools, conversation.requests[0].model].append(conversation.requests[0])
    for (tools, _), firsts in openings.items():
        shared = min(first.first_prompt().size for first in firsts) if tools.counted else 0
        yield from _unsaved(firsts[0], 0)
        for before, first in pairwise(firsts):
            recent = first.time is not None and outlasts("5m", before.time, first.time)
            yield from _unsaved(first, shared if recent else 0)


def _unsaved(request: Request, reusable: float) -> Iterator[Waste]:
    """What caching would save on a prompt's plain part. It costs more where nothing is read."""
    model, prompt = priced_as(request.model), request.first_prompt()
    if prompt.size >= model.min_cache:
        read = max(min(reusable, prompt.size) - prompt.cached, 0) if reusable >= model.min_cache else 0
        prices, written = model.prices, prompt.plain - read
        saved = prompt.plain * prices.input - read * prices.cache_read - written * prices.cache_write_5m
        dollars = saved * request.rate * model.price_factor(prompt.size) / 1e6
        yield Waste(NO_CACHING, read, dollars, request.time)
