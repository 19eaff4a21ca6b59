import csv
import io
import json
import re

import pytest
from hypothesis import given
from hypothesis import strategies as st

import toolsearch_kit as tk
from toolsearch_kit.tools.findability.queries import Query, read_queries

WANTED = [Query("rain, or 天気?", ("a", "b"), "literal"), Query("café", ("c",))]
RECORDS = [
    {"query": "rain, or 天気?", "expected": ["a", "b"], "kind": "literal"},
    {"query": "café", "expected": "c"},
]
FILES = {
    "lines.jsonl": "\n".join(map(json.dumps, RECORDS)),
    "windows.jsonl": "\ufeff" + "\r\n\r\n".join(map(json.dumps, RECORDS)) + "\r\n",
    "array.json": json.dumps(RECORDS, indent=2),
    "plain.csv": 'query,expected,kind\n"rain, or 天気?",a;b,literal\ncafé,c,\n',
    "excel.csv": '\ufeffQuery;Expected tool(s);Kind\r\nrain, or 天気?;"a; b";Literal\r\ncafé;c;\r\n;;\r\n',
    "titled.csv": 'Ours,,,\n\nnote,kind,tools,question\nx,literal,a|b,"rain,\n or 天気?"\ny,,c, café \n',
    "pandas.csv": ",query,expected,kind\n0,\"rain, or 天気?\",\"['a', 'b']\",literal\n1,café,['c'],\n",
    "pasted.txt": "query\texpected\tkind\nrain, or 天気?\ta, b\tliteral\ncafé\tc\n",
}


@pytest.mark.parametrize("name", FILES)
def test_files_as_people_save_them_give_the_same_queries(tmp_path, name):
    (tmp_path / name).write_bytes(FILES[name].encode())
    assert tk.load_queries(tmp_path / name) == WANTED


@pytest.mark.parametrize(
    ("header", "row"),
    [
        ("Query,Expected,Query #", "rain,a;b,1"),
        ("Question #,Question (English),Tools", "1,rain,a;b"),
        ("Query,Query（日本語）,Expected", "rain,雨,a;b"),
        ("Prompt,QUERY,Query 2,Expected", "Be brief.,rain,snow,a;b"),
        ("Query,Expected tool 1,Expected tool 2,Expected tool 3", "rain,a,b,"),
        ("Query,Expected,Tool", "rain,a;b,c"),
        ("Query,Expected,Expected", "rain,a,b"),
        ("query,expected,expected.1", "rain,a,b"),
        ("Query,Tool #1,Tool #2,Tool #", "rain,a,b,2"),
        ("Query,Expected tool A,Expected tool B", "rain,a,b"),
        ("Query,Expected tool,Expected tool (2)", "rain,a,b"),
    ],
)
def test_an_exact_heading_wins_and_numbered_tools_are_one_list(header, row):
    assert read_queries(f"{header}\n{row}\n".encode(), name="q.csv") == [Query("rain", ("a", "b"))]


@pytest.mark.parametrize(
    ("clear", "first", "second"),
    [
        ("Expected", "Query", "query"),
        ("Expected", "Question", "Prompt"),
        ("Expected", "Query 1", "Query 2"),
        ("Expected", "Query (English)", "Query (French)"),
        ("Query", "Expected", "Tool 2"),
        ("Query", "Expected", "Expected tools"),
        ("Query", "Expected", "Expected (optional)"),
    ],
)
def test_a_doubt_between_headings_is_refused_by_name(clear, first, second):
    files = {
        "q.csv": f"{clear},{first},{second}\na,b,c",
        "q.jsonl": json.dumps({clear: "a", first: "b", second: "c"}),
    }
    for name, text in files.items():
        with pytest.raises(ValueError, match=re.escape(f"“{first}” and “{second}” could each be")):
            read_queries(text.encode(), name=name)


@given(st.text("ab ,;\t\"'é", min_size=1).filter(str.strip), st.sampled_from(",;\t"))
def test_any_query_survives_a_spreadsheet(text, delimiter):
    file = io.StringIO()
    csv.writer(file, delimiter=delimiter).writerows([["query", "expected"], [text, "tool"]])
    assert read_queries(file.getvalue().encode(), name="q.csv") == [Query(" ".join(text.split()), ("tool",))]


@pytest.mark.parametrize(
    ("name", "data", "message"),
    [
        ("q.csv", b"PK\x03\x04\x14\0\x06\0\x08\0\xff\x81", "Save it as UTF-8"),
        ("q.csv", b"rain,a\n", "header row"),
        ("q.csv", b"query,expected\n", "holds no queries"),
        ("q.csv", b"query,expected\nrain, or snow,a\n", "line 2 does not fit"),
        ("q.csv", b'query,expected\n"rain,a\nsnow,b\n', "line 2 does not fit"),
        (
            "q.csv",
            b"query,expected,\nrain,a,\nsnow,a,b\n",
            "line 3 may have a tool in a column with no heading",
        ),
        ("q.csv", b"query,expected\nrain,a\n#NAME?,b\n", "line 3 holds the spreadsheet's error"),
        ("q.csv", b"query,expected\nrain,a\nsnow,\n", "line 3 names no tool"),
        ("q.jsonl", b'{"query": "a", "expected": "b"}\n{"query": }', "line 2, column 11: not valid JSON"),
        ("q.jsonl", b'\n\n{"expected": "b"}', "line 3 has no text"),
        ("q.jsonl", b'{"query": "a", "expected": [1]}', "a list of names"),
        ("q.json", b'["rain"]', "looks like"),
        pytest.param("q.json", b"[" * 100_000, "nested too deeply", id="deep"),
    ],
)
def test_a_faulty_file_is_refused_with_its_line_and_cause(name, data, message):
    with pytest.raises(ValueError, match=message):
        read_queries(data, name=name)


def test_a_missing_file_is_named(tmp_path):
    with pytest.raises(ValueError, match=r"absent\.csv: cannot be read"):
        tk.load_queries(tmp_path / "absent.csv")
