"""The quality of the default settings, and of gensim's at two learning rates.

python -m benchmarks.defaults {skipgram_nb,gensim} CORPUS... [--pairs FILE]

Each CORPUS is a path, or "sample" for the bundled text. Our rows are means over seeds; gensim's are single
runs. Nothing is timed, and gensim's rows take far longer than ours, so each trainer has its own results file.
"""

import argparse
from pathlib import Path
from typing import Any

from benchmarks.harness import Row, mean_row, record
from benchmarks.trainers import EQUAL, quality, token_file, train_gensim, train_ours

RUNS = {
    "skipgram_nb": [("skipgram_nb", train_ours, {"workers": 2}, 3)],
    "gensim": [(f"gensim, alpha {rate}", train_gensim, EQUAL | {"alpha": rate}, 1) for rate in (0.025, 0.05)],
}


def measure(trainer: Any, path: Path, settings: Row, seeds: int, pairs: list[Path]) -> Row:
    """The quality of the vectors, as means over `seeds` runs."""
    return mean_row(
        [quality(trainer(path, settings | {"seed": seed + 1})[1], pairs) for seed in range(seeds)]
    )


def main() -> None:
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    parser.add_argument("trainer", choices=RUNS)
    parser.add_argument("corpora", nargs="+")
    parser.add_argument("--epochs", nargs="+", type=int, default=[5, 20])
    parser.add_argument(
        "--pairs", action="append", default=[], type=Path, help="a further file of rated pairs"
    )
    options = parser.parse_args()

    rows = []
    for corpus in options.corpora:
        with token_file(corpus) as path:
            for epochs in options.epochs:
                for name, trainer, settings, seeds in RUNS[options.trainer]:
                    scores = measure(trainer, path, settings | {"epochs": epochs}, seeds, options.pairs)
                    rows.append({"corpus": Path(corpus).stem, "epochs": epochs, "trainer": name} | scores)
    record(f"defaults_{options.trainer}", rows)


if __name__ == "__main__":
    main()
