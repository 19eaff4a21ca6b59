import pytest

import toolsearch_kit as tk
from tests.learner import everything, shown, words
from toolsearch_kit.course.exercises.prediction import Prediction


@pytest.mark.parametrize("name", everything(Prediction))
def test_nothing_shows_the_answer_before_a_choice(name):
    predict = tk.widgets.Predict(name)
    assert (predict.choice.value, shown(predict)) == (None, "")
    replies = [reply.replace("`", "") for reply in predict.prediction.choices.values()]
    assert not [reply for reply in replies if reply in words(predict.preview())]


def test_the_next_text_is_blurred_until_a_choice():
    predict = tk.widgets.Predict("who_writes_the_query")
    assert 'class="tk-veil"' in predict.view.value
    rule = next(line for line in predict.view.value.splitlines() if ".jp-Cell:has(.tk-veil)+.jp-Cell" in line)
    assert "color:transparent" in rule
    predict.choice.index = 0
    assert "tk-veil" not in predict.view.value
