"""How one task ended in one set-up."""

from dataclasses import dataclass

from toolsearch_kit.api.context import referenced_names
from toolsearch_kit.auditing.trial.log import Answer
from toolsearch_kit.auditing.trial.setups import Setup, content_of
from toolsearch_kit.base.render.words import listed
from toolsearch_kit.base.tool import JSON

OUTCOMES = ("right", "never_searched", "not_found", "not_chosen", "failed")
OUTAGES = ("unavailable", "too_many_requests")  # errors of a search that the model's query did not cause


@dataclass(frozen=True)
class Attempt:
    """One task in one set-up. `searches` are the queries that the model wrote."""

    task: str
    expected: tuple[str, ...]
    outcome: str
    called: str | None
    searches: tuple[str, ...]
    found: tuple[str, ...]
    error: str
    seconds: float
    dollars: float
    called_unseen: bool  # whether the called tool was deferred, and no search had found it

    @property
    def story(self) -> str:
        searched = f"Searched for {', '.join(map(repr, self.searches))}. " if self.searches else ""
        found = f"Found {listed(self.found, 5) or 'nothing'}. " if self.searches else ""
        called = "" if self.outcome == "failed" else f"Called {self.called or 'no tool'}. "
        return f"{searched}{found}{called}{self.error}".strip()


def judge(setup: Setup, task: str, expected: tuple[str, ...], answers: list[Answer], error: str) -> Attempt:
    """The first call is right if it is of any expected tool. `error` says why a request got no answer."""
    replies = [answer.response for answer in answers]
    content = content_of(answers)
    called = next((block["name"] for block in content if block["type"] == "tool_use"), None)
    inputs = [block["input"] for block in content if block["type"] == "server_tool_use"]
    searches = tuple(str(each.get("query", each.get("pattern", ""))) for each in inputs)
    results = [block for block in content if block["type"] == "tool_search_tool_result"]
    found = tuple(dict.fromkeys(name for block in results for name in referenced_names(block)))
    tools = setup.shared["tools"]
    seen = {*found, *(tool["name"] for tool in tools if not tool.get("defer_loading"))}

    if error := error or failure(answers):
        outcome = "failed"
    elif called in expected:
        outcome = "right"
    elif not seen.isdisjoint(expected):
        outcome = "not_chosen"
    else:
        outcome = "not_found" if results else "never_searched"
    if not error and (codes := _search_errors(content)):
        error = f"A search ended with {codes[-1]}."
    seconds, cost = sum(answer.seconds for answer in answers), sum(map(setup.dollars, replies))
    unseen = called not in seen and any(tool["name"] == called for tool in tools)
    return Attempt(task, expected, outcome, called, searches, found, error, seconds, cost, unseen)


def failure(answers: list[Answer]) -> str:
    """Why these answers show no choice by the model, if they do not."""
    content, stop = content_of(answers), answers[-1].response.get("stop_reason")
    if outages := [code for code in _search_errors(content) if code in OUTAGES]:
        return f"A search ended with {outages[-1]}."
    called = any(block["type"] == "tool_use" for block in content)
    if not called and stop in ("max_tokens", "refusal", "pause_turn"):
        return f"The reply stopped with {stop} before any call."
    return ""


def _search_errors(content: list[JSON]) -> list[str]:
    results = (block["content"] for block in content if block["type"] == "tool_search_tool_result")
    return [result["error_code"] for result in results if "error_code" in result]
