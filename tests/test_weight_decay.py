"""The weights shrink between epochs: by the stated amount, on every engine, and only where it is safe."""

from itertools import islice

import numpy as np
import pytest
from toys import baskets, two_topics

import skipgram_nb as sg
from skipgram_nb.engine.weights import new_weights


@pytest.mark.parametrize(
    "engine",
    [{"workers": 1}, {"workers": 3}, {"deterministic": True, "workers": 2}, {"objective": "softmax"}],
)
def test_with_nothing_learnt_the_weights_shrink_on_the_rates_schedule(engine):
    rows = baskets(2000 if "objective" in engine else 30_000)
    model = sg.train(rows, alpha=1e-12, min_alpha=0, epochs=4, weight_decay=0.4, vector_size=16, **engine)
    expected = new_weights(200, 200, 16, seed=1).inputs * (1 - 0.3) * (1 - 0.2) * (1 - 0.1)
    np.testing.assert_allclose(model.inputs, expected, atol=1e-6)
    assert model.summary.weight_decay == 0.4


def test_the_default_curbs_overfitting():
    sentences = list(islice(sg.Corpus(sg.sample_corpus()), 12_000))
    seen, unseen = [words for n, words in enumerate(sentences) if n % 10], sentences[::10]
    default, without = (sg.train(seen, epochs=20, workers=1, weight_decay=decay) for decay in (None, 0))
    assert default.history[-1].loss > without.history[-1].loss
    assert default.loss(unseen) < 0.97 * without.loss(unseen)


@pytest.mark.parametrize("architecture", ["skipgram", "cbow"])
def test_the_default_lets_one_sentence_be_learnt_by_heart(architecture):
    words = "duct tape works anywhere and should be worshipped".split()
    model = sg.train([words], architecture=architecture, window=(0, 1), min_count=1, epochs=1000)
    given, wanted = ("tape", "works") if architecture == "skipgram" else ("works", "tape")
    word, probability = model.predict(given, topn=1)[0]
    assert word == wanted and probability > 0.9


def test_the_paper_and_further_training_get_none():
    model = sg.train(two_topics(), weight_decay=0.1)
    for given in {"classic": True}, {"start": model}, {"start": model.wv}:
        assert sg.train(two_topics(), **given).summary.weight_decay == 0
    with pytest.raises(ValueError, match="weight_decay would wear away"):
        sg.train(two_topics(), start=model, weight_decay=0.1)
