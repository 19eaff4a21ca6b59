"""Controls for a panel that saves: a field of the work, Undo, and the list of versions.

A panel calls `show` on each of them while it draws.
"""

from collections.abc import Callable, Hashable
from typing import Any

import ipywidgets
from markupsafe import Markup

from toolsearch_kit.base.render.html import note, plural
from toolsearch_kit.course.workspace.history import History, Version, follow
from toolsearch_kit.course.workspace.work import Work
from toolsearch_kit.widgets import controls
from toolsearch_kit.widgets.number_box import NumberBox
from toolsearch_kit.widgets.panel import Panel

LARGE_DELETION = 10  # characters. Deleting more at once starts a new version, so that the text stays.


class StaleError(ValueError):
    """The user has changed something that another notebook changed first."""

    def __init__(self) -> None:
        super().__init__("Another notebook has changed this. Here it is as it is now, so please try again.")


class Field:
    """Saves each change of `control` at once. `read` and `write` get and set its value in a Work.

    A value that cannot be saved stays in the control, and `show` says why.
    """

    def __init__(
        self,
        panel: Panel,
        history: Callable[[], History],
        control: Any,
        *,
        read: Callable[[Work], Any],
        write: Callable[[Work, Any], Work],
        words: Callable[[Any], str],
    ) -> None:
        self.control, self._history = control, history
        self._read, self._write, self._words = read, write, words
        self._shown: tuple[Hashable, Any] = (None, None)  # a subject, and its stored value
        self._refused: dict[tuple[Hashable, Any], tuple[Any, str]] = {}
        self._run, self._just_saved = object(), False
        control.observe(lambda change: panel.refresh(lambda: self._save(change.old, change.new)), "value")

    def show(self, work: Work, subject: Hashable) -> Markup:
        """Put the stored value into the control. `subject` is what the value belongs to, such as a tool."""
        shown = subject, self._read(work)
        if shown != self._shown and not self._just_saved:  # text that is being typed is left as it is
            self.control.value = self._refused[shown][0] if shown in self._refused else shown[1]
            self._run = object()
        earlier, self._shown, self._just_saved = self._shown, shown, False
        if shown in self._refused:
            return note("error", f"Not saved. {self._refused[shown][1]}")
        if earlier in self._refused:  # the click that ended the edit has also changed the subject
            return note("error", f"Your last edit was not saved. {self._refused[earlier][1]}")
        return Markup()

    def _save(self, old: Any, new: Any) -> None:
        def change(work: Work) -> Work:
            if self._read(work) != self._shown[1]:
                raise StaleError
            return self._write(work, new)

        is_text = isinstance(self.control, ipywidgets.Text | ipywidgets.Textarea)
        deleted = len(old) - sum(controls.shared_ends(old, new)) if is_text else 0
        is_typed = is_text or isinstance(self.control, NumberBox)
        if not is_typed or deleted > LARGE_DELETION:
            self._run = object()  # this edit starts a new version
        self._refused.pop(self._shown, None)
        try:
            self._history().save(change, self._words(new), run=self._run)
            self._just_saved = True
        except StaleError:
            raise
        except (ValueError, OSError) as error:
            self._refused[self._shown] = new, str(error)


class Undo(ipywidgets.Button):
    """A button that takes back the last save, from any panel. It redraws its panel after each save."""

    def __init__(self, panel: Panel, history: Callable[[], History]) -> None:
        super().__init__(layout={"width": "auto", "max_width": "330px"})
        self._history = history
        self._version: Version | None = None
        self.on_click(lambda _: panel.refresh(self._undo))
        follow(panel.refresh)

    def show(self) -> None:
        self._version = self._history().undoable()
        self.description = self.tooltip = f"↶ Undo: {self._version.words}" if self._version else "↶ Undo"
        self.disabled = self._version is None

    def _undo(self) -> Markup:
        undone = self._history().undo(self._version)
        return note("good", f"Undid: {undone.words}.")


class Versions(ipywidgets.VBox):
    """The versions, newest first, and a button that brings one back."""

    def __init__(self, panel: Panel, history: Callable[[], History]) -> None:
        self._history = history
        self._versions: dict[int, Version] = {}
        self.list = ipywidgets.Select(description="Versions", rows=6, style=controls.LABELLED)
        self.list.layout.width = "98%"
        self.buttons = controls.row(panel.button("Bring back this version", self._bring_back))
        super().__init__([self.list, controls.labelled("", self.buttons)])

    def show(self) -> None:
        picked, latest = self.list.value, self._history().latest()
        self._versions = {version.number: version for version in reversed(self._history().versions())}
        options = tuple((_label(each, latest), number) for number, each in self._versions.items())
        if options != self.list.options:
            self.list.options = options
            self.list.value = picked if picked in self._versions else None

    def _bring_back(self) -> Markup:
        if self.list.value is None:
            raise ValueError("Pick a version in the list first.")
        version, self.list.value = self._versions[self.list.value], None
        self._history().bring_back(version)
        return note("good", f"Brought back version {version.number}. The later ones stay in the list.")


def _label(version: Version, latest: Version | None) -> str:
    when, size = version.time[:16].replace("T", " "), plural(version.tools, "tool")
    mark = " ← now" if latest and version.number == latest.number else ""
    return f"{version.number}. {version.words} ({size}, {when}){mark}"
