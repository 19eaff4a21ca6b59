"""Short ways to write the requests and blocks that the lessons try."""

from typing import Any

from toolsearch_kit.api.limits import SEARCH_TOOLS
from toolsearch_kit.api.models import DEFAULT_MODEL
from toolsearch_kit.base.tool import JSON

BM25, REGEX = SEARCH_TOOLS["bm25"], SEARCH_TOOLS["regex"]
MARKER = {"type": "ephemeral"}


def request(tools: list[Any], *messages: JSON, **fields: Any) -> JSON:
    """A request whose history is one question, then `messages`."""
    history = [{"role": "user", "content": "Will it rain on the riders today?"}, *messages]
    return {"model": DEFAULT_MODEL, "max_tokens": 1024, "tools": tools, "messages": history, **fields}


def tool(name: str, **fields: Any) -> JSON:
    return {"name": name, "input_schema": {"type": "object"}, **fields}


def deferred(name: str, **fields: Any) -> JSON:
    return tool(name, defer_loading=True, **fields)


def user(*blocks: JSON) -> JSON:
    return {"role": "user", "content": list(blocks)}


def assistant(*blocks: JSON) -> JSON:
    return {"role": "assistant", "content": list(blocks)}


def text(words: str) -> JSON:
    return {"type": "text", "text": words}


def thinking() -> JSON:
    """A thinking block as today's models return it: its text is hidden in the signature."""
    return {"type": "thinking", "thinking": "", "signature": "c2lnbmVk"}


def call(name: str, id: str = "toolu_1") -> JSON:
    return {"type": "tool_use", "id": id, "name": name, "input": {}}


def result(content: Any = "Done.", id: str = "toolu_1") -> JSON:
    return {"type": "tool_result", "tool_use_id": id, "content": content}


def reference(name: str) -> JSON:
    return {"type": "tool_reference", "tool_name": name}


def search(query: str = "weather", id: str = "srvtoolu_1") -> JSON:
    return {"type": "server_tool_use", "id": id, "name": BM25["name"], "input": {"query": query}}


def regex_search(pattern: str, id: str = "srvtoolu_1") -> JSON:
    return {"type": "server_tool_use", "id": id, "name": REGEX["name"], "input": {"pattern": pattern}}


def found(*names: str, id: str = "srvtoolu_1") -> JSON:
    content = {"type": "tool_search_tool_search_result", "tool_references": list(map(reference, names))}
    return {"type": "tool_search_tool_result", "tool_use_id": id, "content": content}


def failed(code: str, id: str = "srvtoolu_1") -> JSON:
    content = {"type": "tool_search_tool_result_error", "error_code": code}
    return {"type": "tool_search_tool_result", "tool_use_id": id, "content": content}
