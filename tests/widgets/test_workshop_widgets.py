import toolsearch_kit as tk
from tests.learner import click, control, shown, words
from toolsearch_kit.course.lessons.quiz import QUESTIONS


def answer(quiz, question, *, right):
    choices = question.prediction.choices
    quiz.choice.value = next(each for each in choices if (each == question.prediction.answer) == right)


def test_the_quiz_ends_on_what_was_missed():
    quiz = tk.widgets.Quiz()
    for number, question in enumerate(QUESTIONS, 1):
        assert f"{number} of 14" in words(quiz.asking.value)
        assert (shown(quiz), quiz.next.disabled) == ("", True)
        answer(quiz, question, right=number != 5)
        assert quiz.choice.disabled
        click(quiz, "Next")
        click(quiz, "Next")  # a double click skips nothing
    assert "13 of 14" in shown(quiz)
    assert QUESTIONS[4].correction.startswith("The answer is “It may fall or rise”. Cached definitions")
    assert QUESTIONS[4].correction + " 05 · Cost and caching" in shown(quiz)
    control(quiz, "Route").value = "Claude Code"
    control(quiz, "Route").value = ""
    assert "13 of 14" in shown(quiz)  # another route loses no answer
    click(quiz, "Start again")
    assert "1 of 14" in words(quiz.asking.value)
    control(quiz, "Route").value = "Claude Code"
    assert "1 of 5" in words(quiz.asking.value)


def test_no_one_position_passes_the_quiz():
    positions = [list(each.prediction.choices).index(each.prediction.answer) for each in QUESTIONS]
    assert max(map(positions.count, range(3))) <= len(QUESTIONS) / 2
