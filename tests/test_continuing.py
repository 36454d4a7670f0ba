from pathlib import Path

import numpy as np
import pytest
from toys import FRUIT, METHODS, TOOLS, baskets, separation, two_topics

import skipgram_nb as sg


@pytest.mark.parametrize("architecture, objective", METHODS)
def test_more_text_adds_words_and_keeps_what_was_known(architecture, objective):
    old = sg.train(two_topics(1000), architecture=architecture, objective=objective, workers=1)
    before = old.wv.vectors.copy()
    new = sg.train(two_topics(300, seed=1, topics=[[*FRUIT, "quince"]]), start=old, workers=1)
    assert new.wv.most_similar("quince")[0][0] in FRUIT and separation(new.wv) > 0.3
    assert sum(p for word, p in new.predict("saw", topn=None) if word in TOOLS) > 0.8
    assert np.allclose(new.wv["saw"] + new.centre, old.wv["saw"] + old.centre, atol=1e-6)
    assert [epoch.epoch for epoch in new.history] == list(range(1, 11))
    assert (np.diff(new.wv.counts) <= 0).all() and new.wv.counts.sum() == 13_000
    assert (old.wv.vectors == before).all() and "quince" not in old.wv


def test_a_little_misleading_text_does_not_undo_a_lot():
    old = sg.train(two_topics(5000), workers=1)
    new = sg.train(two_topics(20, topics=[FRUIT + TOOLS]), start=old, workers=1)
    assert separation(new.wv) > 0.6 * separation(old.wv)


def test_counts_add_up_across_batches_and_saves(tmp_path):
    path, batch = tmp_path / "model.safetensors", [*two_topics(50), "apple watney pear"]
    for day in range(1, 7):
        model = sg.train(batch, start=path if day > 1 else None, epochs=1)
        model.save(path)
        assert ("watney" in model.wv) == (b"watney" in path.read_bytes()) == (day >= 5)
    assert model.wv.counts[model.wv.key_to_index["watney"]] == 6


def test_max_final_vocab_limits_growth_and_evicts_nobody():
    old = sg.train(two_topics(topics=[FRUIT]), max_final_vocab=12)
    new = sg.train(two_topics(2000), start=old, epochs=1)
    assert len(new.wv) == 12 and set(FRUIT) < set(new.wv)


def test_new_text_goes_through_the_models_tokeniser_and_phrases():
    texts, settings = two_topics() + ["New York"] * 30, dict(phrases=1, stop_words=["Saw", "fig"], window=3)
    old = sg.train(texts, **settings)
    for repeated in {}, settings:
        new = sg.train(["A fig in NEW YORK"] * 10, start=old, **repeated)
        assert new.wv.counts[new.wv.key_to_index["new_york"]] == 40 and "fig" not in new.wv
        assert new.settings.window == 3


@pytest.mark.parametrize(
    "change", [{"vector_size": 50}, {"objective": "hierarchical"}, {"stem": "english"}, {"phrases": 1}]
)
def test_what_a_model_is_cannot_change(change):
    with pytest.raises(ValueError, match=f"{next(iter(change))} must stay"):
        sg.train(two_topics(), start=sg.train(two_topics()), **change)


def test_keys_of_another_kind_are_refused():
    with pytest.raises(TypeError, match="starting keys"):
        sg.train(baskets(100), start=sg.train(two_topics()))


@pytest.mark.parametrize("architecture, objective", METHODS)
def test_frozen_vectors_come_out_as_they_went_in(architecture, objective, tmp_path):
    theirs = sg.train(two_topics(), vector_size=16, workers=1).wv
    theirs.save_word2vec_format(tmp_path / "theirs.bin", binary=True)
    texts = two_topics(600, topics=[[*FRUIT, "quince"], [*TOOLS[1:], "awl"]])
    method = dict(architecture=architecture, objective=objective, workers=1)
    model = sg.train(texts, start=tmp_path / "theirs.bin", freeze=True, **method)
    assert (model.wv[list(theirs)] == theirs.vectors).all()
    assert model.wv.most_similar("quince")[0][0] in FRUIT and model.wv.most_similar("awl")[0][0] in TOOLS
    assert model.wv.similarity("quince", "apple") > model.wv.similarity("quince", TOOLS[1]) + 0.6


def test_a_frozen_model_keeps_its_centred_vectors_exactly():
    old = sg.train(baskets(), epochs=1)
    new = sg.train(baskets(groups=21), start=old, freeze=True)
    assert (new.wv[list(old.wv)] == old.wv.vectors).all() and len(new.wv) == 210


def test_borrowed_vectors_move_but_are_never_centred():
    theirs = sg.Vectors(range(300), 0.1 + np.random.default_rng(0).normal(0, 0.1, (300, 16)))
    model = sg.train(baskets(), start=sg.train(baskets(), start=theirs))
    assert (model.wv[299] == theirs[299]).all() and (model.wv[0] != theirs[0]).any()
    assert {key // 10 for key, _ in model.wv.most_similar(0, topn=5)} == {0}


def test_text_is_not_split_another_way_than_the_token_lists_were():
    texts = ["SKU-1 SKU-2 Tea"] * 20
    old = sg.train([text.split() for text in texts], workers=1)
    with pytest.raises(ValueError, match="tokenizer="):
        sg.train(texts, start=old)
    assert len(sg.train(texts, start=old, tokenizer=str.split).wv) == 3
    assert len(sg.train(["a b"] * 20, start=sg.train([["a", "b"]] * 20)).wv) == 2


@pytest.mark.parametrize("architecture", ["skipgram", "cbow"])
def test_new_words_are_placed_among_frozen_vectors_that_were_centred(architecture):
    settings = dict(architecture=architecture, workers=1)
    whole = sg.train(baskets(), vector_size=32, **settings)
    theirs = whole.wv.subset(key for key in whole.wv if key % 10)
    model = sg.train(baskets(), start=theirs, freeze=True, **settings)
    assert model.history[-1].loss < 1.1 * whole.history[-1].loss
    for new in range(0, 200, 10):
        assert {key // 10 for key, _ in model.wv.most_similar(new, topn=9)} == {new // 10}
    for wv in model.wv, sg.train(baskets(), start=model, freeze=True).wv:
        assert (wv[list(theirs)] == theirs.vectors).all()


def test_vectors_without_counts_survive_a_little_misleading_text():
    old = sg.train(baskets(groups=100, rows=20_000), vector_size=24, workers=1).wv
    noise = np.random.default_rng(1).integers(0, 1000, (100, 10))
    for matrix in old.vectors, old.get_normed_vectors():
        new = sg.train(noise, start=sg.Vectors(list(old), matrix), workers=1).wv
        kept = (new.subset(list(old)).get_normed_vectors() * old.get_normed_vectors()).sum(axis=1)
        assert kept.mean() > 0.995  # Taking the unknown counts as 0 gives 0.988


@pytest.mark.parametrize("options", [{}, {"stop_words": ["is"]}])
def test_text_is_read_as_the_starting_keys_are_written(options):
    theirs = sg.Vectors(["Paris", "France", "in"], np.eye(3, 8))
    new = sg.train(["Paris is in France"] * 50, start=theirs, workers=1, **options).wv
    assert set(new) == {"Paris", "France", "in"} | (set() if options else {"is"})
    assert (new["Paris"] != theirs["Paris"]).any() and new.embed("Paris").tolist() == new["Paris"].tolist()


def test_a_corpus_in_lower_case_is_not_added_to_keys_with_capitals():
    with pytest.raises(ValueError, match="capitals"):
        sg.train(sg.Corpus(["Paris is in France"] * 50), start=sg.Vectors(["Paris", "France"], np.eye(2)))


def test_gensims_vectors_are_a_start():
    theirs = pytest.importorskip("gensim.models").KeyedVectors(8)
    theirs.add_vectors(["apple", "zebra"], np.eye(2, 8))
    assert (sg.train(two_topics(), start=theirs).wv["zebra"] == theirs["zebra"]).all()


def test_the_loss_is_one_measure_along_a_models_life():
    words = np.random.default_rng(0).zipf(1.3, (6000, 10)) % 500
    text, held_out = words[:5000], words[5020:]
    old = sg.train(text, validation=held_out, vector_size=16, workers=1)
    new = sg.train(words[5000:5020], start=old, validation=held_out, workers=1)
    for model in old, new:
        assert model.loss(held_out) == pytest.approx(model.history[-1].held_out_loss, rel=1e-4)
    assert new.loss(held_out) == pytest.approx(old.loss(held_out), rel=0.02)


@pytest.mark.parametrize("architecture, objective", METHODS)
def test_a_text_that_surprises_the_model_is_no_divergence(architecture, objective):
    old = sg.train(baskets(), architecture=architecture, objective=objective, vector_size=16, workers=1)
    new = sg.train(np.random.default_rng(1).integers(0, 200, (100, 10)), start=old, workers=1)
    assert {key // 10 for key, _ in new.wv.most_similar(0, topn=5)} == {0}


def test_a_text_of_a_few_tokens_has_a_loss():
    texts = two_topics(4)
    for start in None, sg.train(two_topics()):
        model = sg.train(texts, start=start, min_count=1, validation=texts)
        assert model.loss(texts) == pytest.approx(model.history[-1].held_out_loss, rel=1e-3)


def test_a_word_must_be_in_enough_documents():
    texts = [*two_topics(), "apple " + "watney " * 9]
    model = sg.train(texts, min_documents=2)
    assert "watney" in sg.train(texts).wv and "watney" not in model.wv and len(model.wv) == 20
    assert "watney" not in sg.train(texts, start=model).wv
    assert "watney" in sg.train([*texts, "watney pear"], start=model).wv
    with pytest.raises(ValueError, match="min_documents=1000"):
        sg.train(texts, min_documents=1000)


def test_a_model_of_an_earlier_release_is_not_trained_further_on_a_mistake():
    old = Path(__file__).with_name("model_v2.safetensors")
    with pytest.raises(ValueError, match="one word"):
        sg.train([*FRUIT * 20, "apple pear"], start=old)
