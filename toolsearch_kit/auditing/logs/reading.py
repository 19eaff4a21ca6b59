"""Reading log files a line at a time. docs/logs.md has the formats."""

import io
import json
import os
import re
from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import suppress
from importlib.resources import files
from pathlib import Path
from typing import IO, Any

from toolsearch_kit.auditing.logs.api_logs import ApiReader
from toolsearch_kit.auditing.logs.recording import Recording
from toolsearch_kit.auditing.logs.summary import remarks, summarise
from toolsearch_kit.auditing.logs.transcripts import TranscriptReader
from toolsearch_kit.auditing.logs.usage import Usage
from toolsearch_kit.base.files import File
from toolsearch_kit.base.render.progress import progress_bar
from toolsearch_kit.base.render.words import listed
from toolsearch_kit.base.text import encoding_of

MAX_LINE_LENGTH = 34_000_000  # the API takes requests of up to 32 MB
QUICK_BYTES = 20_000_000  # read in about half a second, so with no progress bar
UNREADABLE = "could not be read"
LOG_SUFFIXES = (".jsonl", ".ndjson")
ARCHIVES = (".gz", ".zst", ".zip")
PACKED = tuple(f".jsonl{ending}" for ending in ARCHIVES)
# A crash or `tail -c` can cut a line inside a character. The rest of the file is still UTF-8.
CUT_CHARACTER = rb'\A[\x80-\xbf]++|[\xc2-\xf4][\x80-\xbf]{0,2}(?=[\r\n]|\{")'
FORMATS = (
    "A log is a .jsonl file with one JSON object on each line: a transcript of Claude Code or the Agent SDK, "
    'whole API responses, Message Batches results, or {"request": ..., "response": ...} pairs.'
)
# Other formats, by a key that their exports have near the start. The first that fits is named.
OTHER_FORMATS = {
    "a Langfuse export": r'"(observations|usageDetails|htmlPath|parentObservationId)"',
    "a LangSmith export": r'"(run_type|dotted_order)"',
    "an OpenTelemetry export": r'"(resource_?(logs|spans|metrics)|(span|trace)_?id)"',
    "a HAR file": r'"log"\s*:\s*\{\s*"(version|creator|entries)"',
    "a log of OpenAI's API": r'"object"\s*:\s*"(chat\.completion|response)',
    "the events of a stream in place of its final message": r"\bmessage_start\b",
    "indented JSON or a JSON array": r"\A\s*(\[\s*[{\]]|\{\s*\n)",
}


def sample_logs() -> Path:
    """A folder of made-up Claude Code transcripts that use the sample catalog's servers, for `read_logs`."""
    return Path(str(files("toolsearch_kit.data") / "logs"))


def read_logs(source: File | Iterable[File] | Usage, *more: File, progress: bool = True) -> Usage:
    """What happened in these log files, or in the .jsonl files under these folders.

    A log is a transcript of Claude Code or the Agent SDK, or JSON Lines of API responses, of batch results,
    or of request and response pairs. No message, argument or result is kept.
    """
    if isinstance(source, Usage) and not more:
        return source
    named = [*(source if isinstance(source, Iterable) and not isinstance(source, str) else [source]), *more]
    return summarise(record(named, progress=progress))


def record(named: Sequence[Any], *, progress: bool) -> Recording:
    """All that these files and folders state."""
    recording = Recording()
    sizes = {file: file.stat().st_size for path in named for file in _files(path, recording)}
    total = sum(sizes.values())
    shown = progress and total > QUICK_BYTES
    with progress_bar(shown, desc="Reading logs", total=total, unit="B", unit_scale=True) as advance:
        # A response belongs to the first file that has it. So a transcript comes before its stream, which
        # states less, and a resumed session comes before the shorter one that it repeats.
        for file in sorted(sizes, key=lambda file: (_is_stream(file), -sizes[file])):
            try:
                with file.open("rb") as stream:
                    _read(stream, recording, advance)
            except OSError as error:
                if len(sizes) == 1:
                    raise ValueError(f"{file}: cannot be read: {error.strerror or error}.") from None
                recording.unread[UNREADABLE] += 1
    if not (recording.entries or recording.refused):
        where = listed([str(path) for path in named], 3) or "an empty list"
        raise ValueError(" ".join([f"No responses were found in {where}.", *remarks(recording), FORMATS]))
    return recording


def _files(named: object, recording: Recording) -> Iterator[Path]:
    """A link inside a folder is followed only if it stays inside, since the user named nothing else."""
    if not isinstance(named, str | os.PathLike) or not str(named).strip():
        raise ValueError("Give the path of a log file, or of a folder that holds logs.")
    path = Path(os.path.realpath(os.path.expanduser(named)))  # noqa: PTH111 (Path raises for "~nobody")
    if not os.path.exists(path):  # noqa: PTH110 (Path.exists raises where a folder may not be entered)
        raise ValueError(f"{named}: there is no such file or folder.")
    if path.name.lower().endswith(ARCHIVES) and path.is_file():
        raise ValueError(f"{named}: this file is compressed. Unpack it first.")
    if not path.is_dir():
        yield path
        return
    for folder, folders, names in os.walk(path, onerror=lambda _: recording.unread.update([UNREADABLE])):
        folders.sort()
        recording.unread.update("must be unpacked first" for name in names if name.lower().endswith(PACKED))
        for name in sorted(name for name in names if name.lower().endswith(LOG_SUFFIXES)):
            file = Path(os.path.realpath(Path(folder, name)))
            if file.is_relative_to(path) and file.is_file():
                yield file
            else:
                recording.unread["led out of the folder, or to no file"] += 1


def _is_stream(file: Path) -> bool:
    """Whether a file starts as `stream-json` does. A pipe is left alone, since it can be read only once."""
    start = b""
    if file.is_file():
        with suppress(OSError), file.open("rb") as stream:
            start = stream.read(10_000).replace(b"\0", b"")  # UTF-16 has a zero beside each letter
    return b'"session_id"' in start and b'"sessionId"' not in start


def _read(stream: IO[bytes], recording: Recording, advance: Callable[[int], object]) -> None:
    transcript, api = TranscriptReader(recording), ApiReader(recording)
    skipped, responses, position = Counter[str](), recording.responses, 0
    with io.TextIOWrapper(stream, encoding_of(stream, ignore=CUT_CHARACTER), errors="replace") as text:
        for number, line in enumerate(_lines(text, skipped)):
            try:
                _take(json.loads(line.removeprefix("\ufeff")), transcript, api)  # a BOM, in joined files
            except (json.JSONDecodeError, RecursionError):
                skipped["cut off, or not JSON"] += 1
            except (ArithmeticError, AttributeError, LookupError, StopIteration, TypeError, ValueError):
                skipped["not in the form of a log"] += 1
            if number % 100 == 0:
                advance(stream.tell() - position)
                position = stream.tell()
        advance(stream.tell() - position)
        if recording.responses == responses and (other := _other_format(text)):
            recording.unread[f"held {other}, which the kit does not read"] += 1
        else:
            recording.skipped += skipped


def _other_format(text: IO[str]) -> str | None:
    """The name of a file's format, if it is known and is not a log that the kit reads."""
    text.seek(0)
    start = text.read(4_000)
    return next((name for name, sign in OTHER_FORMATS.items() if re.search(sign, start, re.IGNORECASE)), None)


def _take(line: Any, transcript: TranscriptReader, api: ApiReader) -> None:
    kind = line.get("type")
    if kind in ("message", "error"):
        api.read_response(line, line)
    elif isinstance(line.get("response"), dict) and kind != "control_response":
        api.read_pair(line)
    elif "custom_id" in line:
        api.read_batch_result(line)
    else:
        transcript.read(line)


def _lines(text: IO[str], skipped: Counter[str]) -> Iterator[str]:
    """Each line that is not blank. One that is too long is skipped, and never held in memory whole."""
    while line := text.readline(MAX_LINE_LENGTH):
        if len(line) == MAX_LINE_LENGTH:
            skipped[f"longer than {MAX_LINE_LENGTH // 10**6} MB"] += 1
            while line and not line.endswith("\n"):
                line = text.readline(MAX_LINE_LENGTH)
        elif not line.isspace():
            yield line
