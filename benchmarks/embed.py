"""Vectors for a million short texts, beside a loop over gensim's get_mean_vector.

python -m benchmarks.embed CORPUS --texts CASED_TEXT
"""

import argparse
from itertools import cycle, islice

import numpy as np
from gensim.models import KeyedVectors
from gensim.utils import simple_preprocess

import skipgram_nb as sg
from benchmarks.harness import Row, record, timed
from skipgram_nb.files import open_bytes


def short_texts(path: str, count: int, words: int = 12) -> list[str]:
    """`count` texts of `words` words each, cut from a file, which is reused if it is too short."""
    with open_bytes(path) as file:
        chunks = cycle(file.read().decode().split())
    return [" ".join(islice(chunks, words)) for _ in range(count)]


def embedding(model: sg.Model, texts: list[str]) -> list[Row]:
    """Time both libraries on the same vectors. gensim gets its own tokeniser, and then the cheapest one."""
    theirs = KeyedVectors(model.wv.vector_size)
    theirs.add_vectors(model.wv.index_to_key, model.wv.vectors)

    def loop(tokenise, texts):  # type: ignore[no-untyped-def]
        return np.array(
            [theirs.get_mean_vector(tokenise(text) or [""], pre_normalize=False) for text in texts]
        )

    assert np.allclose(
        model.embed(texts[:1000], return_counts=True)[0], loop(model.tokenizer, texts[:1000]), atol=1e-5
    )
    ours = timed(lambda: model.embed(texts, return_counts=True), repeats=2)[0]
    rows: list[Row] = []
    for name, tokenise in (
        ("simple_preprocess", simple_preprocess),
        ("lower and split", lambda t: t.lower().split()),
    ):
        peer = timed(lambda tokenise=tokenise: loop(tokenise, texts))[0]  # type: ignore[misc]
        task = f"embed {len(texts):,} texts; gensim tokenises by {name}"
        rows.append({"task": task, "seconds": ours, "gensim seconds": peer, "times faster": peer / ours})
    return rows


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("corpus", help="the text to train the vectors on, for one epoch")
    parser.add_argument("--texts", help="the file to cut the short texts from; by default the corpus")
    parser.add_argument("--count", type=int, default=1_000_000)
    arguments = parser.parse_args()
    model = sg.train(arguments.corpus, epochs=1, progress=False)
    texts = short_texts(arguments.texts or arguments.corpus, arguments.count)
    record("embed", embedding(model, texts), words_in_a_text=12)


if __name__ == "__main__":
    main()
