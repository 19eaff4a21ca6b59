import json

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import toolsearch_kit as tk
from tests.auditing.logs.lines import assistant, search
from toolsearch_kit.auditing.captures.requests import read_requests
from toolsearch_kit.auditing.report.evidence import load_calls
from toolsearch_kit.base.text import decode, json_values

SAVED = [
    *(("請求書を作成 é", encoding) for encoding in ("utf-8", "utf-8-sig", "utf-16", "utf-16-le")),
    ("会議の予定を検索", "cp932"),
    ("Größe ändern", "cp1252"),
    ("it’s €9", "cp1252"),
    ("создать счет", "cp1251"),
    ("发送邮件给客户", "gbk"),
    ("wyślij wiadomość do zespołu", "cp1250"),
    ("şifreyi değiştir", "cp1254"),
    ("στείλε μήνυμα στην ομάδα", "cp1253"),
]


def dumps(value):
    return json.dumps(value, ensure_ascii=False)


# For each reader: a file that holds some words, and how to get them back.
READERS = {
    "catalog": (
        lambda words: dumps([{"name": "a", "description": words}]),
        lambda path: tk.load_catalog(path)["a"].description,
    ),
    "queries": (lambda words: f"query,expected\r\n{words},a", lambda path: tk.load_queries(path)[0].query),
    "config": (
        lambda words: dumps({"mcpServers": {words: {"command": "a"}}}),
        lambda path: tk.read_mcp_config(path).servers[0].name,
    ),
    "request": (
        lambda words: dumps({"messages": [], "system": words}),
        lambda path: read_requests(path.read_bytes())[0].body["system"],
    ),
    "log": (
        lambda words: dumps(assistant(1, search(1, words))),
        lambda path: tk.read_logs(path).queries[0].query,
    ),
    "calls": (lambda words: dumps({words: 3}), lambda path: next(iter(load_calls(path)))),
}


@pytest.mark.parametrize("reader", READERS)
@pytest.mark.parametrize(("words", "encoding"), SAVED)
def test_every_reader_reads_what_windows_programs_save(tmp_path, reader, words, encoding):
    write, read = READERS[reader]
    (path := tmp_path / "saved").write_bytes(write(words).encode(encoding))
    assert read(path) == words


@pytest.mark.parametrize("reader", ["catalog", "log"])
@pytest.mark.parametrize(("words", "encoding"), SAVED)
def test_the_first_accent_may_come_late(tmp_path, reader, words, encoding):
    write, read = READERS[reader]
    blank_lines = (" " * 999 + "\n") * 500
    (path := tmp_path / "saved").write_bytes((blank_lines + write(words)).encode(encoding))
    assert read(path) == words


@settings(derandomize=True, max_examples=300, deadline=None)
@given(
    st.sampled_from(["", "<meta charset=shift_jis>", "# coding: cp1252\n", "%PDF-", "\x1b[1m", "a" * 21]),
    st.text(st.characters(codec="utf-8", exclude_characters="\0\ufeff"), max_size=12),
)
def test_utf_8_is_never_misread_however_short(start, text):
    assert decode((start + text).encode()) == start + text


@pytest.mark.parametrize("padding", range(3))
def test_a_sample_may_end_inside_a_character(padding):
    text = "a" * padding + "検索" * 70_000
    assert decode(text.encode()) == text


def test_json_values_may_follow_one_another_and_span_lines():
    assert list(json_values('{"a":\n1}[2],\n\n\ufeff3')) == [(1, {"a": 1}), (2, [2]), (4, 3)]
