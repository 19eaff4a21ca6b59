"""A request that fails never gets a clean result."""

import json
import shlex
import traceback

import anthropic
import pytest
import yaml

import toolsearch_kit as tk
from toolsearch_kit.auditing.captures.checks import check_captured
from toolsearch_kit.auditing.captures.requests import read_requests

URL = "https://api.invalid/v1/messages"
COUNTED = {
    "model": "claude-opus-5",
    "messages": [{"role": "user", "content": "API Error: 400 What is this?"}],
}
BODY = COUNTED | {"max_tokens": 9}
EDITING = BODY | {"context_management": {"edits": []}}
BETA = "context-management-2025-06-27"
LOST = "Tool reference 'get_route' not found in available tools"


def checked(text):
    return check_captured(read_requests(text))


def rules(text):
    return [error["rule"] for error in checked(text).to_dict()["errors"]]


def error(message, kind="invalid_request_error"):
    return {"type": "error", "error": {"type": kind, "message": message}}


def curl(body, url=URL, beta="", status=None, response=None):
    header = f' -H "Anthropic-Beta: {beta}"' if beta else ""
    output = f"\nHTTP/2 {status}\nserver: a\n\n{json.dumps(response)}" if status else ""
    return f"curl '{url}' -H 'x-api-key: hush' -d {shlex.quote(json.dumps(body))}{header}{output}"


def har(body, url=URL, beta="", status=None, response=None):
    headers = [{"name": "x-api-key", "value": "hush"}, {"name": "anthropic-beta", "value": beta}]
    request = {"url": url, "headers": headers, "postData": {"text": json.dumps(body)}}
    answer = {"status": status or 0, "content": {"text": json.dumps(response)}}
    return json.dumps({"log": {"entries": [{"request": request, "response": answer}]}})


def cassette(body, url=URL, beta="", status=None, response=None):
    request = {"uri": url, "headers": {"anthropic-beta": [beta]}, "body": json.dumps(body)}
    answer = {"status": {"code": status}, "body": {"string": json.dumps(response).encode()}}
    return yaml.safe_dump({"interactions": [{"request": request, "response": answer}]})


def log(body, url=URL, beta="", status=None, response=None):
    options = {"url": url, "headers": {"anthropic-beta": beta} if beta else {}, "json_data": body}
    answer = f'DEBUG HTTP Response: POST {url} "{status} Words" Headers({{}})\n' if status else ""
    raised = f"anthropic.APIStatusError: Error code: {status} - {response}\n" if response else ""
    return f"DEBUG Request options: {options}\n{answer}{raised}"


every_capture = pytest.mark.parametrize("capture", [curl, har, cassette, log])


@every_capture
def test_the_url_and_the_betas_are_used_and_never_shown(capture):
    assert rules(capture(EDITING)) == ["missing-beta"]
    assert rules(capture(EDITING, beta=f"other, {BETA}")) == []
    assert rules(capture(COUNTED)) == ["no-max-tokens"]
    assert rules(capture(COUNTED, url=f"{URL}/count_tokens?beta=true")) == []
    assert "hush" not in repr(read_requests(capture(BODY, url=f"{URL}?key=hush", beta="hush")))


def test_betas_that_a_capture_cannot_show_are_not_called_missing():
    assert rules(json.dumps(EDITING)) == rules(curl(EDITING, beta="$BETAS")) == []
    assert rules(curl(EDITING) + " -H @headers.txt") == rules(log(EDITING, status=200)) == []


def test_the_sdks_arguments_are_faults_only_in_a_body_that_was_sent():
    assert rules(repr(EDITING | {"betas": [BETA]})) == []
    assert rules(repr(EDITING | {"extra_headers": {"anthropic-beta": "other"}})) == ["missing-beta"]
    assert rules(curl(EDITING | {"betas": [BETA]})) == ["extra-field", "missing-beta"]


@every_capture
@pytest.mark.parametrize(
    ("status", "response", "said"),
    [
        (400, error("The moon is full"), "no rule that the kit knows explains this refusal"),
        (400, None, "no rule that the kit knows explains this refusal"),
        (400, error(LOST), "does not find the fault in the recorded body"),
        (400, error("No credit for sk-hush-1234567"), "No credit for ***"),
        (401, error("Wrong key: hush", "authentication_error"), "The key was missing or not valid"),
        (529, error("Overloaded", "overloaded_error"), "send the same request again"),
    ],
)
def test_a_recorded_failure_of_a_faultless_body_is_an_error(capture, status, response, said):
    checks = checked(capture(BODY, status=status, response=response))
    assert checks.refused == len(checks.requests) == 1
    for shown in (str(checks), checks._repr_html_()):
        assert (said in shown, f"answered with {status}" in shown) == (True, True)
        assert ("hush" in shown, "No errors" in shown) == (False, False)


@every_capture
def test_a_refusal_that_a_rule_explains_is_listed_once(capture):
    assert rules(capture(COUNTED, status=400, response=error("max_tokens: Field required"))) == [
        "no-max-tokens"
    ]
    assert rules(capture(COUNTED, status=400)) == ["no-max-tokens"]
    assert rules(capture(COUNTED, status=400, response=error("Other"))) == ["recorded-error", "no-max-tokens"]


def test_the_real_sdks_log_and_traceback_agree_with_the_emulator(caplog):
    caplog.set_level("DEBUG", "anthropic")
    client = tk.Emulator().client()
    client.messages.count_tokens(**COUNTED)
    client.beta.messages.create(**EDITING, betas=[BETA])
    with pytest.raises(anthropic.BadRequestError) as refusal:
        client.beta.messages.create(**EDITING)
    raised = "".join(traceback.format_exception(refusal.value))
    assert rules(caplog.text) == rules(caplog.text + raised) == rules(raised) == ["missing-beta"]


def test_an_answer_is_given_to_no_request_when_two_were_waiting():
    checks = checked(log(BODY) + log(BODY, status=400) + f'HTTP Response: POST {URL} "200 OK"')
    assert [bool(each.check.errors) for each in checks.requests] == [False, False, True]


def transcript(text, **fields):
    said = {"type": "user", "sessionId": "s", "message": {"role": "user", "content": "API Error: 400 Mine"}}
    sent = {"type": "api-request", "sessionId": "s", "params": {"model": "claude-opus-5", "max_tokens": 9}}
    message = {"model": "<synthetic>", "content": [{"type": "text", "text": text}]}
    return "\n".join(
        map(json.dumps, [said, sent, *[{"type": "assistant", "message": message, **fields}] * 3])
    )


ERRORS = [
    json.dumps(error(LOST)),
    json.dumps(error(LOST), indent=2),
    repr(error(LOST)),
    LOST,
    f"400 {json.dumps(error(LOST))}",
    f"event: error\ndata: {json.dumps(error(LOST))}\n\n",
    f"Traceback (most recent call last):\n  f(a={{'b': c}})\nAPIError: Error code: 400 - {error(LOST)}",
    f"> Where's it?\n  curl example.invalid\n  ⎿  API Error: 400 {LOST[:26]}\n     {LOST[27:]}",
    transcript(f"API Error: 400 {LOST}"),
    transcript(f"API Error: 400 {json.dumps(error(LOST))}"),
    transcript(
        "In the client's own words", apiErrorStatus=400, errorDetails=f"400 {json.dumps(error(LOST))}"
    ),
    json.dumps({"custom_id": "a", "result": {"type": "errored", "error": error(LOST)}}),
    json.dumps({"type": "result", "is_error": True, "result": f"API Error: 400 {LOST}"}),
]


@pytest.mark.parametrize("text", ERRORS, ids=range(len(ERRORS)))
def test_an_error_alone_gives_the_rule_that_it_names(text):
    (found,) = checked(text).to_dict()["errors"]
    assert (found["rule"], found["message"]) == ("unknown-reference", LOST)
    assert found["fix"].startswith("Keep the original definition")


@pytest.mark.parametrize("request_text", [json.dumps(BODY, indent=1), repr(BODY), curl(BODY)])
@pytest.mark.parametrize("error_text", [ERRORS[0], ERRORS[1], ERRORS[6]])
def test_an_error_pasted_before_or_after_a_request_is_its_answer(request_text, error_text):
    for text in (f"{request_text}\n{error_text}", f"{error_text}\n{request_text}"):
        (found,) = read_requests(text)
        assert (found.body, found.answer.message) == (BODY, LOST)


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ('{\n"model": "a",\n"stream": True,\n"tools": [\n{"defer_loading": true}]}', "line 3.*Write true"),
        ('{\n"model": None,\n"stream": false}', "line 2.*Write null"),
        ('{\n"model": \'a\',\n"stream": false}', "line 2.*double quotes"),
        ("{'model': 'a',\n'stream': true}", "line 2: Python writes true as True"),
        (json.dumps(BODY) + ",", "comma too many"),
        (f'curl {URL} \\\n -d \'{{"a": "Where\'s my bike?"}}\'', "apostrophe in its line 2"),
        (f"curl {URL} -d '{{\"a\": \"the riders' bikes\"}}' -H 'a: b'", "apostrophe"),
        (f"curl {URL} -d '{{\"a\": \"Where's Jo's bike?\"}}'", "apostrophe"),
        (f'curl {URL} -d "{{"model": "a"}}"', "Put the body in single quotes"),
        (transcript("No response requested."), "no Messages request or error"),
        (json.dumps(BODY["messages"]), "no Messages request or error"),
        (json.dumps({"type": "message", "role": "assistant", "content": []}), "no Messages request or error"),
    ],
    ids=range(12),
)
def test_a_slip_is_named_where_it_is(text, cause):
    with pytest.raises(ValueError, match=cause):
        read_requests(text)
