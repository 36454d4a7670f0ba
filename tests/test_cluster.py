"""Training on a real Ray cluster of two nodes, which listens on loopback only."""

import gzip
import os
import secrets
import shutil
import signal
import socket
import tempfile
from unittest.mock import patch

import numpy as np
import psutil
import pytest

import skipgram_nb as sg
from skipgram_nb.engine.base import Reading
from skipgram_nb.engine.cluster import actors
from skipgram_nb.engine.cluster.engine import Cluster
from skipgram_nb.engine.cluster.connection import QUIET_NODE, loopback
from skipgram_nb.engine.cluster.shards import read_shard, sizes_of
from skipgram_nb.text.shards import cut_into_shards

ray = pytest.importorskip("ray", reason='Ray is not installed; pip install ".[ray]" to run the cluster tests')
SMALL = {"epochs": 2, "vector_size": 20, "workers": 1}


@pytest.fixture(scope="module")
def path(tmp_path_factory):
    """Topics a and b fill the first half of the file, and c and d the second: no shard can be spared."""
    random, path = np.random.default_rng(0), tmp_path_factory.mktemp("text") / "topics.txt"
    lines = [
        " ".join(f"{topic}{n}" for n in random.integers(10, 40, 10)) for topic in "ab" * 1500 + "cd" * 1500
    ]
    for line in range(500, 6000, 1200):
        lines[line] += " rare"
    path.write_text("\n".join(lines))
    return path


@pytest.fixture(scope="module", autouse=True)
def private_ray():
    """Keep these clusters' files and token apart from the user's own. Socket paths must be short."""
    folder = tempfile.mkdtemp(dir="/tmp" if os.name == "posix" else None)
    with patch.dict(os.environ, RAY_TMPDIR=folder, RAY_AUTH_TOKEN=secrets.token_hex(32)):
        yield
    shutil.rmtree(folder, ignore_errors=True)


def assert_whole(model):
    for word in model.wv.index_to_key:
        assert word == "rare" or {near[0] for near, _ in model.wv.most_similar(word, topn=5)} <= {
            word[0],
            "r",
        }


def before_round(actions):
    """Patch the engine to call `actions[n]` with itself before round n."""
    learn = Cluster.learn

    def learn_after(engine, *spans):
        actions.pop(engine.done, lambda _: None)(engine)
        return learn(engine, *spans)

    return patch.object(Cluster, "learn", learn_after)


def inside(engine, number, function):
    return ray.get(engine.actors.handles[number].__ray_call__.remote(lambda _: function()))


@pytest.mark.parametrize(
    "given, error, message",
    [
        ({"phrases": 1}, ValueError, "phrases cannot be learnt on a cluster"),
        ({"validation": 0.1}, ValueError, "give validation a file"),
        ({"deterministic": True}, ValueError, "deterministic"),
        ({"objective": "softmax"}, ValueError, "softmax"),
        ({"cluster": "locl"}, ConnectionError, "local, auto or HOST:PORT"),
        ({"cluster": None, "actors": 2}, ValueError, "no cluster"),
        ({"source": ["a text", "in memory"]}, TypeError, "only files"),
        ({"source": sg.Corpus([[1, 2]])}, TypeError, "only on files.*leave cluster= out"),
        ({"column": "item", "group_by": "user"}, ValueError, "table of events"),
        ({"source": "no_such_file.txt"}, FileNotFoundError, "no_such_file"),
    ],
)
def test_refusals_come_before_ray_starts(path, given, error, message):
    with patch("ray.init", side_effect=AssertionError), pytest.raises(error, match=message):
        sg.train(**{"source": path, "cluster": "local"} | given)


def test_an_address_where_nothing_listens_is_refused_at_once(path):
    with socket.socket() as closed, patch("ray.init", side_effect=AssertionError):
        closed.bind(("127.0.0.1", 0))
        with pytest.raises(ConnectionError, match="cannot reach"):
            sg.train(path, cluster=f"127.0.0.1:{closed.getsockname()[1]}")


@pytest.mark.parametrize("name", ["ray_constants.ENABLE_RAY_CLUSTER", "node.Node.start_api_server"])
def test_a_release_of_ray_that_cannot_be_kept_on_loopback_starts_no_cluster(path, monkeypatch, name):
    monkeypatch.delattr(f"ray._private.{name}")
    before = dict(os.environ)
    with patch("ray.init", side_effect=AssertionError), pytest.raises(ValueError, match="off the network"):
        sg.train(path, cluster="local")
    assert os.environ == before


def test_a_node_with_another_copy_of_the_file_is_refused(tmp_path):
    (tmp_path / "text.txt").write_text("some words\n" * 100)
    shard = cut_into_shards(tmp_path / "text.txt", 2)[1]
    sizes = sizes_of(shard)
    (tmp_path / "text.txt").write_text("some words\n" * 60)
    with pytest.raises(OSError, match="same files at the same paths"):
        read_shard(shard, sizes, sg.Corpus)


@pytest.mark.skipif(os.name == "nt", reason="SIGTERM cannot be caught on Windows")
def test_sigterm_leaves_a_checkpoint_as_it_does_without_a_cluster(path, tmp_path):
    checkpoint, handler = tmp_path / "run.safetensors", signal.signal(signal.SIGTERM, signal.SIG_DFL)
    try:
        with (
            before_round({1: lambda _: signal.raise_signal(signal.SIGTERM)}),
            pytest.raises(SystemExit) as stop,
        ):
            sg.train(path, cluster="local", checkpoint=checkpoint, **SMALL)
        assert stop.value.code == 128 + signal.SIGTERM and signal.getsignal(signal.SIGTERM) is signal.SIG_DFL
    finally:
        signal.signal(signal.SIGTERM, handler)
    with pytest.warns(UserWarning, match="unfinished"):
        sg.load(checkpoint)


def test_the_command_line_starts_a_private_cluster_and_leaves_nothing(path, tmp_path):
    from skipgram_nb.cli.main import main

    started, addresses, earlier = set(), set(), set(psutil.Process().children(recursive=True))

    def look(_):
        started.update(set(psutil.Process().children(recursive=True)) - earlier)
        for process in started:
            assert not any(word.endswith("dashboard.py") for word in process.cmdline())
            addresses.update(c.laddr.ip for c in process.net_connections() if c.status == "LISTEN")

    flags = ["--cluster", "local", "--actors", "2", "--epochs", "2", "--vector-size", "20"]
    with before_round({1: look}):
        assert not main(["train", str(path), "-o", str(tmp_path / "model.safetensors"), *flags])
    assert_whole(sg.load(tmp_path / "model.safetensors"))
    assert addresses and addresses <= {"127.0.0.1", "::ffff:127.0.0.1", "::1"}
    _, left = psutil.wait_procs(started, timeout=20)
    assert not ray.is_initialized() and all(process.status() == "zombie" for process in left)


@pytest.mark.skipif(os.name == "nt", reason="Ray runs only one node on Windows")
class TestTwoNodes:
    @pytest.fixture(scope="class")
    @staticmethod
    def nodes():
        from ray.cluster_utils import Cluster as Nodes

        with loopback():
            nodes = Nodes()
            try:
                for _ in range(2):
                    nodes.add_node(num_cpus=1, **QUIET_NODE)
                yield nodes
            finally:
                ray.shutdown()
                nodes.shutdown()

    @pytest.fixture(scope="class")
    @staticmethod
    def unbroken(nodes, path):
        """A model trained by joining the cluster at its address, which then stays connected for "auto"."""
        places = set()

        def look(engine):
            places.update(inside(engine, n, lambda: ray.get_runtime_context().get_node_id()) for n in (0, 1))

        with before_round({1: look}):
            model = sg.train(path, cluster=nodes.address, **SMALL)
        assert len(places) == 2 and not ray.is_initialized()
        ray.init(nodes.address, log_to_driver=False)
        return model

    def test_the_model_is_that_of_one_machine(self, unbroken, path):
        alone = sg.train(path, **SMALL)
        assert unbroken.wv.index_to_key == alone.wv.index_to_key and "rare" in unbroken.wv
        assert (unbroken.wv.counts == alone.wv.counts).all()
        for name in "sentences", "tokens_read", "tokens_kept", "distinct_tokens":
            assert getattr(unbroken.summary, name) == getattr(alone.summary, name)
        assert all(epoch.tokens_read == 60_005 for epoch in unbroken.history)
        assert unbroken.history[-1].loss < 1.05 * alone.history[-1].loss
        assert_whole(unbroken)

    def test_weight_decay_reaches_the_actors(self, unbroken, path):
        settings = SMALL | {"epochs": 3, "weight_decay": 0.9, "alpha": 0.005}
        spread, alone = sg.train(path, cluster="auto", **settings), sg.train(path, **settings)
        undecayed = sg.train(path, **settings | {"weight_decay": 0})
        losses = [model.history[-1].loss for model in (spread, alone, undecayed)]
        assert abs(losses[0] - losses[1]) < 0.3 * abs(losses[1] - losses[2])

    def test_an_open_connection_is_not_overridden(self, unbroken, path):
        with pytest.raises(ValueError, match="connected already"):
            sg.train(path, cluster="local")

    def test_continuing_on_a_folder_with_phrases_and_validation(self, unbroken, path, tmp_path):
        tree = {"architecture": "cbow", "objective": "hierarchical", "phrase_threshold": 0.9}
        start = sg.train(["new york"] * 50 + path.read_text().splitlines()[:500], phrases=1, **tree, **SMALL)
        (tmp_path / "1.txt.gz").write_bytes(gzip.compress(path.read_bytes()))
        (tmp_path / "2.txt").write_text("New York a10\n" * 200)
        (tmp_path / "3.png").write_bytes(b"\x89PNG\r\n\x1a\n\0\0\0\r")
        with pytest.warns(UserWarning, match="3.png"):
            model = sg.train(tmp_path, start=start, validation=path, cluster="auto", workers=2)
        assert model.wv.counts[model.wv.key_to_index["new_york"]] == 250
        assert model.summary.skipped_files == 1 and "d10" in model.wv
        assert model.history[-1].held_out_loss < np.log(len(model.wv))

    def test_documents_are_counted_as_on_one_machine(self, unbroken, path, tmp_path):
        """The middle of the text falls inside the second file, which must not count twice."""
        lines = path.read_text().splitlines()
        for name, part in ("1", lines[:1000]), ("2", lines[1000:4500]), ("3", lines[4500:] + lines[:100]):
            (tmp_path / f"{name}.txt").write_text("\n".join(part))
        reading, settings = Reading(sg.Corpus, {}, by_document=True), sg.Settings(cluster="auto")
        with Cluster.read(tmp_path, reading, settings) as text:
            assert text.identity()["another number of actors"] == 2
            counts = dict(zip(text.statistics.keys, text.statistics.document_counts.tolist()))
        assert (counts["a10"], counts["d10"]) == (3, 2)
        assert list(counts.values()) == sg.Corpus(tmp_path).document_counts().tolist()

    def test_every_actor_cuts_words_as_one_machine_would(self, unbroken, tmp_path):
        """Alone, the second file would be taken for uncut text, and be cut into characters."""
        (tmp_path / "1.txt").write_text("今天 天气 不错 我们 出去 散步\n" * 600, "utf-8")
        (tmp_path / "2.txt").write_text(
            "中华人民共和国全国人民代表大会\n" * 20 + "rain or sun today\n" * 1200, "utf-8"
        )
        alone, spread = (sg.train(tmp_path, cluster=cluster, **SMALL) for cluster in (None, "auto"))
        assert sg.Corpus(tmp_path / "2.txt").tokenizer != alone.tokenizer == spread.tokenizer
        assert "天气" in spread.wv and spread.wv.index_to_key == alone.wv.index_to_key

    def test_an_error_in_an_actor_reaches_the_caller_as_it_is(self, unbroken, path, tmp_path):
        (tmp_path / "text.txt").write_bytes(path.read_bytes() + b" caf\xe9 au lait\n")
        with pytest.raises(ValueError, match="text.txt.*encoding") as caught:
            sg.train(tmp_path / "text.txt", cluster="auto", **SMALL)
        assert "\n" not in str(caught.value)

    def test_an_empty_file_gets_the_usual_error(self, unbroken, tmp_path):
        (tmp_path / "empty.txt").touch()
        with pytest.raises(ValueError, match="0 tokens"):
            sg.train(tmp_path / "empty.txt", cluster="auto")

    def test_a_run_whose_actors_keep_dying_stops_and_resumes(self, unbroken, path, tmp_path):
        saving = {"cluster": "auto", "checkpoint": tmp_path / "run", "checkpoint_every": 1e-9} | SMALL

        def doom(engine):
            engine.actors.setup[:] = [lambda number, _: ray.kill(engine.actors.handles[number])]
            engine.actors.setup.append(lambda _, call: [call("ping") for _ in range(1000)])
            psutil.Process(inside(engine, 0, os.getpid)).kill()

        with before_round({30: doom}), pytest.warns(match="lost"), pytest.raises(ConnectionError):
            sg.train(path, **saving)
        with pytest.raises(ValueError, match="another number of actors"):
            sg.train(path, actors=1, **saving)
        assert sg.train(path, **saving).wv.vectors.tobytes() == unbroken.wv.vectors.tobytes()

    def test_killed_frozen_and_vanished_actors_change_nothing(self, unbroken, nodes, path, monkeypatch):
        def freeze(engine):
            psutil.Process(inside(engine, 1, os.getpid)).suspend()
            monkeypatch.setattr(actors, "PATIENCE", 1)
            engine.actors.setup.insert(0, lambda *_: monkeypatch.undo())

        mishaps = {
            10: lambda engine: psutil.Process(inside(engine, 0, os.getpid)).kill(),
            20: freeze,
            30: lambda _: nodes.remove_node(next(iter(nodes.worker_nodes))),
        }
        with before_round(mishaps), pytest.warns(match="was lost") as warned:
            model = sg.train(path, cluster="auto", **SMALL)
        assert not mishaps and sum("was lost" in str(warning.message) for warning in warned) >= 3
        assert model.wv.vectors.tobytes() == unbroken.wv.vectors.tobytes()
