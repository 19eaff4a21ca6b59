"""Labelled controls that line up with each other and wrap in a narrow window."""

from collections.abc import Callable, Iterable, Mapping
from itertools import takewhile
from operator import eq
from typing import Any

import ipywidgets

LABELLED = {"description_width": "110px"}
PAGE_SIZE = 50  # the most options that a list of tools shows at once
LIVE_INDEX_LIMIT = 1_000  # above this many tools, whatever re-indexes waits for a button


def row(*children: ipywidgets.Widget) -> ipywidgets.HBox:
    return ipywidgets.HBox(children, layout={"flex_flow": "row wrap", "align_items": "center"})


def text(label: str, value: str = "", *, lines: int = 1, code: bool = False, placeholder: str = "") -> Any:
    """A full-width text box that reports each keystroke."""
    box = ipywidgets.Text() if lines == 1 else ipywidgets.Textarea(rows=lines)
    box.description, box.value, box.placeholder = label, value, placeholder
    box.style, box.layout = LABELLED, {"width": "98%"}
    return box.add_class("tk-code") if code else box


def dropdown(label: str, options: Iterable[Any]) -> ipywidgets.Dropdown:
    return ipywidgets.Dropdown(
        description=label, options=[*options], style=LABELLED, layout={"width": "auto"}
    )


def toggles(label: str, options: Iterable[Any]) -> ipywidgets.ToggleButtons:
    """A few options, side by side."""
    buttons = ipywidgets.ToggleButtons(description=label, options=[*options], style=LABELLED)
    return buttons.add_class("widget-inline-hbox").add_class("tk-toggles")


def checkbox(label: str, value: bool = False) -> ipywidgets.Checkbox:
    return ipywidgets.Checkbox(
        value, description=label, indent=False, layout={"width": "auto", "margin": "2px 12px 2px 2px"}
    )


def labelled(label: str, *children: ipywidgets.Widget) -> ipywidgets.HBox:
    """Buttons or checkboxes behind one label."""
    layout = {"flex": "0 0 110px", "display": "flex", "justify_content": "flex-end"}
    caption = ipywidgets.Label(label, layout=layout | {"margin": "2px 6px 2px 2px"})
    content = row(*children)
    content.layout.flex = "1"
    return ipywidgets.HBox([caption, content])


def folded(title: str, *children: ipywidgets.Widget) -> ipywidgets.Accordion:
    """Rare controls, out of sight until the title is clicked."""
    return ipywidgets.Accordion([ipywidgets.VBox(children)], titles=[title])


class Presets(ipywidgets.HBox):
    """A row of buttons, one for each name. A click calls `choose` with that name."""

    def __init__(self, label: str, names: Iterable[str], choose: Callable[[str], None]) -> None:
        super().__init__(labelled(label).children)
        self._row, self._choose = self.children[-1], choose
        self._make_buttons(names)

    def mark(self, in_use: Callable[[str], bool]) -> None:
        """Make the presets that are in use look like a chosen toggle."""
        for button in self._row.children:
            if in_use(button.description):
                button.add_class("tk-chosen")
            else:
                button.remove_class("tk-chosen")

    def _make_buttons(self, names: Iterable[str]) -> None:
        layout = {"width": "auto", "max_width": "270px"}  # the browser ends a longer name with "…"
        self._row.children = [ipywidgets.Button(description=name, layout=layout) for name in names]
        for button in self._row.children:
            button.on_click(lambda clicked: self._choose(clicked.description))


class Examples(Presets):
    """Buttons that each put a text into `box`. A mapping gives each text a label."""

    def __init__(self, box: ipywidgets.Text, texts: Iterable[str] = ()) -> None:
        self._box = box
        self.texts: Mapping[str, str] = {}
        super().__init__("Try", (), lambda label: setattr(box, "value", self.texts[label]))
        box.observe(self._mark_typed, "value")
        self.offer(texts)

    def offer(self, texts: Iterable[str]) -> None:
        labels = list(self.texts)
        self.texts = texts if isinstance(texts, Mapping) else {each: each for each in texts}
        if list(self.texts) != labels:  # ipywidgets never frees a button that is replaced
            self._make_buttons(self.texts)
        self.layout.display = None if self.texts else "none"
        self._mark_typed()

    def _mark_typed(self, change: Any = None) -> None:
        self.mark(lambda label: self.texts[label] == self._box.value)


def plain(options: Iterable[str]) -> list[tuple[str, str]]:
    """Options under labels that have lost their backticks, since a control cannot show code."""
    return [(option.replace("`", ""), option) for option in options]


def choices(options: Iterable[str], label: str = "") -> ipywidgets.RadioButtons:
    """Answers to choose from, with none chosen yet."""
    return ipywidgets.RadioButtons(
        description=label, options=plain(options), value=None, style=LABELLED, layout={"width": "98%"}
    )


def shared_ends(before: str, after: str) -> tuple[int, int]:
    """How many characters an edit has left alone at the start of a text, and how many at its end."""
    start = sum(takewhile(bool, map(eq, before, after)))
    return start, sum(takewhile(bool, map(eq, reversed(before[start:]), reversed(after[start:]))))
