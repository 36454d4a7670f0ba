"""Training in rounds beside lock-free threads: deterministic=True, and two Ray nodes on this machine.

python -m benchmarks.rounds CORPUS [--seeds 1 2 3] [--actors 1 2 8] [--pairs FILE ...]

Each node offers one core and listens on loopback only. Without Ray, give --actors and no numbers.
"""

import argparse
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from statistics import mean
from unittest.mock import patch

from benchmarks.harness import Row, record
from benchmarks.trainers import EQUAL, quality, token_file, train_ours
from skipgram_nb.engine.cluster.connection import QUIET_NODE, connected, loopback
from skipgram_nb.engine.cpu.rounds import InRounds, Merge
from skipgram_nb.extras import require


@contextmanager
def two_nodes() -> Iterator[None]:
    """Connect this process to a new cluster of two one-core nodes."""
    require("ray", "ray")
    from ray.cluster_utils import Cluster

    with loopback():
        nodes = Cluster()
        try:
            for _ in range(2):
                nodes.add_node(num_cpus=1, object_store_memory=2**30, **QUIET_NODE)
            with connected(nodes.address):
                yield
        finally:
            nodes.shutdown()


def measure(name: str, path: Path, settings: Row, seeds: Sequence[int], pairs: Sequence[Path]) -> Row:
    """Means over `seeds` of the times and scores, and of what an actor sends and receives in a round."""
    runs, sent, received, efforts, merge = [], [], [], [], InRounds.merge

    def counting_merge(engine: InRounds, merges: Sequence[Merge]) -> None:
        merge(engine, merges)
        efforts.append(merges[0].effort)
        if merges[0].effort and merges[0].moves.narrow:
            tables, row_megabytes = (
                [one.moves.slots for one in merges],
                (4 + merges[0].matrix.strides[0] // 2) / 1e6,
            )
            sent.append(row_megabytes * sum(int((slots > 0).sum()) / len(slots) for slots in tables))
            received.append(row_megabytes * sum(int(slots.any(axis=0).sum()) for slots in tables))

    for seed in seeds:
        with patch.object(InRounds, "merge", counting_merge):
            times, wv = train_ours(path, EQUAL | settings | {"seed": seed})
        runs.append({key: times[key] for key in ("total s", "training s")} | quality(wv, pairs))
    row = {"run": name, "seeds": len(seeds)} | {key: mean(run[key] for run in runs) for key in runs[0]}
    if efforts:
        row["rounds"] = sum(map(bool, efforts)) // len(seeds)
    if sent:
        row |= {"MB sent": mean(sent), "MB received": mean(received)}
    return row


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("corpus", help='a text file, or "sample"')
    parser.add_argument("--seeds", type=int, nargs="+", default=[1], help="the cluster uses only the first")
    parser.add_argument("--actors", type=int, nargs="*", default=[1, 2, 8])
    parser.add_argument("--pairs", type=Path, nargs="*", default=[], help="more files of rated word pairs")
    args = parser.parse_args()
    with token_file(args.corpus) as path:
        train_ours(["a few words to compile on"] * 10, {"deterministic": True})
        rows = [
            measure("lock-free, 2 workers", path, {}, args.seeds, args.pairs),
            measure("deterministic, 2 workers", path, {"deterministic": True}, args.seeds, args.pairs),
            measure("lock-free, 1 worker", path, {"workers": 1}, args.seeds, args.pairs),
            measure("lock-free, 16 workers", path, {"workers": 16}, args.seeds, args.pairs),
        ]
        if args.actors:
            with two_nodes():
                for actors in args.actors:
                    settings = {"cluster": "auto", "actors": actors, "workers": 1}
                    name = f"Ray, {actors} one-core actor{'s' * (actors > 1)}"
                    rows.append(measure(name, path, settings, args.seeds[:1], args.pairs))
    for row in rows:
        row["speed / lock-free"] = rows[0]["training s"] / row["training s"]
    record("rounds", rows, settings=EQUAL)


if __name__ == "__main__":
    main()
