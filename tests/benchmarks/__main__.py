"""`make bench`: the table in docs/performance.md. Exits 1 if a target is missed."""

import multiprocessing
import os
import platform
import sys
import tempfile
from itertools import chain

import toolsearch_kit as tk
from tests.benchmarks import logs, measures, start_up
from tests.benchmarks.aws import write_catalogs

SIZES = (1_000, 10_000)
FIRST_USES = 5
AUDIT_LOADS = 14  # how many times as long as loading its file an audit may take
LOG_PARSES, LOG_MEGABYTES = 3, 300  # the most for reading 1 GB of logs
BM25_RATIOS = (
    ("BM25 scores / rank-bm25's `get_scores`", "scores", "get_scores", 100),
    ("BM25 scores / bm25s", "scores", "bm25s", None),
    ("Whole BM25 search / `get_scores`", "search", "get_scores", None),
    ("Keystroke in the BM25 box / `get_scores`", "keystroke", "get_scores", 1),
)
PATTERNS = {
    ".*snapshot.*": 5,
    "snapshot": None,
    "get.*policy": None,
    r"^ec2_|\bvolumes?\b": None,
    r"\d{4}": None,
}


def in_new_process(function, *arguments):
    with multiprocessing.get_context("spawn").Pool(1) as pool:
        return pool.apply(function, arguments)


def best_first_use(path):
    runs = [in_new_process(measures.first_use, path) for _ in range(FIRST_USES)]
    return {step: min(run[step] for run in runs) for step in runs[0]}


def duration(seconds):
    unit, size = next(
        (unit, size) for unit, size in (("s", 1), ("ms", 1e-3), ("µs", 1e-6)) if seconds >= size
    )
    return f"{seconds / size:.{1 if seconds < 10 * size else 0}f} {unit}"


def speedup(label, pairs, target):
    """A row from (our seconds, their seconds) at each size."""
    cells = [
        f"{duration(ours)} / {duration(theirs)}, **{theirs / ours:,.{1 if theirs < 20 * ours else 0}f}×**"
        for ours, theirs in pairs
    ]
    held = target and all(theirs / ours >= target for ours, theirs in pairs)
    return label, *cells, f"at least {target}×" if target else "", held


def speedups(catalogs):
    timings = [measures.bm25(catalog) for catalog in catalogs]
    for label, ours, theirs, target in BM25_RATIOS:
        yield speedup(label, [(times[ours], times[theirs]) for times in timings], target)
    for pattern, target in PATTERNS.items():
        label = f"Scan for `{pattern}` / `re.search` loop".replace("|", r"\|")
        yield speedup(label, [measures.regex(catalog, pattern) for catalog in catalogs], target)


def growth(paths):
    small, large = map(best_first_use, paths)
    checks = [(use["checking again"], use["checking"]) for use in (small, large)]
    yield speedup("Second `check_request` / first", checks, 2)
    yield "Size of the definitions", *(f"{path.stat().st_size / 1e6:.1f} MB" for path in paths), "", None
    for step in ("loading", "indexing", "checking"):
        ratio = large[step] / small[step]
        cells = duration(small[step]), f"{duration(large[step])}, {ratio:.1f} times as long"
        yield step.capitalize(), *cells, "at most 20 times", ratio <= 20
    peaks = small["peak"], large["peak"]
    yield "Peak memory", *(f"{peak:.0f} MB" for peak in peaks), "under 500 MB", max(peaks) < 500

    audits = (min(in_new_process(measures.first_audit, path) for _ in range(FIRST_USES)) for path in paths)
    times, peaks = zip(*audits, strict=True)
    loads = [seconds / use["loading"] for seconds, use in zip(times, (small, large), strict=True)]
    cells = (
        f"{duration(seconds)}, {ratio:.0f} times loading" for seconds, ratio in zip(times, loads, strict=True)
    )
    yield "Audit", *cells, f"at most {AUDIT_LOADS} times", loads[-1] <= AUDIT_LOADS
    yield "Peak memory of an audit", *(f"{peak:.0f} MB" for peak in peaks), "under 500 MB", max(peaks) < 500


def starts():
    for label, *codes, most in start_up.STARTS:
        ours, theirs = start_up.best_of(*codes)
        cell = f"{duration(ours)} / {duration(theirs)}, **{ours / theirs:.1f} times as long**"
        yield label, cell, f"at most {most} times", ours / theirs <= most


def log_reading():
    with tempfile.TemporaryDirectory() as folder:
        logs.write_transcripts(folder, 10**9)
        ours, theirs, peak = in_new_process(logs.read, folder)
    cell = f"{duration(ours)} / {duration(theirs)}, **{ours / theirs:.1f} times as long**"
    yield (
        "`read_logs` / `json.loads` of each line",
        cell,
        f"at most {LOG_PARSES} times",
        ours / theirs <= LOG_PARSES,
    )
    yield "Peak memory", f"{peak:.0f} MB", f"under {LOG_MEGABYTES} MB", peak < LOG_MEGABYTES


def show(headings, rows):
    """Prints a table, and says whether every target in it holds."""
    print(f"\n| {' | '.join(headings)} | Target | Result |\n{'|---' * (len(headings) + 2)}|")
    results = []
    for *cells, held in rows:
        print("|", " | ".join([*cells, {True: "holds", False: "MISSED", None: ""}[held]]), "|", flush=True)
        results.append(held)
    return False not in results


def main():
    print(f"Python {platform.python_version()}, {platform.machine()}, {os.cpu_count()} cores")
    quick_start = show(["Start-up", "CPU time"], starts())
    quick_logs = show(["1 GB of logs", "Measured"], log_reading())
    with tempfile.TemporaryDirectory() as folder:
        paths = in_new_process(write_catalogs, folder, SIZES)
        # Growth goes first: on Linux, a new process starts with its parent's peak memory as its own.
        first_uses = list(growth(paths))
        rows = chain(speedups([tk.load_catalog(path) for path in paths]), first_uses)
        quick_at_scale = show(["Measure", "1,000 tools", "10,000 tools"], rows)
    return int(not (quick_start and quick_logs and quick_at_scale))


if __name__ == "__main__":
    sys.exit(main())
