"""The audit and the checker name a 400 in the real client's transcript, however the client words it."""

import pytest

import toolsearch_kit as tk
from tests.real_client.conversation import Puppet, conversation
from toolsearch_kit.auditing.captures.checks import check_captured
from toolsearch_kit.auditing.captures.requests import read_requests
from toolsearch_kit.offline.emulator.admission import Refusal

pytestmark = pytest.mark.anyio


class Refusing(Puppet):
    message = ""

    def _write(self, response):
        if self.message:
            raise Refusal(self.message)
        return super()._write(response)


@pytest.mark.parametrize(
    ("message", "said", "rule"),
    [
        ("Tool reference 'a' not found in available tools", "unknown-reference", "unknown-reference"),
        ("messages.1.content.1: `tool_use` ids must be unique", "duplicate-call", "duplicate-call"),
        ("prompt is too long: 1000123 tokens > 1000000 maximum", "prompt is too long", "recorded-error"),
        ("Your credit balance is too low to access the Anthropic API.", "Add credit", "recorded-error"),
    ],
)
async def test_a_400_is_named(message, said, rule, tmp_path):
    model = Refusing()
    async with conversation(tk.sample_catalog().servers["dispatch"], tmp_path, model=model) as talk:
        await talk.turn()
        model.message = message
        with pytest.raises(AssertionError):
            await talk.turn()
    (transcript,) = tmp_path.glob("projects/*/*.jsonl")
    (problem,) = tk.audit(logs=transcript).problems
    assert (problem.kind, problem.count) == ("refused", 1)
    assert said in problem.text
    errors = check_captured(read_requests(transcript.read_bytes())).to_dict()["errors"]
    assert [error["rule"] for error in errors] == [rule]


class Gateway(Puppet):
    """Refuses deferred tools, as some gateways do."""

    def _write(self, response):
        if any(tool.get("defer_loading") for tool in response.sent["tools"]):
            raise Refusal("tools.1.custom.defer_loading: Extra inputs are not permitted")
        return super()._write(response)


async def test_search_is_off_once_the_client_has_given_it_up(tmp_path):
    catalog = tk.sample_catalog().servers["dispatch"]
    async with conversation(catalog, tmp_path, model=Gateway()) as talk:
        await talk.turn()
        assert len(talk.in_context) == len(catalog)
    today = tk.read_logs(tmp_path / "projects").today
    assert (today.search_on, len(today.loaded)) == (False, len(catalog))
