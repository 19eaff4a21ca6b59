"""Finding each Messages request, and each error that the API sent, in a file or in pasted text."""

import json
import re
from collections.abc import Callable, Iterable, Iterator
from dataclasses import replace
from functools import partial
from typing import Any

from toolsearch_kit.api.check import MAX_BODY_BYTES
from toolsearch_kit.api.rules.recognise import recognise
from toolsearch_kit.auditing.captures import curl, printed
from toolsearch_kit.auditing.captures.exchanges import (
    Captured,
    held_body,
    is_body,
    read_body,
    read_exchange,
    recorded_answer,
)
from toolsearch_kit.auditing.captures.failures import Answer, answer_in_text, error_answer, without_errors
from toolsearch_kit.base.text import decode, json_values
from toolsearch_kit.tools.catalog.shapes import at
from toolsearch_kit.tools.catalog.syntax import not_json, yaml_values

MAX_FILE_BYTES = 4 * MAX_BODY_BYTES  # indentation makes a file larger than the request that it holds

CASSETTE = re.compile(r"^(http_)?interactions:", re.MULTILINE)
# Where a document lists its traffic: HAR, VCR.py, Ruby's VCR and a message batch.
TRAFFIC_AT = ("log.entries", "interactions", "http_interactions", "requests")
# Responses and the lines of a transcript have one of these keys, and requests have none.
NOT_A_REQUEST = {"role", "message", "error", "result", "sessionId", "session_id"}
# What a logger or a notebook prints before a value, such as "Out[3]: ".
LABEL = re.compile(r"""^(?=\[?\w)[^\n{'"(=]+[: ](?=\{\s*['"])""", re.MULTILINE)
FORMATS = (
    "a JSON body, a curl command, a HAR file, a VCR cassette, the SDK's debug log, a printed Python dict "
    "or the API's error"
)


def read_requests(given: str | bytes) -> tuple[Captured, ...]:
    """Each request or error in `given`. If none can be read, a ValueError names the cause."""
    if len(given) > MAX_FILE_BYTES:
        raise ValueError("The file is over 128 MB, and the API takes a request of 32 MB at most.")
    try:
        text = given.lstrip("\ufeff") if isinstance(given, str) else decode(given)
        found = _paired(_requests(re.sub(r"\r\n?", "\n", text)))
    except RecursionError:
        raise ValueError("The request is nested too deeply to read.") from None
    except ValueError as error:
        raise ValueError(f"The request cannot be read: {error}") from None
    if not found:
        raise ValueError(
            f"There is nothing to check: no Messages request or error was found. Give {FORMATS}."
        )
    if all(each.problem and not each.answer.failed for each in found):
        raise ValueError(f"The request cannot be read: {found[0].place}: {found[0].problem}")
    return found


def _paired(found: Iterable[Captured]) -> tuple[Captured, ...]:
    """Keep each repeated error once. An error that was pasted with a single request is its answer."""
    requests: list[Captured] = []
    errors: dict[Answer, Captured] = {}
    for each in found:
        if each.body is None and not each.problem:
            errors.setdefault(each.answer, each)
        else:
            requests.append(each)
    if len(requests) == len(errors) == 1 and requests[0].answer == Answer():
        return (replace(requests[0], answer=next(iter(errors))),)
    return (*requests, *errors.values())


def _requests(text: str) -> Iterator[Captured]:
    try:
        documents = [value for _, value in json_values(text)]
        if len(documents) == 1:
            json.loads(text)  # the API allows nothing after a body, not even a comma
    except json.JSONDecodeError as error:
        return _in_other_text(text, error)
    return _in_document(documents[0] if len(documents) == 1 else documents) if documents else iter(())


def _in_other_text(text: str, error: json.JSONDecodeError) -> Iterator[Captured]:
    if CASSETTE.search(text):
        for document in yaml_values(text):
            yield from _in_document(document)
    elif printed.LOG_LINE.search(text):
        yield from _in_debug_log(text)
    elif found := list(_in_commands(text)):
        yield from found
    elif (answer := answer_in_text(text)).failed and (rest := without_errors(text)) != text:
        yield from _beside_an_error(rest)
        yield Captured("the error", answer=answer)
    elif LABEL.search(text):
        yield from _requests(LABEL.sub("", text))
    elif printed.looks_like_python(text) and "```" not in text[: error.pos + 3]:
        for number, value in printed.values(text):
            yield from _in_document(value, f"the Python value at line {number}")
    elif not text.lstrip().startswith(("{", "[", "```")) and recognise(text):
        yield Captured("the error", answer=error_answer(None, text))
    else:
        raise ValueError(not_json(error) + ("" if "{" in text else f" Give {FORMATS}."))


def _in_commands(text: str) -> Iterator[Captured]:
    """A command's answer is in the text after it. An error may also stand before the first command."""
    commands = list(curl.commands(text))
    for number, command, earlier in commands:
        read = partial(_curl_request, command, earlier, alone=len(commands) == 1)
        yield from _attempt(f"the curl command at line {number}", read, answer_in_text(command))
    if commands and (answer := answer_in_text(commands[0][2])).failed:
        yield Captured("the error", answer=answer)


def _beside_an_error(text: str) -> Iterator[Captured]:
    """The requests in the text around an error. It is often only more of a terminal's output."""
    try:
        yield from _requests(text)
    except ValueError as error:
        if re.search(r"""["']messages["']""", text):
            yield Captured("the request", problem=str(error))


def _in_debug_log(text: str) -> Iterator[Captured]:
    """A request's answer is in the lines between it and the next request."""
    requests = list(printed.LOG_LINE.finditer(text))
    ends = [each.start() for each in requests[1:]] + [len(text)]
    number, start, overlaps = 1, 0, False
    for request, end in zip(requests, ends, strict=True):
        number += text.count("\n", start, request.start())
        start, place = request.start(), f"the log's line {number}"
        lines = text[request.end() : end]
        answer = answer_in_text(lines)
        if overlaps:  # an earlier request still waits, so the log does not show whose answers these are
            answers = map(answer_in_text, lines.splitlines())
            yield from (Captured(f"the lines after {place}", answer=each) for each in answers if each.failed)
        read = partial(_logged_request, request["options"])
        yield from _attempt(place, read, Answer() if overlaps else answer)
        overlaps = answer == Answer() and "Retrying request" not in lines


def _in_document(document: Any, place: str = "") -> Iterator[Captured]:
    lists = [at(document, key) for key in TRAFFIC_AT if not is_body(document)]
    traffic = next((each for each in (*lists, document) if isinstance(each, list) and each), None)
    if traffic:
        for number, record in enumerate(traffic, 1):
            yield from _in_record(record, f"entry {number}")
    elif held_body(document) or (not is_body(document) and NOT_A_REQUEST & _keys(document)):
        yield from _in_record(document, place)
    elif document is not None:
        yield from _attempt(place, partial(read_body, document), Answer())


def _in_record(record: Any, place: str) -> Iterator[Captured]:
    answer = Answer() if is_body(record) else recorded_answer(record)
    if answer.failed and not held_body(record) and "request" not in _keys(record):
        yield Captured(place or "the error", answer=answer)
    else:
        yield from _attempt(place, partial(read_exchange, record), answer)


def _keys(value: Any) -> set[Any]:
    return set(value) if isinstance(value, dict) else set()


def _attempt(place: str, read: Callable[[], Captured | None], answer: Answer) -> Iterator[Captured]:
    """Read one request, or note why it cannot be read. `read` gives None for traffic to other APIs."""
    try:
        if request := read():
            yield replace(request, place=place, answer=answer)
    except json.JSONDecodeError as error:
        yield Captured(place or "the file", problem=f"in its body, {not_json(error)}", answer=answer)
    except ValueError as error:
        yield Captured(place or "the file", problem=str(error), answer=answer)


def _logged_request(options: str) -> Captured | None:
    whole = options[: options.rfind("}") + 1] or options
    values = printed.values(whole, only=("url", "headers", "json_data", "extra_json"))
    logged: Any = next((value for _, value in values), None)
    if isinstance(at(logged, "json_data"), dict) and isinstance(at(logged, "extra_json"), dict):
        logged["json_data"] |= logged["extra_json"]  # the call's extra_body
    return read_exchange(logged)


def _curl_request(command: str, earlier: str, *, alone: bool) -> Captured | None:
    """A command on its own is checked wherever it goes. Among several, other traffic is skipped."""
    text = curl.body_of(command, earlier)
    if not text:
        return None
    url, betas = curl.url_of(command), curl.betas_of(command)
    if not alone and not read_exchange({"url": url, "body": text}):
        return None
    return read_body(json.loads(text), url=url, betas=betas)
