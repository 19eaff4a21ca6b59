import pytest

from tests.learner import attempt

FIXED = {
    "model": "'claude-opus-5'",
    "max_tokens": "1024",
    "cache_control": "{'type': 'ephemeral'}",
    "tools": "sorted(tools, key=lambda tool: tool['name'], reverse=True)",
    "system": "'You help.'",
    "messages": "[*history, {'role': 'user', 'content': [{'type': 'text', 'text': question + now}]}]",
}
UNTIMED = "[*history, {'role': 'user', 'content': question}]"


def judged(exercise, arguments, body):
    feedback = attempt(exercise, f"def answer({arguments}):\n    {body}", "answer")
    return f"{feedback.outcome}: {feedback.message}"


@pytest.mark.parametrize(
    ("change", "said"),
    [
        ({}, "right"),
        ({"tools": "tools"}, "Give them one order"),
        ({"tools": "[tool for tool in tools if not tool.get('defer_loading')]"}, "Send every tool"),
        ({"system": "f'You help. It is {now}.'", "messages": UNTIMED}, "belongs after the history"),
        ({"messages": UNTIMED}, "told the time"),
        ({"messages": "[{'role': 'user', 'content': question + now}]"}, "whole history"),
        ({"cache_control": "None"}, "nothing is cached at all"),
        ({"tools": "tools + tools"}, "The API refuses"),
        ({"max_tokens": "None"}, "SDK cannot send"),
        ({"now": "now"}, "SDK cannot send"),
        ({"tools": "sorted(tools)"}, "Give `sorted` a `key`"),
        ({"stream": "True"}, "only the fields"),
        ({"messages": "[{'role': 'user', 'content': str(history) + question + now}]"}, "whole history"),
        ({"system": "..."}, "not tried"),
    ],
)
def test_steady_prefix(change, said):
    request = ", ".join(f"{key}={value}" for key, value in (FIXED | change).items())
    assert said in judged("steady_prefix", "tools, history, question, now", f"return dict({request})")


@pytest.mark.parametrize(
    ("expression", "said"),
    [
        ("'1h' if turns > 1 and 5 <= pause < 60 else '5m'", "right"),
        ("'1h'", "Each read renews"),
        ("'5m'", "gone by the next turn"),
        ("'1h' if pause > 5 else '5m'", "Both entries expire"),
        ("'1h' if 5 <= pause < 60 else '5m'", "wrong: A single turn has no pause"),
        ("'1h' if turns > 2 and 5 <= pause < 60 else '5m'", "One read is enough"),
        ("[300]", 'Return `"5m"` or `"1h"`'),
    ],
)
def test_cheaper_lifetime(expression, said):
    assert said in judged("cheaper_lifetime", "turns, pause", f"return {expression}")
