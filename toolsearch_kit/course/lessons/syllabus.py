"""The lessons in order, and their exercises and predictions by name.

A lesson's notebook says which names belong to it, so only the module of that one lesson is imported.
"""

import importlib
import re
from dataclasses import dataclass
from difflib import get_close_matches
from typing import TypeVar

from toolsearch_kit.base.browser import IN_BROWSER
from toolsearch_kit.course.exercises.exercise import Exercise
from toolsearch_kit.course.exercises.learner_code import code_cells
from toolsearch_kit.course.exercises.prediction import Prediction

Item = TypeVar("Item", Exercise, Prediction)

# How a notebook's cell names each of them.
CHECK_LINE = re.compile(r'^tk\.exercise\("(\w+)"\)\.check\(', re.MULTILINE)
PREDICT_LINE = re.compile(r'^tk\.widgets\.Predict\("(\w+)"\)', re.MULTILINE)


@dataclass(frozen=True)
class Lesson:
    """A notebook. Its exercises are in the module of `lessons/` that has its name, less folder and number."""

    notebook: str
    title: str
    aim: str

    @property
    def number(self) -> str:
        return self.notebook[:2] if self.notebook[0].isdigit() else ""

    @property
    def module(self) -> str:
        return self.notebook.removeprefix("extras/").removeprefix(f"{self.number}_")

    @property
    def exercises(self) -> list[str]:
        return self.names(Exercise)

    def names(self, kind: type[Item]) -> list[str]:
        """The names of the exercises, or of the predictions, that the notebook uses."""
        line = CHECK_LINE if kind is Exercise else PREDICT_LINE
        return [name for cell in code_cells(f"{self.notebook}.ipynb") for name in line.findall(cell)]

    def load(self, kind: type[Item]) -> dict[str, Item]:
        """Import the lesson's module, and return its exercises or its predictions by name."""
        members = vars(importlib.import_module(f"{__package__}.{self.module}"))
        return {name: member for name, member in members.items() if isinstance(member, kind)}


LESSONS = (
    Lesson("00_start_here", "Start here", "send a first request and pick a route"),
    Lesson("01_build_a_catalog", "Build a catalog", "define, namespace and defer tools"),
    Lesson("02_regex_search", "Regex search", "predict what a pattern finds"),
    Lesson("03_bm25_search", "BM25 search", "explain a ranking and a miss"),
    Lesson("04_tool_references", "Tool references", "write the agent loop"),
    Lesson("05_cost_and_caching", "Cost and caching", "say whether search saves money"),
    Lesson("06_error_clinic", "Error clinic", "read and fix each documented error"),
    Lesson("07_findable_tools", "Findable tools", "measure and raise recall"),
    Lesson("08_custom_search_and_mcp", "Custom search and MCP", "return references from your own search"),
    Lesson("09_agent_sdk_settings", "Agent SDK settings", "predict ENABLE_TOOL_SEARCH"),
    Lesson("10_claude_code_toolsearch", "Claude Code's ToolSearch", "diagnose a missing tool"),
    Lesson("11_audit_your_tools", "Audit your tools", "go from your logs to a verdict"),
    Lesson("12_real_claude", "Real Claude", "say what search does to accuracy and speed"),
    Lesson("13_build_it_yourself", "Build it yourself", "write tool search in about 80 lines"),
    Lesson("extras/streaming_and_tool_runner", "Streaming and tool_runner", "let the SDK run the loop"),
    Lesson("extras/errors_in_the_wild", "Errors in the wild", "fix the 400s that people report most"),
    Lesson("extras/what_emptied_my_cache", "What emptied my cache?", "find a cache miss and its cost"),
    Lesson("extras/repairing_tools", "Repairing tools", "fix definitions that you do not own"),
    Lesson("extras/tool_search_in_your_framework", "Tool search in your framework", "see what it sends"),
)
ROUTES = {
    "Short": ("00", "01", "02", "03", "04", "05", "06", "13"),
    "Messages API": ("00", "01", "02", "03", "04", "05", "06", "07", "08", "11", "12", "13"),
    "Agent SDK": ("00", "01", "09", "10", "07", "11", "12"),
    "Claude Code": ("00", "10", "09", "07", "11", "12"),
}


def route(name: str) -> tuple[Lesson, ...]:
    numbered = {lesson.number: lesson for lesson in LESSONS}
    return tuple(numbered[number] for number in ROUTES[name])


def find(kind: type[Item], name: str) -> Item:
    """The exercise or the prediction of that name."""
    for lesson in LESSONS:
        if name in lesson.names(kind):
            return lesson.load(kind)[name]
    near = get_close_matches(str(name), [each for lesson in LESSONS for each in lesson.names(kind)], n=1)
    guess = f" Is it {near[0]!r}?" if near else ""
    raise ValueError(
        f"No {kind.__name__.lower()} is named {name!r}.{guess} If your copy of the lesson is from an earlier "
        f"version, get a fresh one. {_how_to_refresh()}"
    )


def _how_to_refresh() -> str:
    if IN_BROWSER:
        return "Rename your copy in the file list, then reload the page."
    return (
        "Close its tab, then run `toolsearch-kit reset LESSON` in a terminal, with the lesson's number or "
        "name. Your copy is kept as a backup."
    )


def exercise(name: str) -> Exercise:
    """The exercise of that name, with `check(answer)`, `hint()` and `solution()`."""
    return find(Exercise, name)
