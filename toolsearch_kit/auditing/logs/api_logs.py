"""Logs of the Messages API: requests with their responses, responses alone, and Message Batches results."""

import json
from collections.abc import Hashable
from typing import Any, NamedTuple

from toolsearch_kit.api.models import Model
from toolsearch_kit.api.tokens import block_text, definition_tokens, text_tokens
from toolsearch_kit.api.wire import blocks
from toolsearch_kit.auditing.logs.prefix import Prefix, digest, loaded_digest
from toolsearch_kit.auditing.logs.recording import (
    TOOLSEARCH,
    Agent,
    Entry,
    Recording,
    Refused,
    Thread,
    time_of,
    tokens_of,
)
from toolsearch_kit.auditing.logs.traffic import priced_as, size_of
from toolsearch_kit.base.names import server_of
from toolsearch_kit.base.tool import JSON

LEAST_DEFERRED_TOKENS = 500  # fewer do not show in a bill, beside the error of an estimate


class Offer(NamedTuple):
    """What one `tools` array says. It is worked out once, as most requests send the same array."""

    names: frozenset[str]
    deferred: frozenset[str]
    digest: int  # of the loaded tools
    client: bool
    connector: bool | None  # whether an `mcp_toolset` defers tools, or None without one
    loaded_tokens: int
    deferred_tokens: int
    size: int  # of the definitions behind `names`


class ApiReader:
    """Reads one file."""

    def __init__(self, recording: Recording) -> None:
        self.recording = recording
        self._threads: dict[Hashable, Thread] = {}
        self._offers: dict[Hashable, Offer] = {}
        self._latest_tools: Hashable = None
        self._unthreaded = Thread(recording, Agent())

    def read_pair(self, line: JSON) -> None:
        """A request with its response. Proxies put each under `body`."""
        request, response = line.get("request") or {}, line["response"]
        stamped = line if line.get("timestamp") or line.get("time") else request
        request, response = request.get("body") or request, response.get("body") or response
        if response.get("type") == "error" or not (isinstance(request, dict) and request.get("messages")):
            self.read_response(response, stamped)
            return
        thread, prefix = self._thread(request, response), None
        if "tools" in request or "previous_message_id" not in (request.get("thread") or {}):
            prefix = self._read_prefix(thread, request, response, time_of(stamped))
        thread.take_results(_last_user_content(request["messages"]))
        entry = thread.respond(_identity(response, stamped), response, stamped)
        entry.prefix = prefix
        if "thread" in request:
            self._threads[response["id"]] = thread

    def read_response(self, response: JSON, line: JSON) -> None:
        """A response alone. If a turn has ended and the prompt did not grow, a conversation begins."""
        if response.get("type") == "error":
            self._refusal(response, line)
            return
        thread = self._unthreaded
        if thread.entries and _begins_anew(thread.entries[-1], response):
            thread.restart()
        thread.respond(_identity(response, line), response, line)
        thread.agent.guessed = True

    def read_batch_result(self, line: JSON) -> None:
        result = line["result"]
        if result["type"] == "errored":
            self._refusal(result["error"], line)
        elif result["type"] == "succeeded":
            self._unthreaded.restart()
            message = result["message"]
            message["usage"]["service_tier"] = "batch"
            self._unthreaded.respond(_identity(message, line), message, line)

    def _refusal(self, response: JSON, line: JSON) -> None:
        error = response.get("error", response)
        if error.get("type") == "invalid_request_error":
            identity = (response["request_id"], time_of(line)) if response.get("request_id") else object()
            self.recording.refused[identity] = Refused(str(error["message"]), time_of(line))

    def _thread(self, request: JSON, response: JSON) -> Thread:
        """Find a request's conversation, by an earlier response that it names or repeats."""
        messages, previous = request["messages"], (request.get("thread") or {}).get("previous_message_id")
        answers = [at for at, each in enumerate(messages) if each["role"] == "assistant"]
        # The first answer may be a made-up example, or missing from the log. Then the last one tells.
        repeated = (_exchange(messages[:at], messages[at]) for at in answers[:1] + answers[-1:])
        known = next(filter(None, map(self._threads.get, [previous] if previous else repeated)), None)
        thread, exchange = known or Thread(self.recording, Agent()), _exchange(messages, response)
        if not known or exchange not in self._threads:
            self._threads[exchange] = thread
        return thread

    def _read_prefix(self, thread: Thread, request: JSON, response: JSON, time: float | None) -> Prefix:
        model, tools = priced_as(str(response.get("model"))), request.get("tools") or []
        key = digest(tools), model.tokenizer
        if key not in self._offers:
            self._offers[key] = self._read_offer(tools, model)
        offer, agent = self._offers[key], thread.agent
        if key != self._latest_tools:
            self._latest_tools = key
            self.recording.define((tool for tool in tools if tool.get("name") in offer.names), time)
        if not thread.entries:
            last = blocks(request["messages"][-1]["content"])
            agent.ttl = _marked_ttl(request, *last, *blocks(request.get("system")), *tools)
            agent.tools_ttl = _marked_ttl(*tools)
            agent.deferral_ignored = _ignores_deferral(request, response, offer, model)
        if tools:
            agent.mechanism = "claude-code" if offer.client else "api"
            agent.search_on = offer.client or bool(offer.deferred or offer.connector)
        if tools and offer.connector is None and not offer.client:  # or else the array holds only some
            agent.offered, agent.deferred, agent.tools_size = offer.names, offer.deferred, offer.size
        else:
            agent.loaded = self.recording.names(offer.names - offer.deferred)
        prefix = Prefix.of(offer.digest, request.get("system"))
        return prefix.sent_with(request, messages=len(request["messages"]))

    def _read_offer(self, tools: list[JSON], model: Model) -> Offer:
        client = any(tool.get("name") == TOOLSEARCH for tool in tools)
        own = [tool for tool in tools if "input_schema" in tool and (not client or server_of(tool["name"]))]
        deferred = [tool for tool in own if tool.get("defer_loading")]
        loaded = [tool for tool in tools if not tool.get("defer_loading")]
        toolsets = [tool for tool in tools if tool.get("type") == "mcp_toolset"]
        return Offer(
            names=self.recording.names(tool["name"] for tool in own),
            deferred=self.recording.names(tool["name"] for tool in deferred),
            digest=loaded_digest(tools),
            client=client,
            connector=any(map(_defers, toolsets)) if toolsets else None,
            loaded_tokens=sum(definition_tokens(tool, model) for tool in loaded) + model.overheads.forced,
            deferred_tokens=sum(definition_tokens(tool, model) for tool in deferred),
            size=size_of(own),
        )


def _identity(response: JSON, line: JSON) -> int:
    """Test servers and some gateways repeat an id, so the time and the counts are part of it."""
    return hash((response.get("id") or json.dumps(response), time_of(line), tokens_of(response["usage"])))


def _exchange(messages: list[JSON], answer: JSON) -> int:
    """What identifies an answer, with the latest question in the `messages` before it."""
    content = (*blocks(_last_user_content(messages)), *blocks(answer.get("content")))
    return hash(tuple(filter(None, (block.get("id") or block.get("text") for block in content))))


def _last_user_content(messages: list[JSON]) -> Any:
    """The latest user message. It may not be last: a system message or a prefill can follow it."""
    return next((each["content"] for each in reversed(messages) if each["role"] == "user"), None)


def _begins_anew(previous: Entry, response: JSON) -> bool:
    finished = not previous.calls and all(lookup.within for lookup in previous.lookups)
    passes = 1 + sum(block["type"] == "tool_search_tool_result" for block in blocks(response.get("content")))
    grew = tokens_of(response["usage"]).prompt / passes > previous.tokens.prompt / previous.passes
    return finished and not grew


def _defers(toolset: JSON) -> bool:
    configs = [toolset.get("default_config"), *(toolset.get("configs") or {}).values()]
    return any(config and config.get("defer_loading") for config in configs)


def _marked_ttl(*holders: JSON) -> str | None:
    """The lifetime of the first cache marker in these parts of a request."""
    marker = next(filter(None, (holder.get("cache_control") for holder in holders)), None)
    return marker and ("1h" if marker.get("ttl") == "1h" else "5m")


def _ignores_deferral(request: JSON, response: JSON, offer: Offer, model: Model) -> bool:
    """Whether an opening request was billed for most of its deferred definitions, which should be free."""
    content = [block for each in request["messages"] for block in blocks(each["content"])]
    # The size of anything but plain text, and of a pass after the first, cannot be told well enough.
    kinds = {block["type"] for block in (*content, *blocks(response.get("content")))}
    plain = kinds <= {"text", "thinking", "tool_use"}
    typed = (str(tool.get("type") or "custom") for tool in request.get("tools") or ())
    if not plain or offer.deferred_tokens < LEAST_DEFERRED_TOKENS:
        return False
    if not all(kind.startswith(("custom", "tool_search")) for kind in typed):
        return False
    text = " ".join(map(block_text, (*blocks(request.get("system")), *content)))
    expected = offer.loaded_tokens + text_tokens(text, model)
    excess = tokens_of(response["usage"]).prompt - expected
    return excess > 0.5 * offer.deferred_tokens and excess > 0.25 * expected
