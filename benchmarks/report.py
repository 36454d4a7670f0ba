"""Recorded results as Markdown, for the pages that show them."""

import json
from collections.abc import Collection
from operator import itemgetter
from typing import Any

from IPython.display import Markdown

from benchmarks.harness import RESULTS, Row


def load(name: str) -> Row:
    """What a benchmark recorded under `name`."""
    return json.loads((RESULTS / f"{name}.json").read_text(encoding="utf-8"))


def _cell(value: Any) -> str:
    if value is None or isinstance(value, bool):
        return {None: "", True: "yes", False: "no"}[value]
    if isinstance(value, str):
        return value
    return f"{value:,.0f}" if isinstance(value, int) or abs(value) >= 100 else f"{value:.3g}"


def _markdown(rows: list[Row], results: list[Row], leave_out: Collection[str] = ()) -> Markdown:
    columns = [key for key in dict.fromkeys(key for row in rows for key in row) if key not in leave_out]
    lines = [columns, ["---"] * len(columns), *([_cell(row.get(key)) for key in columns] for row in rows)]
    table = "\n".join("| " + " | ".join(line) + " |" for line in lines)
    sources = (f"`{result['command']}` on {result['hardware']}." for result in results)
    return Markdown("\n\n".join([table, *sources]))


def show(name: str, *leave_out: str) -> Markdown:
    """The table recorded under `name`, without the columns `leave_out`, over its command and hardware."""
    result = load(name)
    return _markdown(result["rows"], [result], leave_out)


def show_together(*names: str, by: tuple[str, ...]) -> Markdown:
    """The tables recorded under `names` as one, sorted by the columns `by`."""
    results = list(map(load, names))
    return _markdown(sorted((row for r in results for row in r["rows"]), key=itemgetter(*by)), results)
