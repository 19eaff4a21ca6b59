"""Check the fields of a request and of its messages, following the SDK's request types."""

from toolsearch_kit.api.rules.advice import ADD, nearest
from toolsearch_kit.api.rules.blocks import check_content, check_system
from toolsearch_kit.api.rules.expected import Expected, Shape, check_fields, check_tagged, check_value
from toolsearch_kit.api.rules.fields import Findings, Place
from toolsearch_kit.api.rules.request import Request

REQUEST_FIELDS: dict[str, Expected] = {
    **dict.fromkeys(("tools", "mcp_servers", "stop_sequences"), list),
    **dict.fromkeys(("tool_choice", "thinking", "cache_control", "metadata"), dict),
    **dict.fromkeys(("output_config", "output_format", "context_management", "thread"), dict),
    "max_tokens": int,
    "stream": bool,
    "speed": ("standard", "fast"),
}
UNCHECKED_FIELDS = """model messages system billing_policy compaction container diagnostics fallbacks
    fallback_credit_token inference_geo resumption server_timeout_minutes service_tier user_profile_id
    workspace_id anthropic_version anthropic_beta""".split()  # noqa: SIM905
# The SDK never sends these arguments in the body. Each has the fix for a body that holds it.
SDK_ARGUMENTS = {
    "betas": "Send them in the `anthropic-beta` header.",
    "extra_body": "Merge it into the body.",
    "extra_headers": "Send them as headers.",
    "extra_query": "Put them in the URL.",
    "timeout": "Remove it, and set it in your HTTP client.",
}

EFFORT: dict[str, Expected] = {"effort": ("low", "medium", "high", "xhigh", "max")}
SETTINGS = {
    "metadata": Shape({}, {"user_id": str}),
    "output_config": Shape({}, {**EFFORT, "format": dict, "task_budget": dict}),
    "context_management": Shape({}, {"edits": list}),
}
MESSAGE = Shape({"role": ("user", "assistant"), "content": object})
SYSTEM_MESSAGE = Shape(
    {"role": str}, {"content": object, "clear_at": ("next_user_message", "never"), "output_config": dict}
)


def check_shape(request: Request) -> Findings:
    """Check the fields and types of everything except `tools`."""
    required: dict[str, Expected] = {"model": str, "messages": list}
    if request.endpoint == "cloud" and "model" not in request.fields:
        del required["model"]
    yield from check_fields(request, Shape(required, REQUEST_FIELDS, closed=False))
    known = [*REQUEST_FIELDS, *UNCHECKED_FIELDS]
    for field in request.fields:
        if field in SDK_ARGUMENTS:
            yield (request / field).breaks("extra-field", field=field, advice=SDK_ARGUMENTS[field])
        elif field not in known:
            meant = nearest(field, (name for name in known if name not in request.fields))
            advice = f"Rename `{field}` to `{meant}`." if meant else f"Remove `{field}`."
            yield (request / field).breaks("unrecognised", name=field, advice=advice)
    yield from _check_settings(request)
    yield from check_system(request)
    for message in request.each("messages"):
        yield from _check_message(message)


def check_endpoint(request: Request) -> Findings:
    """Check the fields that depend on where the request is sent, or on its betas."""
    if request.endpoint != "count_tokens" and "max_tokens" not in request.fields:
        yield (request / "max_tokens").breaks("no-max-tokens", advice=ADD["max_tokens"])
    if request.endpoint == "count_tokens" and request.get("mcp_servers"):
        yield (request / "mcp_servers").breaks("counted-servers")
    lacks_beta = request.betas is not None and not request.has_beta("context-management-", "compact-")
    if request.get("context_management") and lacks_beta:
        yield (request / "context_management").breaks("missing-beta")


def _check_settings(request: Request) -> Findings:
    for field, shape in SETTINGS.items():
        yield from check_fields(request.inner(field), shape)
    for output in request.formats:
        yield from check_tagged(output, {"json_schema": Shape({"schema": dict})})
    for edit in (request / "context_management").each("edits"):
        yield from check_fields(edit, Shape({"type": str}, closed=False))
    for sequence in request.each("stop_sequences"):
        yield from check_value(sequence, str)
        if isinstance(sequence.value, str) and not sequence.value.strip():
            yield sequence.breaks("blank-stop-sequence")


def _check_message(message: Place) -> Findings:
    if message.text("role") != "system":
        yield from check_fields(message, MESSAGE)
    else:
        yield from check_fields(message, SYSTEM_MESSAGE)
        yield from check_fields(message.inner("output_config"), Shape({}, EFFORT, closed=False))
        if message.get("content") in (None, "", []):  # allowed in a message that only sets the effort
            if not message.get("output_config"):
                yield message.lacks("content", "Give the message its `content`, or remove the message.")
            return
    if "content" in message.fields:
        yield from check_content(message / "content")
