"""The audit's answers, and that what it gives to paste works."""

import json
import re
from dataclasses import replace
from html.parser import HTMLParser

import anthropic
import httpx2
import pytest

import toolsearch_kit as tk
from tests.learner import words
from toolsearch_kit.auditing.logs.reading import sample_logs

FAULTY = tk.sample_catalog(faulty=True)
GARAGE = FAULTY.servers["garage"]
HELLO = {"model": "claude-opus-5", "messages": [{"role": "user", "content": "Hello"}]}


def tool(name, **more):
    return {"name": name, "input_schema": {"type": "object"}, **more}


@pytest.fixture(scope="module")
def report():
    calls = {
        "mcp__garage__garage_list_bikes": 300,
        "garage.book_service": 500,
        "splunk_send_hec": 1,
        "gone": 2,
    }
    queries = [
        {"query": "book a bike service", "expected": "garage.book_service"},
        {"query": "zebra", "expected": ["track_delivery"]},
    ]
    return tk.audit(FAULTY, calls=calls, queries=queries)


def test_each_fault_has_its_tool_server_message_and_repair(report):
    assert report.verdict == "Repair 5 tools, then turn tool search on."
    assert [(fault.tool, fault.server, *fault.rules) for fault in report.faults] == [
        ("garage.book_service", "garage", "name-pattern"),
        ("garage_list_bikes", "garage", "property-key"),
        ("garage_find_part", "garage", "root-union"),
        ("garage_send_mechanic", "garage", "invalid-schema"),
        ("search", "payroll", "duplicate-name"),
    ]
    assert all(fault.messages and fault.repairs and not fault.by_hand for fault in report.faults)


def test_counts_and_labels_may_use_the_names_from_before_the_repair(report):
    assert report.keep_loaded == ["garage_book_service", "garage_list_bikes"]
    assert "Calls of gone do not count" in report.summary.notes[-1]
    assert report.evaluation.recall == 0.5
    assert "Searches miss track_delivery." in " ".join(report.summary.steps)


def test_a_missed_tool_that_stays_loaded_needs_no_new_words():
    queries = [{"query": "zebra", "expected": "track_delivery"}]
    assert "Searches miss" not in str(tk.audit(FAULTY, queries=queries, keep_loaded="track_delivery"))


def test_what_it_gives_to_paste_is_accepted_and_agrees(report):
    client = tk.Emulator(script=[[tk.Say("Hi")]]).client()
    reply = client.messages.create(**HELLO, max_tokens=99, tools=report.tools, system=report.system_prompt)
    assert reply.stop_reason == "end_turn"
    assert [each["name"] for each in report.tools[1:] if "defer_loading" not in each] == report.keep_loaded
    toolset = next(each for each in report.toolsets if each["mcp_server_name"] == "garage")
    assert tk.resolve_toolset(toolset, GARAGE).loaded == ["garage.book_service", "garage_list_bikes"]
    assert '"ENABLE_TOOL_SEARCH": "true"' in report.agent_sdk.python
    assert "garage.book_service" in report.agent_sdk.tool_meta


def test_the_answer_can_be_no_and_then_nothing_is_deferred():
    report = tk.audit(GARAGE.repaired())
    assert (report.verdict, report.use_search, report.system_prompt) == ("Leave tool search off.", False, "")
    assert report.tools == report.catalog.to_tools(search=None)
    assert report.toolsets == [{"type": "mcp_toolset", "mcp_server_name": "garage"}]
    assert '"ENABLE_TOOL_SEARCH": "false"' in report.agent_sdk.python


def test_it_says_what_it_assumed_and_what_was_chosen():
    assert "no tool is known to be worth loading" in tk.audit(FAULTY).sections["loaded"].answer
    chosen = tk.audit(FAULTY, calls={"track_delivery": 9}, keep_loaded="garage.book_service")
    assert "garage_book_service loaded. That follows your own choice." in chosen.details()


def test_loading_the_busy_tools_spares_searches_unless_the_workload_fixes_them(report):
    assert report.cost.resolved.searches < tk.audit(FAULTY).cost.resolved.searches
    assert report.cost.search_cached.monthly < tk.audit(FAULTY).cost.search_cached.monthly
    assert tk.audit(GARAGE, calls={"search": 9}, workload=tk.Workload(searches=4)).cost.workload.searches == 4


def test_a_no_says_when_the_documented_criteria_disagree():
    report = tk.audit(FAULTY.servers["slack"], workload=tk.Workload(turns=2, searches=2, shared_cache=True))
    assert not report.use_search
    assert "The documented criteria favour search" in report.details()


def test_the_figures_are_those_of_the_cost_lesson():
    workload, catalog = tk.Workload(turns=2, conversations=50), tk.sample_catalog()
    data = tk.audit(catalog, workload=workload, model="claude-sonnet-5").to_dict()
    cost = tk.estimate_cost(catalog, workload=workload, model="claude-sonnet-5")
    assert data["monthly_dollars"]["with_search"] == round(cost.search_cached.monthly, 2)
    assert data["break_even"] == cost.break_even
    assert sum(row["tokens"] for row in data["tokens"]["servers"]) == round(cost.sizes.definitions)
    assert data["tokens"]["heaviest"][0]["tokens"] == max(cost.sizes.by_name.values())


def test_what_no_repair_can_mend_is_left_to_do_by_hand():
    report = tk.audit(
        [
            tool("a.b"),
            tool("strict_one", strict=True, input_schema={"type": "object", "additionalProperties": True}),
            tool("tool_search_tool_bm25"),
        ]
    )
    assert [(fault.tool, bool(fault.repairs), bool(fault.by_hand)) for fault in report.faults] == [
        ("strict_one", False, True),
        ("a.b", True, False),
        ("tool_search_tool_bm25", True, False),
    ]
    assert report.summary.steps[0].startswith("Fix strict_one by hand.")


def test_a_limit_on_the_whole_list_is_a_fault_of_no_tool():
    schema = {"type": "object", "additionalProperties": False}
    report = tk.audit([tool(f"t{n}", strict=True, input_schema=schema) for n in range(21)])
    assert [(fault.tool, *fault.rules) for fault in report.faults] == [("", "strict-tools")]
    assert report.verdict.startswith("Bring the list within the API's limits")


def test_folklore_raises_no_alarm_and_unsettled_rules_only_warn():
    nested = {"type": "object", "properties": {"x": {"anyOf": [{"type": "string"}, {"type": "null"}]}}}
    report = tk.audit(tk.sample_catalog().add(tool("n" * 100, input_schema=nested)))
    assert report.faults == ()
    assert "over 64 characters" in report.warnings[0]


def test_a_conversation_that_fits_neither_way_gets_no_green_light():
    report = tk.audit(GARAGE.repaired(), workload=tk.Workload(result_tokens=500_000))
    assert report.verdict.startswith("Shorten the conversation")
    assert "a month" not in report.sections["cost"].answer
    assert report.to_dict()["monthly_dollars"] == {"all_loaded": None, "with_search": None}


def mock_client(handle):
    http = httpx2.Client(transport=httpx2.MockTransport(handle), trust_env=False)
    return anthropic.Anthropic(api_key="x", base_url="http://api.invalid", max_retries=0, http_client=http)


def test_a_live_clients_counts_are_used_and_labelled_exact():
    def count(request):
        assert request.url.path == "/v1/messages/count_tokens"
        loaded = [
            each for each in json.loads(request.content).get("tools", []) if "defer_loading" not in each
        ]
        return httpx2.Response(200, json={"input_tokens": 8 + 300 * bool(loaded) + 1_000 * len(loaded)})

    report = tk.audit(GARAGE, client=mock_client(count))
    tokens = report.to_dict()["tokens"]
    assert (tokens["basis"], tokens["all_loaded"], tokens["with_search"]) == ("measured", 7_300, 1_300)
    assert tokens["servers"] == [{"server": "garage", "tools": 7, "tokens": 7_000}]
    assert {row["tokens"] for row in tokens["heaviest"]} == {1_000}
    assert "exact" in words(report._repr_html_())


def test_the_emulators_counts_are_never_called_exact():
    report = tk.audit(GARAGE, client=tk.Emulator().client())
    assert "simulated by the emulator" in words(report._repr_html_())
    assert report.weights.servers == tk.audit(GARAGE).weights.servers


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"calls": ["search"]}, "call counts are a JSON object"),
        ({"calls": {"search": "many"}}, "The count for 'search'"),
        ({"calls": {"nothing": 1}}, "None of the called tools"),
        ({"calls": "missing.json"}, "cannot be read"),
        ({"keep_loaded": ["serch"]}, "Is it 'search'"),
        ({"queries": [{"query": "x", "expected": "nothing"}]}, "label that does not fit"),
        ({"client": "key"}, "client is an anthropic.Anthropic"),
        ({"client": mock_client(lambda _: httpx2.Response(401))}, "could not count the tokens"),
    ],
)
def test_bad_input_is_named(options, message):
    with pytest.raises(ValueError, match=message):
        tk.audit(GARAGE, **options)


def test_it_saves_as_data_that_maps_calls_back(report, tmp_path):
    report.save(tmp_path / "audit.json")
    data = json.loads((tmp_path / "audit.json").read_bytes())
    assert data == report.stored()
    assert "tools" not in data["paste"]
    assert data["renames"]["payroll_search"] == {"server": "payroll", "name": "search", "arguments": {}}
    with pytest.raises(ValueError, match=r"ends in \.html or \.json"):
        report.save(tmp_path / "audit.pdf")


class Page(HTMLParser):
    def __init__(self, markup):
        super().__init__()
        self.tags, self.attributes, self.texts = set(), set(), []
        self.feed(markup)

    def handle_starttag(self, tag, attributes):
        self.tags.add(tag)
        self.attributes.update(name for name, _ in attributes)

    def handle_data(self, data):
        self.texts.append(data)


ODD = """<img src=x>**b** `c` "d" 'e' $1 $2 {{7*7}} ${x} \\ 天"""


def test_markup_in_a_tool_stays_text_in_every_view_and_snippet(tmp_path):
    odd = tool(ODD, description=ODD, server=ODD)
    odd["input_schema"]["properties"] = {ODD: {"description": ODD}}
    queries = [{"query": f"zebra {ODD}", "expected": ["track_delivery"]}]
    report = tk.audit(tk.sample_catalog(), [odd], calls={ODD: 5, f"{ODD}!": 1}, queries=queries)
    report.save(tmp_path / "audit.html")
    saved = (tmp_path / "audit.html").read_text(encoding="utf-8")

    for markup in (saved, report._repr_html_(), report.catalog.repairs._repr_html_()):
        page = Page(markup)
        assert ODD in "".join(page.texts)
        assert not page.tags & {"img", "script", "link"}
        assert "src" not in page.attributes
        assert "mathjax_ignore" in markup
    arrays = [json.loads(text) for text in Page(saved).texts if text.startswith("[\n")]
    assert arrays == [report.tools]


def test_control_characters_do_not_reach_a_terminal():
    report = tk.audit([tool("a\x1b[2J", server="\x1b[1m")])
    text = str(report) + report.details()
    assert "\x1b" not in text
    assert r"a\x1b[2J" in text


def test_identical_copies_are_reported_as_that_and_never_renamed():
    slack = FAULTY.servers["slack"]
    report = tk.audit(slack, slack)
    assert "remove 14 identical copies" in report.verdict.lower()
    assert report.catalog.names == slack.names
    assert {fault.rules for fault in report.faults} == {("duplicate-name",)}
    assert "Renamed" not in report.details()
    assert "14 identical copies" in tk.audit(slack, slack, mechanism="claude-code").verdict


def test_two_servers_with_the_same_tools_are_both_kept():
    slack = tk.sample_catalog().servers["slack"]
    report = tk.audit(
        *(slack.with_tools(replace(t, server=name) for t in slack) for name in ("live", "test"))
    )
    assert len(set(report.catalog.names)) == 2 * len(slack)
    assert {entry["server"] for entry in report.to_dict()["renames"].values()} >= {"test"}
    assert "the same in live and test, and all are kept" in " ".join(report.summary.steps)


def test_built_in_tools_in_the_counts_change_nothing_and_are_named():
    calls = {"track_delivery": 60, "slack_post_message": 40}
    plain, mixed = (tk.audit(FAULTY, calls=each) for each in (calls, calls | {"Bash": 9_000, "Read": 5_000}))
    assert mixed.keep_loaded == plain.keep_loaded == list(calls)
    assert mixed.cost.search_cached == plain.cost.search_cached
    assert "Calls of Bash and Read do not count" in mixed.summary.notes[-1]


def test_a_list_of_topics_is_not_shown_to_paste_but_stays_in_the_data():
    one, several = tk.audit(FAULTY.servers["github"]), tk.audit(FAULTY)
    assert "topics" in one.to_dict()["paste"]["system_prompt"]
    assert "You can search" not in one.details()
    assert several.system_prompt in several.details()


def test_steps_are_ranked_by_what_they_save_and_slimming_is_one():
    unused = {f"Thing{n}": {"type": "string", "description": "Never used. " * 60} for n in range(10)}
    bloated = [tool(f"get_page_{n}", input_schema={"type": "object", "$defs": unused}) for n in range(30)]
    report = tk.audit(bloated, calls={"get_page_0": 5, "get_page_1": 5, "get_page_2": 5})
    saved = [
        float(n.replace(",", "")) for n in re.findall(r"saves \$([\d.,]+\d)", " ".join(report.summary.steps))
    ]
    assert len(saved) == 2
    assert saved == sorted(saved, reverse=True)
    assert "no effect" in " ".join(report.summary.steps)
    assert "no effect" not in " ".join(tk.audit(report.given.slimmed()).summary.steps)


@pytest.mark.parametrize("mechanism", ["api", "agent-sdk", "claude-code"])
def test_the_terminal_keeps_every_caveat_and_the_page_names_no_python(mechanism):
    report = tk.audit(FAULTY, logs=sample_logs(), mechanism=mechanism)
    page, text = words(report.page()), " ".join(f"{report} {report.details()}".split())
    caveats = [caveat for section in report.sections.values() for caveat in section.caveats]
    for caveat in (*caveats, *report.summary.reasons, *report.summary.notes, *report.warnings):
        assert caveat in page
        assert caveat in text
    assert not re.search(
        r"\b(tk|report|catalog)\.\w|\s\.[a-z_]+\b(?![./])|\w\(\)|more more",
        page.split("To paste Add")[0].split("The tools array,")[0],
    )
    assert 'href="https://platform.claude.com/' in report.page()


def test_a_failed_save_leaves_the_earlier_page(report, tmp_path, monkeypatch):
    def full(_):
        raise OSError(28, "No space left on device")

    earlier = "<title>Tool search audit: earlier</title>"
    (tmp_path / "audit.html").write_text(earlier)
    monkeypatch.setattr("os.fsync", full)
    with pytest.raises(OSError, match="No space"):
        report.save(tmp_path / "audit.html")
    assert (tmp_path / "audit.html").read_text() == earlier


def test_many_repeated_names_read_as_a_sentence():
    repeated = [tool(f"t{n}", description=text) for n in range(13) for text in ("One.", "Two.")]
    assert "repeats the names t0, t1 and 11 more, so" in " ".join(tk.audit(repeated).summary.steps)


def test_a_schemas_draft_is_no_warning():
    schema = {"$schema": "http://json-schema.org/draft-07/schema#", "type": "object"}
    for mechanism in ("api", "claude-code"):
        assert tk.audit([tool("a", input_schema=schema)], mechanism=mechanism).warnings == ()


@pytest.mark.parametrize(
    ("query", "search"), [("track.*delivery", "regex"), ("where is the delivery to track?", "bm25")]
)
def test_with_logs_of_regex_searches_only_patterns_are_scored_as_patterns(tmp_path, query, search):
    catalog, emulator = tk.sample_catalog(), tk.Emulator(script=[[tk.Search("track")], [tk.Say("Done.")]])
    emulator.client().messages.create(**HELLO, max_tokens=2_000, tools=catalog.to_tools(search="regex"))
    log = tmp_path / "log.jsonl"
    log.write_text(json.dumps({"request": emulator.requests[0], "response": emulator.responses[0]}))
    report = tk.audit(catalog, logs=log, queries=[{"query": query, "expected": ["track_delivery"]}])
    assert (report.evaluation.search, report.evaluation.recall) == (search, 1)
