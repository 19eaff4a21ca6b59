import toolsearch_kit as tk
from tests.learner import click, control, shown, words
from toolsearch_kit.course.lessons.syllabus import LESSONS
from toolsearch_kit.course.workspace import progress
from toolsearch_kit.course.workspace.home import state_folder


def test_the_set_up_check_needs_a_click():
    check = tk.widgets.SetupCheck()
    assert shown(check) == ""
    click(check, "Check my set-up")
    assert " READY | toolsearch-kit" in shown(check)
    assert "NOT READY" not in shown(check)


def test_the_set_up_check_is_ready_outside_a_working_folder_and_says_that_work_is_not_saved(
    tmp_path, monkeypatch
):
    monkeypatch.delenv("TOOLSEARCH_KIT_HOME")
    monkeypatch.chdir(tmp_path)
    check = tk.widgets.SetupCheck()
    click(check, "Check my set-up")
    assert "NOT READY" not in shown(check)
    assert "work is NOT saved here" in shown(check)


def test_the_set_up_check_in_a_browser(tmp_path, monkeypatch):
    monkeypatch.delenv("TOOLSEARCH_KIT_HOME")
    monkeypatch.setattr("toolsearch_kit.course.workspace.home.BROWSER_ROOT", str(tmp_path))
    for module in ("workspace.home", "workspace.store", "lessons.setup"):
        monkeypatch.setattr(f"toolsearch_kit.course.{module}.IN_BROWSER", True)
    check = tk.widgets.SetupCheck()
    click(check, "Check my set-up")
    assert "in a browser | work is NOT saved here" in shown(check)
    (tmp_path / ".toolsearch-kit/copies.json").write_text("{}")
    click(check, "Check my set-up")
    assert "in a browser | work is saved in this browser" in shown(check)
    assert progress.solved("a") == {"a"}
    assert {path.name for path in (tmp_path / ".toolsearch-kit").iterdir()} == {
        "copies.json",
        "progress.json",
    }


def test_on_mine_the_first_search_offers_examples_of_my_tools():
    tk.save_mine(tk.load_catalog([{"name": "book_a_room", "input_schema": {"type": "object"}}]))
    search = tk.widgets.FirstSearch()
    control(search, "Catalog").value = "Mine"
    click(search, "book a room")
    assert "book_a_room" in shown(search)


def test_the_first_search_follows_the_box_and_the_examples():
    search = tk.widgets.FirstSearch()
    control(search, "Search for").value = "track a delivery"
    assert "track_delivery" in shown(search)
    click(search, "sandwich")
    assert "No tool has any of these words" in shown(search)


def test_mine_is_read_when_it_is_chosen():
    search = tk.widgets.FirstSearch()
    choice = control(search, "Catalog")
    choice.value = "Mine"
    assert "No catalog is saved yet" in shown(search)
    tk.save_mine(tk.load_catalog([{"name": "my_weather", "input_schema": {"type": "object"}}]))
    choice.value = "Sample"
    choice.value = "Mine"
    assert "my_weather" in shown(search)
    (state_folder() / "history.json").write_text('{"version": 2}')
    choice.value = "Sample"
    choice.value = "Mine"
    assert "cannot be read" in shown(search)


def test_the_map_opens_on_the_short_route_which_goes_from_errors_to_building_it():
    progress.solved(*(name for lesson in LESSONS[:7] for name in lesson.exercises))
    assert "Continue with 13" in shown(tk.widgets.CourseMap())


def test_the_map_points_along_the_route_and_stores_no_progress():
    progress.solved(*LESSONS[0].exercises)
    course = tk.widgets.CourseMap()
    assert "Continue with 01" in shown(course)
    control(course, "Route").label = "Claude Code"
    assert "Continue with 10" in shown(course)
    assert "Continue with" not in words(course.preview())
    progress.solved(*(name for lesson in LESSONS for name in lesson.exercises))
    click(course, "Refresh progress")
    assert "finished this route" in shown(course)


def test_a_prediction_answers_only_after_a_choice():
    predict = tk.widgets.Predict("who_writes_the_query")
    assert shown(predict) == ""
    predict.choice.index = 0
    assert "Not quite" in shown(predict)
    predict.choice.value = "Claude"
    assert "Yes." in shown(predict)
    assert "Yes." not in predict._repr_mimebundle_()["text/html"]
