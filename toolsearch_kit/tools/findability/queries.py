"""Labelled queries, and the JSON Lines and CSV files that hold them."""

import csv
import io
import json
import re
import unicodedata
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import lru_cache
from importlib.resources import files
from os import PathLike
from pathlib import Path
from typing import Any

from toolsearch_kit.base.files import File, read_file, require_size
from toolsearch_kit.base.render.words import quoted
from toolsearch_kit.base.text import decode, json_values
from toolsearch_kit.tools.catalog.syntax import not_json

COLUMNS = {
    "query": ("query", "queries", "question", "request", "prompt"),
    "expected": ("expected", "expected tool", "expected tools", "tool", "tools", "tool name"),
    "kind": ("kind",),
}
BLANK = "(write here what someone would search for)"
FORMULA = r"'*\s*[-=+@]"  # a spreadsheet runs a cell that starts so, unless an apostrophe comes first
SHEET_ERROR = r"#(N/A|[A-Z/0]+[?!])"  # such as #NAME?, where a query that starts with "+" was run
EXAMPLE = '{"query": "post in a channel", "expected": ["slack_post_message"]}'


@dataclass(frozen=True)
class Query:
    """A search, and all the tools that it should find. Queries of one `kind` are also scored apart."""

    query: str
    expected: tuple[str, ...]
    kind: str = ""

    def relabelled(self, names: Mapping[str, str]) -> "Query":
        """With each expected tool under its name in `names`, if it has one there."""
        return replace(self, expected=tuple(dict.fromkeys(names.get(name, name) for name in self.expected)))


def sample_queries() -> list[Query]:
    """Model-labelled queries for the sample catalog, of the kinds "literal" and "paraphrase"."""
    name = "sample_queries.jsonl"
    return read_queries((files("toolsearch_kit.data") / name).read_bytes(), name=name)


def load_queries(path: File) -> list[Query]:
    """The queries in a JSON Lines or CSV file with the fields `query`, `expected` and perhaps `kind`."""
    return read_queries(read_file(path), name=Path(path).name)


def read_queries(data: bytes, *, name: str) -> list[Query]:
    """The queries in the content of the file `name`."""
    require_size(data, name=name, advice="Use a part of the queries.")
    try:
        text = decode(data)
    except ValueError as error:
        raise ValueError(f"{name}, {error}") from None
    is_json = name.lower().endswith((".json", ".jsonl")) or text.lstrip().startswith("{")
    queries = list(_json_queries(text, name) if is_json else _csv_queries(text, name))
    if not (written := [query for query in queries if query.query != BLANK]):
        raise ValueError(
            f"{name} holds no queries." + (" Fill in some of its rows first." if queries else "")
        )
    return written


def starter_queries(names: Iterable[str], written: Iterable[Query] = ()) -> str:
    """A CSV file to fill in. It shows no descriptions, because a query copied from one is always found."""
    rows = [(" ".join(each.query.split()), ", ".join(each.expected)) for each in written]
    rows += [(BLANK, name) for name in names]
    text = io.StringIO()
    cells = ([re.sub(f"^(?={FORMULA})", "'", cell) for cell in row] for row in rows)
    csv.writer(text, lineterminator="\n").writerows([("query", "expected"), *cells])
    return text.getvalue()


def as_queries(queries: Iterable[Query | Mapping[str, Any]]) -> list[Query]:
    """Query values, from a list that may hold dicts too."""
    if isinstance(queries, str | PathLike | Mapping):
        raise ValueError("Give a list of labelled queries. To read a file, use tk.load_queries(path).")
    return [
        query if isinstance(query, Query) else _read_record(query, place=f"Query {number}")
        for number, query in enumerate(queries, 1)
    ]


def _read_record(record: Any, *, place: str) -> Query:
    if not isinstance(record, Mapping):
        raise ValueError(f"{place}: a labelled query looks like {EXAMPLE}.")
    return _read_row(tuple(map(str, record)), list(record.values()), place=place)


def _read_row(headings: tuple[str, ...], cells: Sequence[Any], *, place: str) -> Query:
    try:
        queries, tools, kinds = ([cells[at] for at in each if at < len(cells)] for each in _columns(headings))
    except ValueError as doubt:
        raise ValueError(f"{place}: {doubt}") from None
    if not (queries and isinstance(queries[0], str) and queries[0].strip()):
        raise ValueError(f'{place} has no text under "query".')
    if re.fullmatch(SHEET_ERROR, queries[0].strip()):
        raise ValueError(f"{place} holds the spreadsheet's error {queries[0].strip()} in place of a query.")
    names = tuple(dict.fromkeys(name for cell in tools if cell for name in _tool_names(cell, place)))
    if not names:
        raise ValueError(f'{place} names no tool under "expected".')
    return Query(" ".join(queries[0].split()), names, str(kinds[0] or "").strip().lower() if kinds else "")


def _tool_names(cell: Any, place: str) -> list[str]:
    """The names in a list, or in text with commas, semicolons or bars between them."""
    if isinstance(cell, str):  # brackets and quotes are how pandas saves a list
        cell = re.split(r"[,;|\r\n]", re.sub(r"""[\[\]"']""", "", cell))
    if not isinstance(cell, list | tuple) or not all(isinstance(name, str) for name in cell):
        raise ValueError(f'{place} needs "expected": a tool\'s name or a list of names.')
    return [name.strip() for name in cell if name.strip()]


@lru_cache
def _columns(headings: tuple[str, ...]) -> list[list[int]]:
    """The positions of the query, of its tools and of its kind."""
    columns = []
    for field, names in COLUMNS.items():
        found = {at: _plain(heading) for at, heading in enumerate(headings) if _field(heading) == field}
        exact = [at for at in found if found[at] in names]
        chosen = [at for at in exact if found[at] == field] or exact or list(found)
        rivals = len(chosen)
        if field == "expected":  # "Tool 1" and "Tool 2" are one list. Only a plain "Tool" can lose.
            chosen = [at for at in found if at in chosen or at not in exact or field in found[at]]
            rivals = len({_unnumbered(found[at]) for at in chosen})
        if rivals > 1:
            named = quoted([headings[at] for at in chosen])
            raise ValueError(f'the headings {named} could each be "{field}". Rename the ones that are not.')
        columns.append(chosen)
    return columns


def _field(heading: str) -> str:
    """The field that a heading may stand for. A remark in brackets is ignored, and "Query #" is a number."""
    words = " ".join(re.findall("[a-z]+|#$", re.sub(r"\(.*\)", "", _unnumbered(_plain(heading)))))
    return next((field for field, names in COLUMNS.items() if words in names), "")


def _plain(heading: str) -> str:
    """A heading without the differences of case, width and spacing."""
    text = unicodedata.normalize("NFKC", heading[:200]).lower().replace("(s)", "")
    return re.sub(r"[\s_-]+", " ", text).strip()


def _unnumbered(heading: str) -> str:
    """A plain heading without its number, as in "tool 2", "tool #2", "tool b" or pandas' "tool.1"."""
    return re.sub(r"[ .#(]*(\d+|\b[a-z])\)?$", "", heading)


def _json_queries(text: str, name: str) -> Iterator[Query]:
    """A value may span lines, and an array gives its items."""
    try:
        for line, value in json_values(text):
            for record in value if isinstance(value, list) else [value]:
                yield _read_record(record, place=f"{name}, line {line}")
    except json.JSONDecodeError as error:
        raise ValueError(f"{name}, {not_json(error)}") from error
    except RecursionError:
        raise ValueError(f"{name} is nested too deeply to read.") from None


def _csv_queries(text: str, name: str) -> Iterator[Query]:
    """A query for each row below the header, which also shows what separates the cells."""
    for delimiter in ",;\t":
        rows = _rows(text, delimiter)
        header = next((row for _, row in rows if {"query", "expected"} <= set(map(_field, row))), None)
        if header:
            break
    else:
        raise ValueError(f'{name} needs a header row with the columns "query" and "expected".')
    unnamed = [at for at in range(1, len(header)) if not header[at] and _field(header[at - 1]) == "expected"]
    quote_left_open = text.count('"') % 2  # it makes one cell of the lines that follow
    for line, row in rows:
        if any(row[len(header) :]) or (quote_left_open and "\n" in "".join(row)):
            raise ValueError(
                f"{name}, line {line} does not fit the header. "
                f"A cell that holds {delimiter!r} needs a double quote at each end."
            )
        if any(row[at] for at in unnamed if at < len(row)):
            raise ValueError(f"{name}, line {line} may have a tool in a column with no heading. Name it.")
        if any(row) and row != header:
            yield _read_row(header, row, place=f"{name}, line {line}")


def _rows(text: str, delimiter: str) -> Iterator[tuple[int, tuple[str, ...]]]:
    """Each row's first line and trimmed cells."""
    reader = csv.reader(io.StringIO(text, newline=None), delimiter=delimiter, skipinitialspace=True)
    line = 1
    try:
        for row in reader:
            yield line, tuple(re.sub(f"^'(?={FORMULA})", "", cell.strip()) for cell in row)
            line = reader.line_num + 1
    except csv.Error as error:
        raise ValueError(f"Line {line} is not valid CSV: {error}. Is a quote left open?") from error
