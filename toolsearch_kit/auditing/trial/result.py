"""What the tasks of a trial show together."""

from collections import Counter
from collections.abc import Callable
from dataclasses import asdict, dataclass
from itertools import combinations
from math import comb, sqrt
from statistics import fmean, median
from typing import Any

from toolsearch_kit.api.wire import plain
from toolsearch_kit.auditing.trial.judging import OUTCOMES, Attempt
from toolsearch_kit.auditing.trial.setups import SEARCHES
from toolsearch_kit.base.render.html import Figure, View, dollars, number, percent, plural
from toolsearch_kit.base.render.terminal import printable
from toolsearch_kit.base.tool import JSON

Z, CHANCE = 1.96, 0.05  # a 95% interval, and the test that goes with it


def interval(right: int, tasks: int) -> tuple[float, float]:
    """Wilson's 95% interval for a share."""
    middle, spread = right + Z**2 / 2, Z * sqrt(right * (tasks - right) / tasks + Z**2 / 4)
    return max((middle - spread) / (tasks + Z**2), 0), min((middle + spread) / (tasks + Z**2), 1)


def by_chance(wins: int, losses: int) -> float:
    """How often two equal set-ups would split their disagreements this unevenly: McNemar's exact test."""
    as_uneven = sum(comb(wins + losses, n) for n in range(min(wins, losses) + 1))
    return min(2 * as_uneven / (1 << wins + losses), 1)


@dataclass(frozen=True, repr=False)
class Trial(View):
    """The tasks that were put to all three set-ups. The dollars also cover a task that was cut short."""

    template = "auditing/trial/result.html"

    model: str
    tasks: int
    simulated: bool
    notes: tuple[str, ...]
    _rows: tuple[dict[str, Attempt], ...]
    _spent: dict[str, float]

    @property
    def complete(self) -> bool:
        """Whether every task was put, and none failed."""
        return len(self._rows) == self.tasks and all(each.outcome != "failed" for _, each in self.misses)

    @property
    def misses(self) -> list[tuple[str, Attempt]]:
        return [(name, each) for row in self._rows for name, each in row.items() if each.outcome != "right"]

    def _compared(self) -> dict[str, list[Attempt]]:
        """The attempts to compare: of each set-up that got any answer, on the tasks that none failed."""
        names = [name for name in SEARCHES if any(row[name].outcome != "failed" for row in self._rows)]
        rows = [row for row in self._rows if all(row[name].outcome != "failed" for name in names)]
        return {name: [row[name] for row in rows] for name in names if rows}

    def _setup(self, name: str) -> JSON:
        counts = Counter(row[name].outcome for row in self._rows)
        compared = self._compared().get(name, [])
        right = sum(each.outcome == "right" for each in compared)
        return {
            **{outcome: counts[outcome] for outcome in OUTCOMES},
            "dollars": self._spent[name],
            "seconds": sum(row[name].seconds for row in self._rows),
            "compared": len(compared),
            "share": right / len(compared) if compared else None,
            "interval": list(interval(right, len(compared))) if compared else None,
            "dollars_a_task": fmean(each.dollars for each in compared) if compared else None,
            "median_seconds": median(each.seconds for each in compared) if compared else None,
        }

    def _differences(self) -> list[JSON]:
        differences = []
        for (first, ours), (second, theirs) in combinations(self._compared().items(), 2):
            pairs = Counter(
                (a.outcome == "right", b.outcome == "right") for a, b in zip(ours, theirs, strict=True)
            )
            wins, losses = pairs[True, False], pairs[False, True]
            better = (first if wins > losses else second) if by_chance(wins, losses) < CHANCE else None
            differences.append({"only_right": {first: wins, second: losses}, "better": better})
        return differences

    def to_dict(self) -> JSON:
        """The result as plain data."""
        return {
            "model": self.model,
            "simulated": self.simulated,
            "tasks": self.tasks,
            "complete": self.complete,
            "setups": {name: self._setup(name) for name in SEARCHES},
            "differences": self._differences(),
            "misses": plain([{"setup": name, **asdict(attempt)} for name, attempt in self.misses]),
            "notes": list(self.notes),
        }

    @property
    def basis(self) -> str:
        if self.simulated:
            return "Simulated: the emulator played the model, so this shows nothing about Claude."
        return f"Measured on {self.model}, at list prices." if self._compared() else "No task was answered."

    def table(self) -> list[list[str]]:
        """A row of headings, then one row for each figure, with a column for each set-up."""
        setups = [self._setup(name) for name in SEARCHES]

        def row(label: str, key: str, show: Callable[[Any], str]) -> list[str]:
            return [label, *(Figure("-" if each[key] is None else show(each[key])) for each in setups)]

        compared = plural(max(each["compared"] for each in setups), "task")
        return [
            ["", *SEARCHES],
            row(f"Share right, of {compared}", "share", percent),
            row("95% interval", "interval", lambda ends: " to ".join(map(percent, ends))),
            *(row(outcome.replace("_", " ").capitalize(), outcome, number) for outcome in OUTCOMES),
            row("Dollars in all", "dollars", dollars),
            row("Dollars a task", "dollars_a_task", dollars),
            *([] if self.simulated else [row("Seconds a task (median)", "median_seconds", "{:.1f}".format)]),
        ]

    def conclusions(self) -> list[str]:
        sentences = []
        for difference in self._differences():
            (first, wins), (second, losses) = difference["only_right"].items()
            split = f"{plural(wins, 'task')} went right only with {first}, and {losses:,} only with {second}."
            if better := difference["better"]:
                sentences.append(f"{split} So {better} did better, by more than chance explains.")
            elif wins or losses:
                sentences.append(f"{split} This difference is too small to mean anything.")
            else:
                sentences.append(f"The same tasks went right with {first} and with {second}.")
        if any(attempt.outcome == "failed" for _, attempt in self.misses):
            sentences.append("Failed tasks show no choice of tool, so the shares leave them out.")
        return sentences

    def __str__(self) -> str:
        table = [f"{label:<28}" + "".join(f"{cell:>14}" for cell in cells) for label, *cells in self.table()]
        misses = [
            line
            for name, miss in self.misses
            for line in (
                f"{name}, {miss.outcome.replace('_', ' ')}: {miss.task}",
                f"    Expected {' or '.join(miss.expected)}. {miss.story}",
            )
        ]
        # The figures come last, where a long list of misses cannot push them off the screen.
        parts = [misses, [self.basis, *table], [*self.conclusions(), *self.notes]]
        return "\n\n".join("\n".join(map(printable, lines)) for lines in parts if lines)

    def __repr__(self) -> str:
        right = ", ".join(f"{name} {self._setup(name)['right']:,}" for name in SEARCHES)
        kind = "Simulated trial" if self.simulated else "Trial"
        return f"<{kind} of {plural(len(self._rows), 'task')}, right: {right}>"
