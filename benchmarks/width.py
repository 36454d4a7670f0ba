"""Training beside gensim on inputs and settings that are not the headline's, to find the slow corners.

python -m benchmarks.width CORPUS [--baskets FILE] [--tokens N] [--only large|small] [--case TEXT]

Every case is one epoch, on the whole of CORPUS and then on its first 150,000 tokens, in a process of its own
with a warm compile cache. Through Python it is timed from the source to the vectors. Through the command line
it is the whole process, which also saves the model. One run of a short gensim script gives both of its times.

gensim loads its machine code when it is imported, which Python's times leave out, and we load ours at the
first call. On the small inputs that would be most of our time, so there a call on a toy comes first. One row
shows the difference.
"""

import argparse
import json
import tempfile
from collections.abc import Iterator
from itertools import chain
from pathlib import Path
from typing import Any, NamedTuple

import skipgram_nb as sg
from benchmarks.harness import Row, isolated, print_table, python, record, skipgram, timed
from benchmarks.trainers import (
    EQUAL,
    first_sentences,
    gensim_settings,
    train_gensim,
    train_ours,
    warm_up,
    write_sentences,
)
from skipgram_nb.vectors.evaluation import pair_correlation

SMALL_TOKENS = 150_000
GENSIM_SCRIPT = """
import json, sys, time
from gensim.models import Word2Vec
start = time.perf_counter()
model = Word2Vec(corpus_file=sys.argv[1], **json.loads(sys.argv[3]))
print(json.dumps({"total s": time.perf_counter() - start, "training s": model.total_train_time}))
model.save(sys.argv[2])
"""


class Case(NamedTuple):
    name: str
    path: Path
    changes: Row = {}  # To the headline's settings
    in_memory: bool = False
    first_call: bool = True  # Whether our time in Python includes loading the machine code


def cases(corpus: str, baskets: str | None, tokens: int, folder: Path) -> Iterator[Case]:
    """Every case, on the first `tokens` tokens of the sources."""

    def written(name: str, sentences: Any) -> Path:
        return write_sentences(folder / f"{name}.txt", sentences)

    lines = list(first_sentences(sg.Corpus(sg.sample_corpus() if corpus == "sample" else corpus), tokens))
    words, text = list(chain.from_iterable(lines)), written("text", lines)
    many = (word if i % 2 else f"w{i // 2 % 1_000_000}" for i, word in enumerate(words))
    yield Case("as the headline", text)
    yield Case("five-word sentences", written("five", zip(*[iter(words)] * 5)))
    yield Case("one endless line", written("line", [words]))
    yield Case("token lists in memory", text, in_memory=True)
    yield Case("many word types", written("many", zip(*[many] * 40)), {"min_count": 1})
    yield Case("window 15", text, {"window": 15})
    yield Case("15 negatives", text, {"negative": 15})
    yield Case("window 1, 1 negative", text, {"window": 1, "negative": 1})
    yield Case("50 dimensions", text, {"vector_size": 50})
    yield Case("300 dimensions", text, {"vector_size": 300})
    if baskets:
        whole = {"window": 100, "shrink_windows": False, "epochs": 5}
        yield Case(
            "whole baskets, 5 epochs", written("baskets", first_sentences(sg.Corpus(baskets), tokens)), whole
        )


def small_cases(corpus: str, baskets: str | None, tokens: int, folder: Path) -> Iterator[Case]:
    """The same with the machine code loaded, and a toy both with and without."""
    for case in cases(corpus, baskets, tokens, folder):
        yield case._replace(first_call=False)
    words = (folder / "text.txt").read_text(encoding="utf-8").split()[:2000]
    toy = write_sentences(folder / "toy.txt", zip(*[iter(words)] * 20))
    yield Case("2,000-token toy, 5 epochs", toy, {"epochs": 5}, first_call=False)
    yield Case("the toy, as a process's first call", toy, {"epochs": 5})


def scores(wv: Any) -> Row:
    """The size of the vocabulary, and WordSim-353 where the tokens are English words."""
    return {"words": len(wv), "quality": pair_correlation(wv).value if "money" in wv else None}


def in_python(trainer: Any, case: Case, settings: Row) -> Row:
    """One trainer's times and scores. Call it through `isolated`."""
    if trainer is train_ours and not case.first_call:
        warm_up()
    source: Any = case.path
    if case.in_memory:
        source = [line.split() for line in case.path.read_text(encoding="utf-8").splitlines()]
    row, wv = trainer(source, settings)
    return row | scores(wv)


def train_command(path: Path, settings: Row) -> list[Any]:
    """The arguments that make our command line train on `path` with `settings`."""
    flags = [f"--no-{name}" if value is False else f"--{name}={value}" for name, value in settings.items()]
    return ["train", path, "-o", path.with_name("ours.safetensors"), *(f.replace("_", "-") for f in flags)]


def ours(case: Case, settings: Row) -> Row:
    """Our times by both routes. Token lists have no route through the command line."""
    row = isolated(in_python, train_ours, case, settings)
    if not case.in_memory:
        row["process s"] = timed(lambda: skipgram(*train_command(case.path, settings)))[0]
    return row


def gensim(case: Case, settings: Row) -> Row:
    """gensim's times by both routes."""
    from gensim.models import Word2Vec

    if case.in_memory:
        return isolated(in_python, train_gensim, case, settings)
    saved, given = str(case.path.with_name("gensim.model")), json.dumps(gensim_settings(settings))
    seconds, printed = timed(lambda: python("-c", GENSIM_SCRIPT, case.path, saved, given))
    return json.loads(printed) | {"process s": seconds} | scores(Word2Vec.load(saved, mmap="r").wv)


def compare(case: Case, rounds: int) -> Row:
    """Both trainers on one case, with the least of each time in `rounds` turns."""
    settings = EQUAL | {"epochs": 1} | case.changes
    turns = [(ours(case, settings), gensim(case, settings)) for _ in range(rounds)]
    we, they = (
        runs[0] | {key: min(run[key] for run in runs) for key in runs[0] if key.endswith(" s")}
        for runs in zip(*turns)
    )
    row = {"case": case.name, "words": we["words"]}
    for route, key in ("Python", "total s"), ("command", "process s"):
        if key in we:
            row |= {f"{route} s": we[key], f"gensim {route} s": they[key]}
            row[f"{route}, times faster"] = they[key] / we[key]
    alone = they["training s"] / we["training s"]
    return row | {"training alone": alone, "our WordSim-353": we["quality"], "gensim's": they["quality"]}


def first_run(toy: Path) -> Row:
    """The command line on the toy, with an empty compile cache."""
    command, cache = train_command(toy, EQUAL), str(toy.with_name("cache"))
    seconds = timed(lambda: skipgram(*command, NUMBA_CACHE_DIR=cache))[0]
    return {"case": "the toy's first run, which compiles", "command s": seconds}


def main() -> None:
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    parser.add_argument("corpus")
    parser.add_argument("--baskets", help="a file of baskets of items, one a line")
    parser.add_argument("--tokens", type=int, default=2**62, help="cut the large input to this length")
    parser.add_argument("--only", choices=["large", "small"])
    parser.add_argument("--case", default="", help="run the cases whose names hold this, and record nothing")
    options = parser.parse_args()

    isolated(warm_up)
    skipgram("--version")
    for size, make, tokens, rounds in (
        ("large", cases, options.tokens, 1),
        ("small", small_cases, SMALL_TOKENS, 2),
    ):
        if options.only not in (None, size):
            continue
        with tempfile.TemporaryDirectory() as folder:
            chosen = [
                c
                for c in make(options.corpus, options.baskets, tokens, Path(folder))
                if options.case in c.name
            ]
            rows = [compare(case, rounds) for case in chosen]
            if options.case:
                print_table(rows)
            elif size == "large":
                record("width", rows)
            else:
                record("width_small", [*rows, first_run(chosen[-1].path)], tokens=SMALL_TOKENS)


if __name__ == "__main__":
    main()
