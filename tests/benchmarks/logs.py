"""Made-up transcripts of Claude Code, and the time and memory that it takes to read them."""

import json
from pathlib import Path

import toolsearch_kit as tk
from tests.auditing.logs.lines import assistant, call, deferring, result, search
from tests.benchmarks.measures import peak_megabytes, timed

REQUESTS = 50  # in each transcript
PARTS = 20
TOOLS = [f"mcp__server_{number // 10}__tool_{number}" for number in range(100)]
OUTPUT = 'if rider.status == "free":\n    assign(rider, parcel)\n' * 45
# The client puts such fields on every line.
ENVELOPE = {
    **dict.fromkeys(("uuid", "parentUuid", "promptId"), "00000000-0000-4000-8000-000000000000"),
    **{"isSidechain": False, "userType": "external", "entrypoint": "cli", "cwd": "/app", "gitBranch": "main"},
}
# And these in every response's `usage`.
DETAILS = {
    "cache_creation": {"ephemeral_1h_input_tokens": 900, "ephemeral_5m_input_tokens": 0},
    "server_tool_use": {"web_search_requests": 0, "web_fetch_requests": 0},
    **{"service_tier": "standard", "speed": "standard", "inference_geo": "not_available"},
}


def write_transcripts(folder, size):
    """Fill a folder with about this many bytes. Every copy has ids of its own."""
    lines = (line | ENVELOPE | {"sessionId": "@"} for line in _transcript())
    text = "".join(json.dumps(line, ensure_ascii=False, separators=(",", ":")) + "\n" for line in lines)
    for number in range(size // len(text)):
        Path(folder, f"{number}.jsonl").write_text(text.replace("@", f"{number:020}"), encoding="utf-8")


def _transcript():
    """Each response takes two lines, and its call's result a third."""
    yield deferring(*TOOLS)
    for number in range(REQUESTS):
        key, searches = f"@{number}", number % 25 == 0
        yield _response(number, {"type": "text", "text": "Next step → the riders."})
        yield _response(number, search(key, "rider") if searches else call(key, TOOLS[0], id=number))
        yield result(key, *TOOLS[:5]) if searches else result(key, text=OUTPUT)


def _response(number, block):
    line = assistant(f"@{number}", block, read=20_000 + 900 * number, written=900, output=300, minute=number)
    line["message"]["usage"] |= DETAILS
    return line


def read(folder):
    """Seconds for `read_logs` and for `json.loads`, and peak megabytes. Call it in a new process.

    The two take turns on parts of the logs, so that a change in the machine's speed slows both.
    """
    files = list(Path(folder).iterdir())
    _read(files)  # all at once, for the peak
    parts = (files[start::PARTS] for start in range(PARTS))
    seconds = [(timed(_read, part)[0], timed(_parse, part)[0]) for part in parts]
    return *map(sum, zip(*seconds, strict=True)), peak_megabytes()


def _read(files):
    usage = tk.read_logs(files, progress=False)
    if usage.requests != len(files) * REQUESTS or usage.notes:
        raise AssertionError(f"The logs were not read whole: {usage}")


def _parse(files):
    for file in files:
        with file.open(encoding="utf-8") as lines:
            for line in lines:
                json.loads(line)
