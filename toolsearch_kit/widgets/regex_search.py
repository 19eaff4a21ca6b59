"""Regex search as you type."""

import re

from markupsafe import Markup

from toolsearch_kit.api.limits import DEFAULT_RESULTS, MAX_RESULTS
from toolsearch_kit.base.render.html import Macros
from toolsearch_kit.base.tool import Tool
from toolsearch_kit.tools.catalog.catalog import Catalog
from toolsearch_kit.widgets import controls
from toolsearch_kit.widgets.catalog_picker import CatalogPicker, in_words
from toolsearch_kit.widgets.number_box import NumberBox
from toolsearch_kit.widgets.search_box import SearchBox

UI = Macros("base/render/ui.html")
ORDER = "As in a request, the search tool comes first, then the tools that are kept loaded, then the rest."
EXAMPLES = (
    "weather",
    ".*weather.*",
    "get_.*_data",
    "database.*query|query.*database",
    "postcode",
    "github_",
    "what is the weather in Kyoto",
)


class RegexSearch(SearchBox):
    """The tools that a pattern finds, the field where it matched, and those lost to the limit."""

    def __init__(
        self, catalog: Catalog | None = None, *, pattern: str = EXAMPLES[0], mine: bool = False
    ) -> None:
        self.pattern = controls.text("Pattern", pattern, code=True)
        self.limit = NumberBox("Limit", DEFAULT_RESULTS, low=1, high=MAX_RESULTS, slider=20)
        picker = CatalogPicker(catalog, mine=mine)
        examples = picker.examples(self.pattern, EXAMPLES, _pattern_for)
        super().__init__("Regex search", picker, self.pattern, examples, self.limit)

    def draw(self) -> Markup:
        result = self.search(self.pattern.value, "regex", self.limit.value)
        return self.explanation(result) + result + UI.aside(ORDER)


def _pattern_for(tool: Tool) -> str:
    return ".*".join(map(re.escape, in_words(tool).split()[-2:]))
