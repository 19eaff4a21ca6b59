"""One search over a list of tools, by any method, with the API's limits."""

from collections.abc import Sequence
from functools import cached_property, partial
from typing import TYPE_CHECKING

import numpy as np

from toolsearch_kit.api.limits import DEFAULT_RESULTS, MAX_PATTERN_LENGTH, MAX_QUERY_LENGTH, MAX_RESULTS
from toolsearch_kit.base.tool import Tool
from toolsearch_kit.tools.search.bm25 import BM25Index
from toolsearch_kit.tools.search.result import SearchError, SearchResult
from toolsearch_kit.tools.search.text import terms

if TYPE_CHECKING:
    from toolsearch_kit.tools.search.embeddings import EmbeddingIndex
    from toolsearch_kit.tools.search.regex import RegexIndex

METHODS = ("regex", "bm25", "hybrid")


class SearchIndex:
    """The indexes of some tools. Each is built when a search first needs it."""

    def __init__(self, tools: Sequence[Tool]) -> None:
        self._tools = tuple(tools)

    @cached_property
    def bm25(self) -> BM25Index:
        return BM25Index(self._tools)

    @cached_property
    def regex(self) -> "RegexIndex":
        from toolsearch_kit.tools.search.regex import RegexIndex  # only this search needs re's private parser

        return RegexIndex(self._tools)

    @cached_property
    def embeddings(self) -> "EmbeddingIndex":
        from toolsearch_kit.tools.search.embeddings import EmbeddingIndex

        return EmbeddingIndex(self._tools)

    def search(self, query: str, *, method: str = "bm25", limit: int = DEFAULT_RESULTS) -> SearchResult:
        """The tools that `query` finds. As in the API, a bad query or limit is an error in the result."""
        if method not in METHODS:
            raise ValueError(f"method must be 'regex', 'bm25' or 'hybrid', not {method!r}.")
        result = partial(SearchResult, query, method, limit, self._tools)
        if fault := _input_fault(query, method, limit):
            return result(np.zeros(len(self._tools)), SearchError("invalid_tool_input", fault))
        if method == "regex":
            found = self.regex.scan(query)
            if isinstance(found, SearchError):
                return result(np.zeros(len(self._tools)), found)
            return result(self.regex.scores(found), _spans=found)
        postings = {term: self.bm25.postings(term) for term in terms(query)}
        scores = self.bm25.get_scores(postings)
        if method == "hybrid":
            from toolsearch_kit.tools.search.embeddings import fuse

            scores = fuse(scores, self.embeddings.scores(query))
        return result(scores, _postings=postings)


def _input_fault(query: object, method: str, limit: object) -> str | None:
    """The limits are documented. The API's wording for them is not, so this is ours."""
    noun, longest = ("Pattern", MAX_PATTERN_LENGTH) if method == "regex" else ("Query", MAX_QUERY_LENGTH)
    if not isinstance(query, str):
        return f"{noun} must be a string, not {type(query).__name__}"
    if len(query) > longest:
        return f"{noun} too long: exceeds {longest} characters"
    if not isinstance(limit, int) or not 1 <= limit <= MAX_RESULTS:
        return f"limit must be a whole number from 1 to {MAX_RESULTS:,}, not {limit!r}"
    return None
