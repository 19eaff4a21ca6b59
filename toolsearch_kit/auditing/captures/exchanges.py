"""Reading the record of one exchange: the body, its endpoint and betas, and how it was answered."""

import base64
import json
import re
import zlib
from dataclasses import dataclass, field
from typing import Any

from toolsearch_kit.api.check import MAX_BODY_BYTES
from toolsearch_kit.api.rules.endpoint import Betas, Endpoint, beta_header, read_betas
from toolsearch_kit.auditing.captures.failures import Answer, answer_in_text, answer_in_value
from toolsearch_kit.base.text import decode
from toolsearch_kit.tools.catalog.shapes import at

MESSAGES_URL = re.compile(r"/v1/messages(/count_tokens)?/?(\?|$)|/publishers/anthropic/|anthropic\..*/invoke")
COUNT_URL = re.compile(r"/count[_-]tokens\b")
OTHER_URL = re.compile(r"/(completions|responses|converse|converse-stream)(\?|$)")
# Where a record holds each part.
URL_AT = ("request.url", "request.uri", "url")
HEADERS_AT = ("request.headers", "headers")
BODY_AT = (
    *("request.postData.text", "request.body.string", "request.body.base64_string", "request.body"),
    *("request.parsed_body", "params", "json_data", "body", "input.inputBodyJson"),
)
STATUS_AT = ("response.status.code", "response.status", "response.status_code", "status", "status_code")
RESPONSE_AT = (
    *("response.content.text", "response.body.string", "response.body.base64_string", "response.body"),
    *("response.parsed_body", "response"),
)
SECRET_FIELD = re.compile(r"(\w+_)?headers|(x-)?api.?key|auth(orization|_token)", re.IGNORECASE)
BASE64 = re.compile(r"(ey|ew|H4sI)[\w+/=\s]+")  # how JSON and gzip start
MAX_GZIP_RATIO = 100


@dataclass(frozen=True)
class Captured:
    """One request, or the `problem` that kept it from being read. An error on its own has no `body`."""

    place: str = ""  # empty for a plain JSON body
    body: Any = None
    problem: str = ""
    endpoint: Endpoint | None = None  # None if there is no URL: the body may be the arguments of an SDK call
    betas: Betas = field(default=None, repr=False)
    answer: Answer = field(default_factory=Answer)


def read_exchange(record: Any) -> Captured | None:
    """The request in a record, or None if it did not go to the Messages API."""
    if is_body(record):
        return read_body(record)
    if at(record, "type") == "api-request":  # a transcript's note of a request, which leaves out its content
        return None
    url, body = str(_first(record, URL_AT) or ""), held_body(record)
    is_certain = bool(MESSAGES_URL.search(url))
    if is_certain and not body and str(at(record, "request.method")).upper() == "POST":
        raise ValueError("its body was not recorded.")
    if isinstance(body, str | bytes):
        try:
            body = json.loads(_unpacked(body))
        except ValueError:
            if is_certain:
                raise
    is_likely = is_body(body) and not OTHER_URL.search(url)
    if body is None or not (is_certain or is_likely):
        return None
    return read_body(body, url=url, betas=_betas(_first(record, HEADERS_AT)))


def read_body(body: Any, *, url: str = "", betas: Betas = None) -> Captured:
    """A body without its keys and headers. Of the URL, only the endpoint is kept."""
    if body is None:
        raise ValueError("its body is null.")
    if at(body, "toolConfig.tools") or at(body, "inferenceConfig"):
        raise ValueError(
            "it is for Bedrock's Converse API, which has no tool search. Send a Messages body to InvokeModel."
        )
    if isinstance(body, dict):
        body = dict(body)
        if not url:
            betas = read_betas(betas, beta_header(body.pop("extra_headers", None)))
        _hide_secrets(body)
    return Captured(body=body, endpoint=_endpoint(url, body), betas=betas)


def recorded_answer(record: Any) -> Answer:
    """The status and the error in a record of an exchange, as far as it has them."""
    statuses = (at(record, place) for place in STATUS_AT)
    status = next((each for each in statuses if isinstance(each, int)), None)
    response = _first(record, RESPONSE_AT) or record
    if not isinstance(response, str | bytes):
        return answer_in_value(response, status)
    text = ""
    try:
        text = _unpacked(response)
        return answer_in_value(json.loads(text), status)
    except ValueError:
        return answer_in_text(text, status)  # a stream of events, or a gateway's page


def _hide_secrets(body: dict[Any, Any]) -> None:
    body.update({key: "***" for key in body if SECRET_FIELD.fullmatch(str(key)) and body[key]})
    servers = body.get("mcp_servers")
    for server in servers if isinstance(servers, list) else ():
        if isinstance(at(server, "authorization_token"), str):
            server["authorization_token"] = "***"
    if isinstance(body.get("extra_body"), dict):
        _hide_secrets(body["extra_body"])


def _endpoint(url: str, body: Any) -> Endpoint | None:
    if not url:
        return None
    if COUNT_URL.search(url):
        return "count_tokens"
    return "cloud" if at(body, "anthropic_version") else "messages"


def _betas(headers: Any) -> Betas:
    """The betas among the headers of a record. They are unknown if it has no headers."""
    if isinstance(headers, dict):
        return read_betas([], beta_header(headers))
    if not isinstance(headers, list):
        return None
    named = ({at(each, "name"): at(each, "value")} for each in headers if isinstance(at(each, "name"), str))
    return read_betas([], *map(beta_header, named))


def _first(record: Any, places: tuple[str, ...]) -> Any:
    return next((part for place in places if (part := at(record, place)) is not None), None)


def _unpacked(body: str | bytes) -> str:
    """A recorded body may be in Base64, compressed, or both."""
    try:
        if isinstance(body, str) and BASE64.fullmatch(body):
            body = base64.b64decode(body)
        if isinstance(body, str):
            return body
        if not body.startswith(b"\x1f\x8b"):
            return decode(body)
        unpacker = zlib.decompressobj(zlib.MAX_WBITS | 16)
        whole = unpacker.decompress(body, min(MAX_BODY_BYTES, MAX_GZIP_RATIO * len(body)))
    except (ValueError, zlib.error):
        raise ValueError("its body is damaged Base64 or gzip.") from None
    if not unpacker.eof:
        raise ValueError(
            f"its gzip body is cut off, or unpacks to over 32 MB or {MAX_GZIP_RATIO} times its size."
        )
    return decode(whole)


def held_body(record: Any) -> Any:
    """The body at a known place in a record, or else under any of its keys."""
    if is_body(record) or not isinstance(record, dict):
        return None
    parts = (*(at(record, place) for place in BODY_AT), *filter(is_body, record.values()))
    return next((part for part in parts if part and at(part, "string") != ""), None)


def is_body(value: Any) -> bool:
    return isinstance(value, dict) and not {"messages", "max_tokens"}.isdisjoint(value)
