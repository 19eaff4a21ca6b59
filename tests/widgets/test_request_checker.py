import json

import pytest

import toolsearch_kit as tk
from tests.learner import click, shown, upload

BODY = {"model": "claude-opus-5", "max_tokens": 9, "messages": [{"role": "user", "content": "Hi"}]}


@pytest.mark.parametrize(
    ("example", "finding"),
    [
        ("Valid MCP", "2 errors"),
        ("Tool removed", "Rule: unknown-reference"),
        ("Result dropped", "Rule: unfinished-search"),
        ("Pending search", "Rule: unfinished-search"),
        ("Text beside a reference", "Rule: mixed-references"),
        ("Nothing deferred", "see 1 warning"),
        ("No faults", "breaks no rule that the kit knows."),
    ],
)
def test_examples(example, finding):
    checker = tk.widgets.RequestChecker()
    checker.body.value = ""
    click(checker, example)
    assert finding in shown(checker)


@pytest.mark.parametrize("uploaded", [False, True])
def test_a_curl_command_leaves_its_body_to_edit_and_no_header(uploaded):
    checker = tk.widgets.RequestChecker()
    click(checker, "Valid MCP")
    body = checker.body.value
    command = f"curl https://a.invalid/v1/messages -H 'x-api-key: hush' -d '{body}'"
    checker.body.value = "" if uploaded else command
    if uploaded:
        upload(checker.file, {"curl.txt": command.encode()})
    assert checker.body.value == body
    assert "From the curl command at line 1. 2 errors" in shown(checker)
    checker.body.value = body.replace("depot.open", "depot_open")
    assert "1 error." in shown(checker)


def test_an_edit_is_checked_at_once():
    checker = tk.widgets.RequestChecker()
    click(checker, "Valid MCP")
    checker.body.value = checker.body.value.replace("depot.open", "depot_open")
    assert shown(checker).startswith("1 error.")


@pytest.mark.parametrize(
    ("pasted", "message"),
    [
        ("", "nothing to check"),
        ("{'model': MODEL}", "runs no code"),
        ("[]", "valid dictionary"),
        ('{"<i>": 1}', "<i>"),
    ],
)
def test_bad_input_is_a_message_in_place(pasted, message):
    checker = tk.widgets.RequestChecker()
    checker.body.value = pasted
    assert message in shown(checker)


@pytest.mark.parametrize(
    "pasted",
    [
        "curl https://a.invalid/v1/messages -H 'x-gateway: hush' -d '{\"a\": \"Where's my bike?\"}'",
        '{"log": {"entries": [{"request": {"headers": [{"name": "x-api-key", "value": "hush"}',
        "client = Anthropic(api_key='hush')",
        "POST /v1/messages HTTP/1.1\nAuthorization: Basic hush",
        json.dumps(BODY | {"api_key": "hush", "mcp_servers": [{"authorization_token": "hush"}]}),
    ],
)
@pytest.mark.parametrize("appended", [False, True])
def test_no_key_stays_in_the_box_even_if_the_text_cannot_be_read(pasted, appended):
    checker = tk.widgets.RequestChecker()
    checker.body.value = checker.body.value + "\n" + pasted if appended else pasted
    assert "hush" not in checker.body.value + shown(checker)
    assert "No errors" not in shown(checker)


def test_a_broken_body_stays_in_the_box_to_be_corrected():
    checker = tk.widgets.RequestChecker()
    checker.body.value = text = (
        '{"tools": [{"api_key": {"type": "string"}, "strict": true}],\n"stream": True}'
    )
    assert (checker.body.value, "line 2" in shown(checker)) == (text, True)


def test_the_betas_outlast_an_edit_and_not_another_request():
    checker = tk.widgets.RequestChecker()
    body = json.dumps(BODY | {"context_management": {"edits": []}})
    checker.body.value = f"curl https://a.invalid/v1/messages -d '{body}'"
    taken = checker.body.value
    checker.body.value = taken.replace('"Hi"', '"Hi')
    checker.body.value = taken.replace("Hi", "Hello")
    assert "Rule: missing-beta" in shown(checker)
    checker.body.value = ""
    checker.body.value = taken
    assert "No errors" in shown(checker)


def test_a_recorded_refusal_holds_until_the_body_changes():
    checker = tk.widgets.RequestChecker()
    checker.body.value = json.dumps({"request": BODY, "response": {"error": {"message": "<b>No</b>"}}})
    checker.body.value += " "
    assert "<b>No</b>" in shown(checker)
    checker.body.value = checker.body.value.replace("Hi", "Hello")
    assert "recorded-error" not in shown(checker)


def test_an_example_does_not_lose_the_text_that_was_in_the_box():
    checker = tk.widgets.RequestChecker()
    checker.body.value = json.dumps(BODY)
    for label in ("No faults", "Valid MCP", "Your last text"):
        click(checker, label)
    assert checker.body.value == json.dumps(BODY)
