"""The closing quiz, one question at a time."""

import ipywidgets
from markupsafe import Markup

from toolsearch_kit.base.render.html import Macros, frame
from toolsearch_kit.course.lessons.quiz import ALL, Question, questions_on
from toolsearch_kit.course.lessons.syllabus import ROUTES
from toolsearch_kit.widgets import controls
from toolsearch_kit.widgets.linked_html import LinkedHTML
from toolsearch_kit.widgets.panel import Panel

HTML = Macros("widgets/quiz.html")
PREDICT = Macros("widgets/predict.html")


class Quiz(Panel):
    """The first choice counts. At the end it lists what to study again."""

    view_class = LinkedHTML

    def __init__(self) -> None:
        self.answers: dict[Question, str] = {}  # to the questions that have been left behind, on any route
        self.route = controls.toggles("Route", [("Everything", ALL), *zip(ROUTES, ROUTES, strict=True)])
        self.on_change(self.route, self._ask)
        self.asking = ipywidgets.HTML()
        self.choice = controls.choices(())
        self.next = self.button("Next", self._next, primary=True)
        self._ask()
        buttons = controls.row(self.next, self.button("Start again", self._restart))
        super().__init__(
            "Closing quiz", [self.route, self.asking, self.choice], watch=[self.choice], below=[buttons]
        )

    @property
    def questions(self) -> tuple[Question, ...]:
        return questions_on(self.route.value)

    @property
    def _question(self) -> Question | None:
        """The route's first question that has no answer yet."""
        return next((each for each in self.questions if each not in self.answers), None)

    def draw(self) -> Markup:
        self.choice.disabled = self.choice.value is not None
        self.next.disabled = self.choice.value is None
        if question := self._question:
            return PREDICT.reply(question.prediction, self.choice.value)
        missed = [each for each in self.questions if self.answers[each] != each.prediction.answer]
        return HTML.score(missed, len(self.questions))

    def preview(self) -> Markup:
        return HTML.question(0, self.questions) + PREDICT.preview(self.questions[0].prediction.choices)

    def _ask(self) -> None:
        asked, questions = self._question, self.questions
        self.asking.value = frame(HTML.question(questions.index(asked), questions)) if asked else ""
        self.choice.value = None
        self.choice.options = controls.plain(asked.prediction.choices) if asked else ()
        self.choice.value = None

    def _next(self) -> None:
        # A quick second click can arrive before the button is disabled.
        if (question := self._question) and self.choice.value is not None:
            self.answers[question] = self.choice.value
            self._ask()

    def _restart(self) -> None:
        self.answers.clear()
        self._ask()
