"""The controls that set up a conversation: a catalog, a search variant and what the user asks."""

import re
from collections.abc import Callable, Mapping

import ipywidgets

from toolsearch_kit.base.tool import JSON, Tool
from toolsearch_kit.offline.emulator.rehearsal import accepted_tools
from toolsearch_kit.tools.catalog.catalog import Catalog
from toolsearch_kit.tools.search.text import spelled
from toolsearch_kit.widgets import controls
from toolsearch_kit.widgets.catalog_picker import CatalogPicker
from toolsearch_kit.widgets.panel import Panel


class QuestionBox(ipywidgets.VBox):
    """Calls `restart`, as an action of `panel`, after any change. `examples` are the sample's questions."""

    def __init__(
        self, panel: Panel, catalog: Catalog | None, examples: Mapping[str, str], restart: Callable[[], None]
    ) -> None:
        self.picker = CatalogPicker(catalog, mine=False)
        self.variant = controls.toggles("Search by", {"BM25": "bm25", "Regex": "regex"}.items())
        self.question = controls.text("The user asks")
        self._examples = self.picker.examples(self.question, examples, _wish)
        self._restart = restart
        self._tools: list[JSON] = []
        super().__init__([controls.row(self.picker, self.variant), self.question, self._examples])
        self._change_catalog()
        panel.on_change(self.picker, self._change_catalog)
        panel.on_change(self.variant, self._change_tools)
        panel.on_change(self.question, restart)

    @property
    def tools(self) -> list[JSON]:
        """The request's tools. Read it while drawing: it raises the ValueError that a panel shows."""
        if not self._tools:
            chosen = self.picker.chosen
            self._tools = accepted_tools(chosen.catalog, chosen.keep_loaded, self.variant.value)
        return self._tools

    def _change_catalog(self) -> None:
        is_large = len(self.picker.work.tools.catalog) > controls.LIVE_INDEX_LIMIT
        self.question.continuous_update = not is_large  # or else on Enter
        self.question.value = next(iter(self._examples.texts.values()), "Hello")
        self._change_tools()

    def _change_tools(self) -> None:
        self._tools = []
        self._restart()


def _wish(tool: Tool) -> str:
    """What a user who needs the tool might ask: the first sentence of its description."""
    sentence = re.split(r"\.\s|\n", tool.description.strip())[0]
    return (sentence or spelled(tool.name))[:160]
