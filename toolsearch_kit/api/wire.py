"""Reading requests and responses as they go over the wire."""

import json
from collections.abc import Callable, Collection, Mapping
from typing import Any

from toolsearch_kit.api.limits import SEARCH_TOOLS
from toolsearch_kit.base.schema import too_deep
from toolsearch_kit.base.tool import JSON


def as_sent(value: Any) -> Any:
    """What the SDK sends for an object that JSON has no form for."""
    if hasattr(value, "model_dump"):
        private = getattr(value, "__api_exclude__", None)  # such as the parsed_output of a text block
        return value.model_dump(
            mode="json", by_alias=True, exclude_unset=True, exclude=private, warnings=False
        )
    if hasattr(value, "to_dict"):
        return value.to_dict()  # a function under @beta_tool
    if isinstance(value, Mapping):
        return dict(value)
    if is_array(value):
        return list(value)
    raise TypeError(f"it holds a value of type {type(value).__name__}")


def is_array(value: Any) -> bool:
    return isinstance(value, Collection) and not isinstance(value, str | bytes | Mapping)


def encode(value: Any, convert: Callable[[Any], Any] = as_sent) -> str:
    """`value` as the JSON text that the SDK would send. `convert` handles each object that JSON lacks."""
    return json.dumps(value, default=convert, ensure_ascii=False, allow_nan=False, separators=(",", ":"))


def plain(value: Any, convert: Callable[[Any], Any] = as_sent) -> Any:
    """A copy of `value` as plain JSON data, which is what the API would receive."""
    try:
        return json.loads(encode(value, convert).encode())
    except RecursionError:
        raise too_deep() from None
    except (TypeError, ValueError) as error:
        raise ValueError(f"this cannot be sent as JSON: {error}.") from None


def blocks(content: Any) -> list[JSON]:
    """The blocks of a message's, a system prompt's or a tool result's content. A string is one text block."""
    if isinstance(content, str):
        return [{"type": "text", "text": content}]
    return [block for block in content if isinstance(block, dict)] if isinstance(content, list) else []


def mark_last_loaded(tools: list[JSON], **marker: str) -> None:
    """Put a cache marker on the last tool that is not deferred, where the tools' part of the prefix ends."""
    loaded = [tool for tool in tools if not tool.get("defer_loading")]
    loaded[-1]["cache_control"] = {"type": "ephemeral", **marker}


def search_variant(tool: JSON) -> str | None:
    """Which built-in search tool this entry of `tools` is, by its dated or undated type, if it is one."""
    return next(
        (variant for variant, known in SEARCH_TOOLS.items() if tool.get("type") in known.values()), None
    )
