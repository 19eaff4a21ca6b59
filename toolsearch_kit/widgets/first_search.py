"""A first search: a few words in, a few tools out."""

from markupsafe import Markup

from toolsearch_kit.base.render.html import render
from toolsearch_kit.tools.catalog.catalog import Catalog
from toolsearch_kit.widgets import controls
from toolsearch_kit.widgets.catalog_picker import CatalogPicker
from toolsearch_kit.widgets.panel import Panel

EXAMPLES = ("weather forecast", "merge pull request", "on-call schedule", "slow database query", "sandwich")


class FirstSearch(Panel):
    """The tools that some words find, and how many stay out of sight."""

    def __init__(self, catalog: Catalog | None = None, *, mine: bool = False) -> None:
        self.picker = CatalogPicker(catalog, mine=mine)
        self.query = controls.text("Search for", EXAMPLES[0])
        boxes = [self.picker, self.query]
        super().__init__("A first search", [*boxes, self.picker.examples(self.query, EXAMPLES)], watch=boxes)

    def draw(self) -> Markup:
        catalog = self.picker.catalog
        return render("widgets/first_search.html", catalog=catalog, result=catalog.search(self.query.value))
