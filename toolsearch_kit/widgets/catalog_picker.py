"""The control that offers Sample or Mine, and names the catalog in use."""

from collections.abc import Callable, Iterable
from functools import cache
from typing import Any

import ipywidgets
import traitlets
from traitlets.utils.bunch import Bunch

from toolsearch_kit.base.render.html import plural
from toolsearch_kit.base.tool import Tool
from toolsearch_kit.course.workspace.history import History
from toolsearch_kit.course.workspace.mine import own_history
from toolsearch_kit.course.workspace.tool_set import ToolSet
from toolsearch_kit.course.workspace.work import Work
from toolsearch_kit.tools.catalog.catalog import Catalog, require_catalog
from toolsearch_kit.tools.catalog.sample import SAMPLE_KEEP_LOADED, sample_catalog
from toolsearch_kit.tools.findability.queries import sample_queries
from toolsearch_kit.tools.search.text import spelled
from toolsearch_kit.widgets import controls

GIVEN, SAMPLE, MINE = "Given", "Sample", "Mine"
NO_TOOLS = "No catalog is saved yet. Save yours in lesson 01 or 11, then choose Mine again."


def in_words(tool: Tool) -> str:
    return spelled(tool.name[:60])


class CatalogPicker(ipywidgets.HBox):
    """Offers Sample, Mine and the `given` catalog, if there is one. Each has its own history.

    Watch `value`, which also fires when the chosen tools change. Read `chosen` or `work` while drawing.
    With `mine`, it turns to Mine as soon as Mine has tools, unless the user has made a choice by then.
    With `or_logs`, logs without tools are enough for that. `sample` replaces Sample's history in memory.
    """

    value = traitlets.Unicode()

    def __init__(
        self, given: Catalog | None, *, mine: bool, sample: History | None = None, or_logs: bool = False
    ) -> None:
        self._practice = {SAMPLE: sample or History(start=sample_work())}
        if given is not None:
            require_catalog(given, "A widget")
            self._practice = {GIVEN: History(start=Work(ToolSet(given))), **self._practice}
        self._waits_for_mine, self._or_logs = mine and given is None, or_logs
        self.work, self._failure = Work(), ""
        self.choice = controls.toggles("Catalog", [*self._practice, MINE])
        self._size = ipywidgets.Label(layout={"margin": "0 8px"})
        super().__init__([self.choice, self._size], layout={"align_items": "center"})
        self.choice.observe(self._choose, "value")
        self.choice.on_msg(lambda *_: self.follow())  # a click on the button that is already down
        self.follow()

    def history(self) -> History:
        """Where a change to the chosen catalog is saved."""
        return self._practice.get(self.choice.value) or own_history()

    @property
    def chosen(self) -> ToolSet:
        """If Mine cannot be had, this raises the ValueError that a panel shows."""
        if not self.available:
            raise ValueError(self._failure or NO_TOOLS)
        return self.work.tools

    @property
    def catalog(self) -> Catalog:
        return self.chosen.catalog

    @property
    def available(self) -> bool:
        """Whether `chosen` can be read."""
        return self.choice.value != MINE or bool(self.work.tools.catalog)

    def examples(
        self, box: ipywidgets.Text, for_sample: Iterable[str], example: Callable[[Tool], str] = in_words
    ) -> controls.Examples:
        """Buttons that fill `box`: those `for_sample`, or on another catalog an `example` of three tools."""
        buttons = controls.Examples(box)

        def offer(change: Any = None) -> None:
            tools = self.work.tools.catalog.tools
            spread = tools[:: max(1, len(tools) // 3)][:3]
            buttons.offer(for_sample if self.value == SAMPLE else filter(None, map(example, spread)))

        self.observe(offer, "value")
        offer()
        return buttons

    def show_mine(self) -> None:
        """Turn to Mine once the action that is under way has ended."""
        self._waits_for_mine = True

    def follow(self) -> None:
        """Take up what is saved now, and tell the watchers if the choice or its tools have changed."""
        before, self._failure = self.work.tools, ""
        try:
            mine = own_history().current() if self._waits_for_mine else Work()
            if mine.tools.catalog or (self._or_logs and mine.logs):
                self._waits_for_mine, self.choice.value = False, MINE
            self.work = self.history().current()
        except (ValueError, OSError) as error:
            self._failure = f"Your saved work cannot be read. {error}"
            self.work = Work() if self.choice.value == MINE else self.history().current()
        key = self.choice.value
        self._size.value = plural(len(self.work.tools.catalog), "tool") if self.available else ""
        if key != self.value:
            self.value = key
        elif self.work.tools != before:
            self.notify_change(Bunch(name="value", old=key, new=key, owner=self, type="change"))

    def _choose(self, change: Any) -> None:
        self._waits_for_mine = False
        self.follow()


@cache
def sample_work() -> Work:
    return Work(ToolSet(sample_catalog()).keeping(SAMPLE_KEEP_LOADED).labelled(sample_queries()))
