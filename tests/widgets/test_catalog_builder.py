import json

import pytest

import toolsearch_kit as tk
from tests.learner import bring_back, click, control, shown, undo, upload
from toolsearch_kit.tools.catalog.meter import measure


@pytest.fixture
def builder():
    return tk.widgets.CatalogBuilder()


def listing(*names, description="Does it."):
    tools = [{"name": name, "description": description, "inputSchema": {"type": "object"}} for name in names]
    return json.dumps({"tools": tools}).encode()


def meter(builder):
    return measure(builder.catalog, builder.keep_loaded)


def pick(builder, label):
    tools = control(builder, "Tool")
    tools.index = next(at for at, (text, _) in enumerate(tools.options) if label in text)


def test_keeping_a_tool_loaded_grows_the_context_and_spares_what_was_typed(builder):
    control(builder, "Description").value = "half typed"
    before = meter(builder).tokens_in_context
    control(builder, "Keep this tool loaded").value = True
    assert meter(builder).tokens_in_context[0] == before[0]
    assert meter(builder).tokens_in_context[1] > before[1]
    assert "4 loaded" in shown(builder)
    assert control(builder, "Description").value == "half typed"


def test_a_longer_deferred_tool_is_sent_but_not_read(builder):
    before = meter(builder)
    control(builder, "Description").value *= 20
    assert meter(builder).kilobytes_sent[1] > before.kilobytes_sent[1]
    assert meter(builder).tokens_in_context[1] == before.tokens_in_context[1]


def test_build_from_nothing_remove_the_last_tool_and_undo():
    builder = tk.widgets.CatalogBuilder(mine=True)
    click(builder, "+ New tool")
    assert (control(builder, "Name").value, control(builder, "Description").value) == ("new_tool", "")
    assert "more room than it saves" in shown(builder)
    control(builder, "Keep this tool loaded").value = True
    control(builder, "Name").value = "pong"
    click(builder, "Remove")
    assert tk.load_mine() is None
    assert builder.undo.description == "↶ Undo: Removed pong"
    undo(builder)
    mine = tk.load_mine()
    assert (mine.catalog.names, mine.keep_loaded, mine.edits) == (["pong"], ("pong",), [])


@pytest.mark.parametrize(("button", "more"), [("Remove", -1), ("+ New tool", 1)])
def test_a_double_click_counts_once(builder, button, more):
    click(builder, button)
    click(builder, button)
    assert len(builder.catalog) == len(tk.sample_catalog()) + more


@pytest.mark.parametrize(
    ("label", "value", "said"),
    [
        ("Name", " ", "Give the tool a name"),
        ("Input schema", "{", "not valid JSON"),
        ("Input schema", "1", "object"),
    ],
)
def test_bad_input_shows_in_place_and_changes_nothing(builder, label, value, said):
    control(builder, label).value = value
    assert said in shown(builder)
    assert builder.catalog == tk.sample_catalog()


def test_an_upload_becomes_mine_and_its_faults_are_told_as_text(builder):
    upload(builder.files, {"broken.json": b'{"tools": ['})
    assert "✗ broken.json" in shown(builder)
    assert builder.catalog == tk.sample_catalog()
    upload(builder.files, {"mine.json": listing("<img src=x>").decode().encode("utf-16")})
    assert builder.catalog.names == ["<img src=x>"]
    assert "would refuse" in shown(builder)
    assert "<img" not in builder.view.value


def test_a_huge_catalog_is_filtered_and_paged():
    catalog = tk.generated_catalog(2_000)
    builder = tk.widgets.CatalogBuilder(catalog)
    assert len(control(builder, "Tool").options) == 50
    control(builder, "Page").value = 40
    assert control(builder, "Name").value == catalog.names[-50]
    control(builder, "Filter").value = catalog.names[777].upper()
    assert catalog.names[777] in control(builder, "Name").value


def test_two_builders_share_nothing(builder):
    other = tk.widgets.CatalogBuilder()
    click(builder, "Remove all tools")
    assert "124 tools" in shown(other)


@pytest.mark.parametrize("mine", [False, True])
def test_a_tool_that_was_made_before_an_upload_is_in_mine(mine):
    builder = tk.widgets.CatalogBuilder(mine=mine)
    click(builder, "+ New tool")
    control(builder, "Name").value = "ping"
    upload(builder.files, {"mail.json": listing("send"), "wiki.json": listing("read")})
    assert tk.load_mine().catalog.names == builder.catalog.names == ["ping", "send", "read"]


@pytest.mark.parametrize("way", ["button", "upload"])
def test_a_tool_that_goes_from_sample_to_mine_stays_loaded(builder, way):
    click(builder, "+ New tool")
    control(builder, "Keep this tool loaded").value = True
    if way == "button":
        click(builder, "Copy to Mine")
    else:
        upload(builder.files, {"mail.json": listing("send")})
    assert tk.load_mine().keep_loaded == ("new_tool",)


def test_a_mine_that_was_emptied_and_replaced_comes_back(builder, restart):
    upload(builder.files, {"bank.json": listing("pay")})
    click(builder, "Remove all tools")
    upload(builder.files, {"shop.json": listing("buy")})
    control(builder, "Keep this tool loaded").value = True
    restart()
    bring_back("Added bank.json")
    assert tk.load_mine().catalog.names == ["pay"]


@pytest.mark.parametrize(("label", "typed"), [("Description", "Typed only."), ("Input schema", '{"half": ')])
@pytest.mark.parametrize("start", ["Sample", "Mine"])
def test_typed_text_outlasts_a_visit_elsewhere_and_starting_empty(builder, start, label, typed):
    tk.save_mine(tk.sample_catalog())
    control(builder, "Catalog").value = start
    name, control(builder, label).value = control(builder, "Name").value, typed
    pick(builder, "track_delivery")
    assert control(builder, label).value != typed
    pick(builder, name)
    control(builder, "Catalog").value = "Mine" if start == "Sample" else "Sample"
    assert control(builder, label).value != typed
    control(builder, "Catalog").value = start
    click(builder, "Remove all tools")
    undo(builder)
    assert control(builder, label).value == typed


@pytest.mark.parametrize("again", ["slack (1).json", "slack(2).json", "slack copy.json", "slack - Copy.json"])
@pytest.mark.parametrize("together", [False, True])
def test_a_second_download_is_the_same_server(builder, again, together):
    first = {"slack.json": listing("post", "read")}
    if not together:
        upload(builder.files, first)
    upload(builder.files, {again: listing("post", "read", "react")} | (first if together else {}))
    assert {name: len(tools) for name, tools in builder.catalog.servers.items()} == {"slack": 3}


def test_a_newer_file_of_a_server_updates_it_and_another_server_with_its_file_name_is_added(builder):
    upload(builder.files, {"tools.json": listing("send", "read")})
    control(builder, "Keep this tool loaded").value = True
    upload(builder.files, {"tools.json": listing("send", "read", "draft")})
    upload(builder.files, {"tools.json": listing("pay", "read")})
    servers = {name: tools.names for name, tools in builder.catalog.servers.items()}
    assert servers == {"tools": ["send", "read", "draft"], "tools_2": ["pay", "read"]}
    assert builder.keep_loaded == ["send"]


def test_of_four_tools_that_share_a_name_one_is_kept_edited_and_removed(builder):
    upload(builder.files, {f"{server}.json": listing("search") for server in "abcd"})
    pick(builder, "(c)")
    control(builder, "Keep this tool loaded").value = True
    control(builder, "Description").value = "The third."
    pick(builder, "(b)")
    click(builder, "Remove")
    mine = tk.load_mine()
    assert [(tool.server, tool.description) for tool in mine.catalog][:2] == [
        ("a", "Does it."),
        ("c", "The third."),
    ]
    assert (len(mine.catalog), mine.repaired.keep_loaded) == (3, ("c_search",))


def test_a_typed_path_loads_a_file_of_17_mb(builder, tmp_path):
    (tmp_path / "big one.json").write_bytes(listing("send") + b" " * 17_000_000)
    builder.files.path.value = f' "{tmp_path / "big one.json"}" '
    click(builder, "Load")
    assert tk.load_mine().catalog.names == ["send"]
    builder.files.path.value = "nowhere.json"
    click(builder, "Load")
    assert "nowhere.json: cannot be read" in shown(builder)


@pytest.fixture
def pair(another_notebook):
    """Two builders on Mine, and a context in which the second acts without the first hearing of it."""
    tk.save_mine(tk.load_catalog([{"name": name} for name in ("send", "read", "pay")]))
    return tk.widgets.CatalogBuilder(mine=True), tk.widgets.CatalogBuilder(mine=True), another_notebook


@pytest.mark.parametrize(("picked", "left"), [("read", ["pay"]), ("send", ["read", "pay"])])
def test_remove_never_takes_the_neighbour_of_a_tool_that_another_notebook_removed(pair, picked, left):
    here, there, elsewhere = pair
    pick(here, picked)
    with elsewhere():
        click(there, "Remove")
    click(here, "Remove")
    assert tk.load_mine().catalog.names == left


def test_one_letter_in_an_old_copy_does_not_replace_the_newer_text(pair):
    here, there, elsewhere = pair
    with elsewhere():
        control(there, "Description").value = "A long, careful text."
    control(here, "Description").value = "x"
    assert "Another notebook has changed this" in shown(here)
    assert control(here, "Description").value == tk.load_mine().catalog["send"].description != "x"


def test_undo_takes_back_only_what_it_names(pair):
    here, there, elsewhere = pair
    with elsewhere():
        click(there, "Remove")
    undo(here)
    assert "Nothing was undone" in shown(here)
    assert here.undo.description == "↶ Undo: Removed send"
    undo(here)
    assert len(tk.load_mine().catalog) == 3


def test_a_run_of_typing_is_one_version_until_much_is_deleted(pair):
    builder = pair[0]
    for text in ("S", "Sends", "Sends a message to a channel", "x"):
        control(builder, "Description").value = text
    for text in ("Sends a message to a channel", ""):
        undo(builder)
        assert control(builder, "Description").value == text


def test_a_full_disk_leaves_mine_as_it_was(builder, fill_disk):
    upload(builder.files, {"mail.json": listing("send")})
    fill_disk()
    upload(builder.files, {"bank.json": listing("pay")})
    assert "No space left" in shown(builder)
    assert tk.load_mine().catalog.names == builder.catalog.names == ["send"]


def test_a_second_upload_from_sample_does_not_add_a_made_tool_again(builder):
    click(builder, "+ New tool")
    upload(builder.files, {"mail.json": listing("send")})
    pick(builder, "new_tool")
    control(builder, "Description").value = "Improved on Mine."
    control(builder, "Catalog").value = "Sample"
    upload(builder.files, {"wiki.json": listing("read")})
    assert builder.catalog.names == ["new_tool", "send", "read"]
    assert builder.catalog["new_tool"].description == "Improved on Mine."
    assert "Mine keeps its own new_tool" in shown(builder)
