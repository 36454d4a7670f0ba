"""The compiled tile step against its two references: the NumPy step, and the pair-by-pair loop."""

import ctypes
import itertools
import mmap
import os
import subprocess
import sys
from dataclasses import replace

import numpy as np
import pytest

from skipgram_nb.engine.cpu.changes import copy_weights
from skipgram_nb.engine.cpu.kernel import kernel_for
from skipgram_nb.engine.cpu.packing import DEPTH
from skipgram_nb.engine.held_out import held_out_loss
from skipgram_nb.engine.plan import make_plan
from skipgram_nb.engine.cpu.threads import Threads, Worker
from skipgram_nb.engine.weights import aligned_zeros, new_weights
from skipgram_nb.network.hierarchical import huffman_tree
from skipgram_nb.network.negative import logistic_step, train_pairs
from skipgram_nb.settings import Settings

WORDS = 12
ROUNDING = 1e-4 if DEPTH == 1 else 1e-2  # at depth 2 the factors of each product have eight bits
MODELS = list(itertools.product(["skipgram", "cbow"], ["negative", "hierarchical"]))


def plan_for(ids, ends, rate, tile=None, **settings):
    """A plan with one flat rate and no subsampling, its tree, and random weights."""
    settings = Settings(sample=0, workers=1, epochs=1, alpha=rate, min_alpha=rate, **settings)
    counts = np.bincount(ids, minlength=WORDS)
    tree = huffman_tree(counts + 1) if settings.objective == "hierarchical" else None
    plan = make_plan(settings, counts, np.arange(WORDS), ids, np.array(ends), tree)
    flat = {name: np.full_like(getattr(plan, name), rate) for name in ["input_rates", "output_rates"]}
    weights = new_weights(WORDS, len(plan.output_rates), settings.vector_size, seed=1)
    for matrix in weights.inputs, weights.outputs:
        matrix[:] = np.random.default_rng(len(ids)).normal(0, settings.vector_size**-0.25, matrix.shape)
    weights.outputs[:] = weights.outputs[::-1]
    recipe = plan.recipe._replace(tile=tile or plan.recipe.tile)
    if tile:
        recipe = recipe._replace(window=np.pad(recipe.window, tile))
        recipe.window.flags.writeable = False
    return replace(plan, recipe=recipe, **flat), tree, weights


def numpy_step(plan, tree, weights, noise, skip=0):
    """The loss, predictions and both gradients of the whole text, a prediction at a time."""
    ids, ends, (before, after) = plan.text.ids, plan.text.ends, plan.settings.window_sizes
    inputs, outputs = weights.inputs.astype(float), weights.outputs.astype(float)
    loss, predictions, d_inputs, d_outputs = 0, 0, np.zeros_like(inputs), np.zeros_like(outputs)
    moved = outputs.copy()
    for start, end in zip([0, *ends], ends):
        for centre in range(start, end):
            if tree is not None and centre % 4 == 0:  # CBOW scores four paths at once
                outputs = moved.copy()
            near = [
                ids[i]
                for i in range(max(start, centre - before), min(end, centre + after + 1))
                if i != centre
            ]
            cases = (
                [(near, ids[centre])] * bool(near) if plan.recipe.cbow else [([ids[centre]], w) for w in near]
            )
            for given, target in cases:
                if tree is None:
                    rows, labels = [target, *noise], [1] + [0] * len(noise)
                    weight = [1] + [plan.settings.negative / len(noise)] * len(noise)
                else:
                    path = np.arange(*tree.offsets[target : target + 2])[skip:]
                    rows, labels, weight = tree.nodes[path], tree.codes[path], np.ones(len(path))
                h = inputs[given].mean(axis=0, keepdims=True)
                lost, d_h, d_rows = logistic_step(h, outputs[rows], np.array([labels]), np.array([weight]))
                if plan.recipe.cbow:  # a path's step is made of its rows as earlier paths left them
                    own = slice(1 if tree is None else None)
                    d_h += d_rows[own] @ h[0] / (h[0] @ h[0]) @ (moved - outputs)[rows[own]]
                    moved[rows[own]] -= plan.alpha * d_rows[own]
                np.add.at(d_inputs, given, d_h[0])
                np.add.at(d_outputs, rows, d_rows)
                loss, predictions = loss + lost, predictions + 1
    return loss, predictions, d_inputs, d_outputs


def assert_moved_by(weights, before, input_steps, output_steps):
    for moved, steps in (
        (weights.inputs - before.inputs, input_steps),
        (weights.outputs - before.outputs, output_steps),
    ):
        np.testing.assert_allclose(moved, steps, atol=1e-6 + ROUNDING * abs(steps).max())


@pytest.mark.parametrize("architecture, objective", MODELS)
@pytest.mark.parametrize("window", [1, 3, (3, 0), (0, 2), (2, 1), 40])
@pytest.mark.parametrize("vector_size", [1, 50, 80, 100, 140, 300])
def test_one_tile_equals_the_numpy_step(architecture, objective, window, vector_size):
    ids = np.array([3, 1, 3, 7, 0, 11, 5, 2])
    for ends in [8], [3, 4, 8], [5]:
        plan, tree, weights = plan_for(
            ids[: ends[-1]],
            ends,
            0.002,
            architecture=architecture,
            objective=objective,
            window=window,
            vector_size=vector_size,
            shrink_windows=False,
        )
        before = copy_weights(weights)
        worker = Worker(plan, weights)
        tally = worker.train(plan.schedule(0, 0, 1), np.zeros(1, np.int64))
        loss, predictions, d_inputs, d_outputs = numpy_step(
            plan, tree, before, worker.scratch.noise[: plan.recipe.noise]
        )
        assert tally[:3] == (ends[-1], ends[-1], predictions)
        assert tally.loss == pytest.approx(loss, rel=ROUNDING)
        assert_moved_by(weights, before, -0.002 * d_inputs, -0.002 * d_outputs)
        assert (
            not weights.padded_inputs[:, vector_size:].any()
            and not weights.padded_outputs[:, vector_size:].any()
        )


@pytest.mark.parametrize("architecture", ["skipgram", "cbow"])
@pytest.mark.parametrize("window", [2, (5, 1), (0, 3), 100])
def test_windows_cross_tiles_and_spans_but_not_sentence_ends(architecture, window):
    ids = np.random.default_rng(0).integers(0, WORDS, 300)
    plan, tree, weights = plan_for(
        ids,
        [1, 3, 3, 64, 70, 200, 201, 300],
        1e-30,
        architecture=architecture,
        objective="hierarchical",
        window=window,
        shrink_windows=False,
        vector_size=16,
    )
    assert plan.spans > 3
    loss, predictions, *_ = numpy_step(plan, tree, weights, None)
    tally = Threads(plan, weights).run(0, 0, plan.spans)
    assert tally.predictions == predictions and tally.loss == pytest.approx(loss, rel=ROUNDING / 10 + 1e-4)


def test_far_words_count_less():
    plan, _, weights = plan_for(np.arange(100) % WORDS, [100], 0.01, window=(4, 2))
    pairs = sum((100 - d) * (reach - d + 1) / reach for reach in (4, 2) for d in range(1, reach + 1))
    assert Threads(plan, weights).run(0, 0, plan.spans).predictions == pytest.approx(pairs)


@pytest.mark.parametrize("window", [4, (3, 1)])
def test_the_expected_gradient_is_that_of_the_pair_loop(window):
    random = np.random.default_rng(0)
    ids = np.tile(random.choice(WORDS, 90, p=np.arange(1, 13) / 78), 20)
    ends = np.cumsum(np.tile([7, 2, 50, 1, 30], 20))
    rate, trials = 2e-5, 300
    plan, _, weights = plan_for(ids, ends, rate, tile=32, window=window, vector_size=16)
    start = np.vstack([weights.inputs, weights.outputs])
    engine, tiles, pairs = Threads(plan, weights), [], []
    for trial in range(trials):
        weights.inputs[:], weights.outputs[:] = start[:WORDS], start[WORDS:]
        engine.run(trial, 0, plan.spans)
        tiles.append(np.vstack([weights.inputs, weights.outputs]) - start)
        both, noise = start.copy(), (plan.recipe.threshold, plan.recipe.alias)
        train_pairs(both[:WORDS], both[WORDS:], ids, ends, noise, plan.settings.window_sizes, 5, rate, trial)
        pairs.append(both - start)
    error = np.linalg.norm(np.mean(tiles, axis=0) - np.mean(pairs, axis=0))
    assert error < 0.02 * np.linalg.norm(np.mean(pairs, axis=0))


@pytest.mark.parametrize("architecture", ["skipgram", "cbow"])
def test_the_control_variate_keeps_the_mean_step_and_lowers_its_variance(architecture):
    """Spans of one tile have no earlier noise rows, and so no control variate."""
    ids = np.append(np.random.default_rng(0).integers(0, 4, 56), range(4, WORDS))  # a last tile of new words
    plan, _, weights = plan_for(ids, [64], 1e-3, architecture=architecture, vector_size=16)
    plan = replace(plan, recipe=plan.recipe._replace(noise=4), output_rates=0 * plan.output_rates)
    start, moves = copy_weights(weights), {8: [], 64: []}
    for span, moved in moves.items():
        worker = Worker(replace(plan, longest_span=span), weights)
        for trial in range(3000):
            weights.assign(start)
            schedule = worker.plan.schedule(0, 0, worker.plan.spans)._replace(key=trial)
            worker.train(schedule, np.zeros(1, np.int64))
            moved.append(weights.inputs - start.inputs)
    plain, controlled = map(np.array, moves.values())
    assert np.linalg.norm(controlled.mean(0) - plain.mean(0)) < 0.03 * np.linalg.norm(plain.mean(0))
    assert controlled.var(0)[4:].sum() < 0.7 * plain.var(0)[4:].sum()


def leaving_out(plan, skips):
    """`plan`, with these equally likely numbers of levels left out of its paths."""
    skips, levels = np.uint8(skips), np.arange(len(plan.recipe.level_weights))
    weights = np.float32(len(skips) / np.maximum((skips <= levels[:, None]).sum(1), 1))
    skips.flags.writeable = weights.flags.writeable = False
    return replace(plan, recipe=plan.recipe._replace(skips=skips, level_weights=weights))


@pytest.mark.parametrize("architecture", ["skipgram", "cbow"])
@pytest.mark.parametrize("skip", [1, 3, 4, 200])
def test_levels_that_are_left_out_move_nothing(architecture, skip):
    ids = np.array([3, 1, 3, 7, 0, 11, 5, 2])
    settings = dict(architecture=architecture, objective="hierarchical", window=2, shrink_windows=False)
    plan, tree, weights = plan_for(ids, [3, 4, 8], 0.002, **settings)
    before = copy_weights(weights)
    tally = Threads(leaving_out(plan, [skip]), weights).run(0, 0, 1)
    _, predictions, d_inputs, d_outputs = numpy_step(plan, tree, before, None, skip)
    assert tally.predictions == predictions
    assert_moved_by(weights, before, -0.002 * d_inputs, -0.002 * d_outputs)


@pytest.mark.parametrize("architecture", ["skipgram", "cbow"])
def test_the_loss_is_that_of_whole_paths_when_levels_are_left_out(architecture):
    ids = np.random.default_rng(0).integers(0, WORDS, 300)
    settings = dict(architecture=architecture, objective="hierarchical", shrink_windows=False, vector_size=16)
    plan, tree, weights = plan_for(ids, [1, 70, 300], 1e-30, **settings)
    weights.outputs[:] *= 4  # so that the loss is far from its baseline
    loss, predictions, *_ = numpy_step(plan, tree, weights, None)
    plan = leaving_out(plan, [0, 1, 2, 2, 9])
    engine = Threads(plan, weights)
    losses = [engine.run(epoch, 0, plan.spans).loss for epoch in range(300)]
    assert np.std(losses) > 0.005 * loss and np.mean(losses) == pytest.approx(loss, rel=0.01)
    assert held_out_loss(plan, weights) == pytest.approx(loss / predictions, rel=ROUNDING / 10 + 1e-4)


@pytest.mark.parametrize("architecture", ["skipgram", "cbow"])
def test_paths_of_every_length_up_to_forty(architecture):
    ids, tree = np.random.default_rng(0).permutation(41), huffman_tree(2 ** np.arange(41)[::-1])
    settings = Settings(
        architecture=architecture, objective="hierarchical", sample=0, alpha=1e-30, shrink_windows=False
    )
    plan = make_plan(settings, np.ones(41, int), np.arange(41), ids, np.array([41]), tree)
    weights = new_weights(41, 40, 100, seed=1)
    weights.outputs[:] = 30 * weights.inputs[1:]
    tally = Threads(plan, weights).run(0, 0, 1)
    assert tally.loss == pytest.approx(numpy_step(plan, tree, weights, None)[0], rel=ROUNDING / 10 + 1e-4)


def test_no_row_moves_further_than_the_clip():
    plan, _, weights = plan_for(np.arange(8), [8], 1.0, window=7, shrink_windows=False, negative=20)
    start = weights.inputs.copy()
    Threads(plan, weights).run(0, 0, 1)
    np.testing.assert_allclose(np.linalg.norm(weights.inputs - start, axis=1)[:8], 1, atol=1e-3)


def test_the_appearances_of_a_word_share_one_clip():
    ids = np.array([0, 1, 0, 2, 0, 3, 0, 4])
    plan, _, weights = plan_for(ids, [8], 1.0, window=7, shrink_windows=False, negative=20)
    start = weights.inputs.copy()
    Threads(plan, weights).run(0, 0, 1)
    moved = np.linalg.norm(weights.inputs - start, axis=1)
    assert 0.5 < moved[0] < 1.001 and np.allclose(moved[1:5], 1, atol=1e-3)


@pytest.mark.parametrize("window", [2, 5, (9, 0), 40])
def test_a_full_tile_equals_the_numpy_step(window):
    """Its blocks start at every offset, and some are pushed back from the end of the table."""
    ids = np.random.default_rng(1).integers(0, WORDS, 31)
    for architecture, ends in itertools.product(["skipgram", "cbow"], [[31], [1, 6, 7, 22, 23, 24, 31]]):
        settings = dict(architecture=architecture, window=window, shrink_windows=False)
        plan, tree, weights = plan_for(ids, ends, 1e-4, tile=32, **settings)
        before, worker = copy_weights(weights), Worker(plan, weights)
        worker.train(plan.schedule(0, 0, 1), np.zeros(1, np.int64))
        *_, d_inputs, d_outputs = numpy_step(plan, tree, before, worker.scratch.noise[: plan.recipe.noise])
        assert_moved_by(weights, before, -1e-4 * d_inputs, -1e-4 * d_outputs)


def test_a_confidently_wrong_pair_still_gets_its_gradient():
    plan, tree, weights = plan_for(
        np.array([0, 1]), [2], 0.01, window=(0, 1), objective="hierarchical", vector_size=1
    )
    path = slice(*tree.offsets[1:3])
    weights.inputs[0], weights.outputs[tree.nodes[path], 0] = 1, np.where(tree.codes[path], -7, 7)
    tally = Threads(plan, weights).run(0, 0, 1)
    assert tally.loss == pytest.approx(7 * len(tree.nodes[path]), rel=1e-3)
    np.testing.assert_allclose(abs(weights.outputs[tree.nodes[path]]), 6.99, atol=1e-4)


def beside_a_locked_page(array, at_end):
    """A read-only copy of `array` that touches a page which cannot be read: a stray load ends the process."""
    page = mmap.PAGESIZE
    raw = np.frombuffer(mmap.mmap(-1, array.nbytes - array.nbytes % page + 3 * page), np.uint8)
    copy = (raw[-page - array.nbytes : -page] if at_end else raw[page : page + array.nbytes]).view(
        array.dtype
    )
    copy[:] = array
    copy.flags.writeable = False
    for fence in raw[:page], raw[-page:]:
        assert ctypes.CDLL(None).mprotect(ctypes.c_void_p(fence.ctypes.data), ctypes.c_size_t(page), 0) == 0
    return copy


@pytest.mark.parametrize("architecture, objective", MODELS)
def test_the_kernel_stays_inside_its_buffers(architecture, objective):
    """Every buffer lies between two fences, which must come back untouched."""
    random, fences = np.random.default_rng(0), []

    def fenced(bundle):
        if isinstance(bundle, tuple):
            return type(bundle)(*map(fenced, bundle))
        raw = aligned_zeros((bundle.nbytes + 8192,), np.uint8)
        fences.extend([raw[:4096], raw[4096 + bundle.nbytes :]])
        fences[-1][:] = fences[-2][:] = 0xFF  # as floats these are NaN, so that reading them shows too
        return raw[4096 : 4096 + bundle.nbytes].view(bundle.dtype).reshape(bundle.shape)

    for trial in range(50):
        ends = np.cumsum(random.integers(1, random.choice([3, 30, 400]), 6))
        window = tuple(random.integers([0, 1], random.choice([4, 20, 500])).tolist())[
            :: random.choice([1, -1])
        ]
        plan, _, weights = plan_for(
            random.integers(0, WORDS, ends[-1]),
            ends,
            0.01,
            architecture=architecture,
            objective=objective,
            window=window,
            vector_size=random.integers(1, 200),
            negative=random.integers(1, 30),
            tile=int(random.choice([8, 16, 32])),
        )
        if os.name == "posix":  # what is read beside a window is masked out, so NaN there would not show
            window = beside_a_locked_page(plan.recipe.window, at_end=trial % 2)
            plan = replace(plan, recipe=plan.recipe._replace(window=window))
        worker = Worker(leaving_out(plan, [0, 2, 9][: 1 + trial % 3]), weights)
        worker.kept, worker.scratch = fenced(worker.kept), fenced(worker.scratch)
        tally = worker.train(plan.schedule(0, 0, plan.spans), np.zeros(1, np.int64))
        assert tally.read == ends[-1] and np.isfinite(tally.loss) and np.isfinite(weights.inputs).all()
    assert all((fence == 0xFF).all() for fence in fences)


def test_no_setting_compiles_a_model_again():
    for (architecture, objective), size in itertools.product(MODELS, [10, 128, 300]):
        plan, _, weights = plan_for(
            np.arange(8),
            [8],
            0.01,
            architecture=architecture,
            objective=objective,
            vector_size=size,
            window=size,
            negative=size,
        )
        Threads(plan, weights).run(0, 0, 1)
        assert len(kernel_for(plan.recipe).signatures) == 1


def run_python(*arguments, **variables):
    done = subprocess.run(
        [sys.executable, *arguments], env=os.environ | variables, capture_output=True, text=True
    )
    assert done.returncode == 0, done.stdout + done.stderr


@pytest.mark.parametrize(
    "cpu, features",
    [
        ("x86-64-v4", "+sse2,+avx,+avx2,+fma,+avx512f,+avx512vl,+avx512bw,+avx512dq"),
        ("haswell", "+sse2,+avx,+avx2,+fma"),
        ("x86-64", "+sse2"),
    ],
)
def test_the_step_is_the_same_on_other_processors(cpu, features):
    from skipgram_nb.engine.cpu.lanes import FEATURES

    if not set(features.split(",")) <= set(FEATURES):
        pytest.skip(f"this processor cannot run code for {cpu}")
    tests = "numpy_step or inside_its_buffers or clip or cross_tiles or left_out or control_variate"
    run_python("-m", "pytest", __file__, "-k", tests, NUMBA_CPU_NAME=cpu, NUMBA_CPU_FEATURES=features)


FOR_ARM = """
import llvmlite.binding as llvm, numpy as np, re
from skipgram_nb.engine.cpu import lanes
lanes.REGISTERS = 32  # with four lanes, as on Arm
import skipgram_nb as sg
from skipgram_nb.engine.cpu.kernel import _train_skipgram_with_noise as train_spans
model = sg.train(np.arange(2000).reshape(200, 10) % 20, progress=False)
assert model.history[-1].loss < model.history[0].loss
code = re.sub(r"target (triple|datalayout) = .*", "", train_spans.inspect_llvm(train_spans.signatures[0]))
llvm.initialize_all_targets(), llvm.initialize_all_asmprinters()
arm = llvm.Target.from_triple("aarch64-unknown-linux-gnu").create_target_machine(cpu="neoverse-n1")
assert re.search(r"fmla\\s+v\\d+\\.4s", arm.emit_assembly(llvm.parse_assembly(code)))
"""


def test_the_kernel_compiles_for_arm(tmp_path):
    run_python("-c", FOR_ARM, NUMBA_CPU_NAME="generic", NUMBA_CPU_FEATURES="", NUMBA_CACHE_DIR=str(tmp_path))
