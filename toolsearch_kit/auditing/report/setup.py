"""The small values that pass through an audit: a way to run the tools, its bill, and what to change."""

from collections.abc import Mapping, Set
from typing import NamedTuple

Servers = Mapping[str, Set[str]]  # each server's tools

ON, REGEX, OFF = "on", "regex", "off"  # what a team can choose. ON is with BM25, or with a client's search.
LEAST_GAP = 0.05  # between the two bills. A smaller one is a close call.


class Setup(NamedTuple):
    """Search on or off, and what else differs from today. Tools are named as in the scenario."""

    search: bool
    load: frozenset[str] = frozenset()  # deferred today, and to be kept loaded
    defer: frozenset[str] = frozenset()  # loaded today, and to be deferred
    gone: frozenset[str] = frozenset()
    slim: bool = False

    def keeps_loaded(self, loaded_today: frozenset[str]) -> frozenset[str]:
        return (loaded_today | self.load) - self.defer - self.gone


class Plan(NamedTuple):
    """What to change from today. `search` is None where that setting stays as it is."""

    search: bool | None = None
    load: frozenset[str] = frozenset()
    defer: frozenset[str] = frozenset()
    variant: str = "bm25"  # or "regex"


class Block(NamedTuple):
    """A text to paste. It is `folded` away if it is an alternative, or is long."""

    title: str
    text: str
    folded: bool = False


class Bill(NamedTuple):
    """`fits` is false if the context window cannot hold the conversation."""

    dollars: float
    fits: bool = True
    luck: float = 0  # the dollars saved only because the loaded tools were chosen on these very requests

    @property
    def expected(self) -> float:
        """The dollars for new conversations of the same kind and number."""
        return self.dollars + self.luck


def clearly_cheaper(loaded: Bill, search: Bill, avoidable: float) -> str:
    """The cheaper way, or "" in a close call. The `avoidable` part of the bill with search does not count."""
    saving = loaded.dollars - search.expected + avoidable
    if abs(saving) <= LEAST_GAP * max(loaded.dollars, search.dollars):
        return ""
    return "Search" if saving > 0 else "Loading everything"


class Doubt(NamedTuple):
    """A reason why the verdict is not sure. If it is an assumed `input`, the verdict changes at `value`."""

    text: str
    input: str = ""
    value: float = 0
