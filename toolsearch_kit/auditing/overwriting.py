"""An audit or a trial writes over nothing that it reads, and over no file of another kind."""

import re
from collections.abc import Hashable, Iterable, Sequence
from pathlib import Path

from toolsearch_kit.auditing.logs.reading import LOG_SUFFIXES
from toolsearch_kit.base.files import MAX_BYTES, File, files_under, is_own, output_path
from toolsearch_kit.tools.catalog.loading import SUFFIXES

# What each kind of output holds. The first that fits counts, because a report holds a catalog too.
MARKS = {
    "report": rb'"toolsearch_kit_audit"|<title>Tool search audit',
    "saved catalog": rb'"toolsearch_kit_catalog"',
    "tools array": rb'(?s)\A\s*\[\s*\{.*"input_schema"',
}


def refuse_to_overwrite(
    outputs: Iterable[Path | None],
    *,
    files: Iterable[File | None],
    tools: Sequence[File],
    logs: Sequence[File] = (),
) -> None:
    """The inputs are single `files`, and the files or folders of `tools` and of `logs`."""
    taken = {_identity(Path(path).expanduser()) for path in (*files, *tools, *logs) if path}
    folders: list[tuple[Path, tuple[str, ...]]] = [
        (Path(path).expanduser().resolve(), SUFFIXES) for path in tools if path
    ]
    folders += [(Path(path).expanduser().resolve(), LOG_SUFFIXES) for path in logs]
    for output in map(output_path, filter(None, outputs)):
        if _identity(output) in taken or any(_is_read(output, *folder) for folder in folders):
            raise ValueError(
                f"{output} would be written over, or among, the command's own files. Choose another."
            )
        taken.add(_identity(output))


def refuse_another_kind(output: Path | None, kind: str) -> None:
    """An output may replace an earlier one of its kind. Any other file was named by mistake."""
    if output and (path := output_path(output)).is_file():
        with path.open("rb") as file:
            content = file.read(MAX_BYTES)
        if content and kind != next((each for each in MARKS if re.search(MARKS[each], content)), None):
            raise ValueError(f"{output} would be written over, and it is not a {kind}. Choose another name.")


def _is_read(output: Path, folder: Path, suffixes: tuple[str, ...]) -> bool:
    """Whether this file is one of the folder's inputs, or would be one in the next run."""
    if not folder.is_dir():
        return False
    for path in (output.resolve(), output.parent.resolve() / output.name):
        inside = path.is_relative_to(folder) and path.suffix.lower() in suffixes
        if inside and (suffixes == LOG_SUFFIXES or all(map(is_own, path.relative_to(folder).parts))):
            return True
    return output.exists() and _identity(output) in map(_identity, files_under(folder, suffixes))


def _identity(path: Path) -> Hashable:
    """It is the same for each of a file's names and links."""
    return (path.stat().st_dev, path.stat().st_ino) if path.exists() else path.resolve()
