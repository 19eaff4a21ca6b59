"""A trial's log: each request with its response, one pair on a line, as `read_logs` reads them."""

import json
from collections import defaultdict
from contextlib import suppress
from datetime import UTC, datetime
from hashlib import sha256
from pathlib import Path
from typing import NamedTuple

from toolsearch_kit.base.files import File, add_to_log, output_path
from toolsearch_kit.base.tool import JSON
from toolsearch_kit.offline.emulator.emulator import OFFLINE

DEFAULT_LOG = "trial.jsonl"
START = b'{"trial": '


class Answer(NamedTuple):
    response: JSON
    seconds: float
    simulated: bool


class Log:
    """Saved answers. Their key is a digest of the address, the set-up and the task, so no other gets them."""

    def __init__(self, path: File | None, address: str) -> None:
        self.address = address.rstrip("/")
        self.offline = self.address == OFFLINE["base_url"]
        # The emulator's answers are free, so they are kept only on request.
        self.path = (
            None if path is None and self.offline else output_path(DEFAULT_LOG if path is None else path)
        )
        # By key: the answers from each time that a task was put, and what its unanswered requests may cost.
        self.tries: defaultdict[str, list[list[Answer]]] = defaultdict(list)
        self.held: defaultdict[str, float] = defaultdict(float)
        if self.path and self.path.exists() and not (self.path.is_file() and self._read(self.path)):
            raise ValueError(f"{path} holds something other than the log of a trial. Name a new file.")

    def _read(self, path: Path) -> bool:
        """Load the file's answers, and say whether it is the log of a trial. An empty file is one."""
        with path.open("rb") as file:
            for line in file:
                with suppress(ValueError, LookupError, TypeError):  # a line that a crash cut short
                    pair = json.loads(line)
                    if "held" in pair:
                        self.held[pair["trial"]] += pair["held"]
                        continue
                    answer = Answer(*(pair[name] for name in Answer._fields))
                    tries = self.tries[pair["trial"]]
                    if len(pair["request"]["messages"]) == 1:  # or else it continues a paused turn
                        tries.append([])
                    tries[-1].append(answer)
            file.seek(0)
            return bool(self.tries) or START.startswith(file.read(len(START)))

    def key(self, setup_digest: str, task: str) -> str:
        return digest([self.address, setup_digest, task])

    def prepare(self) -> None:
        """Make the file, so that one that cannot be written fails before any request is paid for."""
        if self.path:
            add_to_log(self.path)

    def add(self, key: str, request: JSON, answer: Answer) -> None:
        self._write(key, {"request": request, **answer._asdict()})

    def hold(self, key: str, dollars: float) -> None:
        self._write(key, {"type": "unanswered", "held": dollars})

    def _write(self, key: str, fields: JSON) -> None:
        if self.path:
            add_to_log(self.path, json.dumps({"trial": key, "time": datetime.now(UTC).isoformat()} | fields))


def digest(value: object) -> str:
    return sha256(json.dumps(value).encode()).hexdigest()
