"""The exercise engine: a check with four outcomes, stepped hints and an explained solution."""

import os
import pprint
import re
import textwrap
from collections.abc import Callable
from dataclasses import dataclass, field, replace
from typing import Any, Literal

from toolsearch_kit.base.render.html import View
from toolsearch_kit.course.exercises.deadline import Runaway, run_bounded
from toolsearch_kit.course.exercises.learner_code import (
    blank_lines,
    has_blank,
    is_starter,
    their_arguments,
    their_line,
    unmet_signature,
)
from toolsearch_kit.course.workspace import progress

Judge = Callable[[Any], None]
UNSHOWN: Any = object()
SOLUTION_FILE = "<solution>"


class Wrong(Exception):
    """What a judge raises: the likely misconception, with the input, their result and the expected one."""

    def __init__(
        self,
        message: str,
        *,
        given: Any = UNSHOWN,
        yours: Any = UNSHOWN,
        expected: Any = UNSHOWN,
        api: str = "",
        sdk: str = "",
    ) -> None:
        super().__init__(message)
        values = {"Given": given, "Yours": yours, "Expected": expected}
        self.details = {label: _brief(value) for label, value in values.items() if value is not UNSHOWN}
        self.details |= {
            label: text for label, text in (("The API says", api), ("The SDK says", sdk)) if text
        }


def _brief(value: Any, limit: int = 700) -> str:
    text = pprint.pformat(value, width=80, compact=True, sort_dicts=False)
    return text if len(text) <= limit else text[:limit] + " …"


@dataclass(frozen=True)
class Feedback(View):
    """What a check found."""

    template = "course/exercises/feedback.html"

    exercise: str
    outcome: Literal["not tried", "wrong", "crashed", "right"]
    message: str = field(repr=False)
    details: dict[str, str] = field(default_factory=dict, repr=False)


@dataclass(frozen=True, repr=False)
class Help(View):
    """Hints, or a solution's code with its reason."""

    template = "course/exercises/help.html"

    title: str
    paragraphs: tuple[str, ...]
    code: str = ""

    def __repr__(self) -> str:
        return "\n".join((self.title, *self.paragraphs, self.code)).strip()


@dataclass(eq=False, repr=False)
class Exercise:
    """A task in a lesson. Its judge raises Wrong for an answer that does not behave as it should."""

    name: str
    judge: Judge
    expects: type | None  # None for a function
    hints: tuple[str, ...]
    code: str
    why: str
    slips: dict[str, str]
    hints_shown: int = 0

    def __repr__(self) -> str:
        return f"<Exercise {self.name}: call .check(answer), .hint() or .solution()>"

    def check(self, answer: Any = ...) -> Feedback:
        """Judge `answer`. With TOOLSEARCH_KIT_STRICT=1, anything but a right answer raises."""
        feedback = self._feedback(answer)
        if feedback.outcome == "right":
            progress.solved(self.name)
        elif os.environ.get("TOOLSEARCH_KIT_STRICT") == "1":
            raise AssertionError(
                f"{self.name}: {feedback.outcome}. {feedback.message} {feedback.details or ''}"
            )
        return feedback

    def hint(self, answer: Any = None, /) -> Help:
        """One more hint at each call. An answer left between the brackets does no harm."""
        self.hints_shown = min(self.hints_shown + 1, len(self.hints))
        more = (
            "Run this cell again for the next hint."
            if self.hints_shown < len(self.hints)
            else "That was the last hint. `.solution()` shows the answer."
        )
        return Help(f"Hint {self.hints_shown} of {len(self.hints)}", (*self.hints[: self.hints_shown], more))

    def solution(self, answer: Any = None, /) -> Help:
        """Code to paste over the starter, and why it works."""
        return Help("Solution", (self.why,), self.code)

    def or_solution(self, function: Any, /) -> Any:
        """`function` if it is right, and otherwise the solution, so that the lesson can go on. Says which."""
        name = re.findall(r"^def (\w+)", self.code, re.MULTILINE)[-1]
        if function.__code__.co_filename != SOLUTION_FILE and self._feedback(function).outcome == "right":
            print(f"{name} is yours.")
            return function
        print(f"{name} is ours, until yours is right.")
        exec(compile(self.code, SOLUTION_FILE, "exec"), function.__globals__)
        return function.__globals__[name]

    def _feedback(self, answer: Any) -> Feedback:
        not_tried = Feedback(
            self.name, "not tried", "Replace each `...` with your code, then run the cell again."
        )
        try:
            if has_blank(answer):
                return not_tried
        except RecursionError:
            return Feedback(self.name, "wrong", "Your answer contains itself.")
        blanks = blank_lines(answer)
        if blanks and is_starter(answer, self.name):
            return not_tried
        feedback = self._judged(answer)
        if not blanks or feedback.outcome == "right":
            return feedback
        reminder = f"Line {blanks[0]} of the cell still has a `...` in it."
        if "ellipsis" in str(feedback.details).lower():  # Python's name for `...`, which is then the fault
            return replace(not_tried, message=f"{reminder} {not_tried.message}")
        return replace(feedback, message=f"{feedback.message} {reminder}".strip())

    def _judged(self, answer: Any) -> Feedback:
        try:
            self._check_kind(answer)
            run_bounded(lambda: self.judge(answer))
        except Wrong as wrong:
            return Feedback(self.name, "wrong", str(wrong), wrong.details)
        except Runaway as runaway:
            return Feedback(self.name, "wrong", str(runaway))
        except (Exception, SystemExit) as error:
            return self._crashed(error)
        return Feedback(self.name, "right", self.why)

    def _crashed(self, error: BaseException) -> Feedback:
        line, text = their_line(error), f"{type(error).__name__}: {error}"[:700]
        if not line:
            message = "The check could not use your answer. Compare its result with the task."
            return Feedback(self.name, "wrong", message, {"Error": text})
        details = {"At": line, "Error": text}
        for pattern, misconception in self.slips.items():
            if re.search(pattern, text):
                return Feedback(self.name, "wrong", misconception, details)
        if given := [f"{name} = {_brief(value, 160)}" for name, value in their_arguments(error).items()]:
            details["Given"] = "\n".join(given)
        return Feedback(self.name, "crashed", "", details)

    def _check_kind(self, answer: Any) -> None:
        if self.expects is None:
            if not callable(answer):
                raise Wrong("Pass the function itself to `check`, with no `()` after its name.", yours=answer)
            if signature := unmet_signature(answer, self.code):
                raise Wrong(f"The check calls `{signature}`. Give your function those parameters.")
        elif not isinstance(answer, self.expects):
            wanted, given = self.expects.__name__, type(answer).__name__
            raise Wrong(f"The answer should be of type `{wanted}`, not `{given}`.", yours=answer)


def exercise(
    *,
    expects: type | None = None,
    hints: tuple[str, ...],
    solution: str,
    why: str,
    slips: dict[str, str] | None = None,
) -> Callable[[Judge], Exercise]:
    """Make a judge into an exercise of the same name. Leave `expects` out if the answer is a function.

    `slips` maps a pattern in Python's error to the likely misconception. The first that matches is shown.
    """
    code = textwrap.dedent(solution).strip()
    return lambda judge: Exercise(judge.__name__, judge, expects, hints, code, why, slips or {})
