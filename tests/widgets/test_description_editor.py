import re

import pytest

import toolsearch_kit as tk
from tests.learner import click, control, downloaded, shown, undo, upload, words


@pytest.fixture
def editor():
    return tk.widgets.DescriptionEditor()


def gain_and_cost(editor):
    found = re.search(r"Returned for (\d+) of.* top five in (\d+) of.* right tool in (\d+)", shown(editor))
    return tuple(map(int, found.groups()))


def test_the_examples_tell_the_lessons_story(editor):
    figures = [gain_and_cost(editor)]
    for label in ("A clear name", "A description", "Users' words", "Every keyword"):
        click(editor, label)
        figures.append(gain_and_cost(editor))
    original, named, _, honest, stuffed = figures
    assert original[0] < named[0] < honest[0] == stuffed[0]
    assert stuffed[1] > 2 * honest[1]
    assert stuffed[2] > honest[2] == 0


def test_typing_updates_the_view_and_stays_text(editor):
    control(editor, "Should find it").value = "<i>gossip</i>\n\n"
    assert "0 of 1 search meant" in shown(editor)
    control(editor, "Description").value = "Read the gossip."
    assert "<i>gossip</i> ✗ no match ✓ #1" in shown(editor)


def test_rewrites_survive_a_visit_to_another_tool_and_make_a_catalog(editor):
    click(editor, "Users' words")
    control(editor, "Filter").value = "slack_add_reaction"
    control(editor, "Description").value = "Give a thumbs up."
    control(editor, "Filter").value = "slack_search_m"
    assert control(editor, "Name").value == "slack_search_messages"
    assert editor.catalog["slack_add_reaction"].description == "Give a thumbs up."
    assert "query_slack" not in editor.catalog
    click(editor, "Restore the original")
    assert editor.catalog["query_slack"] == tk.sample_catalog()["query_slack"]


def test_an_example_returns_to_its_tool(editor):
    control(editor, "Filter").value = "rebal"
    assert control(editor, "Name").value == "rebal_v2"
    click(editor, "A clear name")
    assert set(tk.sample_catalog().names) - set(editor.catalog.names) == {"query_slack"}


@pytest.mark.parametrize(
    ("label", "text", "message"),
    [
        ("Name", " ", "Give the tool a name"),
        ("Name", "slack_post_message", "already has a tool"),
        ("Name", "search slack", "would refuse this name"),
        ("Should find it", "", "type a few searches"),
        ("Filter", "no such tool", "Pick a tool"),
    ],
)
def test_bad_input_is_a_message_in_place(editor, label, text, message):
    control(editor, label).value = text
    assert message in shown(editor)


def test_mine_is_offered_with_names_for_queries(editor):
    click(editor, "A clear name")
    control(editor, "Catalog").value = "Mine"
    assert "choose Mine again" in shown(editor)
    control(editor, "Catalog").value = "Sample"
    assert control(editor, "Name").value == "search_slack_messages"
    tk.save_mine(tk.load_catalog([{"name": "payBill"}, {"name": "list_bills"}]))
    control(editor, "Catalog").value = "Mine"
    assert control(editor, "Should find it").value == "pay Bill"
    assert "0 of 1 search meant for other tools" in shown(editor)


def test_a_given_catalog_takes_its_own_queries():
    catalog = tk.load_catalog([{"name": "pay"}])
    editor = tk.widgets.DescriptionEditor(catalog, queries=[{"query": "wages", "expected": "pay"}])
    assert "wages ✗ no match" in shown(editor)
    assert "Pick a tool" in shown(tk.widgets.DescriptionEditor(tk.Catalog()))


def test_at_the_apis_limit_it_pages_and_measures_on_a_button():
    editor = tk.widgets.DescriptionEditor(tk.generated_catalog(10_000))
    assert len(control(editor, "Tool").options) == 50
    assert "Click Measure" in shown(editor)
    click(editor, "Measure")
    assert "of 9,999 searches" in shown(editor)
    control(editor, "Description").value = "Something new."
    assert "Click Measure" in shown(editor)


@pytest.fixture
def own():
    tools = [{"name": "pay", "description": "Pays."}, {"name": "list_bills", "description": "Lists bills."}]
    tk.save_mine(tk.load_catalog(tools).namespace("bank"), keep_loaded=["bank_pay"])
    editor = tk.widgets.DescriptionEditor(mine=True)
    upload(
        editor.files, {"q.csv": b"query,expected,kind\nsend money,bank_pay,hard\nbills,bank_list_bills,\n"}
    )
    return editor


def test_rewrites_are_saved_with_their_labels_and_what_is_kept_loaded(own):
    control(own, "Name").value = "bank_send_money"
    control(own, "Should find it").value += "\nwire cash"
    mine = tk.load_mine()
    assert mine.keep_loaded == ("bank_send_money",)
    labelled = [(query.query, query.kind) for query in mine.queries if query.expected == ("bank_send_money",)]
    assert labelled == [("send money", "hard"), ("wire cash", "")]
    again = tk.widgets.DescriptionEditor(mine=True)
    assert "Returned for 1 of 2 searches meant for it. Before: 0" in shown(again)
    assert "bank bank_pay Pays. bank_send_money Pays." in words(again.status.value)
    undo(own)
    undo(own)
    assert tk.load_mine().keep_loaded == ("bank_pay",)


def test_typing_outlasts_the_kernel_and_can_be_undone(own):
    control(own, "Description").value = "Half a sent"
    assert control(tk.widgets.DescriptionEditor(mine=True), "Description").value == "Half a sent"
    undo(own)
    assert control(own, "Description").value == "Pays."


def test_queries_and_a_new_upload_may_use_the_name_that_the_server_still_has(own):
    control(own, "Name").value = "bank_send_money"
    upload(own.files, {"more.csv": b"query,expected\nwire,bank_pay\n"})
    mine = tk.load_mine()
    assert mine.queries[-1].expected == ("bank_send_money",)
    same_file = mine.edited(dict(mine.originals)).catalog
    assert mine.joined(same_file).renames == {"bank_pay": "bank_send_money"}


def test_labels_follow_a_rename_into_an_evaluation(own):
    control(own, "Name").value = "bank_send_money"
    assert tk.evaluate(own.catalog, own.queries).recall == 1
    click(own, "Evaluate")
    assert "0.50 before your rewrites, and 1.00 with them" in shown(own)


def test_giving_two_tools_one_name_is_a_message_and_keeps_the_rest(own):
    control(own, "Name").value = "bank_one"
    control(own, "Filter").value = "bills"
    control(own, "Description").value = "Shows invoices."
    control(own, "Name").value = "bank_one"
    assert "already has a tool named 'bank_one'" in shown(own)
    assert own.catalog.names == ["bank_one", "bank_list_bills"]
    assert own.catalog["bank_list_bills"].description == "Shows invoices."


def test_the_catalog_and_the_list_of_changes_download(own, tmp_path):
    control(own, "Description").value = "Sends ```money```."
    click(own, "Export")
    (tmp_path / "out.json").write_bytes(downloaded(own.download))
    assert tk.load_catalog(tmp_path / "out.json") == own.catalog
    diff = "  name: bank_pay\n- description: Pays.\n+ description: Sends ```money```.\n````\n"
    assert diff in downloaded(own.changes).decode()


def test_typing_reaches_its_tool_after_another_notebook_has_moved_it(own, another_notebook):
    with another_notebook():
        tk.save_mine(tk.load_catalog([{"name": "first"}]).merge(tk.load_mine().catalog))
    control(own, "Description").value = "Sends money."
    assert [tool.description for tool in tk.load_mine().catalog] == ["", "Sends money.", "Lists bills."]


def test_one_of_two_tools_that_share_a_name_is_rewritten():
    editor = tk.widgets.DescriptionEditor(tk.load_catalog([{"name": "search"}, {"name": "search"}]))
    control(editor, "Tool").index = 1
    control(editor, "Description").value = "Finds mail."
    control(editor, "Should find it").value = "mail"
    assert "mail ✗ no match ✓ #1" in shown(editor)
    assert [tool.description for tool in editor.catalog] == ["", "Finds mail."]


def test_nothing_done_on_sample_replaces_mine_and_a_tool_can_be_copied(own, editor):
    before = tk.load_mine()
    click(editor, "Users' words")
    assert tk.load_mine() == before
    click(editor, "Copy to Mine")
    click(editor, "Copy to Mine")
    assert "already a tool named" in shown(editor)
    assert own.catalog.names == [*before.catalog.names, "slack_search_messages"]


def test_the_resolver_knows_a_renamed_tool_by_both_names(own):
    resolver = tk.widgets.ToolsetResolver(mine=True)
    toolset = control(resolver, "Toolset")
    typed = toolset.value = toolset.value.replace("true", "false")
    control(own, "Name").value = "bank_send_money"
    assert toolset.value == typed
    for name, is_typo in {"bank_pay": False, "bank_send_money": False, "bank_pey": True}.items():
        toolset.value = typed.replace("bank_pay", name)
        assert ("has no tool" in shown(resolver)) is is_typo


def test_a_name_in_mine_is_saved_whole_and_not_letter_by_letter(own):
    assert (own.name.continuous_update, own.purpose.continuous_update) == (False, True)
    assert tk.widgets.DescriptionEditor().name.continuous_update


def test_a_refused_name_is_still_reported_after_a_move_to_another_tool(own):
    control(own, "Name").value = "bank_list_bills"
    control(own, "Filter").value = "bills"
    assert "Your last edit was not saved. The catalog already has a tool" in shown(own)
    control(own, "Description").value = "Shows invoices."
    assert "not saved" not in shown(own)
