"""Regex search: `re.search(pattern, field, re.IGNORECASE)` on every field, under one deadline."""

import re
from collections import defaultdict
from collections.abc import Sequence
from time import monotonic
from typing import Any

import numpy as np

from toolsearch_kit.base.browser import IN_BROWSER, interrupt_after
from toolsearch_kit.base.tool import Tool
from toolsearch_kit.tools.search.dialect import PLAIN_I, REPEATS, TooLargeError, parse, respell
from toolsearch_kit.tools.search.result import Scores, SearchError, Spans

DEADLINE_SECONDS = 2.0  # the API has a deadline too, but does not say how long


class RegexIndex:
    """An index from each field's text to the tools that have it, so that a shared text is scanned once."""

    def __init__(self, tools: Sequence[Tool]) -> None:
        self._size = len(tools)
        self._holders: dict[str, list[int]] = defaultdict(list)
        for position, tool in enumerate(tools):
            for field in tool.fields:
                self._holders[field.text].append(position)
        self._texts = [(text, _folded(text)) for text in self._holders]

    def scan(self, pattern: str) -> Spans | SearchError:
        """Where `pattern` matches, or why it could not be run."""
        try:
            tree = parse(pattern)
            likely = {text for needle in needles(tree) for text, folded in self._texts if needle in folded}
            return _match(pattern, tree, likely, DEADLINE_SECONDS)
        except (re.error, OverflowError, ValueError) as error:
            return SearchError("invalid_tool_input", f"Invalid regular expression pattern: {error}")
        except TooLargeError:
            return SearchError("execution_time_exceeded", "The pattern's repeats are too large to run")
        except (TimeoutError, MemoryError):
            return SearchError("execution_time_exceeded", "The pattern took too long, and was stopped")

    def scores(self, spans: Spans) -> Scores:
        """A score of 1 for each tool that has one of the texts that matched."""
        scores = np.zeros(self._size)
        scores[[position for text in spans for position in self._holders[text]]] = 1
        return scores


def matches(pattern: str, text: str, *, seconds: float) -> bool:
    """Whether `pattern` matches, with case. One that is invalid or takes too long matches nothing."""
    try:
        return bool(_match(pattern, parse(pattern, re.NOFLAG), {text}, seconds))
    except (re.error, OverflowError, ValueError, RecursionError, TooLargeError, TimeoutError, MemoryError):
        return False


def _match(pattern: str, tree: Any, texts: set[str], seconds: float) -> Spans:
    if IN_BROWSER:
        return _match_with_re(re.compile(pattern, tree.state.flags), texts, seconds)
    return _match_with_regex(tree, texts, seconds)


def _match_with_regex(tree: Any, texts: set[str], seconds: float) -> Spans:
    """The `regex` package takes a timeout, in any thread and on any system."""
    import regex

    deadline, spans = monotonic() + seconds, {}
    try:
        compiled = regex.compile(respell(tree), regex.VERSION0, cache_pattern=False)
    except regex.error as error:
        raise re.error(str(error)) from None
    for text in texts:
        left = deadline - monotonic()
        if left <= 0:  # `regex` takes a negative timeout for none
            raise TimeoutError
        if match := compiled.search(text if text.isascii() else text.translate(PLAIN_I), timeout=left):
            spans[text] = match.span()
    return spans


def _match_with_re(compiled: re.Pattern[str], texts: set[str], seconds: float) -> Spans:
    """A browser has no `regex` package, but there `re` itself can be interrupted."""
    try:
        with interrupt_after(seconds):
            return {text: match.span() for text in texts if (match := compiled.search(text))}
    except KeyboardInterrupt:
        raise TimeoutError from None


def needles(tree: Any) -> set[str]:
    """Find some lower-case strings, of which every match must contain one. If none is certain, give {""}.

    A text with none of them can be skipped. That matters for a pattern such as `.*a.*|.*b.*`, which would
    otherwise be tried from each character of the text.
    """
    options, run = [{""}], ""
    for operator, value in tree:
        run = run + chr(value) if str(operator) == "LITERAL" else ""
        match str(operator):
            case "LITERAL":
                options.append({_folded(run)})
            case "BRANCH":
                options.append(set().union(*map(needles, value[1])))
            case "SUBPATTERN":
                options.append(needles(value[-1]))
            case repeat if repeat in REPEATS and value[0] > 0:
                options.append(needles(value[-1]))
    # Any of the options would be right. The one with the longest strings skips the most texts.
    return max(options, key=lambda option: min(map(len, option)))


def _folded(text: str) -> str:
    return text.lower() if text.isascii() else text.translate(PLAIN_I).casefold()
