import errno
import os
import shutil
import signal
import subprocess
import sys
from pathlib import Path
from unittest.mock import patch

import numpy as np
import pytest
from toys import METHODS, baskets, elided, two_topics

import skipgram_nb as sg
from skipgram_nb.engine.cpu.threads import Threads


@pytest.fixture
def path(tmp_path):
    return tmp_path / "run.safetensors"


def stop_after(saves, source, path, **settings):
    """Run until the disk fills up, after this many checkpoints."""
    with patch("os.fsync", side_effect=[None] * saves + [OSError(errno.ENOSPC, "No space left on device")]):
        with pytest.raises(OSError, match="No space"):
            sg.train(source, checkpoint=path, checkpoint_every=1e-9, **settings)


def assert_same(resumed, unbroken):
    assert (resumed.wv.vectors == unbroken.wv.vectors).all() and (resumed.outputs == unbroken.outputs).all()
    assert [e.loss for e in resumed.history] == pytest.approx([e.loss for e in unbroken.history], rel=1e-3)
    assert [e.tokens_trained for e in resumed.history] == [e.tokens_trained for e in unbroken.history]


@pytest.mark.parametrize("architecture, objective", METHODS)
def test_the_same_call_resumes_to_the_same_vectors(path, architecture, objective):
    settings = dict(architecture=architecture, objective=objective, vector_size=16, workers=1)
    for saves in 1, 2:
        stop_after(saves, baskets(500), path, **settings)
    with pytest.warns(UserWarning, match="unfinished"):
        assert len(sg.load(path).wv) == 200
    with pytest.warns(UserWarning, match="unfinished"):
        assert len(sg.load_vectors(path)) == 200
    unbroken = sg.train(baskets(500), **settings)
    assert_same(sg.train(baskets(500), checkpoint=path, **settings), unbroken)
    assert_same(sg.load(path), unbroken)


def test_early_stopping_and_continuing_survive_a_break(path):
    start = sg.train(two_topics(20), min_count=1, workers=1)
    settings = dict(start=start, validation=0.2, patience=6, epochs=200, workers=1)
    unbroken = sg.train(two_topics(), **settings)
    for _ in range(3):
        stop_after(3, two_topics(), path, **settings)
    for _ in range(2):  # the second call finds the run finished
        assert_same(sg.train(two_topics(), checkpoint=path, **settings), unbroken)


@pytest.mark.parametrize(
    "change, reason",
    [
        ({"source": baskets(500, seed=1)}, "another corpus"),
        ({"epochs": 6}, "epochs=5, not 6"),
        ({"seed": 2}, "seed"),
        ({"validation": baskets(50)}, "validation"),
        ({"start": sg.Vectors([0], [[1.0] * 100])}, "starting vectors"),
    ],
)
def test_another_runs_checkpoint_is_refused_and_left_alone(path, change, reason):
    stop_after(1, baskets(500), path, workers=1)
    before = path.read_bytes()
    with pytest.raises(ValueError, match=reason):
        sg.train(**{"source": baskets(500)} | change, checkpoint=path)
    assert path.read_bytes() == before
    assert len(sg.train(baskets(500), checkpoint=path, workers=2).history) == 5


def test_a_file_that_is_no_checkpoint_is_never_overwritten(path):
    for write in sg.train(two_topics()).save, lambda path: path.write_text("my only copy"):
        write(path)
        before = path.read_bytes()
        with pytest.raises(ValueError, match="not a checkpoint"):
            sg.train(two_topics(), checkpoint=path)
        assert path.read_bytes() == before


def test_an_unwritable_checkpoint_is_refused_before_the_corpus_is_opened(tmp_path):
    for checkpoint in tmp_path, tmp_path / "no" / "run":
        with pytest.raises(OSError, match="cannot write"):
            sg.train("no such corpus", checkpoint=checkpoint)


@pytest.fixture
def at_a_keyboard():
    """A process that a shell starts in the background ignores Ctrl-C; this makes it listen."""
    before = signal.signal(signal.SIGINT, signal.default_int_handler)
    yield
    signal.signal(signal.SIGINT, before)


def test_ctrl_c_finishes_the_step_writes_the_checkpoint_and_raises(path, monkeypatch, at_a_keyboard):
    unbroken, calls, run = sg.train(baskets(), workers=1), [], Threads.run

    def pressed_in_the_third_call(engine, *where):
        calls.append(where)
        if len(calls) == 3:
            signal.raise_signal(signal.SIGINT)
        return run(engine, *where)

    monkeypatch.setattr(Threads, "run", pressed_in_the_third_call)
    with pytest.raises(KeyboardInterrupt):
        sg.train(baskets(), checkpoint=path, workers=1)
    assert len(calls) == 3 and signal.getsignal(signal.SIGINT) is signal.default_int_handler
    assert_same(sg.train(baskets(), checkpoint=path, workers=1), unbroken)
    assert calls[4][1] == calls[2][2] > 0  # after its warm-up, it went on from where it had stopped


KILLED_AGAIN_AND_AGAIN = """
import os, random, signal, sys, threading, time
import skipgram_nb as sg, skipgram_nb.training.run, toys

skipgram_nb.training.run.STEP_SECONDS = 0.002
corpus, settings = toys.baskets(), dict(workers=1, epochs=20)
sg.train(corpus, **settings).save(sys.argv[1] + ".unbroken")
replace, fsync = os.replace, os.fsync

def die(*_):
    os.kill(os.getpid(), signal.SIGKILL)

def die_with_half_a_file(descriptor):
    os.ftruncate(descriptor, os.fstat(descriptor).st_size // 2)
    die()

def save_and_arm(*names):
    replace(*names)
    os.replace = replace
    if life % 3 == 0:
        os.fsync = die_with_half_a_file
    else:
        threading.Timer(random.Random(life).uniform(0, 0.02), die).start()

for life in range(15):
    if os.fork() == 0:
        os.replace = save_and_arm
        sg.train(corpus, checkpoint=sys.argv[1], checkpoint_every=1e-9, **settings)
        os._exit(0)
    print(os.waitstatus_to_exitcode(os.wait()[1]), flush=True)
"""


@pytest.mark.skipif(sys.platform != "linux", reason="needs fork and SIGKILL")
def test_a_run_killed_at_random_moments_ends_with_the_same_vectors(path):
    command = [sys.executable, "-c", KILLED_AGAIN_AND_AGAIN, str(path)]
    done = subprocess.run(command, cwd=Path(__file__).parent, capture_output=True, text=True, check=True)
    statuses = list(map(int, done.stdout.split()))
    assert set(statuses) <= {0, -signal.SIGKILL} and statuses.count(-signal.SIGKILL) >= 3, done.stderr
    assert_same(sg.train(baskets(), checkpoint=path, workers=1, epochs=20), sg.load(f"{path}.unbroken"))
    assert len(os.listdir(path.parent)) == 2  # no half-written drafts are left


THEIRS = sg.Vectors(["Paris", "saw", "drill"], np.eye(3, 8))


@pytest.mark.parametrize(
    "name, given, decays",
    [
        ("v1", {}, False),
        ("v1", {"weight_decay": 0}, False),
        ("v2", {}, True),
        ("v2_start", {"start": THEIRS}, False),
    ],
)
def test_a_checkpoint_that_an_earlier_release_wrote_resumes(path, name, given, decays):
    shutil.copy(Path(__file__).with_name(f"checkpoint_{name}.safetensors"), path)
    with pytest.warns(UserWarning, match="unfinished"):
        stopped = sg.load(path)
    settings = dict(vector_size=8, epochs=8, workers=1) | given
    stop_after(1, elided(), path, **settings)
    for _ in "unfinished", "finished":
        resumed = sg.train(elided(), checkpoint=path, **settings)
        assert len(resumed.history) == 8 and resumed.history[0] == stopped.history[0]
        assert resumed.history[-1].loss < stopped.history[0].loss
        assert (resumed.summary.weight_decay > 0) == decays
        assert list(resumed.wv) == list(stopped.wv) and list(resumed.read(["l'fig"])) == [["l'fig"]]
    with pytest.raises(ValueError, match="weight_decay"):
        sg.train(elided(), checkpoint=path, **settings | {"weight_decay": 0.5})


TERMINATED = """
import signal, sys
import skipgram_nb as sg, toys
from skipgram_nb.engine.cpu.threads import Threads

calls, run = [], Threads.run

def told_to_end_in_the_third_call(engine, *where):
    calls.append(where)
    if len(calls) == 3:
        signal.raise_signal(signal.SIGTERM)
    return run(engine, *where)

Threads.run = told_to_end_in_the_third_call
sg.train(toys.baskets(), checkpoint=sys.argv[1], workers=1)
"""


def test_sigterm_writes_the_checkpoint_and_ends_the_process(path):
    handler = signal.getsignal(signal.SIGTERM)
    done = subprocess.run([sys.executable, "-c", TERMINATED, str(path)], cwd=Path(__file__).parent)
    assert done.returncode == 128 + signal.SIGTERM
    with pytest.warns(UserWarning, match="unfinished"):
        sg.load(path)
    assert_same(sg.train(baskets(), checkpoint=path, workers=1), sg.train(baskets(), workers=1))
    assert signal.getsignal(signal.SIGTERM) is handler


def test_a_checkpoint_that_another_program_holds_does_not_end_the_run(path):
    held = PermissionError(errno.EACCES, "Access is denied")
    with (
        patch("os.replace", side_effect=held),
        patch("time.sleep"),
        pytest.warns(UserWarning, match="not written"),
    ):
        model = sg.train(baskets(500), checkpoint=path, checkpoint_every=1e-9, workers=1)
    assert_same(model, sg.train(baskets(500), workers=1))
    assert not os.listdir(path.parent)


def test_a_setting_that_the_corpus_chose_may_not_change_either(path):
    walks = sg.walks([(node, (node + 1) % 50) for node in range(50)])
    assert len(sg.train(walks, checkpoint=path).history) == walks.defaults["epochs"] != 5
    with pytest.raises(ValueError, match="other settings"):
        sg.train(walks, checkpoint=path, epochs=5)
