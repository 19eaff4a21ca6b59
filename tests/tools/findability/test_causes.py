"""Each miss has its true cause, and following the fix finds the tool."""

import json
import re
from dataclasses import replace

import pytest

import toolsearch_kit as tk
from tests.learner import words
from toolsearch_kit.base.tool import SEARCH_HINT, Tool
from toolsearch_kit.tools.findability.queries import Query
from toolsearch_kit.tools.findability.rewrite import try_rewrite

BILL = Tool(
    "seikyu",
    "請求書 を作成します。Sends reminders.",
    {"type": "object", "properties": {"customer": {"type": "string"}}},
    "books",
    search_hint="dunning",
)
BOOKS = tk.Catalog((BILL,))


def score(catalog, query, name, search):
    return tk.evaluate(catalog, [Query(query, (name,))], search=search)


def followed(tool, cause):
    """The tool after the change that the fix asks for."""
    named = re.findall("“(.*?)”", cause.fix)
    if SEARCH_HINT in cause.fix:
        return replace(tool, search_hint=" ".join([tool.search_hint, *cause.words]))
    if "to its description" in cause.fix:
        return replace(tool, description=" ".join([tool.description, *cause.words]))
    assert "in its name" in cause.fix
    return replace(tool, name="_".join([tool.name, *named]))


@pytest.mark.parametrize("search", ["bm25", "claude-code"])
def test_following_the_fix_finds_each_tool_that_the_samples_queries_miss(search):
    catalog = tk.sample_catalog()
    misses = tk.evaluate(catalog, tk.sample_queries(), search=search).misses
    assert len(misses) > 50
    for miss in misses:
        new = followed(catalog[miss.tool], miss.cause)
        fixed = catalog.with_tools(new if tool.name == miss.tool else tool for tool in catalog)
        assert score(fixed, miss.query, new.name, search).recall == 1, miss


@pytest.mark.parametrize(
    ("search", "query", "rule", "said"),
    [
        ("claude-code", "請求書", "unmatchable words", "search in English"),
        ("claude-code", "reminders?", "unmatchable words", "Remove the punctuation"),
        ("claude-code", "reminder", "missing words", "no other form"),
        ("claude-code", "customer", "missing words", "no arguments"),
        ("claude-code", "+the reminders", "missing words", "“the”"),
        ("claude-code", "select:bill", "other name", "by name"),
        ("bm25", "dunning", "missing words", "never gets its search hint"),
        ("bm25", "what is it", "no terms", "drops"),
        ("regex", "customer reminders", "no match", "within one field"),
        ("regex", "(", "failed search", "missing )"),
    ],
)
def test_a_cause_belongs_to_the_search_in_use(search, query, rule, said):
    (miss,) = score(BOOKS, query, "seikyu", search).misses
    assert miss.cause.rule == rule
    assert said in f"{miss.cause.problem} {miss.cause.fix}"


@pytest.mark.parametrize("search", ["bm25", "claude-code", "regex"])
def test_a_tool_that_has_every_word_is_told_that_others_come_first(search):
    rivals = [Tool(f"reminders_{number}", server="books") for number in range(5)]
    (miss,) = score(tk.Catalog((*rivals, BILL)), "reminders", "seikyu", search).misses
    assert (miss.cause.rule, miss.rank) == ("outranked", 6)


def test_a_tool_that_claude_code_leaves_out_is_not_blamed_on_its_words():
    (miss,) = score(tk.Catalog((replace(BILL, input_schema=[]),)), "seikyu", "seikyu", "claude-code").misses
    assert miss.cause.rule == "left out"


def test_a_hit_on_japanese_alone_is_unconfirmed_only_for_bm25():
    queries = [Query("請求書", ("seikyu",))]
    for view in (
        BOOKS.search("請求書"),
        BOOKS.search("請求書").why("seikyu"),
        tk.evaluate(BOOKS, queries),
        try_rewrite(BOOKS, "seikyu", queries, name="seikyu", description=BILL.description),
    ):
        assert "unconfirmed for the API" in words(view.__html__())
    assert "1 unconfirmed hit" in " ".join(tk.audit(BOOKS, queries=queries).details().split())
    assert BOOKS.search("請求書 reminders").unconfirmed == []
    assert BOOKS.search("請求書", method="regex").unconfirmed == []


def test_the_audit_gives_recall_by_kind_and_the_cause_for_the_teams_search():
    queries = [Query("請求書", ("seikyu",), "ja"), Query("dunning", ("seikyu",), "en")]
    api, client = (tk.audit(BOOKS, queries=queries, mechanism=key) for key in ("api", "claude-code"))
    assert api.to_dict()["recall_by_kind"] == {"en": 0, "ja": 1}
    assert client.to_dict()["recall_by_kind"] == {"en": 1, "ja": 0}
    assert "100% for “en” and 0% for “ja”" in " ".join(client.details().split())
    assert client.to_dict()["misses"][0]["cause"]["rule"] == "unmatchable words"


@pytest.mark.parametrize(("search", "recall"), [("regex", 1), ("bm25", 0)])
def test_the_audit_uses_the_search_that_the_logs_show(search, recall, tmp_path):
    emulator = tk.Emulator(script=[[tk.Search("seikyu")], [tk.Say("Done.")]])
    request = {
        "model": "claude-opus-5",
        "max_tokens": 500,
        "tools": BOOKS.to_tools(search=search),
        "messages": [{"role": "user", "content": "Bill them."}],
    }
    response = emulator.client().messages.create(**request).to_dict()
    log = tmp_path / "log.jsonl"
    log.write_text(json.dumps({"request": request, "response": response}))
    report = tk.audit(BOOKS, logs=tk.read_logs(log), queries=[Query("sei.yu", ("seikyu",))])
    assert (report.evaluation.search, report.evaluation.recall) == (search, recall)


def test_a_search_hint_survives_saving_editing_and_repair_but_stays_out_of_requests(tmp_path):
    listed = {"name": "a.b", "inputSchema": {"type": "object"}, "_meta": {SEARCH_HINT: "dunning"}}
    tk.load_catalog([listed]).edit("a.b", description="New.").repaired().save(tmp_path / "tools.json")
    catalog = tk.load_catalog(tmp_path / "tools.json")
    assert catalog.tools[0].search_hint == "dunning"
    assert "dunning" not in str(catalog.to_tools())


def test_a_search_hint_survives_the_editor():
    editor = tk.widgets.DescriptionEditor(BOOKS)
    editor.purpose.value = "Bill a customer."
    assert editor.catalog.tools == (replace(BILL, description="Bill a customer."),)


@pytest.mark.parametrize(("schema", "held", "left_out"), [(None, "a.b", "a_b"), ([], "a_b", "a.b")])
def test_of_two_tools_with_one_full_name_the_one_that_claude_code_holds_is_found(schema, held, left_out):
    catalog = tk.Catalog((Tool("a.b", "rain", schema), Tool("a_b", "rain")))
    assert score(catalog, "rain", held, "claude-code").recall == 1
    (miss,) = score(catalog, "rain", left_out, "claude-code").misses
    assert (miss.cause.rule, miss.beaten_by) == ("left out", (held,))
