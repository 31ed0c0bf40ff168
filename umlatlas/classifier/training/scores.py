"""Precision, recall and F1, with intervals from resampling whole authors, whose pictures are alike."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from umlatlas.classifier.decision import Floats
from umlatlas.classifier.training.examples import Example, label_order
from umlatlas.labels import LABELS, UML
from umlatlas.records import Estimate, Evaluation, Failure, TypeScore

UML_SHARE_OF_A_CRAWL = 0.02
_RESAMPLES = 1000
_Z = 1.96


@dataclass(frozen=True)
class Answer:
    example: Example
    label: str
    confidence: float

    @property
    def is_right(self) -> bool:
        return self.label == self.example.label


def labels_in(answers: Sequence[Answer]) -> tuple[str, ...]:
    wanted = label_order(each.example for each in answers)
    return (*wanted, *sorted({each.label for each in answers} - set(wanted)))


def scored(answers: Sequence[Answer], failures: list[Failure]) -> Evaluation:
    authors, author_of = np.unique([each.example.author for each in answers], return_inverse=True)
    draws = np.random.default_rng(0).multinomial(len(authors), np.full(len(authors), 1 / len(authors)), _RESAMPLES)
    samples = np.vstack([np.ones(len(authors)), draws])  # the first is the data as it is
    wanted, given = np.array([each.example.label for each in answers]), np.array([each.label for each in answers])

    def total(values: np.ndarray) -> Floats:
        return np.asarray(samples @ np.bincount(author_of, values, len(authors)))

    def of(*labels: str) -> tuple[Floats, Floats, Floats]:
        is_wanted, is_given = np.isin(wanted, labels), np.isin(given, labels)
        right, wanted_total, given_total = total(is_wanted & is_given), total(is_wanted), total(is_given)
        f1 = np.where(wanted_total > 0, _ratio(2 * right, wanted_total + given_total), np.nan)
        return _ratio(right, given_total), _ratio(right, wanted_total), f1

    present = label_order(each.example for each in answers)
    by_label = {label: of(label) for label in present}
    everything, confidences = total(np.ones(len(answers))), np.array([each.confidence for each in answers])
    bins, overconfidence = np.minimum(confidences * 10, 9).astype(int), confidences - (wanted == given)
    figures = {
        "accuracy": total(wanted == given) / everything,
        "macro_f1": np.nanmean([f1 for _, _, f1 in by_label.values()], axis=0),
        "calibration_error": sum(np.abs(total(overconfidence * (bins == each))) for each in range(10)) / everything,
    }
    if set(present) & set(UML) and set(present) - set(UML):
        others = tuple(set(labels_in(answers)) - set(UML))
        (_, recall, uml_f1), (_, rejected, others_f1) = of(*UML), of(*others)
        figures |= {"uml_f1": uml_f1, "uml_recall": recall, "false_keeps": 1 - rejected}
        if set(present) <= set(LABELS):
            figures["type_f1"] = np.nanmean(
                [*(by_label[each][2] for each in present if each in UML), others_f1], axis=0
            )
    by_type = {}
    for label, (precision, recall, f1) in by_label.items():
        pictures, claimed = int((wanted == label).sum()), int((given == label).sum())
        estimates = _estimate(precision, claimed), _estimate(recall, pictures), _estimate(f1, (pictures + claimed) / 2)
        by_type[label] = TypeScore(pictures, *estimates)
    diagrams = int(np.isin(wanted, UML).sum())
    sizes = {"uml_recall": diagrams, "uml_f1": diagrams, "false_keeps": len(answers) - diagrams}
    overall = {name: _estimate(series, sizes.get(name, len(answers))) for name, series in figures.items()}
    if "false_keeps" in overall:
        overall["precision_at_2_percent"] = _precision_in_a_crawl(overall["uml_recall"], overall["false_keeps"])
    return Evaluation(len(answers), overall, by_type, failures)


def _precision_in_a_crawl(recall: Estimate, false_keeps: Estimate) -> Estimate:
    cases = ((recall.value, false_keeps.value), (recall.low, false_keeps.high), (recall.high, false_keeps.low))
    kept = [(UML_SHARE_OF_A_CRAWL * right, (1 - UML_SHARE_OF_A_CRAWL) * wrong) for right, wrong in cases]
    return Estimate(*(round(right / (right + wrong), 4) if right else 0 for right, wrong in kept))


def _ratio(part: Floats, whole: Floats) -> Floats:
    return np.asarray(np.divide(part, whole, out=np.full(len(whole), np.nan), where=whole > 0))


def _estimate(series: Floats, pictures: float) -> Estimate:
    """Never narrower than Wilson's interval: resampling a few right answers would claim certainty."""
    if np.isnan(value := series[0]):  # such as the precision of a label that was never given
        return Estimate(0, 0, 1)
    spread = _Z**2 / pictures
    margin = np.sqrt(spread * value * (1 - value) + spread**2 / 4)
    wilson = (value + spread / 2 + np.array([-margin, margin])) / (1 + spread)
    bounds = [*np.nanpercentile(series, [2.5, 97.5]), *wilson.clip(0, 1)]
    return Estimate(*(round(float(each), 4) for each in (value, min(bounds), max(bounds))))
