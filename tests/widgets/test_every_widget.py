"""What holds for every public widget."""

import inspect

import ipywidgets
import pytest

import toolsearch_kit as tk
from tests.learner import click, control, descendants, shown
from toolsearch_kit.widgets.catalog_picker import CatalogPicker

NAMES = [name for name in tk.widgets.__all__ if name != "Predict"]
ON_A_CATALOG = [
    name for name in NAMES if "catalog" in inspect.signature(getattr(tk.widgets, name)).parameters
]
MARKUP = '<img src=x onerror="alert(1)"> **$a$**'


@pytest.mark.parametrize("name", NAMES)
def test_it_opens_without_an_error_and_its_snapshot_is_stable(name):
    first, second = (getattr(tk.widgets, name)()._repr_mimebundle_() for _ in range(2))
    assert "a preview: run the cell" in first["text/html"]
    assert (first["text/html"], first["text/plain"]) == (second["text/html"], second["text/plain"])


@pytest.mark.parametrize("name", ON_A_CATALOG)
def test_it_offers_mine_and_shows_a_users_markup_as_text(name):
    schema = {"type": "object", "properties": {MARKUP: {"type": "string", "description": MARKUP}}}
    tools = [
        {"name": f"{MARKUP}{n}", "description": f"weather {MARKUP}", "input_schema": schema} for n in "ab"
    ]
    tk.save_mine(tk.load_catalog(tools).namespace(MARKUP))
    panel = getattr(tk.widgets, name)()
    [picker] = (each for each in descendants(panel) if isinstance(each, CatalogPicker))
    picker.choice.value = "Sample"
    before = shown(panel)
    picker.choice.value = "Mine"
    assert shown(panel) != before
    views = [each.value for each in descendants(panel) if isinstance(each, ipywidgets.HTML)]
    assert "<img src=x" not in "".join(views)


@pytest.mark.parametrize(
    ("name", "example"),
    [("RegexSearch", "fire.*kiln"), ("BM25Search", "fire kiln"), ("ExpansionStepper", "Heat the pots")],
)
def test_examples_come_from_the_catalog_in_use(name, example):
    tool = {"name": "fire_kiln", "description": "Heat the pots. Slowly.", "input_schema": {"type": "object"}}
    panel = getattr(tk.widgets, name)(tk.load_catalog([tool]))
    click(panel, example)
    if name == "ExpansionStepper":
        control(panel, "Step").value = 6
    assert "fire_kiln" in shown(panel)


def test_examples_without_spaces_keep_a_button_each():
    wishes = ["天気予報を調べる" * 8, "配達の状況を見る" * 8]
    tools = [{"name": f"tool_{n}", "description": wish} for n, wish in enumerate(wishes)]
    stepper = tk.widgets.ExpansionStepper(tk.load_catalog(tools))
    for wish in wishes:
        click(stepper, wish)
        assert control(stepper, "The user asks").value == wish


def test_a_save_that_leaves_the_examples_alone_makes_no_new_buttons():
    tk.save_mine(tk.load_catalog([{"name": "fire_kiln"}]))
    search = tk.widgets.FirstSearch(mine=True)
    button = control(search, "fire kiln")
    tk.save_mine(tk.load_catalog([{"name": "fire_kiln", "description": "Heat the pots."}]))
    assert control(search, "fire kiln") is button
