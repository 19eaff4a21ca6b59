"""What the builder and the description editor share: a list of tools beside a form that saves as you type."""

from collections.abc import Callable
from dataclasses import replace
from typing import Any

import ipywidgets
from markupsafe import Markup

from toolsearch_kit.base.render.html import note, plural
from toolsearch_kit.base.tool import Tool
from toolsearch_kit.course.workspace.mine import change_mine
from toolsearch_kit.course.workspace.tool_set import ToolSet
from toolsearch_kit.course.workspace.work import Work
from toolsearch_kit.tools.catalog.catalog import Catalog
from toolsearch_kit.widgets import controls
from toolsearch_kit.widgets.catalog_picker import MINE, CatalogPicker
from toolsearch_kit.widgets.panel import Panel
from toolsearch_kit.widgets.saving import Field, StaleError, Undo
from toolsearch_kit.widgets.tool_list import ToolList


class ToolEditor(Panel):
    """A subclass calls `prepare`, adds fields, lays them out, and calls `show_form` first in `draw`."""

    def prepare(self, catalog: Catalog | None, *, mine: bool) -> None:
        self.picker = CatalogPicker(catalog, mine=mine)
        self.tools = ToolList(narrow=True)
        self.undo = Undo(self, self.picker.history)
        self.copy = self.button("Copy to Mine", self._copy)
        self._where = ipywidgets.Label(layout={"flex": "1 0 auto"})
        self._fields: list[Field] = []
        self._listed = "", ToolSet()  # the choice and the tools that the list shows
        self._picks: dict[str, tuple[ToolSet, int | None]] = {}  # each choice's last tools, and its pick
        self.name = self.field(
            controls.text("Name", code=True),
            lambda tools, at: tools.catalog.tools[at].name,
            self._rename,
            lambda name: f"Named a tool {name.strip()}",
        )
        self.purpose = self.field(
            controls.text("Description", lines=3),
            lambda tools, at: tools.catalog.tools[at].description,
            lambda tools, at, text: self.edit(tools, at, description=text),
            lambda _: f"Edited the description of {self.tool.name}",
        )
        self.on_change(self.picker)
        self.on_change(self.tools)

    @property
    def catalog(self) -> Catalog:
        return self.picker.history().current().tools.catalog

    @property
    def tool(self) -> Tool:
        """The tool in the form."""
        if self.tools.value is None:
            raise ValueError("Pick a tool in the list first.")
        tool: Tool = self._listed[1].catalog.tools[self.tools.value]
        return tool

    def save(self, change: Callable[[ToolSet], ToolSet], words: str) -> ToolSet:
        return self.picker.history().save(lambda work: replace(work, tools=change(work.tools)), words).tools

    def place(self, tools: ToolSet) -> int:
        """The position in `tools` of the tool in the form. Another notebook may have changed the list."""
        if (at := tools.place_of(self._listed[1], self.tools.value)) is None:
            raise StaleError
        return at

    def edit(self, tools: ToolSet, at: int, **changes: Any) -> ToolSet:
        return tools.edited({at: replace(tools.catalog.tools[at], **changes)})

    def field(
        self,
        control: Any,
        read: Callable[[ToolSet, int], Any],
        write: Callable[[ToolSet, int, Any], ToolSet],
        words: Callable[[Any], str],
    ) -> Any:
        """Tie `control` to one value of the picked tool, and return it."""
        blank = control.value

        def read_work(work: Work) -> Any:
            return blank if self.tools.value is None else read(work.tools, self.place(work.tools))

        def write_work(work: Work, value: Any) -> Work:
            return replace(work, tools=write(work.tools, self.place(work.tools), value))

        self._fields.append(
            Field(self, self.picker.history, control, read=read_work, write=write_work, words=words)
        )
        return control

    def top_row(self, *buttons: ipywidgets.Widget) -> ipywidgets.HBox:
        return controls.row(self.picker, self._where, *buttons, self.undo)

    def columns(self, left: list[ipywidgets.Widget], right: list[ipywidgets.Widget]) -> ipywidgets.HBox:
        boxes = (
            ipywidgets.VBox([self.tools, *left], layout={"flex": "1 1 230px", "min_width": "0"}),
            ipywidgets.VBox(right, layout={"flex": "2 1 380px", "min_width": "0"}),
        )
        return ipywidgets.HBox(boxes, layout={"flex_flow": "row wrap"})

    def pick(self, tools: ToolSet, at: int | None) -> None:
        """List `tools`, with the one at this position in the form."""
        self._listed = self.picker.value, tools
        self.tools.show_tools(tools, at)

    def show_form(self) -> Markup:
        """Bring the controls up to date with the work, and say which values are not saved."""
        choice, tools = self.picker.value, self.picker.work.tools
        if (choice, tools) != self._listed:
            self._picks[self._listed[0]] = self._listed[1], self.tools.value
            self.pick(tools, _followed(tools, *self._picks.get(choice, (ToolSet(), 0))))
        is_mine, at = choice == MINE, self.tools.value
        self._where.value = "(saved at once; a name on Enter)" if is_mine else "(practice, not saved)"
        self.copy.layout.display, self.copy.disabled = "none" if is_mine else None, at is None
        is_small = len(tools.catalog) <= controls.LIVE_INDEX_LIMIT
        for field in self._fields:
            field.control.disabled = at is None
            if hasattr(field.control, "continuous_update"):
                # Mine saves a name whole, or else a refused one would leave its first letters as the name.
                field.control.continuous_update = is_small and not (is_mine and field.control is self.name)
        messages = Markup().join(field.show(self.picker.work, (choice, at)) for field in self._fields)
        self.undo.show()
        return messages

    def _rename(self, tools: ToolSet, at: int, name: str) -> ToolSet:
        if not name.strip():
            raise ValueError("Give the tool a name.")
        return self.edit(tools, at, name=name.strip())

    def _copy(self) -> Markup:
        tool, keep = self.tool, self.tools.value in self._listed[1].kept
        words = f"Copied {tool.name} from {self.picker.value}"
        mine = change_mine(lambda tools: tools.adding(tool, keep=keep), words)
        return note("good", f"Copied {tool.name} to Mine, which now has {plural(len(mine.catalog), 'tool')}.")


def _followed(tools: ToolSet, earlier: ToolSet, at: int | None) -> int | None:
    """Find in `tools` the tool that was picked at position `at` of `earlier`."""
    if not earlier.catalog:
        return 0
    if at is None:
        return None
    now, then = tools.catalog.tools, earlier.catalog.tools
    only_it_changed = len(now) == len(then) and now[:at] + now[at + 1 :] == then[:at] + then[at + 1 :]
    return at if only_it_changed else tools.place_of(earlier, at)
