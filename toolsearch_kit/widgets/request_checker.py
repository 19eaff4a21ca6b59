"""A box to paste a request into, which lists every fault in it."""

import json
import re
from dataclasses import replace
from pathlib import Path
from typing import Any

from markupsafe import Markup

from toolsearch_kit.auditing.captures.checks import Checks, check_captured
from toolsearch_kit.auditing.captures.exchanges import Captured
from toolsearch_kit.auditing.captures.requests import FORMATS, read_requests
from toolsearch_kit.base.files import read_file, require_size
from toolsearch_kit.base.render.html import note
from toolsearch_kit.base.text import json_values
from toolsearch_kit.course.lessons import wire_blocks as wire
from toolsearch_kit.widgets import controls
from toolsearch_kit.widgets.file_input import FileInput
from toolsearch_kit.widgets.panel import Panel

MAX_BOX_CHARACTERS = 500_000  # the browser sends the whole text at each keystroke
# Signs of a key or of headers. A tool's argument of such a name has a schema after it, and is no sign.
MAY_HOLD_A_KEY = re.compile(
    r"""\bcurl(\.exe)?\s+[-'"^$h\\]|\bsk-[\w-]{8}|\bbearer \S{8}"""
    r"""|(headers|[-_]key|apikey|authorization|[-_]token|cookie)\\?["']?\s*[:=](?!\s*\{\s*"(type|description)")""",
    re.IGNORECASE,
)
TAKEN_OUT = "This may hold a key, so it was taken out of the box. Correct it, and paste it again."
STILL_AS_SENT = "This is checked with the URL and the betas that came with it. Empty the box to forget them."
ONLY_AN_ERROR = "There is no request here, only an error. Paste the request to find the exact place."

LOADED = [wire.BM25, wire.tool("get_time")]
TOOLS = [*LOADED, wire.deferred("get_weather")]
THANKS = wire.user(wire.text("Thanks!"))
EXAMPLES = {
    "Result dropped": wire.request(TOOLS, wire.assistant(wire.search(), wire.text("I can check.")), THANKS),
    "Valid MCP": wire.request(
        [
            wire.tool("depot.open"),
            wire.tool("list_riders", input_schema={"type": "object", "properties": {"filter[zone]": {}}}),
        ]
    ),
    "Tool removed": wire.request(
        [*LOADED, wire.deferred("plan_route")],
        wire.assistant(wire.search(), wire.found("get_weather")),
        THANKS,
    ),
    "Pending search": wire.request(
        TOOLS,
        wire.assistant(wire.search(), wire.call("get_time")),
        wire.user(wire.result("14:05"), wire.text("Be brief.")),
    ),
    "Text beside a reference": wire.request(
        [wire.tool("find_tools"), TOOLS[-1]],
        wire.assistant(wire.call("find_tools")),
        wire.user(wire.result([wire.text("Found one:"), wire.reference("get_weather")])),
    ),
    "Nothing deferred": wire.request(LOADED),
    "No faults": wire.request(TOOLS),
}


class RequestChecker(Panel):
    """The findings of `check_request`, as you edit a request. It also reads curl commands, logs and more."""

    def __init__(self) -> None:
        examples = {label: _laid_out(body) for label, body in EXAMPLES.items()}
        first = next(iter(examples.values()))
        self.body = controls.text("Request JSON", first, lines=14, code=True, placeholder=f"Paste {FORMATS}.")
        self.file = FileInput(self, "From a file", self._open)
        self.file.path.placeholder = "or type a path: JSON, curl, HAR, a cassette or a log"
        self._taken: tuple[Captured, ...] = ()  # what was last pasted or loaded, with its endpoints and betas
        self._checks: Checks | ValueError = check_captured(read_requests(first))
        self._examples = controls.Examples(self.body, examples)
        self.body.observe(lambda change: self.refresh(lambda: self._read(change.old, change.new)), "value")
        super().__init__("Check a request", [self._examples, self.file, self.body])

    def draw(self) -> Checks:
        if isinstance(self._checks, ValueError):
            raise self._checks
        return self._checks

    def _read(self, before: str, text: str) -> Markup | None:
        """Check the box after a change. It may be an edit of the same request, or a new paste."""
        start, end = controls.shared_ends(before, text)
        unchanged = start + end
        was_added = unchanged == len(before)
        examples = self._examples.texts
        if text in examples.values() and before.strip() and before not in examples.values():
            self._examples.offer({**examples, "Your last text": before})  # so that an example loses nothing
        if text in examples.values() or unchanged <= len(before) / 2:
            self._taken = ()  # most of the text was replaced, so this is another request
        try:
            requests = read_requests(text)
        except ValueError as error:
            self._checks = error
            if not MAY_HOLD_A_KEY.search(text, start, len(text) - end):
                return None
            self.body.value = before if was_added else ""
            return note("info", TAKEN_OUT)
        if not _holds_only(text, requests):
            return self._take(requests)
        sent = [each for each in self._taken if each.body is not None]
        is_edit = len(sent) == len(requests) and any(map(_has_more_than_a_body, sent))
        self._checks = check_captured(map(_edited, sent, requests) if is_edit else requests)
        return note("info", STILL_AS_SENT) if is_edit else None

    def _open(self, paths: list[Path]) -> Markup:
        if len(paths) > 1:
            raise ValueError("Choose one file at a time.")
        data = read_file(paths[0])
        require_size(data, name=paths[0].name, advice="With the kit installed, use toolsearch-kit check.")
        return self._take(read_requests(data))

    def _take(self, requests: tuple[Captured, ...]) -> Markup:
        """Puts the bodies alone in the box, so that no header stays on the screen or in the notebook."""
        self._taken, self._checks = requests, check_captured(requests)
        text = "\n".join(_laid_out(each.body) for each in requests if each.body is not None)
        self.body.value = text if len(text) <= MAX_BOX_CHARACTERS else ""
        if not text:
            return note("info", ONLY_AN_ERROR)
        if not self.body.value:
            return note("info", "This is too long for the box, so only the findings are shown.")
        return note("info", "The box now holds only what was sent as the body, with no key or header.")


def _has_more_than_a_body(request: Captured) -> bool:
    return request.endpoint is not None or request.betas is not None or request.answer.failed


def _edited(sent: Captured, now: Captured) -> Captured:
    """An edited body keeps its endpoint and its betas. The recorded answer was to the old body."""
    return sent if now.body == sent.body else replace(now, endpoint=sent.endpoint, betas=sent.betas)


def _holds_only(text: str, requests: tuple[Captured, ...]) -> bool:
    try:
        return [value for _, value in json_values(text)] == [each.body for each in requests]
    except ValueError:
        return False


def _laid_out(body: Any) -> str:
    """JSON with one tool or message to a line, which is shorter than indenting and as easy to edit."""

    def text(value: Any) -> str:
        return json.dumps(value, ensure_ascii=False, default=repr).encode(errors="backslashreplace").decode()

    def field(value: Any) -> str:
        if not isinstance(value, list):
            return text(value)
        return "[\n" + ",\n".join(f"  {text(item)}" for item in value) + "\n ]"

    if not isinstance(body, dict):
        return text(body)
    return "{\n" + ",\n".join(f" {text(str(key))}: {field(value)}" for key, value in body.items()) + "\n}"
