"""One query, ranked by its words, by its meaning, and by both."""

from collections.abc import Iterator

import ipywidgets
from markupsafe import Markup

from toolsearch_kit.api.limits import DEFAULT_RESULTS
from toolsearch_kit.base.render.html import note, plural, render
from toolsearch_kit.tools.catalog.catalog import Catalog
from toolsearch_kit.tools.search.embeddings import EmbeddingIndex, fuse
from toolsearch_kit.tools.search.result import Scores, best
from toolsearch_kit.widgets import controls
from toolsearch_kit.widgets.catalog_picker import CatalogPicker
from toolsearch_kit.widgets.panel import Panel

EMBED_UNASKED = 200  # tools: a few seconds' work
EXAMPLES = {
    "No shared word": "is it going to rain this afternoon?",
    "A synonym": "are any alarms going off right now?",
    "One rare word": "who wrote line 40 of pricing.py?",
    "An idiom": "give that post a thumbs up",
    "No such tool": "bake a sourdough loaf",
}


class SearchComparison(Panel):
    """BM25 beside embeddings and their hybrid. Without the model it shows BM25, and how to get the rest."""

    def __init__(self, catalog: Catalog | None = None, *, mine: bool = False) -> None:
        self.picker = CatalogPicker(catalog, mine=mine)
        self.query = controls.text("Query", next(iter(EXAMPLES.values())))
        self._embeddings: EmbeddingIndex | None = None
        self._obstacle = Markup()  # why there are no embeddings
        self._bar = ipywidgets.IntProgress(description="Embedding", layout={"display": "none"})
        self._button = self.button("Embed the tools", self._embed, primary=True)
        self._choose()
        self.on_change(self.picker, self._choose)
        form = [self.picker, self.query, self.picker.examples(self.query, EXAMPLES)]
        super().__init__(
            "Words and meaning", form, watch=[self.query], below=[controls.row(self._button, self._bar)]
        )

    def draw(self) -> Markup:
        catalog, query = self.picker.catalog, self.query.value
        if error := catalog.search(query).error:
            raise ValueError(error.message)

        def hits(scores: Scores) -> list[tuple[str, float]]:
            return [(catalog.tools[at].name, scores[at]) for at in best(scores, DEFAULT_RESULTS)]

        by_words = catalog.index.bm25.scores(query)
        columns = [("BM25", "shared words", hits(by_words))]
        if self._embeddings:
            by_meaning = self._embeddings.scores(query)
            columns.append(("Embeddings", "closeness in meaning", hits(by_meaning)))
            columns.append(("Hybrid", "both together", hits(fuse(by_words, by_meaning))))
        expected = next((each.expected for each in self.picker.chosen.queries if each.query == query), ())
        return render("widgets/search_comparison.html", columns=columns, expected=expected) + self._obstacle

    def _choose(self) -> None:
        self._embeddings, self._button.layout.display = None, None
        if not self.picker.available:
            return
        size = len(self.picker.catalog)
        if size <= EMBED_UNASKED:
            self._embed()
        else:
            self._obstacle = note(
                "info",
                f"Embedding {plural(size, 'tool')} can take minutes the first time, so it waits for you.",
            )

    def _embed(self) -> None:
        try:
            self._embeddings = EmbeddingIndex(self.picker.catalog.tools, progress=self._progress)
        except ValueError as error:
            self._obstacle = note("warning", str(error))
        else:
            self._obstacle, self._button.layout.display = Markup(), "none"
        finally:
            self._bar.layout.display = "none"

    def _progress(self, texts: list[str]) -> Iterator[str]:
        self._bar.layout.display = None
        for done, text in enumerate(texts):
            self._bar.value = 100 * done // len(texts)
            yield text
