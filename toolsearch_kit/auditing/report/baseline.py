"""Reading a saved report of any release, so that its tools can be audited again."""

import json
import os
from collections import Counter
from collections.abc import Mapping
from dataclasses import replace
from typing import Any, NamedTuple

from toolsearch_kit.auditing.logs.usage import Usage
from toolsearch_kit.auditing.report.evidence import Evidence, gather
from toolsearch_kit.auditing.report.regressions import left_out
from toolsearch_kit.base.files import File, read_file, require_size
from toolsearch_kit.base.text import decode
from toolsearch_kit.base.tool import JSON
from toolsearch_kit.tools.catalog.catalog import Catalog
from toolsearch_kit.tools.catalog.loading import load_catalog
from toolsearch_kit.tools.cost.workload import Workload, stored_fields

FORMAT = 1
HOW_TO_SAVE = "Click Save as a baseline in the audit, or give its command `--save audit.json`."
# The first release saved every field of its workload. These were its defaults, which nobody had chosen.
FIRST_DEFAULTS = Workload(
    turns=5,
    calls_per_turn=1,
    searches=None,
    found=5,
    system_tokens=1_000,
    question_tokens=50,
    search_tokens=60,
    call_tokens=80,
    result_tokens=500,
    reply_tokens=200,
    pause_minutes=1,
    cache_ttl="5m",
    shared_cache=False,
    conversations=1_000,
)


class Baseline(NamedTuple):
    """`faults` counts each tool's name with a rule that it broke. `kept` are the tools that stayed loaded."""

    evidence: Evidence
    mechanism: str
    use_search: bool
    kept: tuple[str, ...]
    faults: Counter[tuple[str, str]]
    unread: frozenset[str]  # the files of a folder that could not be read as tools
    slimmed: bool | None  # None if the report is too old to say

    def complete(self, today: Evidence) -> Evidence:
        """Today's evidence, with the baseline's wherever it has none. So CI needs only the tools."""
        filled = today.or_else(self.evidence)
        if self.slimmed is not False:  # an old report was slimmed if it holds a tool's slimmed schema
            slim, saved = today.catalog.slimmed(), self.evidence.catalog
            shrunk = (new for old, new in zip(today.catalog, slim, strict=True) if new is not old)
            if self.slimmed or any(
                t.name in saved and saved[t.name].input_schema == t.input_schema for t in shrunk
            ):
                filled = replace(filled, catalog=slim)
        if not (filled.keep_loaded is not None or filled.calls or filled.logs):
            filled = replace(filled, keep_loaded=self.kept)
        return filled


def read_baseline(source: File | JSON) -> Baseline:
    """From a saved report, or from its data."""
    name = str(source) if isinstance(source, str | os.PathLike) else "The baseline"
    data = _parsed(source, name) if isinstance(source, str | os.PathLike) else source
    if not (isinstance(data, Mapping) and isinstance(data.get("toolsearch_kit_audit"), int)):
        raise ValueError(f"{name} is not an audit's JSON report. {HOW_TO_SAVE}")
    if data["toolsearch_kit_audit"] > FORMAT:
        raise ValueError(f"{name} is from a newer toolsearch-kit. Upgrade to use it.")
    try:
        ran = gather(Catalog(), mechanism=data.get("mechanism"), keep_loaded=data["keep_loaded"])
        return Baseline(
            evidence=_evidence(data),
            mechanism=ran.mechanism or "api",
            use_search=bool(data["use_search"]),
            kept=ran.keep_loaded or (),
            faults=Counter((fault["tool"], rule) for fault in data["faults"] for rule in fault["rules"]),
            unread=frozenset(left_out(data.get("notes", ()))),
            slimmed=data.get("slimmed"),
        )
    except (KeyError, TypeError, AttributeError, ValueError) as error:
        raise ValueError(f"{name} is damaged ({type(error).__name__}: {error}). {HOW_TO_SAVE}") from None


def _parsed(path: File, name: str) -> Any:
    content = read_file(path)
    require_size(content, name=name, advice="Audit the servers one by one.")
    try:
        return json.loads(decode(content))
    except (ValueError, RecursionError) as error:
        raise ValueError(f"{path} is not an audit's JSON report ({error}). {HOW_TO_SAVE}") from None


def _evidence(data: Mapping[str, Any]) -> Evidence:
    catalog = load_catalog(data.get("catalog") or data["paste"]["tools"])
    if "given" not in data:
        workload = {
            key: value for key, value in data["workload"].items() if value != vars(FIRST_DEFAULTS)[key]
        }
        return gather(catalog, model=data["model"], workload=workload)
    given = data["given"] | {"workload": stored_fields(data["given"]["workload"])}
    return gather(catalog, logs=data["logs"] and Usage.from_dict(data["logs"]), **given)
