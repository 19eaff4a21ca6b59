"""The requests of a trial, and what they cost."""

from collections.abc import Iterable
from dataclasses import dataclass
from functools import cached_property

from toolsearch_kit.api.context import count_tokens
from toolsearch_kit.api.limits import DEFAULT_RESULTS
from toolsearch_kit.api.models import MODELS, Model, find_model, price_rate
from toolsearch_kit.api.tokens import definition_tokens
from toolsearch_kit.api.wire import mark_last_loaded
from toolsearch_kit.auditing.logs.recording import tokens_of
from toolsearch_kit.auditing.logs.traffic import Tokens, list_price
from toolsearch_kit.auditing.trial.log import Answer, digest
from toolsearch_kit.base.tool import JSON
from toolsearch_kit.offline.emulator.response import MAX_PASSES
from toolsearch_kit.tools.catalog.catalog import Catalog

SEARCHES = {"loaded": None, "regex": "regex", "bm25": "bm25"}
MAX_TOKENS = 1_024
MOST_RESULTS = 10  # in recorded traffic, a model asked for at most this many tools, or once for all of them
USUAL_OUTPUT = 150  # tokens in one pass, assumed
MARGIN = 1.2  # for the error of a token estimate, and for a region's higher prices
MOST_EXPENSIVE = max((row for row in MODELS.values() if row.tool_search), key=lambda row: row.prices)


@dataclass(frozen=True, eq=False)
class Setup:
    """One way to offer the tools. `shared` is what all its requests hold, which is `prefix` tokens long."""

    name: str
    model: Model
    shared: JSON
    prefix: int
    deferred: list[int]  # the tokens of each deferred tool, smallest first

    @cached_property
    def digest(self) -> str:
        return digest(self.shared)

    @property
    def too_large(self) -> str:
        """Why no request can be sent, if none can."""
        window = self.model.context_window
        if self.prefix <= window:
            return ""
        return f"Not sent: about {self.prefix:,} tokens do not fit in the model's window of {window:,}."

    def request(self, task: str, paused: list[Answer]) -> JSON:
        """The request that opens a task, or that continues its paused answers."""
        messages: list[JSON] = [{"role": "user", "content": task}]
        if paused:
            messages.append({"role": "assistant", "content": content_of(paused)})
        return self.shared | {"messages": messages}

    def dollars(self, reply: JSON) -> float:
        passes = 1 + sum(block["type"] == "tool_search_tool_result" for block in reply["content"])
        usage = reply["usage"]
        return list_price(self.model.id, tokens_of(usage), passes) * price_rate(self.model, usage)

    def most_dollars(self, task: str, paused: list[Answer]) -> float:
        """The cost if nothing is cached, every pass is filled, and the searches find very much."""
        prompt = round(count_tokens(self.request(task, paused) | {"model": self.model.id}) * MARGIN)
        room = max(self.model.context_window - prompt, 0)
        passes = range(MAX_PASSES if SEARCHES[self.name] else 1)
        everything_once = [sum(self.deferred) if n else 0 for n in passes]
        largest_each_time = [n * sum(self.deferred[-MOST_RESULTS:]) for n in passes]

        def price(found: list[int]) -> float:
            added = [min(round(found[n] * MARGIN) + n * MAX_TOKENS, room) for n in passes]
            return sum(list_price(self.model.id, Tokens(more, MAX_TOKENS, prompt)) for more in added)

        return max(price(everything_once), price(largest_each_time))

    def usual_dollars(self, tasks: int) -> float:
        """The cost if the prefix stays cached and, where tools are deferred, each task takes one search."""
        passes = 2 if self.deferred else 1
        found = sum(self.deferred) * DEFAULT_RESULTS // max(len(self.deferred), DEFAULT_RESULTS)
        cached = self.prefix if self.prefix >= self.model.min_cache else 0
        plain = found + passes * (self.prefix - cached)
        each = Tokens(plain, passes * USUAL_OUTPUT, cache_read=passes * cached)
        once = Tokens(cache_write_5m=cached)
        return tasks * list_price(self.model.id, each, passes) + list_price(self.model.id, once)


def three_setups(catalog: Catalog, model: str, keep_loaded: Iterable[str], system: str | None) -> list[Setup]:
    """The set-ups to compare. Each has a cache marker after its loaded tools and its system prompt."""
    if not (isinstance(model, str) and model.strip() and isinstance(system, str | None)):
        raise ValueError("model is a model's id, and system is the text of a system prompt.")
    row = find_model(model) or MOST_EXPENSIVE
    if row.tool_search is False:
        raise ValueError(f"{row.id} has no tool search, so there is nothing to compare.")
    base: JSON = {"model": model, "max_tokens": MAX_TOKENS}
    if system and system.strip():
        base["system"] = [{"type": "text", "text": system, "cache_control": {"type": "ephemeral"}}]
    names = catalog.spellings()
    given = [keep_loaded] if isinstance(keep_loaded, str) else keep_loaded or ()
    kept = [names.get(name, name) for name in given]
    setups = []
    for name, search in SEARCHES.items():
        tools = catalog.to_tools(search=search, keep_loaded=kept)
        for tool in tools:
            tool.pop("cache_control", None)
        mark_last_loaded(tools)
        prefix = count_tokens(base | {"model": row.id, "tools": tools, "messages": []})
        deferred = sorted(definition_tokens(tool, row) for tool in tools if tool.get("defer_loading"))
        setups.append(Setup(name, row, base | {"tools": tools}, prefix, deferred))
    return setups


def content_of(answers: list[Answer]) -> list[JSON]:
    return [block for answer in answers for block in answer.response["content"]]
