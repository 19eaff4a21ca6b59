"""Write and check the signatures of the emulator's thinking blocks.

The real API encrypts the thinking into its signatures, so those cannot be checked here and are skipped.
The emulator's hold the same facts unencrypted, so any process can check them and count hidden thinking.
"""

import json
from base64 import b64decode, b64encode
from collections.abc import Iterator
from hashlib import sha256
from itertools import groupby
from typing import Any, NamedTuple

from toolsearch_kit.api.models import find_model
from toolsearch_kit.api.rules.fields import Findings, Place
from toolsearch_kit.api.rules.turns import THINKING
from toolsearch_kit.api.wire import blocks
from toolsearch_kit.base.tool import JSON

MARK = "Emulated"
NOT_COMPARED = ("cache_control", "caller")


class Signed(NamedTuple):
    """What a signature records of its block."""

    text: str
    shown: bool  # whether the block showed the text
    position: int  # among the thinking blocks that stand together
    together: int
    previous: str  # a digest of the signature before it in the conversation
    prefix: str  # a digest of all else before it, on the models that check that


def read_signature(block: JSON) -> Signed | None:
    """Decode the block's signature. Return None if the emulator did not write it, or it was changed."""
    signature = block.get("signature")
    if not isinstance(signature, str) or not signature.startswith(MARK):
        return None
    try:
        signed = Signed(*json.loads(b64decode(signature.removeprefix(MARK))[8:]))
    except (ValueError, TypeError):
        return None
    return signed if _signature(signed) == signature else None


def thinking_text(block: JSON) -> str:
    """The text of a thinking block, also when it is hidden in a signature. The API bills it either way."""
    signed = read_signature(block)
    return str(signed.text if signed else block.get("thinking", ""))


def sign(body: JSON, content: list[JSON], *, shown: bool) -> list[JSON]:
    """Sign each thinking block in `content`, the reply to `body`. Unless `shown`, its text is hidden."""
    whole = {**body, "messages": [*body["messages"], {"role": "assistant", "content": content}]}
    prefixes = _prefixes(whole)
    earlier = [block for _, _, block in _thinking(body)]
    previous = _digest(earlier[-1].get("signature")) if earlier else ""
    reply = list(content)
    for at, position, together in _runs(content):
        text, prefix = content[at]["thinking"], prefixes.get((len(body["messages"]), at), "")
        signature = _signature(Signed(text, shown, position, together, previous, prefix))
        reply[at] = {"type": "thinking", "thinking": text if shown else "", "signature": signature}
        previous = _digest(signature)
    return reply


def check_signatures(body: JSON) -> Findings:
    """Find the emulator's thinking blocks that came back changed. `body` must have a valid shape."""
    messages = Place(body).each("messages")
    for i, j, block in _thinking(body):
        if str(block.get("signature")).startswith(MARK) and not read_signature(block):
            yield (messages[i] / "content" / j).breaks("thinking-signature")
    if replies := [message for message in messages if message.get("role") == "assistant"]:
        yield from _check_latest(replies[-1])
    unbound, behaviour = unbound_thinking(body), mismatch_behaviour(body)
    if unbound and behaviour != "drop_block":
        certain = behaviour == "error" or _binding(body) == "always"
        i, j = unbound[0]
        yield (messages[i] / "content" / j).breaks("thinking-bound" if certain else "thinking-maybe-bound")


def unbound_thinking(body: JSON) -> list[tuple[int, int]]:
    """Find the thinking blocks that fail the prefix check, because something before them has changed."""
    prefixes = _prefixes(body)
    if not prefixes:
        return []
    unbound = []
    previous = ""
    for i, j, block in _thinking(body):
        signed = read_signature(block)
        if signed and signed.prefix:
            changed_before = signed.prefix != prefixes[i, j]
            block_dropped = previous not in ("", signed.previous)  # dropping the oldest blocks is allowed
            if changed_before or block_dropped:
                unbound.append((i, j))
        previous = _digest(block.get("signature"))
    return unbound


def mismatch_behaviour(body: JSON) -> str | None:
    """What the request asks the API to do with a block that fails the prefix check."""
    match body:
        case {"thinking": {"block_binding": {"prefix_mismatch_behavior": str(behaviour)}}}:
            return behaviour
    return None


def _check_latest(reply: Place) -> Findings:
    """Check that the latest reply's thinking is unedited, and that adjacent blocks all came back in order."""
    content = blocks(reply.get("content"))
    for at, position, together in _runs(content):
        if signed := read_signature(content[at]):
            edited = signed.shown and content[at].get("thinking") != signed.text
            if edited or (position, together) != (signed.position, signed.together):
                yield (reply / "content" / at).breaks("thinking-modified")


def _thinking(body: JSON) -> Iterator[tuple[int, int, JSON]]:
    """Give each thinking block, after the index of its message and its index in that message."""
    for i, message in enumerate(body["messages"]):
        for j, block in enumerate(blocks(message.get("content"))):
            if block["type"] in THINKING:
                yield i, j, block


def _runs(content: list[JSON]) -> Iterator[tuple[int, int, int]]:
    """Give each thinking block's index, its position among adjacent ones, and how many those are."""
    for thinks, group in groupby(range(len(content)), lambda at: content[at]["type"] in THINKING):
        run = list(group) if thinks else []
        yield from ((at, position, len(run)) for position, at in enumerate(run))


def _binding(body: JSON) -> str:
    model = find_model(body.get("model") or "")
    return model.binds_thinking if model else "never"


def _prefixes(body: JSON) -> dict[tuple[int, int], str]:
    """Hash everything before each thinking block. The result is empty if the model has no prefix check."""
    if _binding(body) == "never":
        return {}
    tools = body.get("tools") or []
    deferred = {tool.get("name"): tool for tool in tools if tool.get("defer_loading")}
    loaded = [tool for tool in tools if not tool.get("defer_loading")]
    running = _digest(_compared([loaded, blocks(body.get("system"))], {}))
    prefixes = {}
    for i, message in enumerate(body["messages"]):
        for j, block in enumerate(blocks(message.get("content"))):
            if block["type"] in THINKING:
                prefixes[i, j] = running
            else:
                running = _digest([running, message["role"], _compared(block, deferred)])
    return prefixes


def _compared(value: Any, deferred: dict[str, JSON]) -> Any:
    """Reduce a block or a tool to what the prefix check compares. A reference brings in its definition."""
    if isinstance(value, list):
        return [_compared(item, deferred) for item in value]
    if not isinstance(value, dict):
        return value
    if value.get("type") == "tool_reference":
        name = str(value.get("tool_name") or value.get("name"))
        return [name, _compared(deferred.get(name), {})]
    kept = {key: item for key, item in value.items() if item and key not in NOT_COMPARED}
    if isinstance(kept.get("content"), str):
        kept["content"] = blocks(kept["content"])
    for key in kept.keys() & {"content", "tool_references", "tool"}:
        kept[key] = _compared(kept[key], deferred)
    return kept


def _signature(signed: Signed) -> str:
    """Encode the facts after an 8-character digest of them, which shows any later change."""
    payload = _digest(signed) + json.dumps(signed, separators=(",", ":"))
    return MARK + b64encode(payload.encode()).decode()


def _digest(value: Any) -> str:
    return sha256(json.dumps(value, sort_keys=True).encode()).hexdigest()[:8]
