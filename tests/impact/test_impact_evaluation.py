from dataclasses import astuple
from xml.etree import ElementTree

import pytest

from umlatlas import impact
from umlatlas.impact import Change


def test_the_three_measures_against_a_count_by_hand():
    touched = ["a", "a", "a", "a", "ab", "b", "b", "c", "ac", "bd"]
    (result,) = impact.evaluate([Change("x", list(each)) for each in touched], ["frequency"], candidate_range=0.5)

    assert (result.learned_from, result.tested_on, result.threshold) == (8, 2, 3 / 8)
    assert result.by_rank == result.by_threshold == impact.Measures(0.5, 0.5, 0.5)
    # d is new in the last change, so no ranking can hold it.
    assert [astuple(each) for each in result.curve] == [
        (0.25, 0.5, 0.75),
        (0.5, 0.5, 0.5),
        (0.75, 0.5, 0.25),
        (1, 0.375, 0.25),
    ]


def test_the_measures_are_those_of_predict(changes):
    noisy = [Change(changes[number // 2 * 2].text, each.components) for number, each in enumerate(changes)]
    (result,) = impact.evaluate(noisy, ["blend"])
    model = impact.learn(noisy[:80])
    for measures, threshold in (result.by_rank, None), (result.by_threshold, result.threshold):
        missed = [
            name not in model.predict(each.text, threshold=threshold).candidates
            for each in noisy[80:]
            for name in each.components
        ]
        assert 0 < measures.missing_rate == pytest.approx(sum(missed) / len(missed))


def test_the_plot_has_a_falling_curve_for_each_method(changes):
    results = list(impact.evaluate(changes, ["blend", "br", "frequency"], ["word2vec", "ngrams"]))
    impact.plot(results, "plot.svg")
    picture = ElementTree.parse("plot.svg")

    assert [each.name for each in results] == ["blend", "br, word2vec", "br, ngrams", "frequency"]
    assert results[0].by_rank.missing_rate == 0 < results[-1].by_rank.missing_rate
    assert "blend: 0.0%" in picture.getroot().itertext()
    curves = [
        [float(point.split(",")[1]) for point in line.get("points").split()] for line in picture.findall("{*}polyline")
    ]
    assert len(curves) == 4
    assert all(depths == sorted(depths) and depths[0] < depths[-1] for depths in curves)
