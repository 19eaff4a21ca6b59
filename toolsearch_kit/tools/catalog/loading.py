"""Loading a Catalog from files, folders, uploads and Python values."""

import json
import os
import re
from collections import Counter
from collections.abc import Iterator, ValuesView
from dataclasses import replace
from pathlib import Path, PurePath
from typing import Any, NamedTuple

from toolsearch_kit.api.wire import plain
from toolsearch_kit.base.files import File, files_under, read_file, require_size
from toolsearch_kit.base.schema import require_shallow, too_deep
from toolsearch_kit.base.text import decode, json_values
from toolsearch_kit.tools.catalog.catalog import Catalog
from toolsearch_kit.tools.catalog.readers import read_document
from toolsearch_kit.tools.catalog.shapes import from_object
from toolsearch_kit.tools.catalog.syntax import not_json, yaml_values

YAML_SUFFIXES = (".yaml", ".yml")
SUFFIXES = (".json", ".jsonl", ".ndjson", *YAML_SUFFIXES)
YAML_START = re.compile(r"(?:\s*+(?:#|---).*+)*+\s*+(?:- +)?\w+:\s")  # comments, then a key
OWN_OUTPUT = re.compile(
    rb'"toolsearch_kit_audit"|\A{"(trial|time)": "[^"]*", "(time|request)"'
)  # a report or log
LEFT_OUT = "Left out "


class _File(NamedTuple):
    """A file to load. One beside or below a folder's own files of tools may be for another program."""

    path: Path
    optional_in: Path | None = None  # that folder


def load_catalog(source: Any, *more: Any) -> Catalog:
    """The tools of all the sources, in order. Faulty tools load too, so that they can be reported.

    A source is a JSON, JSON Lines or YAML file, a folder of them, a list of tools, a request body, a Python
    function, a framework's tool object, or a Catalog. A file's name is its tools' server; where files share
    a name, their folders' names are.
    """
    sources = [each for given in (source, *more) for each in _spread(given)]
    paths = {each.path.resolve() for each in sources if isinstance(each, _File)}
    stems = Counter(path.stem for path in paths)
    parts = [_load_file(each, stems) if isinstance(each, _File) else _load_value(each) for each in sources]
    return parts[0] if len(parts) == 1 else Catalog().merge(*parts)


def read_catalog(data: bytes, *, name: str, server: str = "") -> Catalog:
    """The tools in the content of a file called `name`."""
    require_size(data, name=name, advice="Split it by server.")
    try:
        catalog = read_document(_parse(decode(bytes(data)), name), server=server or PurePath(name).stem)
        if catalog.notes and not catalog.tools:
            raise ValueError(f"it defines no tool. {catalog.notes[0]}")
    except RecursionError:
        raise ValueError(f"{name}: {too_deep()}") from None
    except ValueError as error:
        raise ValueError(f"{name}: {error}") from None
    return replace(catalog, notes=tuple(f"{PurePath(name).name}: {note}" for note in catalog.notes))


def _spread(source: Any) -> list[Any]:
    """Split a folder or a list of sources into single ones: files, catalogs and Python values."""
    if isinstance(source, Iterator | ValuesView):
        source = list(source)
    if isinstance(source, str | os.PathLike):
        return _files(source)
    if isinstance(source, list | tuple) and source and all(map(_stands_alone, source)):
        return [single for each in source for single in _spread(each)]
    return [source]


def _load_file(file: _File, stems: Counter[str]) -> Catalog:
    """`stems` counts the files of each name, to tell which names are shared."""
    path, folder = file
    server = path.resolve().parent.name if stems[path.stem] > 1 else ""
    try:
        return read_catalog(read_file(path), name=str(path), server=server)
    except ValueError as error:
        if folder is None:
            raise
        reason = str(error).replace(str(path), path.relative_to(folder).as_posix())
        return Catalog(notes=(LEFT_OUT + reason,))


def _load_value(source: Any) -> Catalog:
    if isinstance(source, Catalog):
        return source
    if hasattr(source, "start_and_list"):
        raise ValueError("This is an MCP config. If you trust its servers, pass config.start_and_list().")
    document = plain(source, from_object)
    require_shallow(document)
    return read_document(document)


def _stands_alone(value: Any) -> bool:
    return isinstance(value, str | os.PathLike | Catalog)


def _files(source: File) -> list[_File]:
    if isinstance(source, str) and re.match(r'\s*(\[\s*[{\]]|\{\s*")', source):
        raise ValueError("This is JSON text, not a path. Pass json.loads(text) instead.")
    if isinstance(source, str) and re.match(r"https?://", source):
        raise ValueError("This is a URL, and nothing is fetched. Save it to a file, or use read_mcp_config.")
    if not source:
        raise ValueError("The path is empty. Give a file of tools, or a folder of them.")
    path = Path(source).expanduser()
    if not path.is_dir():
        return [_File(path)]
    files = sorted(file for file in files_under(path, SUFFIXES) if not _is_own_output(file))
    if not files:
        raise ValueError(f"{path}: this folder holds no .json, .jsonl or .yaml file of tools.")
    top = [file for file in files if file.parent == path]
    main = {file for file in top if not _is_yaml(file)} or set(top or files)
    return [_File(file, None if file in main else path) for file in files]


def _is_own_output(file: Path) -> bool:
    if not (file.is_file() and os.access(file, os.R_OK)):
        return False
    with file.open("rb") as stream:
        return bool(OWN_OUTPUT.search(stream.read(200)))


def _parse(text: str, name: str) -> Any:
    """The value in a file. A file with several values, such as JSON Lines, gives a list of them."""
    try:
        if _is_yaml(name) or YAML_START.match(text):
            values = plain(yaml_values(text), from_object)
        else:
            values = [value for _, value in json_values(text)]
    except json.JSONDecodeError as error:
        raise ValueError(not_json(error)) from None
    if not values:
        raise ValueError("the file is empty.")
    return values[0] if len(values) == 1 else values


def _is_yaml(name: File) -> bool:
    return PurePath(name).suffix.lower() in YAML_SUFFIXES
