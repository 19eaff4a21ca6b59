"""BM25 search as you type, with regex beside it."""

from typing import Any

from markupsafe import Markup

from toolsearch_kit.base.render.html import render
from toolsearch_kit.tools.catalog.catalog import Catalog
from toolsearch_kit.widgets import controls
from toolsearch_kit.widgets.catalog_picker import CatalogPicker
from toolsearch_kit.widgets.search_box import SearchBox

# Each query, with a pattern that asks for the same thing.
EXAMPLES = {
    "merge a pull request": "merge|pull.request",
    "what is the weather in Kyoto": "weather|Kyoto",
    "cancelling deliveries": "cancel.*deliver",
    "slow database queries": "slow|database",
    "who is on call tonight": "on.?call",
    "wether forcast": "wether|forcast",
}


class BM25Search(SearchBox):
    """A query's ranking, with each score split by term. A pattern's hits appear beside it."""

    def __init__(
        self,
        catalog: Catalog | None = None,
        *,
        query: str = "merge a pull request",
        pattern: str = "",
        mine: bool = False,
    ) -> None:
        self.query = controls.text("Query", query)
        self.pattern = controls.text(
            "Regex beside it", pattern, code=True, placeholder="a pattern to compare"
        )
        self.pattern.layout = {"flex": "1 1 300px"}
        self.query.observe(self._pair, "value")
        picker = CatalogPicker(catalog, mine=mine)
        examples = picker.examples(self.query, EXAMPLES.keys())
        super().__init__("BM25 search", picker, self.query, examples, self.pattern)

    def _pair(self, change: Any) -> None:
        """If the regex box is in use, give it the pattern that goes with the chosen example."""
        if self.pattern.value and change.new in EXAMPLES:
            self.pattern.value = EXAMPLES[change.new]

    def draw(self) -> Markup:
        ranked, pattern = self.search(self.query.value, "bm25"), self.pattern.value
        if not pattern:
            return self.explanation(ranked) + ranked
        scanned = self.search(pattern, "regex")
        return self.explanation(ranked) + render("widgets/bm25_search.html", ranked=ranked, scanned=scanned)
