"""Check each content block on its own. `history.py` checks their order."""

import re
from collections.abc import Collection

from toolsearch_kit.api.limits import ERROR_CODES, SEARCH_TOOLS
from toolsearch_kit.api.rules.advice import nearest
from toolsearch_kit.api.rules.expected import Expected, Shape, check_fields, check_tagged, check_value
from toolsearch_kit.api.rules.fields import Findings, Place

CALL_ID = re.compile(r"^[a-zA-Z0-9_-]+$")
SERVER_CALL_ID = re.compile(r"^srvtoolu_[a-zA-Z0-9_]+$")
MAX_CALL_NAME = 200
MARKED: dict[str, Expected] = {"cache_control": dict}
STATUSES = ("running", "completed", "failed")

BLOCKS = {
    "text": Shape({"text": str}, {**MARKED, "citations": list}),
    "image": Shape({"source": dict}, {**MARKED, "transformations": dict}),
    "document": Shape({"source": dict}, {**MARKED, "citations": dict, "context": str, "title": str}),
    "search_result": Shape({"content": list, "source": str, "title": str}, {**MARKED, "citations": dict}),
    "tool_use": Shape(
        {"id": CALL_ID, "name": str, "input": dict}, {**MARKED, "caller": dict, "toolset_name": str}
    ),
    "tool_result": Shape(
        {"tool_use_id": CALL_ID},
        {**MARKED, "content": object, "is_error": bool, "status": STATUSES, "toolset_name": str},
    ),
    "server_tool_use": Shape({"id": SERVER_CALL_ID, "name": str, "input": dict}, {**MARKED, "caller": dict}),
    "tool_search_tool_result": Shape({"tool_use_id": SERVER_CALL_ID, "content": dict}, MARKED),
    "tool_reference": Shape({"tool_name": str}, MARKED),
    "tool_addition": Shape({"tool": dict}, MARKED),
    "tool_removal": Shape({"tool": dict}, MARKED),
    "thinking": Shape({"thinking": str, "signature": str}),
    "redacted_thinking": Shape({"data": str}),
}
UNCHECKED_BLOCKS = (
    "mcp_tool_use",
    "mcp_tool_listing",
    "container_upload",
    "compaction",
    "fallback",
    "browser_state",
)
IN_MESSAGE = [kind for kind in BLOCKS if kind != "tool_reference"]
IN_RESULT = ("text", "image", "document", "search_result", "tool_reference")

BASE64_IMAGE = '`"source": {"type": "base64", "media_type": ..., "data": ...}`'
# Blocks that are often put where they cannot go: OpenAI's, MCP's and one of this API's own.
CONVERT = {
    **dict.fromkeys(("input_text", "output_text"), 'Change `type` to `"text"`.'),
    **dict.fromkeys(
        ("image_url", "input_image"),
        f'Send an `image` block with `"source": {{"type": "url", "url": ...}}`, or with {BASE64_IMAGE}.',
    ),
    **dict.fromkeys(
        ("function_call", "tool_search_call"), "Send a `tool_use` block with `id`, `name` and `input`."
    ),
    **dict.fromkeys(
        ("resource", "resource_link", "audio"),
        "This is MCP's format. Send its text or its URI in a `text` block.",
    ),
    "tool_reference": "Put it in a `tool_result`'s content.",
}

# How each format's base64 begins.
IMAGE_STARTS = {"image/jpeg": "/9j/", "image/png": "iVBORw0KGg", "image/gif": "R0lGOD", "image/webp": "UklGR"}
LINKED = {"url": Shape({"url": str}), "file": Shape({"file_id": str})}
NAMED_TOOL = {
    "tool_reference": Shape({"name": str}),
    "mcp_tool_reference": Shape({"server_name": str, "name": str}),
    "mcp_toolset_reference": Shape({"server_name": str}),
}
# The field of a block that is itself one of several shapes.
PARTS = {
    "image": ("source", {"base64": Shape({"media_type": tuple(IMAGE_STARTS), "data": str}), **LINKED}),
    "document": (
        "source",
        {
            "base64": Shape({"media_type": ("application/pdf",), "data": str}),
            "text": Shape({"media_type": ("text/plain",), "data": str}),
            "content": Shape({"content": object}),
            **LINKED,
        },
    ),
    "tool_search_tool_result": (
        "content",
        {
            "tool_search_tool_search_result": Shape({"tool_references": list}),
            "tool_search_tool_result_error": Shape({"error_code": ERROR_CODES}, {"error_message": str}),
        },
    ),
    "tool_addition": ("tool", {**NAMED_TOOL, "tool_definition": Shape({"definition": dict})}),
    "tool_removal": ("tool", NAMED_TOOL),
}


def check_system(request: Place) -> Findings:
    if "system" in request.fields:
        yield from check_content(request / "system", ("text",))
    blocks = request.each("system")
    yield from (block.breaks("empty-text", part="system") for block in blocks if block.get("text") == "")
    if blocks and all(block.text("text").isspace() for block in blocks):
        yield (request / "system").breaks("whitespace-text", part="system")


def check_content(content: Place, allowed: Collection[str] = IN_MESSAGE) -> Findings:
    """Check content that is a string, or a list of blocks of the `allowed` types."""
    if isinstance(content.value, list):
        for i in range(len(content.value)):
            yield from _check_item(content / i, allowed)
    elif not isinstance(content.value, str):
        advice = "Convert it to a string with `json.dumps`."
        if content.kind in allowed:
            advice = "Put it in a list."
        elif content.value is None:
            advice = "Change it to a string or a list of blocks, or remove the message."
        yield content.should_be("a valid list", advice)


def _check_item(block: Place, allowed: Collection[str]) -> Findings:
    kind, fields, shapes = block.kind, set(block.fields), {name: BLOCKS[name] for name in allowed}
    as_text = 'Send it as a text block, `{"type": "text", "text": ...}`. Use `json.dumps` for data.'
    if kind in allowed:
        yield from _check_block(block.tagged(kind))
    elif not isinstance(block.value, dict):
        yield block.should_be("a valid dictionary", as_text)
    elif "type" not in fields and not any(fields.issuperset(shape.required) for shape in shapes.values()):
        yield block.lacks("type", as_text)
    elif not kind:
        yield from check_tagged(block, shapes)
    elif kind in CONVERT or kind in BLOCKS:
        advice = CONVERT.get(kind, "Move it to a message's `content`.")
        yield block.breaks("unknown-type", tag=kind, advice=advice)
    elif kind not in UNCHECKED_BLOCKS and not kind.endswith("_tool_result"):
        meant = nearest(kind, allowed)
        advice = f'Change `type` to `"{meant}"`.' if meant else as_text
        yield block.breaks("unrecognised", name=kind, advice=advice)


def _check_block(block: Place) -> Findings:
    if block.kind == "image" and "data" in block.fields and "source" not in block.fields:
        advice = f"This is MCP's format. Replace `data` and `mimeType` with {BASE64_IMAGE}."
        yield block.lacks("source", advice)
        return
    yield from check_fields(block, BLOCKS[block.kind])
    if block.kind in PARTS:
        field, shapes = PARTS[block.kind]
        if isinstance(block.get(field), dict):
            yield from check_tagged(block / field, shapes)
    yield from _check_details(block)


def _check_details(block: Place) -> Findings:
    """Check what a block's shape cannot say."""
    name = block / "name"
    match block.value:
        case {"type": "image"}:
            yield from _check_image(block / "source")
        case {"type": "search_result", "content": list()}:
            yield from check_content(block / "content", ("text",))
        case {"type": "tool_use", "name": ""}:
            yield name.breaks("call-name", limit="at least 1 character")
        case {"type": "tool_use", "name": str(called)} if len(called) > MAX_CALL_NAME:
            yield name.breaks("call-name", limit=f"at most {MAX_CALL_NAME} characters")
        case {"type": "server_tool_use", "name": str(called)} if called.startswith("tool_search"):
            yield from check_value(name, tuple(search["name"] for search in SEARCH_TOOLS.values()))
        case {"type": "tool_result"}:
            yield from _check_result(block)
        case {"type": "tool_search_tool_result"}:
            for reference in (block / "content").each("tool_references"):
                yield from check_tagged(reference, {"tool_reference": BLOCKS["tool_reference"]})


def _check_image(source: Place) -> Findings:
    stated, data = source.text("media_type"), source.text("data")
    actual = next((name for name, start in IMAGE_STARTS.items() if data.startswith(start)), stated)
    if stated in IMAGE_STARTS and actual != stated:
        yield (source.tagged("base64") / "data").breaks("image-type", stated=stated, actual=actual)


def _check_result(result: Place) -> Findings:
    content, items = result.get("content"), result.each("content")
    if content is not None:
        yield from check_content(result / "content", IN_RESULT)
    if result.get("status") is not None and result.get("is_error") is not None:
        yield result.breaks("status-and-error")
    if result.get("is_error") is True or result.get("status") == "failed":
        if content in (None, "", [], [{"type": "text", "text": ""}]):
            yield result.breaks("empty-error-result")
        elif any(item.kind not in ("text", "") for item in items):
            yield result.breaks("non-text-error-result")
    for item in items:
        if (marker := item / "cache_control").fields:
            finding = marker.breaks("marker-inside-result")
            if item is items[-1] and not result.get("cache_control"):
                finding = finding.unconfirmed("Reports disagree about one marker on the last block.")
            yield finding
