"""Check a Messages request against every rule. The API names only its first fault, and this lists all."""

import json
from collections.abc import Mapping, Sequence
from typing import Any, get_args

from toolsearch_kit.api.findings import RequestCheck
from toolsearch_kit.api.models import DEFAULT_MODEL
from toolsearch_kit.api.rules.cache import check_markers
from toolsearch_kit.api.rules.endpoint import Betas, Endpoint, beta_header, read_betas
from toolsearch_kit.api.rules.expected import check_value
from toolsearch_kit.api.rules.fields import Findings, Place
from toolsearch_kit.api.rules.history import check_history
from toolsearch_kit.api.rules.model import check_choice, check_model
from toolsearch_kit.api.rules.references import check_inline_tools, check_references, check_servers
from toolsearch_kit.api.rules.request import Request
from toolsearch_kit.api.rules.shapes import SDK_ARGUMENTS, check_endpoint, check_shape
from toolsearch_kit.api.rules.table import RULES
from toolsearch_kit.api.rules.thinking import check_thinking
from toolsearch_kit.api.rules.tools import read_tools
from toolsearch_kit.api.signatures import MARK, check_signatures
from toolsearch_kit.api.wire import encode, is_array
from toolsearch_kit.base.tool import JSON

MAX_BODY_BYTES = 32_000_000
ORDER = {rule: position for position, rule in enumerate(RULES)}
UNSET = ("NoneType", "Omit", "NotGiven")  # types of unset fields, by name: the SDK is slow to import
SCHEMA_RULES = ("root-union", "property-key", "invalid-schema")
WHILE_DEFERRED = (
    "The tool is deferred, and it is not known whether the API refuses it now or when it is found."
)


def check_request(
    body: Any, *, endpoint: Endpoint = "messages", betas: Sequence[str] | str | None = None
) -> RequestCheck:
    """Check a Messages request, offline. `body` may be the arguments of an SDK call, with SDK objects.

    `endpoint` is "messages" or "count_tokens". `betas` holds the values of the `anthropic-beta` header.
    If neither it nor `body` names any, the header is unknown, and no beta is reported as missing.
    """
    if isinstance(body, Mapping):
        body = _merge_extra_body(body)
        betas = read_betas(betas, body.get("betas"), beta_header(body.get("extra_headers")))
        body = {key: value for key, value in body.items() if key not in SDK_ARGUMENTS}
        if endpoint == "messages" and "anthropic_version" in body and body.get("model") is None:
            endpoint = "cloud"
    return check_sent(body, endpoint=endpoint, betas=betas)


def check_sent(
    body: Any, *, endpoint: Endpoint = "messages", betas: Sequence[str] | str | None = None
) -> RequestCheck:
    """Check a body exactly as it goes over the wire. The emulator's 400 is the first of these errors."""
    if endpoint not in get_args(Endpoint):
        raise ValueError(f'endpoint is "messages" or "count_tokens", not {endpoint!r}.')
    known_betas = read_betas(betas, body.get("anthropic_beta") if isinstance(body, Mapping) else None)
    try:
        found = list(_findings(body, endpoint, known_betas))
    except RecursionError:
        found = [Place().breaks("not-json", problem="it is nested too deeply.")]
    found.sort(key=lambda finding: ORDER[finding.rule])
    return RequestCheck(
        errors=tuple(finding for finding in found if finding.severity == "error"),
        warnings=tuple(finding for finding in found if finding.severity == "warning"),
        betas_known=known_betas is not None,
    )


def check_tools(tools: list[JSON], *, model: str = DEFAULT_MODEL) -> RequestCheck:
    """Check `tools` alone, in a request that has no other fault."""
    messages = [{"role": "user", "content": "Hello"}]
    return check_request({"model": model, "max_tokens": 1024, "messages": messages, "tools": tools})


def _findings(given: Any, endpoint: Endpoint, betas: Betas) -> Findings:
    """Turn the body into JSON, as the SDK would, and apply every rule to that."""
    # The tools are encoded on their own, so that `read_tools` can cache its work by their text.
    tools: Any = []
    if isinstance(given, Mapping):
        given = {key: value for key, value in given.items() if type(value).__name__ not in UNSET}
        if is_array(given.get("tools")):
            tools = given.pop("tools")
    try:
        tools_json, rest_json = encode(tools), encode(given)
        size = len(tools_json.encode()) + len(rest_json.encode())
    except UnicodeEncodeError as error:
        yield Place().breaks("broken-character", before=error.object[: error.start][-30:])
        return
    except (TypeError, ValueError) as error:
        yield Place().breaks("not-json", problem=f"{error}.")
        return
    if size > MAX_BODY_BYTES:
        yield Place().breaks("too-large")
        return
    body = json.loads(rest_json)
    if not isinstance(body, dict):
        yield from check_value(Place(body), dict)
        return
    found = list(_apply_rules(Request(body, read_tools(tools_json), endpoint, betas)))
    yield from found
    # Signatures can be compared only in a body that is otherwise valid.
    if MARK in rest_json and all(finding.severity == "warning" for finding in found):
        yield from check_signatures(body | {"tools": json.loads(tools_json)})


def _apply_rules(request: Request) -> Findings:
    yield from check_shape(request)
    yield from check_endpoint(request)
    for finding in request.tools.findings:
        unsure = finding.rule in SCHEMA_RULES and request.hides(finding.tool)
        yield finding.unconfirmed(WHILE_DEFERRED) if unsure else finding
    yield from check_inline_tools(request)
    yield from check_markers(request)
    yield from check_model(request)
    yield from check_thinking(request)
    if (request / "thread").kind == "continue":
        return  # the server holds the tools and the earlier turns
    yield from check_servers(request)
    yield from check_choice(request)
    yield from check_history(request)
    yield from check_references(request)


def _merge_extra_body(arguments: Mapping[Any, Any]) -> JSON:
    """Move the fields of `extra_body` into the body, as the SDK does."""
    body = dict(arguments)
    extra = body.pop("extra_body", None)
    return {**body, **extra} if isinstance(extra, Mapping) else body
