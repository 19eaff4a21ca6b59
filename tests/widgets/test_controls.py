import pytest

from tests.learner import click, marked, words
from toolsearch_kit.widgets import controls
from toolsearch_kit.widgets.number_box import NumberBox


@pytest.mark.parametrize(
    ("kind", "typed", "value"),
    [
        *[("whole", text, 12_000) for text in ("12,000", "12 000", "12\u202f000", "12k", " 12 K", "12'000")],
        ("whole", "\uff11\uff12", 12),
        ("whole", "1.1M", 1_100_000),
        ("decimal", ".5", 0.5),
        ("decimal", "1,200.25", 1200.25),
        ("percent", "50%", 0.5),
        ("percent", "50", 0.5),
        ("percent", "0.5 %", 0.005),
    ],
)
def test_a_number_is_taken_as_people_type_it(kind, typed, value):
    number = NumberBox("Size", 7, kind=kind, slider=10)
    number.box.value = typed
    assert (number.value, type(number.value)) == (value, type(value))
    assert (number.box.value, number.slider.value, number.problem.value) == (typed, round(value), "")


@pytest.mark.parametrize(
    ("kind", "typed", "why"),
    [
        *[("whole", text, "such as 20") for text in ("", "many", "1,5", "0,500", "50%", "nan")],
        ("whole", "2.5", "a whole number"),
        ("whole", "12.000", "Type 12 or 12,000"),
        ("whole", "-3", "from 0 to 100"),
        ("whole", "9" * 400, "from 0 to 100"),
        ("percent", "0.5", "Type 0.5% or 50%"),
    ],
)
def test_other_text_changes_nothing_and_says_why(kind, typed, why):
    number = NumberBox("Size", 1, kind=kind, high=100)
    number.box.value = typed
    assert number.value == 1
    assert why in words(number.problem.value)
    assert "still 1" in words(number.problem.value)
    number.value = 2
    assert (number.box.value[0], number.problem.value) == ("2", "")


def test_the_text_and_the_slider_follow_each_other_and_the_value():
    number = NumberBox("Size", None, slider=2_000, placeholder="unknown")
    number.slider.value = 1_500
    assert (number.value, number.box.value) == (1_500, "1,500")
    number.value = 9_000
    assert (number.slider.value, number.box.value) == (9_000, "9,000")
    number.box.value = ""
    assert number.value is None


def test_a_slider_that_the_browser_sends_back_leaves_the_value():
    number = NumberBox("Turns", 3.46, low=1, kind="decimal", slider=40)
    number.slider.value = 3.0000000000000004
    assert number.value == 3.46


def test_an_example_is_marked_while_it_is_in_the_box():
    box = controls.text("Query", "rain")
    row = controls.Examples(box, ["rain", "snow"])
    assert marked(row) == ["rain"]
    click(row, "snow")
    assert marked(row) == ["snow"]
    box.value = "snowy"
    assert marked(row) == []
