"""Lesson 05: what a response costs, what a discovery costs, and which tools are called."""

from collections import Counter
from collections.abc import Callable, Mapping
from math import isclose
from numbers import Real
from typing import Any

from toolsearch_kit.api.models import Prices, model_info
from toolsearch_kit.base.tool import JSON
from toolsearch_kit.course.exercises.exercise import Wrong, exercise
from toolsearch_kit.course.exercises.prediction import Prediction
from toolsearch_kit.course.lessons import wire_blocks as wire
from toolsearch_kit.course.lessons.slips import IN_A_REQUEST

input_billed_for_a_search = Prediction(
    "Claude searches once, then calls the tool that it found. How much input is billed?",
    {
        "The context above, and a small fee for the search": (
            "There is no fee. But Claude has to read what the search found."
        ),
        "The context above, plus the definitions found": (
            "Those are billed, and there is more: to read them, Claude reads the whole prompt again."
        ),
        "✓ That context twice, plus the definitions found": (
            "Claude reads it once to write the search, and again to use the result."
        ),
        "Every definition, since all of them are sent": "All are sent, but only those in context are billed.",
    },
)

what_empties_the_cache = Prediction(
    "The conversation so far is cached. Which of these makes the next request miss the cache?",
    {
        "Claude finds a deferred tool by searching": (
            "Its definition joins the end of the conversation, so nothing before it changes."
        ),
        "✓ You append one loaded tool to the list": (
            "Even the last tool comes before every message, so the prefix has changed."
        ),
        "You append one deferred tool to the list": (
            "A deferred tool is not part of the prefix, so the cache does not see it."
        ),
        "Any of the three": "Only one of them changes what is at the start of the context.",
    },
)

fewer_tokens_smaller_bill = Prediction(
    "Search takes most of the desk's tool tokens out of the context. What happens to its bill?",
    {
        "It falls by about the same share": (
            "The removed tokens were cheap cache reads, and searching adds more expensive ones."
        ),
        "It falls, but by much less": (
            "That is true for many larger catalogs. Here too little is saved to pay for the searches."
        ),
        "✓ It rises": (
            "The removed tokens were cheap reads. Each search brings some back, and you pay for those twice: "
            "as plain input, then as a cache write."
        ),
    },
)


IN_PRICES = {
    "'(Usage|Prices)' object is not subscriptable|tuple indices": "These are objects, not dicts. Write "
    '`prices.input`, not `prices["input"]`.',
    "'Usage' object has no attribute": "The cache counts are `cache_creation_input_tokens` and "
    "`cache_read_input_tokens`.",
    "'Prices' object has no attribute": "The prices are `input`, `output`, `cache_write_5m` "
    "and `cache_read`.",
}
NOT_A_TENTH = "A read is not a tenth of the price on every model. Use `prices.cache_read`."


def _judge_amount(
    yours: Any, expected: float, mistakes: list[tuple[float, str]], given: Any, otherwise: str
) -> None:
    """`mistakes` are the amounts that known wrong answers come to, each with its message."""
    if not isinstance(yours, Real):
        raise Wrong("Return a number, without printing or formatting it.", yours=yours)
    if not isclose(yours, expected, rel_tol=0.005):
        known = (message for amount, message in mistakes if isclose(yours, amount, rel_tol=0.005))
        raise Wrong(next(known, otherwise), given=given, yours=round(yours, 6), expected=round(expected, 6))


@exercise(
    hints=(
        "There are four counts, and each has its own price. Multiply them in pairs, and add.",
        "`cache_creation_input_tokens` goes with `cache_write_5m`, and `cache_read_input_tokens` "
        "with `cache_read`. "
        "Then divide by a million.",
    ),
    solution="""
        def price(usage, prices):
            return (
                usage.input_tokens * prices.input
                + usage.cache_creation_input_tokens * prices.cache_write_5m
                + usage.cache_read_input_tokens * prices.cache_read
                + usage.output_tokens * prices.output
            ) / 1_000_000
    """,
    why="The three input counts never overlap, and none of the four is a search fee. "
    "Log this for every response, and you have measured what the rest of this lesson estimates.",
    slips=IN_PRICES,
)
def price_a_response(price: Callable[[Any, Prices], Any]) -> None:
    from anthropic.types import CacheCreation, Usage

    for model, uncached, written, read, output in (
        ("claude-opus-5", 30_000, 0, 0, 2_000),
        ("claude-opus-5", 3_000, 20_000, 90_000, 1_500),
        ("claude-opus-5-5", 500, 4_000, 400_000, 900),
    ):
        counts: JSON = {
            "input_tokens": uncached,
            "cache_creation_input_tokens": written,
            "cache_read_input_tokens": read,
            "output_tokens": output,
            "output_tokens_details": {"thinking_tokens": output // 2},
        }
        by_lifetime = CacheCreation(ephemeral_5m_input_tokens=written, ephemeral_1h_input_tokens=0)
        prices = model_info(model).prices
        rate = Prices(*(each / 1e6 for each in prices))
        writes, reads = written * rate.cache_write_5m, read * rate.cache_read
        total = uncached * rate.input + writes + reads + output * rate.output
        as_input = (written + read) * rate.input
        mistakes = [
            (total * 1e6, "Prices are for a million tokens, so divide by 1,000,000."),
            (total - output * rate.output, "Output is billed too, at the highest price of all."),
            (total + output // 2 * rate.output, "Thinking is already in `output_tokens`."),
            (total - writes - reads, "Cached tokens are billed too, and `input_tokens` leaves them out."),
            (total - reads, "A cache read is cheap, but not free."),
            (total - writes, "Cache writes are billed too: see `cache_creation_input_tokens`."),
            (total - writes + written * rate.input, "A cache write costs more than plain input."),
            (total - writes + written * rate.cache_write_1h, "These writes last five minutes, not an hour."),
            (total - writes - reads + as_input, "Writes and reads have prices of their own."),
            (total - as_input, "Subtract nothing: `input_tokens` holds no cached token."),
            (total - reads + read * rate.input / 10, NOT_A_TENTH),
        ]
        yours = price(Usage(**counts, cache_creation=by_lifetime), prices)
        otherwise = "Pair each count with its own price, which is for a million tokens."
        _judge_amount(yours, total, mistakes, counts | {"prices": prices}, otherwise)


@exercise(
    hints=(
        "The same tokens are billed in every request. Only their price changes: see the paragraph above.",
        "The first request pays `prices.input`, the second `prices.cache_write_5m`, and each later one "
        "`prices.cache_read`. There may be only one request.",
    ),
    solution="""
        def discovery_cost(tokens, requests, prices):
            each = [prices.input, prices.cache_write_5m] + [prices.cache_read] * requests
            return tokens * sum(each[:requests]) / 1_000_000
    """,
    why="On Opus 5, the first two requests cost as much as 22.5 cache reads. So search saves money only "
    "when it leaves out far more than it finds.",
    slips=IN_PRICES,
)
def price_a_discovery(discovery_cost: Callable[[int, int, Prices], Any]) -> None:
    for model, tokens, requests in (
        ("claude-opus-5", 2_400, 6),
        ("claude-opus-5-5", 900, 30),
        ("claude-opus-5", 5_000, 2),
        ("claude-opus-5", 5_000, 1),
    ):
        prices = model_info(model).prices
        plain, write, read = (
            tokens * each / 1e6 for each in (prices.input, prices.cache_write_5m, prices.cache_read)
        )
        total = plain if requests == 1 else plain + write + (requests - 2) * read
        mistakes = [
            (total * 1e6, "Prices are for a million tokens, so divide by 1,000,000."),
            (
                write + (requests - 1) * read,
                "What a search finds comes after the marker: it is plain at first.",
            ),
            (
                plain + (requests - 1) * read,
                "Nothing is read until it is written. The second request does that.",
            ),
            (requests * plain, "The next request's marker comes after the definitions, so they are cached."),
        ]
        if requests == 1:
            otherwise = "With only one request, nothing is written or read. There is only plain input."
        else:
            otherwise = "One request pays for plain input, one for a write, and each of the rest for a read."
            mistakes += [
                (plain + write, "Found definitions stay in the context: later requests read them."),
                (plain + write + (requests - 2) * plain / 10, NOT_A_TENTH),
            ]
        given = {"tokens": tokens, "requests": requests, "prices": prices}
        _judge_amount(discovery_cost(tokens, requests, prices), total, mistakes, given, otherwise)


def _turn(found: list[str], called: list[str]) -> list[JSON]:
    """A question, a search if any tools are `found`, the calls and their results, and a reply."""
    search = [wire.search("parcel"), wire.found(*found)] if found else []
    calls = [wire.call(name, f"toolu_{i}") for i, name in enumerate(called)]
    return [
        {"role": "user", "content": "Why is my parcel late?"},
        wire.assistant(wire.thinking(), *search, *calls),
        wire.user(*(wire.result(id=call["id"]) for call in calls)),
        wire.assistant(wire.thinking(), wire.text("Roadworks.")),
    ]


@exercise(
    hints=(
        "Loop over the assistant's messages, then over the blocks of each one's `content`.",
        'A call is a block whose `"type"` is `"tool_use"`. Count its `"name"`.',
    ),
    solution="""
        from collections import Counter


        def count_calls(messages):
            return Counter(
                block["name"]
                for message in messages
                if message["role"] == "assistant"
                for block in message["content"]
                if block["type"] == "tool_use"
            )
    """,
    why="Calls show what Claude needed. A search finds several tools for each one that it uses.",
    slips={
        "KeyError: 'name'": 'Not every block is a call. Check that its `"type"` is `"tool_use"` first.',
        **IN_A_REQUEST,
    },
)
def count_calls(count: Callable[[list[JSON]], Any]) -> None:
    for turns in (
        [(["track_delivery", "cancel_delivery"], ["track_delivery"]), ([], ["track_delivery"])],
        [([], ["slack_post_message"]), (["plan_route", "quote_price"], ["plan_route", "quote_price"])],
    ):
        expected = dict(Counter(name for _, called in turns for name in called))
        yours = count([message for turn in turns for message in _turn(*turn)])
        if not isinstance(yours, Mapping):
            raise Wrong("Return a dict or a Counter, from each tool's name to its count.", yours=yours)
        if (yours := {name: calls for name, calls in yours.items() if calls}) == expected:
            continue
        if "tool_search_tool_bm25" in yours:
            message = "A search is a `server_tool_use` block, not a call of one of your tools."
        elif "cancel_delivery" in yours:
            message = "Found is not called: count `tool_use` blocks, not references."
        elif set(yours) == set(expected):
            message = "Count every call, including repeated calls of one tool."
        else:
            message = "Look at every block of each assistant message: it can hold thinking and several calls."
        raise Wrong(message, yours=yours, expected=expected)
