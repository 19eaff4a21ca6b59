"""A question that the learner answers before trying the thing."""

from collections.abc import Mapping

TICK = "✓ "


class Prediction:
    """`choices` maps each option to what the learner who picks it is told.

    Start the right option with a tick, as in "✓ Nothing". It becomes `answer`, and the tick is never shown.
    """

    def __init__(self, question: str, choices: Mapping[str, str]) -> None:
        self.question = question
        self.choices = {option.removeprefix(TICK): reply for option, reply in choices.items()}
        (self.answer,) = (option.removeprefix(TICK) for option in choices if option.startswith(TICK))
