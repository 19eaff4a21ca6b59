import json
import os

import pytest
from click.testing import CliRunner

import toolsearch_kit as tk
from tests.auditing.trial.test_trial import catalog, tasks
from tests.cli.test_serve import serving
from toolsearch_kit.cli.main import main


@pytest.fixture(scope="module")
def address():
    with serving() as (_, client):
        yield str(client.base_url)


@pytest.fixture
def trial(address, tmp_path, monkeypatch):
    """Runs the command against `serve`, with a made-up key and none of this machine's settings."""
    for name in list(os.environ):
        if name.startswith("ANTHROPIC_") or name.upper().endswith("_PROXY"):
            monkeypatch.delenv(name)
    monkeypatch.setenv("ANTHROPIC_BASE_URL", address)
    monkeypatch.setenv("ANTHROPIC_API_KEY", "made-up-key")
    monkeypatch.chdir(tmp_path)
    catalog().save("tools.json")
    (tmp_path / "tasks.jsonl").write_text("\n".join(map(json.dumps, tasks(2))))
    return lambda *more: CliRunner().invoke(main, ["trial", "tools.json", "--queries", "tasks.jsonl", *more])


def test_without_live_it_only_plans(trial, tmp_path):
    result = trial()
    assert result.exit_code == 0
    assert all(words in result.stdout for words in ("6 requests", "Estimated cost: $", "Nothing was sent"))
    assert not (tmp_path / "trial.jsonl").exists()


def test_live_plans_first_and_a_second_run_has_nothing_to_send(trial, tmp_path):
    result = trial("--live")
    assert result.exit_code == 0
    assert result.stdout.index("Estimated cost") < result.stdout.index("Simulated")
    logged = (tmp_path / "trial.jsonl").read_text()
    assert "made-up-key" not in logged
    assert tk.read_logs("trial.jsonl").calls == {"get_weather": 6}

    again = trial("--live", "--json")
    assert "To send: 0 requests" in again.stderr
    assert json.loads(again.stdout)["setups"]["bm25"]["right"] == 2
    assert (tmp_path / "trial.jsonl").read_text() == logged


def test_a_small_budget_exits_with_1_and_says_what_is_needed(trial):
    result = trial("--live", "--budget", "0.01")
    assert result.exit_code == 1
    assert "it needs a budget of about" in result.stdout


@pytest.mark.parametrize("name", ["tools.json", "./tasks.jsonl"])
def test_the_log_is_never_an_input(trial, tmp_path, name):
    before = (tmp_path / name).read_bytes()
    assert trial("--live", "--log", name).exit_code == 2
    assert (tmp_path / name).read_bytes() == before


@pytest.mark.parametrize("faulty", ["http://me:hunter2@127.0.0.1:port", "localhost:8750"])
def test_a_faulty_base_url_is_named_and_not_shown(trial, monkeypatch, faulty):
    monkeypatch.setenv("ANTHROPIC_BASE_URL", faulty)
    result = trial()
    assert (result.exit_code, result.stdout) == (2, "")
    assert "ANTHROPIC_BASE_URL is not an address" in result.stderr
    assert "hunter2" not in result.stderr
