"""Lesson 09: ENABLE_TOOL_SEARCH and the Agent SDK's options."""

from collections.abc import Callable
from difflib import get_close_matches
from typing import Any

from toolsearch_kit.course.exercises.exercise import Wrong, exercise
from toolsearch_kit.course.exercises.prediction import Prediction

auto_on_a_large_window = Prediction(
    "With `auto`, an agent defers 40,000 tokens of tools. Its window grows from 200K to 1M. What happens?",
    {
        "It defers them as before": "`auto` waits for a share of the window, and the window has grown.",
        "✓ It loads them all, and says nothing": "The threshold is 10% of the window, so it rose from 20,000 "
        "tokens to 100,000. Every request still succeeds.",
        "Its requests fail until you change the value": "Nothing fails, which is why this is easy to miss.",
    },
)

true_against_disabled_betas = Prediction(
    "You set the value to `true`. Your CI sets `CLAUDE_CODE_DISABLE_EXPERIMENTAL_BETAS=1`. Is search on?",
    {
        "✓ No, it stays off": "That variable overrides every value. Only managed settings undo it.",
        "Yes, the specific setting wins": "The other variable has priority, even over `true`.",
        "Only above 10% of the window": "The threshold belongs to `auto`, which is overridden too.",
    },
)

one_turn_agent = Prediction(
    "An agent with `max_turns=1` must call one MCP tool. Search is on. What can it do with its turn?",
    {
        "Find the tool and call it, both at once": "The API's own search can do both in one response. "
        "`ToolSearch` runs on your machine, so its result needs another request.",
        "Call the tool, since it can see the name": "It sees no arguments, so it is told to load the tool "
        "first. A call without that would be a guess.",
        "✓ Find the tool, and then stop": "`ToolSearch` is a tool call too, and takes the only turn. The run "
        "ends with `error_max_turns`.",
    },
)

UNSET = "Unset, which is `None`, means on, however few the tools."
SHARE = "`auto` waits for 10% of the window that you are given, not for a fixed number of tokens."
PERCENT = "In `auto:N`, N is a percentage of the window, and may have one, two or three digits."
BOUNDARY = "Search comes on when the tokens reach the threshold, not only above it."
THRESHOLD_CASES = (
    (None, 300, 200_000, True, UNSET),
    ("true", 300, 200_000, True, "`true` has no threshold."),
    ("false", 150_000, 200_000, False, '`"false"` is off at any size. In Python, this text counts as true.'),
    ("auto", 30_000, 200_000, True, SHARE),
    ("auto", 19_999, 200_000, False, SHARE),
    ("auto", 55_000, 1_000_000, False, SHARE),
    ("auto:5", 55_000, 1_000_000, True, PERCENT),
    ("auto:5", 45_000, 1_000_000, False, PERCENT),
    ("auto:25", 30_000, 200_000, False, PERCENT),
    ("auto:100", 150_000, 200_000, False, PERCENT),
    ("auto:0", 1, 200_000, True, "`auto:0` has a threshold of zero, so it is always on."),
    ("auto", 100_000, 1_000_000, True, BOUNDARY),
    ("auto:3", 30_000, 1_000_000, True, BOUNDARY),
)


@exercise(
    hints=(
        'Handle `None`, `"true"` and `"false"` first. What is left starts with `auto`.',
        '`value.partition(":")[2]` is N as text, and empty for plain `auto`, where the share is 10.',
        "Compare `tokens * 100` with `window * percent`, using `>=`.",
    ),
    solution="""
        def search_is_on(value, tokens, window):
            if value in (None, "true"):
                return True
            if value == "false":
                return False
            percent = int(value.partition(":")[2] or 10)
            return tokens * 100 >= window * percent
    """,
    why="Only `auto` looks at size, and it looks at a share of the window. Unset is the same as `true`.",
    slips={
        "'NoneType'": UNSET,
        "IndexError|invalid literal|not enough values|could not convert": "Only `auto:N` has a number. "
        "Handle the other values first: plain `auto` means 10.",
    },
)
def settings_threshold(search_is_on: Callable[[str | None, int, int], Any]) -> None:
    for value, tokens, window, expected, message in THRESHOLD_CASES:
        given = {"value": value, "tokens": tokens, "window": window}
        yours = search_is_on(value, tokens, window)
        if not isinstance(yours, bool):
            raise Wrong("Return `True` or `False` for every value.", given=given, yours=yours)
        if yours != expected:
            raise Wrong(message, given=given, yours=yours, expected=expected)


AUTO_CASES = (
    (20_000, 1_000_000),
    (30_000, 200_000),
    (38_000, 1_000_000),
    (4_000, 1_000_000),
    (150_000, 200_000),
)


@exercise(
    hints=(
        "What percentage of the window is `tokens`? N has to be a whole number near that.",
        "Rounding up would put the threshold above `tokens`. `tokens * 100 // window` rounds down.",
    ),
    solution="""
        def auto_value(tokens, window):
            return f"auto:{tokens * 100 // window}"
    """,
    why="If you calculate N from the model's window, a change of model cannot turn search off unnoticed.",
    slips={"can only concatenate": 'N is a number, and the value is text. Write `f"auto:{n}"`.'},
)
def settings_auto_value(auto_value: Callable[[int, int], Any]) -> None:
    for tokens, window in AUTO_CASES:
        percent = tokens * 100 // window
        yours = auto_value(tokens, window)
        if yours == f"auto:{percent}":
            continue
        digits = yours.removeprefix("auto:") if isinstance(yours, str) and yours.startswith("auto:") else ""
        if not digits.isdecimal():
            message = 'Return text such as `"auto:5"`, with a whole number after the colon.'
        elif int(digits) > 100:
            message = "N goes no higher than 100."
        elif int(digits) > percent:
            message = "That threshold is above `tokens`, so search would still be off. Round down."
        else:
            message = "That defers sooner than you need. N is a percentage: take the largest that works."
        raise Wrong(
            message, given={"tokens": tokens, "window": window}, yours=yours, expected=f"auto:{percent}"
        )


@exercise(
    hints=(
        "The panel above writes `env` and `system_prompt`.",
        'The wildcard for a server is `f"mcp__{name}__*"`. Values in `env` are text.',
        "Count the turns: one to search, one to call, one to answer.",
    ),
    solution="""
        def options_for(urls):
            hint = f"You can search for tools for {', '.join(urls)}."
            return {
                "mcp_servers": {name: {"type": "http", "url": url} for name, url in urls.items()},
                "allowed_tools": [f"mcp__{name}__*" for name in urls],
                "env": {"ENABLE_TOOL_SEARCH": "auto:2"},
                "system_prompt": {"type": "preset", "preset": "claude_code", "append": hint},
                "max_turns": 5,
            }
    """,
    why="Pass it on as `ClaudeAgentOptions(**options_for(urls))`. The client decides what is deferred, "
    "so the servers' entries say nothing about it.",
    slips={
        "too many values": "A loop over `urls` gives only names. `urls.items()` gives each with its address."
    },
)
def settings_sdk_options(options_for: Callable[[dict[str, str]], Any]) -> None:
    for names in (["slack", "jira"], ["fleet-db", "pager", "maps"]):
        urls = {name: f"https://example.com/{name}" for name in names}
        options = options_for(dict(urls))
        if not isinstance(options, dict):
            raise Wrong("Return a dict of options.", yours=options)
        _judge_servers(options, urls)
        _judge_spelling(options)
        _judge_search(options, names)


def _judge_servers(options: dict[str, Any], urls: dict[str, str]) -> None:
    servers, allowed = options.get("mcp_servers"), options.get("allowed_tools")
    if "defer_loading" in repr(options):
        raise Wrong("`defer_loading` belongs to the Messages API. MCP and the SDK's options do not have it.")
    expected = {name: {"type": "http", "url": url} for name, url in urls.items()}
    if "alwaysLoad" in repr(servers):
        raise Wrong("Leave `alwaysLoad` out: these tools should follow the threshold.", yours=servers)
    if servers != expected:
        raise Wrong("`mcp_servers` maps each name to its type and URL.", yours=servers, expected=expected)
    wildcards = [f"mcp__{name}__*" for name in urls]
    if not isinstance(allowed, list | tuple) or not all(wildcard in allowed for wildcard in wildcards):
        raise Wrong(
            "List one wildcard for each server, with its full prefix.", yours=allowed, expected=wildcards
        )


# The arguments of ClaudeAgentOptions. tests/real_client compares them with the SDK's.
SDK_OPTIONS = """
    tools allowed_tools system_prompt mcp_servers strict_mcp_config permission_mode continue_conversation
    resume session_id max_turns max_budget_usd disallowed_tools model fallback_model betas
    permission_prompt_tool_name cwd cli_path settings add_dirs env extra_args max_buffer_size debug_stderr
    stderr can_use_tool hooks user include_partial_messages include_hook_events forward_subagent_text
    verbatim_prompts wait_for_background_agents fork_session resume_session_at resume_drops_turn agents
    setting_sources skills sandbox plugins max_thinking_tokens thinking effort output_format
    enable_file_checkpointing session_store session_store_flush load_timeout_ms task_budget client_app
    ask_when_auto_mode_cannot_check
""".split()  # noqa: SIM905


def _judge_spelling(options: dict[str, Any]) -> None:
    for key in options:
        if key == "ENABLE_TOOL_SEARCH":
            raise Wrong("`ENABLE_TOOL_SEARCH` is not an option of the SDK. It goes in `env` only.")
        if key not in SDK_OPTIONS:
            near = "".join(f" Is it `{name}`?" for name in get_close_matches(str(key), SDK_OPTIONS, n=1))
            raise Wrong(f"`ClaudeAgentOptions` has no option `{key}`.{near}")
    if isinstance(env := options.get("env"), dict) and not all(isinstance(v, str) for v in env.values()):
        raise Wrong("Each value in `env` must be text.", yours=env)


def _judge_search(options: dict[str, Any], names: list[str]) -> None:
    env, prompt, turns = options.get("env"), options.get("system_prompt"), options.get("max_turns")
    if not isinstance(env, dict) or env.get("ENABLE_TOOL_SEARCH") != "auto:2":
        value = env.get("ENABLE_TOOL_SEARCH") if isinstance(env, dict) else env
        raise Wrong("Set `ENABLE_TOOL_SEARCH` in `env`, to wait for 2%.", yours=value, expected="auto:2")
    preset = {"type": "preset", "preset": "claude_code"}
    if not isinstance(prompt, dict) or not preset.items() <= prompt.items():
        raise Wrong("Keep the preset and use its `append`: plain text would replace it.", yours=prompt)
    if not all(name in str(prompt.get("append")).lower() for name in names):
        raise Wrong("The `append` text should name every server.", given=names, yours=prompt.get("append"))
    if turns is not None and (not isinstance(turns, int) or turns < 3):
        raise Wrong("Allow a turn for `ToolSearch`, one for the call and one for the answer.", yours=turns)
