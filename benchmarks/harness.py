"""What every benchmark shares: timing a job in its own process, scoring vectors, and recording a table."""

import compileall
import json
import math
import os
import platform
import re
import shlex
import subprocess
import sys
import time
from collections.abc import Callable
from concurrent.futures import ProcessPoolExecutor
from functools import cache
from importlib.metadata import version
from importlib.util import find_spec
from multiprocessing import get_context
from pathlib import Path
from statistics import mean
from typing import Any

RESULTS = Path(__file__).with_name("results")
Row = dict[str, Any]


def timed(job: Callable[[], Any], repeats: int = 1) -> tuple[float, Any]:
    """The least seconds that `job` took in `repeats` calls, and what it returned."""
    times = []
    for _ in range(repeats):
        start = time.perf_counter()
        result = job()
        times.append(time.perf_counter() - start)
    return min(times), result


def in_turn(*jobs: Callable[[], Any], rounds: int, seconds: float = math.inf) -> list[float]:
    """The least seconds that each job took in `rounds` turns, or in fewer if those have used up `seconds`.

    They take turns, so that a busy spell slows all of them.
    """
    turns: list[list[float]] = []
    while len(turns) < rounds and sum(map(sum, turns)) < seconds:
        turns.append([timed(job)[0] for job in jobs])
    return [min(times) for times in zip(*turns)]


def python(*arguments: Any, **variables: str) -> str:
    """What Python prints in a process of its own, given these arguments and environment variables."""
    command = [sys.executable, *map(str, arguments)]
    return subprocess.run(
        command, check=True, capture_output=True, text=True, env=os.environ | variables
    ).stdout


@cache
def _compile_to_bytecode() -> None:
    """Do for a clone what pip does for every package that it installs, gensim included."""
    compileall.compile_dir(Path(find_spec("skipgram_nb").origin).parent, quiet=1)


def skipgram(*arguments: Any, **variables: str) -> str:
    """Run our command line, in the same way."""
    _compile_to_bytecode()
    return python("-m", "skipgram_nb", *arguments, **variables)


def _system_fact(file: str, name: str) -> str | None:
    """The value of `name` in one of Linux's `name: value` files; None on other systems."""
    lines = Path(file).read_text().splitlines() if Path(file).exists() else []
    return next((line.split(":")[1].strip() for line in lines if line.startswith(name)), None)


def peak_megabytes() -> int | None:
    """The most memory that this process has held so far. Only Linux reports it."""
    peak = _system_fact("/proc/self/status", "VmHWM")
    return None if peak is None else round(int(peak.split()[0]) * 1024 / 1e6)


def isolated(job: Callable[..., Any], *args: Any, **kwargs: Any) -> Any:
    """Call the module-level function `job` in a fresh process, so that its imports and memory are its own."""
    with ProcessPoolExecutor(1, mp_context=get_context("spawn")) as pool:
        return pool.submit(job, *args, **kwargs).result()


def hardware() -> str:
    """The processor, in words."""
    name = _system_fact("/proc/cpuinfo", "model name") or platform.processor()
    flags = (_system_fact("/proc/cpuinfo", "flags") or "").split()
    lanes = ", AVX-512" if "avx512f" in flags else ", AVX2" if "avx2" in flags else ""
    return f"{name}, {os.cpu_count()} cores{lanes}, {platform.system()}"


def mean_row(rows: list[Row]) -> Row:
    """The mean of each column of `rows`."""
    return {column: mean(row[column] for row in rows) for column in rows[0]}


def _cell(value: Any) -> str:
    return "" if value is None else f"{value:.4g}" if isinstance(value, float) else str(value)


def print_table(rows: list[Row]) -> None:
    """Print `rows` under their keys, in aligned columns."""
    columns = list(dict.fromkeys(key for row in rows for key in row))
    lines = [columns] + [[_cell(row.get(column)) for column in columns] for row in rows]
    widths = [max(map(len, column)) for column in zip(*lines)]
    for line in lines:
        print("  ".join(cell.ljust(width) for cell, width in zip(line, widths)).rstrip())


def record(name: str, rows: list[Row], **facts: Any) -> None:
    """Print `rows`, and write them to results/NAME.json with their command, hardware and versions."""
    print_table(rows)
    arguments = [
        re.sub(r"[^= ]*[/\\]", "", argument) for argument in sys.argv[1:]
    ]  # files, without their folders
    target = [
        f"{name}={os.environ[name]}"
        for name in ["NUMBA_CPU_NAME", "NUMBA_CPU_FEATURES"]
        if name in os.environ
    ]
    result = {
        "command": " ".join(
            [*target, "python -m", f"benchmarks.{Path(sys.argv[0]).stem}", shlex.join(arguments)]
        ).strip(),
        "hardware": hardware(),
        "versions": {package: version(package) for package in ["numpy", "numba", "gensim"]},
        **facts,
        "rows": [
            {k: float(f"{v:.4g}") if isinstance(v, float) else v for k, v in row.items()} for row in rows
        ],
    }
    (RESULTS / f"{name}.json").write_text(json.dumps(result, indent=1) + "\n", encoding="utf-8")
