"""BM25, which ranks tools by the words that they share with a query.

A tool scores more for a term that few tools have, for having it often, and for being short.
The formula and its statistics are rank-bm25's. That library visits every tool for each query, while this
index works out the scores once, and a query only adds them up.

Anthropic has not published its ranking. This one finds the same kind of tool, but not in the same order.
"""

import math
from collections import defaultdict
from collections.abc import Iterable, Sequence
from heapq import nlargest

import numpy as np
from rank_bm25 import BM25Okapi

from toolsearch_kit.base.tool import Tool
from toolsearch_kit.tools.search.result import Postings, Scores
from toolsearch_kit.tools.search.text import terms

NAME_WEIGHT = 3  # a word in the name counts as this many words elsewhere
COMMON_TERMS = 400  # how many terms get a whole row of scores, which is quicker to add than a long list
NOWHERE = Postings(np.array([], dtype=int), np.array([]))


class Okapi(BM25Okapi):
    """BM25Okapi with Lucene's formula for a term's rarity (its IDF), which is always above 0.

    The library's own formula gives 0 to a term that half the tools have, and can go below 0.
    """

    def _calc_idf(self, nd: dict[str, int]) -> None:
        # `nd` says how many tools have each term.
        self.idf = {term: math.log(1 + (self.corpus_size - n + 0.5) / (n + 0.5)) for term, n in nd.items()}


def tool_terms(tool: Tool) -> list[str]:
    """A tool as a BM25 document: the terms of every field, with those of the name repeated."""
    return terms(" ".join([tool.name] * (NAME_WEIGHT - 1) + [field.text for field in tool.fields]))


class BM25Index:
    """An index from each term to its postings: the tools that have the term, and what it scores in each."""

    def __init__(self, tools: Sequence[Tool]) -> None:
        self._size = len(tools)
        # 1. Turn each tool into a list of terms.
        documents = [tool_terms(tool) for tool in tools]
        # 2. Count the terms, and work out what each one scores in each tool.
        self._postings = _postings(Okapi(documents)) if any(documents) else {}
        # Only for speed: keep the scores of the commonest terms as whole rows, with 0 for the other tools.
        common = nlargest(COMMON_TERMS, self._postings, key=lambda term: len(self._postings[term].positions))
        self._rows = {term: np.bincount(*self._postings[term], self._size) for term in common}

    def scores(self, query: str) -> Scores:
        """Every tool's score, in catalog order. A term counts once, however often the query repeats it."""
        return self.get_scores(dict.fromkeys(terms(query)))

    def get_scores(self, query_terms: Iterable[str]) -> Scores:
        """Every tool's score for these terms, as rank-bm25's method of the same name gives it."""
        # 3. A tool's score is the sum of what each term of the query scores in it.
        totals = np.zeros(self._size)
        for term in query_terms:
            if term in self._rows:
                totals += self._rows[term]
            elif term in self._postings:
                np.add.at(totals, *self._postings[term])
        return totals

    def postings(self, term: str) -> Postings:
        """The tools that have this term. The fewer, the more it is worth."""
        return self._postings.get(term, NOWHERE)


def _postings(model: Okapi) -> dict[str, Postings]:
    """For each term, the positions of the tools that have it, and its score in each of them."""
    # Note which tools have each term, and how many times.
    holders, counts = defaultdict(list), defaultdict(list)
    for position, frequencies in enumerate(model.doc_freqs):
        for term, count in frequencies.items():
            holders[term].append(position)
            counts[term].append(count)

    # A tool that is longer than the average needs more repeats for the same score. `b` says how much more.
    relative_length = np.array(model.doc_len) / model.avgdl
    damping = model.k1 * (1 - model.b + model.b * relative_length)

    postings = {}
    for term, idf in model.idf.items():
        positions, frequency = np.array(holders[term]), np.array(counts[term])
        # Each repeat adds less than the one before, and the total never reaches k1 + 1.
        saturated = frequency * (model.k1 + 1) / (frequency + damping[positions])
        # A rare term is worth more than a common one.
        postings[term] = Postings(positions, idf * saturated)
    return postings
