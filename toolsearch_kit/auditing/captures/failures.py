"""The errors that a capture records: in a response, a transcript, a traceback or a terminal's output."""

import re
from typing import Any, NamedTuple

from toolsearch_kit.auditing.captures import printed
from toolsearch_kit.base.tool import JSON
from toolsearch_kit.tools.catalog.shapes import at

STATUS_OF_TYPE = {
    "invalid_request_error": 400,
    "authentication_error": 401,
    "permission_error": 403,
    "not_found_error": 404,
    "request_too_large": 413,
    "rate_limit_error": 429,
    "api_error": 500,
    "overloaded_error": 529,
}
LONGEST_ERROR = 5_000
KEY = re.compile(r"\bsk-[\w-]{8,}|\bBearer \S+")
MESSAGE = re.compile(rf"""["'][Mm]essage["']\s*:\s*(?P<string>{printed.STRING})""")
# What these match has no quote before it on its line, so none of it is inside a string of a request.
ERROR = re.compile(
    r"""^(?:[^\n"'{]{0,200}?(?:Error|Error code): (?P<status>[45]\d\d)\b(?P<rest>.*(?:\n +[^\s{].*)*+)"""
    r"""|(?:data: )?(?P<object>\{\s*+["'](?:type["']: ?["']error["']|error["']: ?\{).*(?:\n[ \t}].*)*+))""",
    re.MULTILINE,
)
STATUS_LINE = re.compile(
    r"""^(?:(?:< )?HTTP/[\d.]+ |[^\n"'{]*HTTP Re\w+: POST \S+ "(?:HTTP/[\d.]+ )?)(?P<status>[2-5]\d\d)\b""",
    re.MULTILINE,
)
TRACEBACK = re.compile(r"^(?:-{20}|Traceback \(most recent)", re.MULTILINE)


class Answer(NamedTuple):
    """How a request was answered. A record may lack the status, or the error's message."""

    status: int | None = None
    message: str = ""

    @property
    def failed(self) -> bool:
        return bool(self.message) or (self.status or 0) >= 400


def error_answer(status: int | None, message: str) -> Answer:
    """An Answer that holds no key. A gateway that refuses a key often quotes it."""
    if status in (401, 403):
        return Answer(status)
    return Answer(status, without_keys(" ".join(message[:LONGEST_ERROR].split())))


def without_keys(message: str) -> str:
    return KEY.sub("***", message)


def answer_in_value(value: Any, status: int | None = None) -> Answer:
    """The error in a response, in a result of a message batch, or in one line of a transcript."""
    match value:
        case {"error": {"message": str(message)} as error} | {
            "result": {"error": {"error": {"message": str(message)} as error}}
        }:
            return error_answer(status or STATUS_OF_TYPE.get(str(error.get("type"))), message)
        case {"message": {"model": "<synthetic>", "content": [{"text": str(text)}, *_]}}:
            return _client_error(value, text)
        case {"type": "result", "is_error": True, "result": str(text)}:
            return _client_error(value, text)
    message = at(value, "message")  # Bedrock's errors have nothing else
    if isinstance(message, str) and ((status or 0) >= 400 or len(value) == 1):
        return error_answer(status, message)
    return Answer(status)


def answer_in_text(text: str, status: int | None = None) -> Answer:
    """The last error that a terminal shows, or else the last status."""
    for line in STATUS_LINE.finditer(text):
        status = int(line["status"])
    errors = list(ERROR.finditer(text))
    if not errors:
        return Answer(status)
    last = errors[-1]
    words = (last["object"] or last["rest"])[:LONGEST_ERROR]
    named = next((number for kind, number in STATUS_OF_TYPE.items() if kind in words), None)
    return error_answer(int(last["status"] or 0) or status or named, _message(words))


def without_errors(text: str) -> str:
    """`text` with blank lines in place of its errors and its traceback, so that lines keep their numbers."""

    def blank(part: str) -> str:
        return "\n" * part.count("\n")

    if (start := TRACEBACK.search(text)) and (errors := list(ERROR.finditer(text, start.start()))):
        end = errors[-1].start()
        text = text[: start.start()] + blank(text[start.start() : end]) + text[end:]
    return ERROR.sub(lambda error: blank(error[0]), text)


def _client_error(line: JSON, text: str) -> Answer:
    """The error in a line that Claude Code wrote itself. Not every such line is an error.

    The client rewords some errors in `text`. Newer versions also keep the status, and the API's own words.
    """
    shown, stated = answer_in_text(text), line.get("apiErrorStatus") or line.get("api_error_status")
    status = stated if isinstance(stated, int) else shown.status
    if not (status or shown.failed or line.get("isApiErrorMessage")):
        return Answer()
    return error_answer(status, _message(str(line.get("errorDetails") or "")) or shown.message or text)


def _message(words: str) -> str:
    """The `message` of a printed error object, or else the words themselves."""
    found = MESSAGE.search(" ".join(words.split()))  # a terminal may have wrapped the line
    try:
        return str(next(printed.values(found["string"]))[1]) if found else words.partition(" (request_id:")[0]
    except ValueError:  # the string is cut off
        return words
