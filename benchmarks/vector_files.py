"""Writing and reading word2vec files beside gensim.

    python -m benchmarks.vector_files

Both sides read the file that gensim wrote. Our writes include waiting for the disk; gensim's do not.
"""

from functools import partial
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np
from gensim.models import KeyedVectors

from benchmarks.harness import Row, in_turn, record
from benchmarks.queries import random_tables, table_shapes
from skipgram_nb.vectors.formats import read_vectors


def compare(rows: int, size: int, folder: Path) -> list[Row]:
    """Time both formats in both directions on one table, and check that the numbers survive."""
    ours, peer = random_tables(rows, size)
    our_file, peer_file = folder / "ours", str(folder / "gensim")
    table = []
    for kind, binary in ("text", False), ("binary", True):
        rounds = 5 if binary or rows * size < 1e6 else 2
        writing = in_turn(
            partial(ours.save_word2vec_format, our_file, binary=binary),
            partial(peer.save_word2vec_format, peer_file, binary=binary),
            rounds=rounds,
        )
        peer_read = partial(KeyedVectors.load_word2vec_format, peer_file, binary=binary)
        reading = in_turn(partial(read_vectors, peer_file), peer_read, rounds=rounds)
        exact = all(
            np.array_equal(read_vectors(file).vectors, ours.vectors) for file in (our_file, peer_file)
        )
        for job, (our_time, peer_time) in {"write": writing, "read": reading}.items():
            table.append(
                {
                    "table": f"{rows:,} x {size}",
                    "job": f"{job} {kind}",
                    "seconds": our_time,
                    "gensim seconds": peer_time,
                    "times faster": peer_time / our_time,
                    "exact": exact,
                }
            )
    return table


if __name__ == "__main__":
    shapes = table_shapes(__doc__, ["1000x100", "68000x100", "20000x300", "200000x25"])
    with TemporaryDirectory() as folder:
        record("vector_files", [row for shape in shapes for row in compare(*shape, Path(folder))])
