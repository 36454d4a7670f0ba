"""deterministic=True: the same vectors on any number of workers, and vectors as good as lock-free ones."""

import itertools
import subprocess
import sys
import zlib
from unittest.mock import patch

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import skipgram_nb as sg
from skipgram_nb.engine.cpu import changes, rounds
from skipgram_nb.engine.weights import aligned_zeros

PAIRS = list(itertools.product(["skipgram", "cbow"], ["negative", "hierarchical"]))
seeded = settings(derandomize=True, deadline=None, database=None, max_examples=50)


def topics(words, sentences):
    """Sentences of ten items, from two topics of `words` items each."""
    items = np.random.default_rng(0).integers(0, words, (sentences, 10))
    return items + words * (np.arange(sentences) % 2)[:, None]


def train(source, **given):
    return sg.train(source, **{"deterministic": True, "epochs": 2, "vector_size": 20} | given)


@pytest.fixture
def eight_shards(monkeypatch):
    monkeypatch.setattr(rounds, "shard_count", lambda tokens: 8)


def test_copies_that_would_not_fit_are_refused_before_training(eight_shards):
    text, model_bytes = topics(1500, 4000), 2 * 3000 * 192
    with patch.object(rounds, "usable_memory", lambda: 9 * model_bytes):
        assert len(train(text, min_count=1).wv) == 3000
    with patch.object(rounds, "usable_memory", lambda: 1.1 * model_bytes):
        with pytest.raises(MemoryError, match="deterministic=True needs about"):
            train(text, min_count=1)


@pytest.mark.parametrize("architecture, objective", PAIRS)
def test_any_number_of_workers_gives_the_same_bits(eight_shards, architecture, objective):
    first, *others = (
        train(topics(1500, 4000), workers=workers, architecture=architecture, objective=objective)
        for workers in (1, 2, 16)
    )
    for other in others:
        assert first.wv.vectors.tobytes() == other.wv.vectors.tobytes()
        assert first.outputs.tobytes() == other.outputs.tobytes()
        assert [epoch.loss for epoch in first.history] == [epoch.loss for epoch in other.history]


def test_another_process_agrees_and_another_seed_does_not():
    program = """
import zlib, numpy as np, skipgram_nb as sg
items = np.random.default_rng(0).zipf(1.3, (60_000, 10)) % 3000
print(zlib.crc32(sg.train(items, deterministic=True, epochs=1, vector_size=20, workers=3).wv.vectors))"""
    theirs = int(subprocess.run([sys.executable, "-c", program], capture_output=True, check=True).stdout)
    items = np.random.default_rng(0).zipf(1.3, (60_000, 10)) % 3000
    assert rounds.shard_count(items.size) > 1
    assert zlib.crc32(train(items, epochs=1, workers=1).wv.vectors) == theirs
    assert zlib.crc32(train(items, epochs=1, workers=1, seed=2).wv.vectors) != theirs


def test_a_run_resumed_on_other_workers_ends_the_same(eight_shards, tmp_path):
    items, saving = topics(100, 4000), {"checkpoint": tmp_path / "run", "checkpoint_every": 1e-9}
    for workers in 1, 16, 2:
        with patch("os.fsync", side_effect=[None, SystemExit]), pytest.raises(SystemExit):
            train(items, workers=workers, **saving)
        with pytest.warns(match="unfinished"):
            sg.load(saving["checkpoint"])
    resumed = train(items, workers=3, checkpoint=saving["checkpoint"])
    assert resumed.wv.vectors.tobytes() == train(items, workers=2).wv.vectors.tobytes()


def test_a_checkpoint_between_the_marks_resumes_where_it_stopped(eight_shards, tmp_path):
    """An earlier release had other rounds, and so paused at other spans."""
    items, path = topics(100, 4000), tmp_path / "run"
    with (
        patch.object(rounds, "longest_round", return_value=7),
        patch("os.fsync", side_effect=[None, SystemExit]),
        pytest.raises(SystemExit),
    ):
        train(items, checkpoint=path, checkpoint_every=1e-9)
    with patch.object(rounds, "longest_round", return_value=50):
        resumed, unbroken = train(items, checkpoint=path), train(items)
    assert [epoch.tokens_trained for epoch in resumed.history] == [e.tokens_trained for e in unbroken.history]
    assert resumed.history[-1].loss == pytest.approx(unbroken.history[-1].loss, rel=0.01)


@pytest.mark.parametrize("architecture, objective", PAIRS)
def test_a_shard_that_runs_short_of_room_gives_the_same_bits(monkeypatch, architecture, objective):
    items = np.random.default_rng(0).integers(0, 40_000, (10_000, 10))
    given = {"architecture": architecture, "objective": objective, "min_count": 1, "sample": 0, "epochs": 1}
    monkeypatch.setattr(rounds, "shard_count", lambda tokens: 2)
    roomy, lengths, train_spans = train(items, **given), set(), changes.Shard.train

    def checked(shard, *arguments):
        tally = train_spans(shard, *arguments)
        for moves, copies in zip(shard.moves, shard.copies):
            assert moves.slots[shard.number, -1] < len(copies)
        lengths.add(len(shard.copies[0]))
        return tally

    monkeypatch.setattr(changes, "SPARE_ROWS", 1)
    monkeypatch.setattr(changes.Shard, "train", checked)
    tight = train(items, **given)
    assert len(lengths) > 2 and max(lengths) < len(tight.wv) / 2
    assert roomy.wv.vectors.tobytes() == tight.wv.vectors.tobytes()
    assert roomy.outputs.tobytes() == tight.outputs.tobytes()


HARD = {
    "two topics": (topics(10, 8000), {}),
    "five words": (topics(5, 8000) % 5, {}),
    "one noise word": (topics(10, 8000), {"negative": 1}),
    "wide": (topics(300, 8000) * (topics(2, 8000) % 2), {"window": 15, "negative": 15}),
}


@pytest.mark.parametrize("architecture, objective", PAIRS)
@pytest.mark.parametrize("case", HARD)
def test_rounds_learn_as_much_as_one_thread(eight_shards, case, architecture, objective):
    items, more = HARD[case]
    more = more | {"architecture": architecture, "objective": objective, "sample": 0, "workers": 1}
    in_rounds, alone = train(items, **more), train(items, deterministic=False, **more)
    assert in_rounds.history[-1].loss == pytest.approx(alone.history[-1].loss, rel=0.03)
    assert in_rounds.history[-1].tokens_trained == items.size


def test_a_toy_corpus_learns_its_topics():
    wv = sg.train(topics(10, 200), deterministic=True).wv
    assert all(wv.most_similar(item, topn=1)[0][0] // 10 == item // 10 for item in range(20))


def test_frozen_vectors_stay_and_validation_works(eight_shards):
    start = sg.Vectors([0, 1], np.eye(2, 20))
    model = train(topics(10, 2000), start=start, freeze=True, validation=0.1)
    assert (model.wv[0] == start[0]).all()
    assert model.history[-1].held_out_loss < 6 * np.log(2)


@seeded
@given(st.integers(0, 3000), st.integers(1, 3000), st.integers(1, 400), st.integers(0, 20))
def test_rounds_cover_the_spans_however_a_run_is_cut(before, spans, longest, pause):
    whole = list(rounds.round_ranges(before, 0, spans, longest, 4))
    assert [first for first, _ in whole] + [spans] == [0] + [last for _, last in whole]
    assert all(0 < last - first <= longest for first, last in whole)
    cut = min(spans, pause * longest)
    halves = (
        rounds.round_ranges(before, 0, cut, longest, 4),
        rounds.round_ranges(before, cut, spans, longest, 4),
    )
    assert list(itertools.chain(*halves)) == whole


def as_floats(steps):
    return (steps.astype(np.uint32) << 16).view(np.float32)


def combined(base, steps, moved, other, pull, narrow, parts=1):
    """`base` after a round in which shard s moved row r by `steps[s, r]`, if `moved[s, r]`."""
    matrix, news = base.copy(), np.zeros(base.shape, np.uint16)
    if narrow:
        reports = [changes.take_change(base + own * met[:, None], base) for own, met in zip(steps, moved)]
        moves = changes.moves_of(reports, len(base))
    else:
        copies = [np.concatenate([base[:1], (base + own)[met]]) for own, met in zip(steps, moved)]
        slots = (moved.cumsum(axis=1) * moved).astype(np.int32)
        moves = changes.Moves(slots, np.array([rows.ctypes.data for rows in copies]))
    for part in range(parts):
        rounds.combine(rounds.Merge(matrix, moves, other, pull, 1.0, news=news.ctypes.data), part, parts)
    assert not narrow or np.array_equal(matrix, base + as_floats(news), equal_nan=True)
    return matrix


@seeded
@given(st.integers(1, 1000), st.sampled_from([16, 48, 112]), st.integers(1, 20), st.booleans())
def test_combining_follows_the_equations(rows, size, shards, narrow):
    random = np.random.default_rng(rows)
    base, common, *own = random.standard_normal((shards + 2, rows, size), np.float32)
    steps, moved = common + np.array(own), random.random((shards, rows)) < random.random(rows)
    other = rounds.Curvature(np.full(size, size**-0.5, np.float32), 5.0, 0.5)
    pull = np.exp(2 * random.standard_normal(rows, np.float32))

    count = np.maximum(moved.sum(axis=0), 1)
    along = (steps @ other.direction * moved)[..., None] * other.direction
    across = steps * moved[..., None] - along
    agreement = (across**2).sum(axis=(0, 2)) / ((across.sum(axis=0) ** 2).sum(axis=1) + 1e-30)
    shared, rest = (np.expm1(-pull * c) / (count * np.expm1(-pull * c / count)) for c in other[1:])
    rest = np.maximum(rest, np.minimum(agreement, 1))
    expected = base + shared[:, None] * along.sum(axis=0) + rest[:, None] * across.sum(axis=0)

    found = combined(base, steps, moved, other, pull, narrow)
    assert np.allclose(
        found - base, expected - base, **({"rtol": 0.02, "atol": 0.1} if narrow else {"atol": 1e-3})
    )
    assert (found == base)[~moved.any(axis=0)].all()
    assert found.tobytes() == combined(base, steps, moved, other, pull, narrow, parts=3).tobytes()


@pytest.mark.parametrize("narrow", [False, True])
@pytest.mark.parametrize("shards", [1, 2])
def test_a_runaway_change_is_not_hidden(shards, narrow):
    base, steps = aligned_zeros((1, 16)), np.zeros((shards, 1, 16), np.float32)
    steps[:, 0, 1], steps[0, 0, 0] = 1, np.nan
    other = rounds.Curvature(np.eye(16, dtype=np.float32)[0], 1.0, 1.0)
    moved, pull = np.ones((shards, 1), bool), np.ones(1, np.float32)
    assert np.isnan(combined(base, steps, moved, other, pull, narrow)).any()
