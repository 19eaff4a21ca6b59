import json

import anthropic
import httpx2
import pytest

import toolsearch_kit as tk
from toolsearch_kit.auditing.trial.result import by_chance, interval
from toolsearch_kit.offline.emulator.emulator import OFFLINE

SETUPS = ("loaded", "regex", "bm25")
WEATHER, TRAFFIC = tk.Call("get_weather", {}), tk.Call("get_traffic", {})
RIGHT = [[tk.Search("weather")], [WEATHER]]


def catalog(weather="Get the weather.", words=0):
    described = {"get_weather": weather, "get_traffic": "Get the traffic." + " Roads." * words}
    schema = {"type": "object", "properties": {}}
    return tk.load_catalog(
        [{"name": name, "description": text, "input_schema": schema} for name, text in described.items()]
    )


def tasks(count):
    return [{"query": f"What is the weather on day {n}?", "expected": ["get_weather"]} for n in range(count)]


class Api:
    """The emulator behind a mock. `faults` maps a request's number to a response, or to what is raised."""

    def __init__(self, script=RIGHT, faults=None):
        self.emulator, self.faults, self.received = tk.Emulator(script), faults or {}, 0

    def handle(self, request):
        self.received += 1
        fault = self.faults.get(self.received)
        if isinstance(fault, BaseException):
            raise fault
        return fault or self.emulator._handle(request)

    def trial(self, count=2, tools=None, address=OFFLINE["base_url"], **options):
        http = httpx2.Client(transport=httpx2.MockTransport(self.handle), trust_env=False)
        settings = OFFLINE | {"api_key": "made-up-key", "max_retries": 2, "base_url": address}
        client = anthropic.Anthropic(**settings, http_client=http)
        return tk.trial(tools or catalog(), tasks(count), client=client, **options)


def error(status, message="Overloaded"):
    return httpx2.Response(status, json={"type": "error", "error": {"type": "api_error", "message": message}})


def counts(result, outcome):
    return [result.to_dict()["setups"][name][outcome] for name in SETUPS]


def spent(result):
    return sum(counts(result, "dollars"))


@pytest.fixture(autouse=True)
def log(tmp_path, monkeypatch):
    """The default log, in a folder of this test's own."""
    monkeypatch.chdir(tmp_path)
    return tmp_path / "trial.jsonl"


@pytest.mark.parametrize(
    ("script", "loaded", "searched"),
    [
        (RIGHT, "right", "right"),
        ([[tk.Say("I cannot know.")]], "not_chosen", "never_searched"),
        ([[tk.Search("traffic")], [TRAFFIC]], "not_chosen", "not_found"),
        ([[tk.Search("weather", error="unavailable")], [tk.Say("Sorry.")]], "not_chosen", "failed"),
        ([[tk.Search("weather", error="invalid_tool_input")], [tk.Say("No.")]], "not_chosen", "not_found"),
        ([[tk.Search("weather")], [tk.Say("Where?")]], "not_chosen", "not_chosen"),
        ([[tk.Search("weather")], [tk.Search("traffic")], [TRAFFIC, WEATHER]], "not_chosen", "not_chosen"),
        ([[tk.Say("word " * 5_000)]], "failed", "failed"),
    ],
)
def test_each_outcome(script, loaded, searched):
    setups = Api(script).trial().to_dict()["setups"]
    assert [setups["loaded"][loaded], setups["regex"][searched], setups["bm25"][searched]] == [2, 2, 2]


def test_a_tool_that_stays_loaded_needs_no_search():
    assert counts(Api([[WEATHER]]).trial(keep_loaded=["get_weather"]), "right") == [2, 2, 2]


def test_a_miss_shows_its_queries_as_text():
    result = Api([[tk.Search("<b>rain</b>")], [tk.Say("No.")]]).trial(1)
    assert "Searched for '<b>rain</b>'. Found nothing. Called no tool." in str(result)
    assert "&lt;b&gt;rain" in result._repr_html_()
    assert [miss["searches"] for miss in result.to_dict()["misses"]] == [[], ["<b>rain</b>"], ["<b>rain</b>"]]


@pytest.mark.parametrize(("searches", "requests", "right"), [(12, 5, [1, 1, 1]), (40, 7, [1, 0, 0])])
def test_a_paused_turn_is_continued_twice_at_most(searches, requests, right):
    api = Api([[tk.Search("snow")]] * searches + RIGHT)
    assert (counts(api.trial(1), "right"), api.received) == (right, requests)


def test_the_prefix_is_cached():
    api = Api()
    api.trial(tools=catalog(words=2_000), system="Be brief. " * 1_000)
    read = [response["usage"]["cache_read_input_tokens"] for response in api.emulator.responses]
    assert min(read[3:]) > 2_000


def test_only_the_emulators_answers_are_called_simulated(capsys):
    result = Api().trial()
    assert all("shows nothing about Claude" in view for view in (str(result), result._repr_html_()))
    assert capsys.readouterr() == ("", "")
    assert Api().trial(budget=0).simulated
    assert Api().trial(address="http://mock.invalid").simulated

    reply = {"content": [], "stop_reason": "end_turn", "usage": {"input_tokens": 1_000_000}}
    api = Api(faults={n: httpx2.Response(200, json=reply) for n in (1, 2, 3)})
    result = api.trial(1, address="http://other.invalid", budget=20)
    assert counts(result, "dollars") == [5, 5, 5]
    assert "Measured on claude-opus-5" in str(result)
    assert "Seconds a task" in str(result)
    printed = capsys.readouterr()
    assert "Estimated cost" in printed.out
    assert "0/1" in printed.err


def test_the_statistics_give_the_textbook_values():
    assert interval(8, 10) == pytest.approx((0.490, 0.943), abs=0.001)
    assert interval(0, 10) == pytest.approx((0, 0.278), abs=0.001)
    assert [by_chance(0, 0), by_chance(5, 0), by_chance(1, 9)] == [1, 2 / 32, 22 / 1024]


@pytest.mark.parametrize(("count", "better"), [(5, None), (6, "loaded")])
def test_a_difference_needs_six_tasks(count, better):
    api = Api([[tk.Search("snow")], [tk.Say("Sorry.")]])
    loaded = tk.Emulator([[WEATHER]])
    searching = api.handle
    api.handle = lambda request: (searching if b"defer_loading" in request.content else loaded._handle)(
        request
    )
    result = api.trial(count)
    assert [each["better"] for each in result.to_dict()["differences"]] == [better, better, None]
    assert str(result).count("too small to mean anything") == (0 if better else 2)
    assert "The same tasks went right with regex and with bm25." in str(result)


@pytest.mark.parametrize(
    ("fault", "words"),
    [
        (error(529), "529: Overloaded"),
        (error(400, "bad schema"), "400: bad schema"),
        (error(401, "made-up-key is wrong"), "401: the key was refused"),
        (error(429, "Too many for sk-made-up-key"), "429: Too many for ***"),
        (
            httpx2.Response(200, json={"content": [{"type": "tool_use"}], "usage": {"input_tokens": 1}}),
            "not a message",
        ),
        (httpx2.ReadTimeout("stalled"), "timed out"),
        (httpx2.Response(200, text="<html>Sign in</html>"), "not a message"),
        (httpx2.Response(200, json={"content": [], "usage": None}), "not a message"),
    ],
)
def test_a_failed_request_is_not_retried_and_a_second_run_sends_only_that(log, fault, words):
    api = Api(faults={2: fault})
    result = api.trial(log=log)
    assert (api.received, counts(result, "failed"), result.complete) == (6, [0, 1, 0], False)
    assert counts(result, "compared") == [1, 1, 1]
    assert words in str(result)
    assert "made-up-key" not in str(result) + log.read_text()
    assert api.trial(log=log).complete
    assert api.received == 7


@pytest.mark.parametrize(
    "script", [[[tk.Search("weather", error="unavailable")], [tk.Say("Sorry.")]], [[tk.Search("snow")]] * 40]
)
def test_a_task_whose_searches_failed_is_put_again_and_both_tries_are_paid_for(log, script):
    first = Api(script).trial(1, log=log)
    assert (counts(first, "failed"), first.complete) == ([0, 1, 1], False)
    api = Api()
    second = api.trial(1, log=log)
    assert (counts(second, "right")[1:], api.received) == ([1, 1], 2)
    reread = spent(Api().trial(1, log=log, budget=0))  # the same amounts, added in another order
    assert spent(first) < spent(second) == pytest.approx(reread, rel=1e-14, abs=0)


def test_it_gives_up_when_everything_fails():
    api = Api(faults={n: error(529) for n in range(99)})
    assert "Every request failed for 3 tasks" in str(api.trial(20))
    assert api.received == 9


def test_ctrl_c_and_a_cut_off_line_lose_nothing(log):
    api = Api(faults={6: KeyboardInterrupt()})
    assert "Stopped with 1 of 3 tasks done. You interrupted it." in str(api.trial(3, log=log))
    *answers, interrupted = log.read_bytes().splitlines(keepends=True)
    assert (len(answers), json.loads(interrupted)["type"]) == (5, "unanswered")
    log.write_bytes(b"".join(answers)[:-40])
    again = Api()
    assert again.trial(3, log=log).complete
    assert again.trial(3, log=log).complete
    assert again.received == 5


@pytest.mark.parametrize(
    ("change", "sent"),
    [
        ({}, 0),
        ({"count": 3}, 3),
        ({"tools": catalog("Get the weather now.")}, 6),
        ({"model": "claude-sonnet-5"}, 6),
        ({"system": "Search first."}, 6),
        ({"keep_loaded": ["get_traffic"]}, 4),  # with everything loaded, the request is the same
        ({"address": "http://mock.invalid"}, 6),
    ],
)
def test_the_log_answers_only_the_same_request(log, change, sent):
    Api().trial(log=log)
    api = Api()
    assert api.trial(log=log, **change).complete
    assert api.received == sent


def test_answers_that_may_be_paid_for_are_kept_although_no_log_was_named(log, capsys):
    Api().trial()
    assert not log.exists()
    api = Api(faults={6: KeyboardInterrupt()})
    api.trial(address="http://mock.invalid")
    assert "Responses go to trial.jsonl." in capsys.readouterr().out
    again = Api()
    assert (again.trial(address="http://mock.invalid").complete, again.received) == (True, 1)


def test_read_logs_reads_the_log(log):
    result = Api().trial(log=log)
    assert tk.read_logs(log).calls == {"get_weather": 6}
    assert tk.audit(logs=log).to_dict()["today"]["dollars"] == pytest.approx(spent(result), abs=0.005)


def test_a_log_still_answers_after_an_editor_saved_it(log):
    Api().trial(log=log)
    lines = [json.dumps(json.loads(line), sort_keys=True) for line in log.read_text().splitlines()]
    log.write_text("\r\n".join(lines), encoding="utf-8-sig")
    assert Api().trial(log=log, budget=0).complete


@pytest.mark.parametrize("start", ["", '{"tri', '{"trial": "0f3'])
def test_a_log_that_was_cut_off_in_its_first_line_is_continued(log, start):
    log.write_text(start)
    Api().trial(log=log)
    assert Api().trial(log=log, budget=0).complete


def test_another_file_is_never_used_as_the_log(log):
    log.write_text(text := json.dumps(tasks(1)[0]))
    with pytest.raises(ValueError, match="something other than the log"):
        Api().trial(log=log)
    assert log.read_text() == text


@pytest.mark.parametrize("budget", [0, 2, 3, 5, 12, 20])
def test_a_model_that_searches_without_end_stays_within_the_budget_over_two_runs(log, budget):
    api = Api([[tk.Search("get", limit=10_000)]] * 40)
    for _ in range(2):
        result = api.trial(9, catalog(words=5_000), budget=budget, log=log)
    usages = [response["usage"] for response in api.emulator.responses]
    billed = sum(usage["input_tokens"] * 5 + usage["output_tokens"] * 25 for usage in usages) / 1e6
    assert billed <= spent(result) <= budget
    assert bool(usages) == (budget > 3)
    assert "Raise the budget" in str(result)


@pytest.mark.parametrize("fault", [httpx2.ReadTimeout("stalled"), error(504)])
def test_a_request_that_stalled_is_held_against_the_budget_in_later_runs_too(log, fault):
    api = Api(faults={1: fault})
    for _ in range(2):
        assert "held for requests that got no answer" in str(api.trial(budget=0.8, log=log))
    assert api.received == 1
    assert Api().trial(budget=0.8).complete
    assert Api().trial(budget=1.6, log=log).complete
    assert (tk.read_logs(log).requests, tk.read_logs(log).notes) == (6, ())


def test_an_interrupted_request_is_held_against_the_budget(log):
    Api(faults={1: KeyboardInterrupt()}).trial(budget=0.8, log=log)
    assert "held for requests that got no answer" in str(Api().trial(budget=0.8, log=log))


def test_a_gateway_that_loads_every_tool_or_swaps_the_model_is_named():
    call = {"type": "tool_use", "id": "a", "name": "get_weather", "input": {}}
    reply = {"model": "claude-haiku-4-5", "content": [call], "usage": {"input_tokens": 9}}
    api = Api(faults={n: httpx2.Response(200, json=reply) for n in (1, 2, 3)})
    text = " ".join(str(api.trial(1, address="http://mock.invalid")).split())
    assert "Measured on claude-haiku-4-5" in text
    assert "A deferred tool was called 2 times before any search found it" in text
    assert Api().trial().notes == ()


def test_an_unknown_model_is_counted_at_the_highest_prices():
    with pytest.warns(UserWarning, match="not in the model table"):  # the emulator's warning
        result = Api().trial(model="claude-haiku-9")
    assert spent(result) > spent(Api().trial())
    assert "prices of claude-haiku-9 are not known" in str(result)


def test_tools_that_do_not_fit_are_not_sent():
    api = Api()
    result = api.trial(1, catalog(words=150_000), model="claude-haiku-4-5")
    assert (counts(result, "failed"), counts(result, "share"), api.received) == ([1, 0, 0], [None, 1, 1], 2)


@pytest.mark.parametrize(
    "bad",
    [
        {"budget": float("nan")},
        {"budget": "5"},
        {"model": None},
        {"model": "claude-opus-4-1"},
        {"system": ["text"]},
        {"keep_loaded": ["nothing"]},
        {"count": 0},
    ],
)
def test_bad_input_sends_nothing(bad):
    api = Api()
    with pytest.raises(ValueError, match=r"\w"):
        api.trial(**bad)
    assert api.received == 0
