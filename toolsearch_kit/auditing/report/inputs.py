"""The inputs of an estimate: what each is called, how far it may plausibly vary, and how to measure it."""

import re
from collections.abc import Sequence
from typing import Any, NamedTuple

from toolsearch_kit.base.render.html import Figure

FROM_LOGS = "To measure it, audit your logs."
FROM_A_TRIAL = "To measure it, audit the logs of some conversations with search on."
FROM_DEFINITIONS = "To measure it, give the audit your tools' definitions."


class Dial(NamedTuple):
    """One input. In `phrase`, the braces stand for a value."""

    label: str
    plausible: Sequence[float] = ()
    phrase: str = ""
    measure: str = FROM_LOGS
    share: bool = False

    def shown(self, value: float | str) -> str:
        """To the precision that a reader needs: 1.7, 12, 20,000, 40%."""
        if isinstance(value, str) or self.share:
            return Figure(value if isinstance(value, str) else f"{value:.0%}")
        return Figure(f"{value:,.0f}" if value >= 10 else f"{round(value, 1):g}")

    def condition(self, bound: str, value: float) -> str:
        """Such as "a conversation has at least 3 turns". `bound` is "at least" or "at most"."""
        amount = f"{bound} {self.shown(value)}"
        amount = "no" if amount == "at most 0" else amount
        text = self.phrase.format(f"{amount} of" if self.share else amount)
        return re.sub(r"\b1 ((?:tool call|turn|tool)(?=s)|search(?=es))e?s", r"1 \1", text)


class Input(NamedTuple):
    key: str
    value: Any
    basis: str

    @property
    def label(self) -> str:
        return DIALS[self.key].label

    @property
    def text(self) -> str:
        return DIALS[self.key].shown(self.value)


# The keys are Workload's fields, except the last three. An assumed input is varied over its range.
DIALS = {
    "conversations": Dial("Conversations in a month"),
    "turns": Dial("Turns in a conversation", range(1, 21), "a conversation has {} turns"),
    "calls_per_turn": Dial("Tool calls in a turn", range(1, 11), "a turn has {} tool calls"),
    "searches": Dial(
        "Searches in a conversation", range(1, 9), "a conversation needs {} searches", FROM_A_TRIAL
    ),
    "found": Dial("Tools that a search finds", range(1, 11), "a search finds {} tools", FROM_A_TRIAL),
    "shared_cache": Dial(
        "Conversations that start with a warm cache",
        [tenths / 10 for tenths in range(11)],
        "{} conversations start with a warm cache",
        "To measure it, audit your logs, or see how many first requests read from the cache.",
        share=True,
    ),
    "pause_minutes": Dial("Minutes between turns", range(31), "turns are {} minutes apart"),
    "cache_ttl": Dial("Cache lifetime"),
    "system_tokens": Dial(
        "Tokens in the system prompt", range(0, 40_001, 1_000), "the system prompt has {} tokens"
    ),
    "question_tokens": Dial("Tokens in a question"),
    "result_tokens": Dial(
        "Tokens in a tool's result", range(100, 5_001, 100), "a tool's result has {} tokens"
    ),
    "reply_tokens": Dial("Tokens in a reply"),
    "call_tokens": Dial("Tokens in a call"),
    "search_tokens": Dial("Tokens in a search"),
    "thinking_tokens": Dial(
        "Tokens of thinking before each step", range(0, 501, 50), "Claude thinks for {} tokens at each step"
    ),
    "tool_tokens": Dial(
        "Tokens in a definition that was not given",
        range(150, 1_501, 10),
        "the definitions that were not given average {} tokens",
        FROM_DEFINITIONS,
    ),
    "token_share": Dial(
        "Real tokens as a share of the estimate, outside English",
        [twentieths / 20 for twentieths in range(1, 21)],
        "the definitions take {} the estimated tokens",
        "To measure it, audit with --live.",
        share=True,
    ),
    "built_in_tokens": Dial(
        "Tokens of built-in tools that search defers",
        range(0, 30_001, 1_000),
        "the built-in tools that search defers take {} tokens",
        "To measure it, audit recent logs, or compare /context with search off and on.",
    ),
}
