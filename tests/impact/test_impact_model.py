import random
from dataclasses import replace

import numpy as np
import pytest

from umlatlas import impact
from umlatlas.errors import UsageError
from umlatlas.impact import Change, ridge


def first(changes, text):
    return impact.learn(changes).predict(text).ranking[0]


@pytest.mark.parametrize(
    ("method", "encoding"),
    [("blend", None), ("nn", "ngrams"), ("br", "word2vec"), ("lp", "word2vec"), ("rakel", None), ("rakel", "ngrams")],
)
def test_each_method_learns_the_topics_and_survives_saving(changes, method, encoding, tmp_path):
    model = impact.learn(changes, method, encoding)
    model.save(tmp_path / "model")
    prediction = impact.ImpactModel.load(tmp_path / "model").predict("Wrong tax on a refund invoice")

    assert prediction == model.predict("Wrong tax on a refund invoice")
    assert set(prediction.candidates) == {"billing", "ledger"}
    assert sorted(prediction.ranking) == model.components
    assert model.predict("The courier lost a parcel at customs").ranking[0] == "shipping"
    with np.load(tmp_path / "model", allow_pickle=False) as arrays:
        assert not any(array.dtype.hasobject for array in arrays.values())


@pytest.mark.parametrize("method", ["blend", "br", "lp", "rakel", "frequency"])
@pytest.mark.parametrize("texts", [("one", "two"), ("!", "?")])
def test_the_least_history_and_a_wordless_request_still_give_chances(method, texts):
    history = [Change(texts[0], ["a", "+"]), Change(texts[1], ["a"])]
    for encoding in [None] if method in ("blend", "frequency") else ["word2vec", "ngrams"]:
        prediction = impact.learn(history, method, encoding).predict("…")
        assert (prediction.ranking, prediction.reasons) == (["a", "+"], {"a": []})
        assert all(0 < score <= 1 for score in prediction.scores.values())


def test_reasons_are_the_candidates_own_most_similar_changes(changes):
    history = [Change("Round the VAT on credit notes", ["billing"], "1899-01-01", "CR-old"), *changes]
    prediction = impact.learn(history).predict("Round the VAT on credit notes", candidate_range=1)

    assert prediction.reasons["billing"][0] == impact.Reason("CR-old", "1899-01-01", history[0].text, 1.0)
    touched = {change.id: change.components for change in history}
    for component, reasons in prediction.reasons.items():
        assert all(component in touched[reason.id] for reason in reasons)
        assert reasons == sorted(reasons, key=lambda reason: -reason.similarity)


def test_a_threshold_takes_more_candidates_for_a_vaguer_request(changes):
    model = impact.learn(changes)
    clear, vague = (model.predict(text, threshold=0.05) for text in ("parcel courier customs", "Tidy"))
    assert clear.candidates == ["shipping"]
    assert 3 < len(vague.candidates) == sum(score >= 0.05 for score in vague.scores.values())


def test_a_component_rises_for_its_name_though_no_past_change_used_it(changes):
    history = [*changes[:50], *[Change("Tidy", [name]) for name in ("spiderloader", "dupefilter")] * 2, *changes[50:]]
    model = impact.learn(history)
    for name, typed in ("spiderloader", "SpiderLoader"), ("dupefilter", "the dupe filters"):
        assert model.predict(f"Rework {typed}").scores[name] > 4 * model.predict("Rework").scores[name]


def test_work_that_moved_to_another_component_is_followed(changes):
    def mail_in(component):
        return [replace(each, components=[component]) if "mail" in each.components else each for each in changes]

    assert first(mail_in("a") + mail_in("b"), "newsletter bounce") == "b"
    assert first(mail_in("b") + mail_in("a"), "newsletter bounce") == "a"


@pytest.mark.parametrize("method", ["blend", "rakel"])
def test_japanese(method):
    topics = {
        "会計": ["請求書", "消費税", "返金", "領収書"],
        "認証": ["ログイン", "パスワード", "セッション", "権限"],
        "配送": ["宅配便", "送料", "追跡番号", "倉庫"],
    }
    dice = random.Random(0)
    history = [
        Change("{}と{}の{}を修正する。".format(*dice.sample(words, 3)), [name])
        for name, words in list(topics.items()) * 15
    ]
    model = impact.learn(history, method)
    assert model.predict("返金のとき消費税が合わない").candidates == ["会計"]
    assert model.predict("ﾊﾟｽﾜｰﾄﾞを忘れるとﾛｸﾞｲﾝできない").candidates == ["認証"]
    assert model.predict("倉庫ごとに送料を変えたい").candidates == ["配送"]
    assert "送料" in model.predict("離島送料設定", candidate_range=1).reasons["配送"][0].text


def test_a_history_of_many_blocks_ranks_as_one_block_does(changes, monkeypatch):
    exact = impact.learn(changes)
    monkeypatch.setattr(ridge, "BLOCK", 30)
    in_blocks = impact.learn(changes)
    for change in changes[:20]:
        expected, found = (model.predict(change.text).scores for model in (exact, in_blocks))
        assert found != expected
        assert found == pytest.approx(expected, abs=0.1)


def test_a_damaged_or_foreign_model_is_refused(changes, tmp_path):
    impact.learn(changes).save("model")
    whole = (tmp_path / "model").read_bytes()
    np.savez("other.npz", x=[1])
    for data in b"", whole[:-99], whole[:9000] + b"xx" + whole[9002:], (tmp_path / "other.npz").read_bytes():
        (tmp_path / "bad").write_bytes(data)
        with pytest.raises(UsageError, match="is not a model"):
            impact.ImpactModel.load("bad")
    np.savez("later.npz", umlatlas_impact=99)
    with pytest.raises(UsageError, match="another release"):
        impact.ImpactModel.load("later.npz")


def test_saving_replaces_a_model_and_nothing_else(changes, changes_csv):
    before = changes_csv.read_bytes()
    impact.learn(changes).save("model")
    impact.learn(changes[:50]).save("model")
    assert len(impact.ImpactModel.load("model").changes) == 50
    with pytest.raises(UsageError, match="is not a model from `impact learn`"):
        impact.learn(changes).save(changes_csv)
    assert changes_csv.read_bytes() == before


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda changes: impact.learn(changes, "svm"), "Choose from blend, nn"),
        (lambda changes: impact.learn(changes, encoding="ngrams"), "only for the methods"),
        (lambda changes: impact.learn([*changes, Change("x", "mail")]), "Change 101 needs a list"),
        (lambda changes: impact.learn([Change("x", ["a"])]), "these changes touch 1"),
        (lambda changes: impact.learn([Change("x", [str(each) for each in range(1001)])]), "touch 1,001"),
        (lambda changes: impact.learn(changes).predict(" "), "no text"),
        (lambda changes: impact.learn(changes).predict("x", candidate_range=30), "such as 0.3"),
        (lambda changes: impact.learn(changes).predict("x", 0.3, 0.1), "takes the place of"),
        (lambda changes: list(impact.evaluate(changes[:9])), "at least 10"),
    ],
)
def test_wrong_calls_are_named(changes, call, message):
    with pytest.raises(UsageError, match=message):
        call(changes)
