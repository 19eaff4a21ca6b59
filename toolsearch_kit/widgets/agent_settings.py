"""The settings panel: is tool search on in the Agent SDK, why, and the code that sets it so."""

import ipywidgets
from markupsafe import Markup

from toolsearch_kit.api.models import DEFAULT_MODEL, MODELS
from toolsearch_kit.base.render.html import note, render
from toolsearch_kit.offline.agent.rules import CONDITIONS, MEASURED_VERSION, PLATFORMS
from toolsearch_kit.offline.agent.settings import agent_settings
from toolsearch_kit.offline.agent.snippets import Snippets
from toolsearch_kit.tools.catalog.catalog import Catalog
from toolsearch_kit.tools.catalog.claude_code import mcp_tools, require
from toolsearch_kit.widgets import controls
from toolsearch_kit.widgets.catalog_picker import CatalogPicker
from toolsearch_kit.widgets.file_input import ToolsInput
from toolsearch_kit.widgets.number_box import NumberBox
from toolsearch_kit.widgets.panel import Panel

VALUES = {"unset": ""} | {value: value for value in ("true", "false", "auto", "auto:5", "auto:2")}
PYTHON, TYPESCRIPT, FILES, SHELL = "Python", "TypeScript", "JSON files", "Shell"
# What each example puts under Always load and Always defer. The server and the tool are the catalog's first.
MARKS = {
    "Nothing": ("", ""),
    "A server": ("{server}", ""),
    "One tool": ("{tool}", ""),
    "A server except one tool": ("{server}", "{tool}"),
}
TITLES = {
    "all": "Agent settings: the lines to paste",
    "threshold": "Agent settings: the threshold",
    "overrides": "Agent settings: what overrides the value",
    "always-load": "Agent settings: `alwaysLoad`",
}


class AgentSettings(Panel):
    """ENABLE_TOOL_SEARCH and all that overrides it, with the reason and snippets to paste.

    `focus` keeps only the controls for "threshold", "overrides" or "always-load". With "all", you can also
    bring in your own tools. With `mine`, it opens on them.
    """

    def __init__(self, catalog: Catalog | None = None, *, focus: str = "all", mine: bool = False) -> None:
        require(focus, TITLES, "focus")
        self._writes_code = focus == "all"
        self.picker = CatalogPicker(catalog, mine=mine)
        opening = "auto" if focus == "threshold" else "true"
        self.setting = controls.text("Value", opening, code=True, placeholder="unset")
        self.model = controls.dropdown("Model", MODELS)
        self.model.value = DEFAULT_MODEL
        self.builtins = NumberBox("Built-in tokens", 0, slider=100_000, step=1_000)
        self.platform = controls.dropdown("Platform", [(label, key) for key, label in PLATFORMS.items()])
        self.version = controls.text("Version", MEASURED_VERSION)
        self.setting.layout.width = self.version.layout.width = "220px"
        self.conditions = {key: controls.checkbox(label) for key, label in CONDITIONS.items()}
        self.load = controls.text("Always load", code=True, placeholder="servers or tools, with commas")
        self.defer = controls.text("Always defer", code=True, placeholder="servers or tools, with commas")
        self.form = controls.toggles("Write it as", (PYTHON, TYPESCRIPT, FILES, SHELL))
        self.load.layout = self.defer.layout = {"flex": "1 1 300px"}
        self._examples = self.presets("Try loading", MARKS, self._try)
        self.on_change(self.picker, lambda: self._try("Nothing"))

        value = controls.row(self.setting, ipywidgets.Label("of ENABLE_TOOL_SEARCH"))
        already_on, *blocks = self.conditions.values()
        conditions = controls.labelled("Also", already_on, *blocks)
        where = controls.row(self.platform, self.version)
        size = controls.row(self.model, self.builtins)
        marks = [self._examples, controls.row(self.load, self.defer)]
        rows = {
            "all": [
                self.form,
                controls.folded("Keep some tools loaded", *marks),
                controls.folded("Model, platform and overrides", size, where, conditions),
                controls.folded("Bring your own tools", ToolsInput(self, self.picker)),
            ],
            "threshold": [size, controls.labelled("Also", already_on)],
            "overrides": [controls.row(self.model, where), controls.labelled("Also", *blocks)],
            "always-load": marks,
        }
        inputs = [self.setting, self.model, self.builtins, self.platform, self.version, self.load, self.defer]
        super().__init__(
            TITLES[focus],
            [self.picker, value, controls.Examples(self.setting, VALUES), *rows[focus]],
            watch=[*inputs, *self.conditions.values(), self.form],
        )

    def draw(self) -> Markup:
        load, defer = _names(self.load.value), _names(self.defer.value)
        if both := [name for name in load if name in defer]:
            raise ValueError(f"{both[0]} is under both Always load and Always defer. Keep one.")
        live = len(self.picker.catalog) <= controls.LIVE_INDEX_LIMIT
        typed = self.setting, self.version, self.load, self.defer
        for control in (*typed, self.builtins.box, self.builtins.slider):
            control.continuous_update = live
        self._examples.mark(lambda example: self._names_for(example) == (self.load.value, self.defer.value))
        decision = agent_settings(
            self.picker.catalog,
            enable_tool_search=self.setting.value,
            model=self.model.value,
            always_load=dict.fromkeys(load, True) | dict.fromkeys(defer, False),
            builtin_tokens=self.builtins.value,
            platform=self.platform.value,
            version=self.version.value,
            conditions=[key for key, box in self.conditions.items() if box.value],
        )
        pieces = _pieces(decision.snippets, self.form.value) if self._writes_code else []
        return render(
            "widgets/agent_settings.html",
            decision=decision,
            pieces=pieces,
            platform=self.platform.value,
            live=live,
        )

    def preview(self) -> Markup:
        if self._writes_code:
            return super().preview()
        return note("info", "Change a setting, and see whether search is on and why.")

    def _names_for(self, example: str) -> tuple[str, ...]:
        """What an example types under Always load and Always defer."""
        tools = mcp_tools(self.picker.catalog) if any(MARKS[example]) else {}
        if not tools:
            return "", ""
        name, tool = next(iter(tools.items()))
        return tuple(text.format(tool=name, server=tool.server) for text in MARKS[example])

    def _try(self, example: str) -> None:
        self.load.value, self.defer.value = self._names_for(example)


def _pieces(snippets: Snippets, form: str) -> list[tuple[str, str]]:
    """Where each piece goes, and its text. In every form, a server that a file defines is marked there."""
    first = {
        PYTHON: ("", snippets.python),
        TYPESCRIPT: ("", snippets.typescript),
        FILES: ("In .claude/settings.json:", snippets.settings_json),
        SHELL: ("", snippets.shell),
    }[form]
    return [first, (f"{snippets.mcp_json_title}:", snippets.mcp_json)] if snippets.marks_servers else [first]


def _names(text: str) -> list[str]:
    return [name.strip() for name in text.split(",") if name.strip()]
