"""The GPU engine: on a GPU if there is one, and otherwise in Triton's interpreter.

Triton chooses between compiling and interpreting when it is imported, so the engine is only ever imported in
worker processes. The functions that take no fixture run there, and hand NumPy back.
"""

import os
import re
import subprocess
import sys
import tempfile
from concurrent.futures import ProcessPoolExecutor
from dataclasses import replace
from importlib.util import find_spec
from multiprocessing import get_context
from types import SimpleNamespace
from unittest.mock import patch

import numpy as np
import pytest

import skipgram_nb as sg
from skipgram_nb.engine.cpu.threads import Threads
from skipgram_nb.engine.plan import make_plan
from skipgram_nb.engine.spans import Schedule, keep_span, new_kept
from skipgram_nb.engine.weights import new_weights
from skipgram_nb.network.hierarchical import huffman_tree
from skipgram_nb.network.negative import logistic_step, noise_distribution
from skipgram_nb.settings import Settings
from skipgram_nb.text.vocabulary import window_weights

pytestmark = pytest.mark.skipif(
    not (find_spec("torch") and find_spec("triton")), reason='needs the gpu extra: pip install ".[gpu]"'
)
KINDS = [(a, o) for a in ("skipgram", "cbow") for o in ("negative", "hierarchical")]


def interpret_unless_gpu():
    import torch

    os.environ["TRITON_INTERPRET"] = str(int(not torch.cuda.is_available()))


def compile_into(folder):
    os.environ.update(TRITON_INTERPRET="0", TRITON_CACHE_DIR=folder, CUDA_VISIBLE_DEVICES="")


def worker(*setup):
    with ProcessPoolExecutor(1, get_context("spawn"), setup[0], setup[1:]) as pool:
        yield lambda job, *args, **kwargs: pool.submit(job, *args, **kwargs).result()


@pytest.fixture(scope="module")
def device():
    """Calls a function in a process where the kernels can run."""
    yield from worker(interpret_unless_gpu)


@pytest.fixture(scope="module")
def compiler(tmp_path_factory):
    """Calls a function in a process that has Triton's compiler, and no GPU."""
    yield from worker(compile_into, str(tmp_path_factory.mktemp("triton")))


def plan_for(ids, ends, frozen=None, **settings):
    settings, counts = Settings(**{"sample": 0} | settings), np.bincount(ids)
    tree = huffman_tree(counts) if settings.objective == "hierarchical" else None
    return make_plan(settings, counts, np.arange(len(counts)), ids, np.array(ends), tree, frozen)


def at_rates(plan, inputs, outputs):
    return replace(
        plan,
        input_rates=np.full_like(plan.input_rates, inputs),
        output_rates=np.full_like(plan.output_rates, outputs),
    )


def words(tokens, types=12):
    ids = np.random.default_rng(0).zipf(1.4, tokens) % types
    ids[:types] = range(types)
    return ids


def random_matrices(plan):
    size, random = plan.settings.vector_size, np.random.default_rng(1)
    rows = len(plan.input_rates), len(plan.output_rates)
    return [random.normal(0, size**-0.5, (n, size)).astype(np.float32) for n in rows]


def changes(plan, matrices, runs=None, room=None):
    """How the engine moves `matrices` in these (epoch, first, last) runs, and its tally."""
    from skipgram_nb.engine.gpu import engine as gpu
    from skipgram_nb.engine.gpu import feed as gpu_feed

    weights = new_weights(*map(len, matrices), plan.settings.vector_size, 1)
    weights.inputs[:], weights.outputs[:] = matrices
    engine = gpu.Gpu(plan, weights)
    if room:
        engine.feed = gpu_feed.Feed(plan, room)
        assert engine.feed.resident is None and engine.feed.batch < plan.spans
    tally = engine.run(0, 0, 0)
    assert tally == (0, 0, 0, 0)
    for run in runs or [(0, 0, plan.spans)]:
        tally = tally.plus(engine.run(*run))
    engine.sync()
    engine.close()
    assert not weights.padded_inputs[:, weights.vector_size :].any()
    return weights.inputs - matrices[0], weights.outputs - matrices[1], tally


def numpy_gradients(plan, inputs, outputs, noise_word):
    """The loss, predictions and gradients of the whole text, one prediction at a time."""
    ids, ends, recipe = plan.text.ids, plan.text.ends, plan.recipe
    loss, predictions, for_inputs, for_outputs = 0, 0, np.zeros(inputs.shape), np.zeros(outputs.shape)
    window = window_weights(recipe.before, recipe.after, plan.settings.shrink_windows)
    for sentence in np.split(ids, ends):
        for i, centre in enumerate(sentence):
            near = np.arange(max(0, i - recipe.before), min(len(sentence), i + recipe.after + 1))
            near = near[near != i]
            context, shares = sentence[near], window[near - i + recipe.before]
            cases = [([centre], np.ones(1), word, share) for word, share in zip(context, shares)]
            if recipe.cbow and cases:
                cases = [(context, shares, centre, 1)]
            for given, parts, target, share in cases:
                rows, labels, weights = [target, noise_word], [1, 0], [1, recipe.negative]
                if not recipe.noise:
                    path = slice(*recipe.offsets[target : target + 2])
                    rows, labels = recipe.nodes[path], recipe.codes[path]
                    weights = np.ones(len(rows))
                h = np.average(inputs[given], 0, parts)[None]
                lost, for_h, for_rows = logistic_step(
                    h, outputs[rows], np.array([labels]), share * np.array([weights])
                )
                np.add.at(for_inputs, given, parts[:, None] * for_h)
                np.add.at(for_outputs, rows, for_rows)
                loss, predictions = loss + lost, predictions + share
    return loss, predictions, for_inputs, for_outputs


@pytest.mark.parametrize(
    "architecture, objective, window, size",
    [(*kind, (4, 2), 100) for kind in KINDS]
    + [
        ("skipgram", "negative", 40, 7),
        ("skipgram", "negative", (0, 3), 512),
        ("cbow", "negative", (35, 0), 300),
        ("cbow", "negative", 1000, 129),
    ],
)
def test_kernel_takes_the_numpy_step(device, architecture, objective, window, size):
    """Steps this small add up to the gradient at the start. The text has three spans and odd sentences."""
    given = dict(architecture=architecture, objective=objective, window=window, vector_size=size)
    plan = plan_for(words(150), [0, 1, 3, 3, 20, 110, 128, 150], shrink_windows=window != 40, **given)
    only_word_3 = dict(threshold=0 * plan.recipe.threshold, alias=0 * plan.recipe.alias + 3)
    plan = replace(plan, recipe=plan.recipe._replace(**only_word_3), min_alpha=plan.alpha)
    matrices = random_matrices(plan)
    loss, predictions, *gradients = numpy_gradients(plan, *matrices, noise_word=3)
    rates = [0.002 / np.linalg.norm(gradient, axis=1).max() for gradient in gradients]
    *moved, tally = device(changes, at_rates(plan, *rates), matrices)
    assert tally == (150, 150, pytest.approx(predictions, abs=1), pytest.approx(loss, rel=0.005))
    for change, rate, gradient in zip(moved, rates, gradients):
        error = np.linalg.norm(change / rate + gradient, axis=1)
        assert (error <= 0.03 * np.linalg.norm(gradient, axis=1)).all()


@pytest.mark.parametrize("architecture", ["skipgram", "cbow"])
def test_levels_are_left_out_as_on_the_cpu(device, architecture):
    """With one choice of how many, nothing is left to chance."""
    plan = plan_for(words(150), [3, 110, 150], architecture=architecture, objective="hierarchical")
    skips, level_weights = np.uint8([2]), np.float32(1 + np.arange(len(plan.recipe.level_weights)))
    plan = replace(plan, recipe=plan.recipe._replace(skips=skips, level_weights=level_weights))
    plan, matrices = at_rates(replace(plan, min_alpha=plan.alpha), 1e-4, 1e-4), random_matrices(plan)
    *moved, tally = device(changes, plan, matrices)
    weights = new_weights(*map(len, matrices), plan.settings.vector_size, 1)
    weights.inputs[:], weights.outputs[:] = matrices
    skips.flags.writeable = level_weights.flags.writeable = False
    assert tally.loss == pytest.approx(Threads(plan, weights).run(0, 0, plan.spans).loss, rel=0.005)
    for change, after, before in zip(moved, (weights.inputs, weights.outputs), matrices):
        assert np.linalg.norm(change - (after - before)) < 0.03 * np.linalg.norm(change)
    assert not moved[1][0].any()


def test_noise_is_drawn_as_planned(device):
    """With inputs of 1 and outputs of 0, an output moves by half its pulls less half its pushes."""
    ids = words(1500, types=4)
    plan = at_rates(plan_for(ids, [1500], window=(7, 3), negative=20, vector_size=1), 0, 1e-8)
    _, moved, tally = device(
        changes, replace(plan, min_alpha=plan.alpha), [np.ones((4, 1)), np.zeros((4, 1))]
    )
    pushes = np.bincount(ids) / 1500 - 2 * moved[:, 0] / 1e-8 / tally.predictions
    assert pushes / 20 == pytest.approx(noise_distribution(np.bincount(ids), 0.75), abs=0.025)


def test_rate_falls_on_the_plans_schedule(device):
    plan = plan_for(
        words(60), [60], objective="hierarchical", architecture="cbow", shrink_windows=False, epochs=4
    )
    plan = at_rates(plan, 1e-3, 0)
    first, last = (device(changes, plan, random_matrices(plan), [(e, 0, 1)])[0] for e in (0, 3))
    assert np.linalg.norm(last) / np.linalg.norm(first) == pytest.approx(
        plan.schedule(3, 0, 1).decay[0], rel=0.02
    )


def decayed():
    settings = dict(alpha=1e-12, min_alpha=0, epochs=2, weight_decay=0.5, vector_size=16, min_count=1)
    return sg.train([list(range(25))] * 5 + [list(range(25, 30))], device="cuda", **settings).inputs


def test_weight_decay_reaches_the_device_and_spares_the_rarest_words(device):
    left = np.where(np.arange(30) < 25, 0.75, 1)[:, None]
    np.testing.assert_allclose(device(decayed), left * new_weights(30, 30, 16, seed=1).inputs, atol=1e-6)


def test_steps_are_clipped_and_frozen_rows_stay(device):
    frozen = np.arange(30) % 3 == 0
    plan = plan_for(np.arange(30), [30], frozen)
    matrices = random_matrices(plan)
    moved, _, _ = device(changes, plan, [matrices[0], 1000 * matrices[1]])
    assert not moved[frozen].any()
    assert np.linalg.norm(moved[~frozen], axis=1) == pytest.approx(1, abs=1e-3)


@pytest.mark.parametrize("architecture", ["skipgram", "cbow"])
def test_weights_beyond_float16_stay_finite(device, architecture):
    plan = plan_for(words(30), [30], architecture=architecture)
    *moved, tally = device(changes, plan, [1e6 * matrix for matrix in random_matrices(plan)])
    assert np.isfinite(tally.loss) and all(np.isfinite(change).all() and change.any() for change in moved)


def distance(found, wanted):
    """A real GPU adds its steps in no set order, so two runs there are only nearly equal."""
    return np.linalg.norm(found - wanted) / np.linalg.norm(wanted)


def test_streaming_and_cutting_a_run_change_nothing(device):
    plan = at_rates(plan_for(words(500), [7, 64, 65, 300, 500], sample=0.02, window=2), 1e-4, 1e-4)
    matrices = random_matrices(plan)
    *whole, tally = device(changes, plan, matrices)
    *streamed, other = device(changes, plan, matrices, [(0, 0, 3), (0, 3, plan.spans)], room=3000)
    assert other == pytest.approx(tally, rel=1e-3) and 0 < tally.kept < tally.read == 500
    assert distance(np.array(streamed), np.array(whole)) < 0.005


def survivors(plan, schedule, room, tokens=None):
    """Rows, sentence numbers and bounds; with `tokens`, of a corpus that is word 1 so many times."""
    from skipgram_nb.engine.gpu.feed import Feed

    return [array.cpu().numpy() for array in Feed(stretched(plan, tokens), room).survivors(schedule)[1]]


def stretched(plan, tokens):
    if tokens is None:
        return plan
    text = plan.text._replace(ids=np.broadcast_to(np.int32(1), tokens), ends=np.array([tokens]))
    return replace(plan, tokens=tokens, text=text)


@pytest.mark.parametrize("room, tokens", [(10**8, None), (10**5, None), (10**8, 2**33)])
def test_survivors_and_their_sentences_are_the_cpus(device, room, tokens):
    ids = words(100_000, types=40)
    ends = np.append(np.sort(np.random.default_rng(0).integers(0, 100_000, 3000)), 100_000)
    row_of = np.where(np.arange(40) < 30, np.arange(40), -1)
    small = make_plan(Settings(sample=0.01), np.bincount(ids)[:30], row_of, ids, ends)
    plan = stretched(small, tokens)
    total, margin = len(plan.text.ids), plan.recipe.margin
    begin = np.array([0, total // 4 + 1, total // 2 - 99, total - 50])
    end = np.minimum(begin + plan.span_tokens, total)
    schedule = Schedule(2**61 + 5, begin, end, np.searchsorted(plan.text.ends, begin, "right"), None)
    rows, sentences, bounds = device(survivors, small, schedule, room, tokens)
    kept = new_kept(plan.span_tokens, margin)
    for n, (first, last, count) in enumerate(bounds):
        assert last - first == keep_span(
            plan.text, schedule.key, begin[n], end[n], schedule.sentence[n], margin, kept
        )
        for ours, theirs in enumerate(range(margin, margin + last - first), first):
            near = np.arange(max(0, ours - margin), min(count, ours + margin + 1))
            window = slice(
                max(kept.start[theirs], theirs - margin), min(kept.stop[theirs], theirs + margin + 1)
            )
            assert (
                rows[n, near[sentences[n, near] == sentences[n, ours]]].tolist() == kept.rows[window].tolist()
            )


def guards(plan, multiprocessors):
    from skipgram_nb.engine.gpu import engine as gpu

    with patch.object(
        gpu, "current_card", return_value=gpu.current_card()._replace(multiprocessors=multiprocessors)
    ):
        engine = gpu.Gpu(plan, new_weights(12, 12, 100, 1))
    return engine.programs, [matrix.rates.cpu().numpy() for matrix in engine.matrices]


def test_programs_follow_the_corpus_and_rates_follow_the_programs(device):
    assert device(guards, plan_for(words(2000), [2000]), 132)[0] == 1
    plan = plan_for(words(650_000), [650_000])
    (few, fast), (many, slow) = (device(guards, plan, multiprocessors) for multiprocessors in (20, 132))
    assert (few, many) == (20, 40)
    assert np.allclose(fast, 2 * np.array(slow)) and (fast[0] < plan.input_rates).all()


def shrunk_then_loaded(plan):
    from skipgram_nb.engine.gpu.engine import Gpu

    weights = new_weights(12, 12, 100, 1)
    engine = Gpu(plan, weights)
    weights.inputs[:], weights.outputs[:] = 1, 2
    engine.load()
    engine.shrink((np.arange(12, dtype=np.float32), np.full(12, 0.25, np.float32)))
    engine.sync()
    return weights.inputs, weights.outputs


def test_the_device_takes_up_changed_weights_and_shrinks_each_row(device):
    inputs, outputs = device(shrunk_then_loaded, plan_for(words(2000), [2000]))
    assert (inputs == np.arange(12)[:, None]).all() and (outputs == 0.5).all()


def two_topics():
    random = np.random.default_rng(0)
    return [[f"{topic}{n}" for n in random.integers(0, 6, 10)] for topic in "ab" * 20]


def train(**settings):
    return sg.train(two_topics(), **dict(device="cuda", vector_size=16, epochs=3, progress=False) | settings)


def train_and_save(path, **settings):
    train(**settings).save(path)


@pytest.mark.parametrize("architecture, objective", KINDS)
def test_train_separates_two_topics(device, tmp_path, architecture, objective):
    device(train_and_save, tmp_path / "model", architecture=architecture, objective=objective)
    model = sg.load(tmp_path / "model")
    assert all(model.wv.most_similar(word)[0][0][0] == word[0] for word in model.wv.index_to_key)
    on_cpu = train(device="cpu", architecture=architecture, objective=objective)
    assert model.history[-1].loss == pytest.approx(on_cpu.history[-1].loss, rel=0.1)


def stopped_and_resumed(path):
    from skipgram_nb.engine.gpu.engine import Gpu

    real, started = Gpu.run, []

    def fail_once(engine, epoch, first, last):
        started.extend([epoch] * (last > first == 0))
        if started == [0, 1]:
            raise ConnectionError
        return real(engine, epoch, first, last)

    given = dict(epochs=2, checkpoint=path, checkpoint_every=1e-9)
    with patch.object(Gpu, "run", fail_once):
        with pytest.raises(ConnectionError):
            train(**given)
        started.append("again")
        resumed = train(**given)
    return started, resumed.wv.vectors, train(epochs=2).wv.vectors


def test_checkpoint_resumes_and_loads_without_torch(device, tmp_path):
    started, resumed, unbroken = device(stopped_and_resumed, tmp_path / "run")
    assert started == [0, 1, "again", 1] and distance(resumed, unbroken) < 0.05
    script = "import sys, skipgram_nb as sg; sys.modules['torch'] = None; print(len(sg.load(sys.argv[1]).wv))"
    assert subprocess.check_output([sys.executable, "-c", script, tmp_path / "run"], text=True) == "12\n"


def train_in(free):
    from skipgram_nb.engine.gpu import engine as gpu

    with patch.object(gpu, "current_card", return_value=gpu.current_card()._replace(free=free)):
        train()


def train_as_memory_runs_out():
    import torch

    with patch("skipgram_nb.engine.gpu.feed.Feed.survivors", side_effect=torch.OutOfMemoryError):
        train()


def test_too_little_memory_says_what_to_do(device):
    with pytest.raises(MemoryError, match="needs .* MB on the GPU, which has 1 MB free; lower vector_size"):
        device(train_in, 10**6)
    with pytest.raises(MemoryError, match="ran out of memory; lower vector_size"):
        device(train_as_memory_runs_out)


def train_on_card(cuda, capability, **settings):
    facts = dict(is_available=lambda: bool(capability), get_device_capability=lambda: capability)
    with (
        patch("torch.version.cuda", cuda),
        patch.multiple("torch.cuda", get_device_name=lambda: "V100", **facts),
    ):
        sg.train("a file that is never opened", device="cuda", **settings)


@pytest.mark.parametrize(
    "cuda, capability, size, message",
    [
        (None, None, 100, "needs a CUDA build of PyTorch"),
        ("13.0", None, 100, "found no NVIDIA GPU"),
        ("13.0", (7, 0), 100, "capability 7.5 or more, which V100 lacks"),
        ("13.0", (9, 0), 513, "vector_size of at most 512"),
    ],
)
def test_refusals_come_before_the_text_is_read(compiler, cuda, capability, size, message):
    with pytest.raises(ValueError, match=message):
        compiler(train_on_card, cuda, capability, vector_size=size)


def train_without(tool, empty):
    with patch.dict(os.environ, CC=sys.executable):
        missing = {
            "compiler": patch.dict(os.environ, PATH=empty),
            "named compiler": patch.dict(os.environ, CC=f"{empty}/cc"),
            "headers": patch("sysconfig.get_path", return_value=empty),
        }
        if tool == "compiler":
            del os.environ["CC"]
        with missing[tool]:
            train_on_card("13.0", (9, 0))


@pytest.mark.parametrize(
    "tool, message",
    [("compiler", "a C compiler"), ("named compiler", "a C compiler"), ("headers", "Python.h")],
)
def test_missing_build_tools_are_named_before_the_text_is_read(compiler, tmp_path, tool, message):
    with pytest.raises(ValueError, match=message):
        compiler(train_without, tool, str(tmp_path))


def registers_of(cubin):
    """What the driver would report when it loads this machine code."""
    import triton

    with tempfile.NamedTemporaryFile(suffix=".cubin") as file:
        file.write(cubin)
        file.flush()
        usage = subprocess.check_output(
            [triton.knobs.nvidia.cuobjdump.path, "-res-usage", file.name], text=True
        )
    return int(re.search(r"REG:(\d+)", usage)[1])


def compiled_for(card, *plans):
    """What the engine compiles for each plan, and how many programs it then runs on one multiprocessor."""
    import triton
    from triton.backends.compiler import GPUTarget

    from skipgram_nb.engine.gpu import engine as gpu
    from skipgram_nb.engine.gpu import feed as gpu_feed
    from skipgram_nb.engine.gpu import kernel as gpu_kernel

    built, launch = [], triton.JITFunction.run
    driver = SimpleNamespace(
        get_current_device=lambda: card,
        get_current_stream=lambda _: 0,
        get_current_target=lambda: GPUTarget("cuda", card, 32),
    )
    triton.runtime.driver.set_active(driver)

    def only_build(kernel, *args, **kwargs):
        result = launch(kernel, *args, **kwargs | {"warmup": True})
        if kernel is gpu_kernel.train_chunks:
            result.n_regs = registers_of(result.asm["cubin"])
            facts = dict(shared=result.metadata.shared, ptx=result.asm["ptx"], registers=result.n_regs)
            built.append(SimpleNamespace(name=result.hash, **facts))
        return result

    with (
        patch.object(triton.JITFunction, "run", only_build),
        patch.object(gpu_feed, "DEVICE", "cpu"),
        patch.multiple(
            gpu, DEVICE="cpu", current_card=lambda: gpu.Card(2**30, 1, divmod(card, 10), 228 * 1024, 2048)
        ),
    ):
        for plan in plans:
            engine = gpu.Gpu(plan, new_weights(12, 12, plan.settings.vector_size, 1))
            built[-1].programs, built[-1].rates = engine.programs, engine.matrices[0].rates.numpy()
    return built


@pytest.mark.parametrize(
    "card, architecture, objective, size",
    [
        (75, "cbow", "hierarchical", 512),
        (80, "cbow", "negative", 300),
        (80, "skipgram", "hierarchical", 100),
        (90, "skipgram", "negative", 128),
    ],
)
def test_kernel_compiles_once_and_fits(compiler, card, architecture, objective, size):
    given = dict(architecture=architecture, objective=objective, vector_size=size)
    plans = [plan_for(words(99), [99], window=n, negative=n, epochs=n, **given) for n in (1, 16)]
    built, other = compiler(compiled_for, card, *plans)
    assert built.name == other.name and f".target sm_{card}" in built.ptx
    assert built.shared <= 64 * 1024  # what the smallest of these cards has
    assert "ld.global.cg" in built.ptx and (card < 80 or "mma" in built.ptx)


@pytest.mark.parametrize("size, tile, programs", [(128, 32, 2), (300, 16, 1)])
def test_the_rates_are_capped_for_the_programs_that_fit(compiler, size, tile, programs):
    plan = plan_for(words(100_000), [100_000], vector_size=size)
    (built,) = compiler(compiled_for, 90, plan)
    assert built.registers > 168 and built.programs == programs  # with fewer registers, three would fit
    in_flight = max(programs * tile, plan.recipe.tile)  # the plan has capped them for the CPU's tile
    np.testing.assert_allclose(built.rates.min(), 2 / (in_flight * plan.input_load.max()), rtol=1e-5)
