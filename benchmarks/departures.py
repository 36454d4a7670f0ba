"""What each of the defaults is worth: train with all of them, then without one at a time.

python -m benchmarks.departures CORPUS... [--pairs FILE]

Each CORPUS is a path, or "sample" for the bundled text. The result is shown in nbs/engine/11_defaults.ipynb.
"""

import argparse
from collections.abc import Iterator
from contextlib import nullcontext
from pathlib import Path
from typing import Any
from unittest.mock import patch

import numpy as np

import skipgram_nb as sg
from benchmarks.harness import mean_row, record
from benchmarks.trainers import quality
from skipgram_nb.engine.weights import Weights, new_weights


def narrow_start(*sizes: Any, **named: Any) -> Weights:
    """Inputs within word2vec.c's 0.5 / N."""
    weights = new_weights(*sizes, **named)
    weights.inputs[:] /= np.sqrt(weights.vector_size)
    return weights


def in_order(seed: int, epoch: int, spans: int) -> tuple[int, Any]:
    """An epoch's random stream, and its spans in the order of the text."""
    return int(np.random.default_rng([seed, epoch]).integers(2**62)), np.arange(spans)


TREE = {"objective": "hierarchical"}
CHANGES: dict[str, tuple[dict[str, Any], Any]] = {
    "none": ({}, nullcontext()),
    "one rate, 0.025": ({"alpha": 0.025}, patch("skipgram_nb.engine.rates.frequency_scale", np.ones_like)),
    "one rate, 0.05": ({"alpha": 0.05}, patch("skipgram_nb.engine.rates.frequency_scale", np.ones_like)),
    "no weight decay": ({"weight_decay": 0}, nullcontext()),
    "narrow start": ({}, patch("skipgram_nb.training.setup.new_weights", narrow_start)),
    "text in order": ({}, patch("skipgram_nb.engine.plan._shuffled", in_order)),
    "a tree": (TREE, nullcontext()),
    "a tree, whole paths": (TREE, patch("skipgram_nb.engine.plan.skipped_levels", lambda *_: np.zeros(1))),
    "1 epoch": ({"epochs": 1}, nullcontext()),
    "1 epoch, at the rate for 5": ({"epochs": 1, "alpha": 0.08}, nullcontext()),
    "20 epochs": ({"epochs": 20}, nullcontext()),
    "20 epochs, no weight decay": ({"epochs": 20, "weight_decay": 0}, nullcontext()),
}


def variants(corpus: Any, seed: int) -> Iterator[tuple[str, Any]]:
    """The name of each change, with the vectors that it gives."""
    for change, (settings, patched) in CHANGES.items():
        with patched:
            model = sg.train(corpus, seed=seed, workers=2, progress=False, **settings)
        yield change, model.wv
        if change == "none":
            yield "not centred", sg.Vectors(model.wv.index_to_key, model.inputs)


def main() -> None:
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    parser.add_argument("corpora", nargs="+")
    parser.add_argument("--seeds", type=int, default=3)
    parser.add_argument(
        "--pairs", action="append", default=[], type=Path, help="a further file of rated pairs"
    )
    options = parser.parse_args()

    rows = []
    for name in options.corpora:
        corpus = sg.Corpus(sg.sample_corpus() if name == "sample" else name)
        runs = [
            {c: quality(wv, options.pairs) for c, wv in variants(corpus, s + 1)} for s in range(options.seeds)
        ]
        rows += [
            {"corpus": Path(name).stem, "change": c} | mean_row([run[c] for run in runs]) for c in runs[0]
        ]
    record("departures", rows, seeds=options.seeds)


if __name__ == "__main__":
    main()
