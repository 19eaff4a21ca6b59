"""Controls that bring in a user's own files: by upload, or by a typed path."""

import os
from collections.abc import Callable
from pathlib import Path
from tempfile import TemporaryDirectory

import ipywidgets
from markupsafe import Markup

from toolsearch_kit.base.render.html import View, note
from toolsearch_kit.base.render.words import listed
from toolsearch_kit.base.tool import Tool
from toolsearch_kit.course.workspace.mine import change_mine
from toolsearch_kit.course.workspace.tool_set import ToolSet
from toolsearch_kit.tools.catalog.loading import load_catalog
from toolsearch_kit.widgets import controls
from toolsearch_kit.widgets.catalog_picker import CatalogPicker
from toolsearch_kit.widgets.panel import Panel

Take = Callable[[list[Path]], Markup | View | None]


class FileInput(ipywidgets.VBox):
    """Hands paths to `take`, as an action of `panel`. Uploaded files last only until `take` returns."""

    def __init__(self, panel: Panel, label: str, take: Take) -> None:
        self._take = take
        self.upload = ipywidgets.FileUpload(tooltip="Upload", multiple=True, layout={"width": "auto"})
        self.upload.add_class("tk-upload")  # which shows the tooltip, in place of a label with a count
        self.path = ipywidgets.Text(
            placeholder="or type a path (for a folder, or over 10 MB)",
            tooltip="You can drag a large file into the file list, then type its name here.",
            layout={"flex": "1 1 270px"},
        )
        self.load = panel.button("Load", self._take_path)
        panel.on_change(self.upload, self._take_uploads)
        self.path.on_msg(lambda *_: self.load.click())  # Enter
        super().__init__([controls.labelled(label, self.upload, self.path, self.load)])

    def _take_path(self) -> Markup | View | None:
        typed = self.path.value.strip().strip("\"'")  # "Copy as path" adds quotes
        if not typed:
            raise ValueError("Type the path of a file or a folder first, or click Upload.")
        return self._take([Path(os.path.expanduser(typed))])  # noqa: PTH111 - Path's raises for "~nobody"

    def _take_uploads(self) -> Markup | View | None:
        files, self.upload.value = self.upload.value, ()  # so that the same file can be uploaded again
        if not files:
            return None
        with TemporaryDirectory() as folder:
            paths = [Path(folder, Path(file["name"]).name) for file in files]
            for path, file in zip(paths, files, strict=True):
                path.write_bytes(file["content"])
            try:
                return self._take(paths)
            except ValueError as error:
                raise ValueError(str(error).replace(folder + os.sep, "")) from None


class ToolsInput(FileInput):
    """Adds uploaded tools to Mine, and turns `picker` to Mine. `also` returns more tools to add."""

    def __init__(self, panel: Panel, picker: CatalogPicker, *, also: Callable[[], list[Tool]] = list) -> None:
        self._picker, self._also = picker, also
        super().__init__(panel, "Your tools", self._save)

    def _save(self, paths: list[Path]) -> Markup:
        catalog, also, names = load_catalog(paths), self._also(), listed([path.name for path in paths], 3)
        if not catalog:
            raise ValueError(f"There are no tools in {names}.")

        kept = self._picker.work.tools.keep_loaded

        def joined(tools: ToolSet) -> ToolSet:
            for tool in also:
                if tool.name not in tools.catalog:
                    tools = tools.adding(tool, keep=tool.name in kept)
            return tools.joined(catalog)

        saved = change_mine(joined, f"Added {names}")
        self._picker.show_mine()
        notes = list(catalog.notes)
        if copied := [tool.name for tool in also if tool in saved.catalog.tools]:
            notes.append(f"Mine also has what you made here: {listed(copied, 3)}.")
        if left := [tool.name for tool in also if tool.name not in copied]:
            notes.append(
                f"Mine keeps its own {listed(left, 3)}. Rename the one that you made here to copy it."
            )
        return Markup(saved) + (note("info", " ".join(notes)) if notes else "")
