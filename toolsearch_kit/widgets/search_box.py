"""What the regex box and the BM25 box share: a catalog to search, and a tool to ask about."""

from dataclasses import replace
from functools import lru_cache

import ipywidgets
from markupsafe import Markup

from toolsearch_kit.api.limits import DEFAULT_RESULTS, SEARCH_TOOLS
from toolsearch_kit.base.render.html import render
from toolsearch_kit.base.tool import Tool
from toolsearch_kit.tools.catalog.catalog import Catalog
from toolsearch_kit.tools.search.index import SearchIndex
from toolsearch_kit.tools.search.result import SearchResult
from toolsearch_kit.widgets import controls
from toolsearch_kit.widgets.catalog_picker import CatalogPicker
from toolsearch_kit.widgets.panel import Panel

NAMESAKES = 4  # the most tools of one name that are explained together


class SearchBox(Panel):
    """Searches as a request would. The user types in `box`, or clicks one of the `examples`."""

    def __init__(
        self,
        title: str,
        picker: CatalogPicker,
        box: ipywidgets.Text,
        examples: ipywidgets.Widget,
        extra: ipywidgets.Widget,
    ) -> None:
        self.picker = picker
        self._pools: dict[str, Catalog] = {}
        self._search = lru_cache(maxsize=2)(SearchIndex.search)
        self.tool = controls.text("Explain a tool", placeholder="part of its name, to see why it was missed")
        self.tool.layout = {"flex": "1 1 380px"}
        picker.observe(lambda _: self._pools.clear(), "value")
        rows = [picker, box, examples, controls.row(extra, self.tool)]
        super().__init__(title, rows, watch=[picker, box, extra, self.tool])

    def _pool(self, method: str) -> Catalog:
        """The tools that a request searches, in its order. A pattern can also find the search tool."""
        if method not in self._pools:
            catalog, kept = self.picker.catalog, set(self.picker.chosen.keep_loaded)
            searcher = [Tool(SEARCH_TOOLS[method]["name"])] if method == "regex" else []
            tools = sorted(catalog, key=lambda tool: tool.name not in kept)
            self._pools[method] = catalog.with_tools([*searcher, *tools])
        return self._pools[method]

    def search(self, query: str, method: str, limit: int = DEFAULT_RESULTS) -> SearchResult:
        """Search the chosen catalog. The result is cached, because a bad pattern takes seconds."""
        return replace(self._search(self._pool(method).index, query, method=method), limit=limit)

    def explanation(self, result: SearchResult) -> Markup:
        """Explain why the tool in “Explain a tool” was found or missed. If several names fit, list them."""
        typed = self.tool.value.strip()
        if not typed:
            return Markup()
        tools, words = self._pool(result.method).tools, typed.casefold().split()
        fitting = [at for at, tool in enumerate(tools) if tool.name == typed] or [
            at
            for at, tool in enumerate(tools)
            if words[0] in tool.name.casefold()
            and all(word in f"{tool.name} {tool.server}".casefold() for word in words)
        ]
        names = list(dict.fromkeys(tools[at].name for at in fitting))
        whys = [result.why(at) for at in fitting[:NAMESAKES]] if len(names) == 1 else []
        return render("widgets/search_box.html", typed=typed, names=names, whys=whys, count=len(fitting))
