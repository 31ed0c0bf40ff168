"""What the labels so far say about the raters and about the atlas."""

from collections.abc import Callable, Mapping, Sequence

import sqlalchemy as sa

from umlatlas.catalog.labels import labels_by_group
from umlatlas.catalog.standing import category, latest_of_each, standing
from umlatlas.catalog.tables import Row
from umlatlas.curation.agreement import agreement
from umlatlas.curation.estimates import Tally, recall, share
from umlatlas.curation.samples import NEAR_MISSES, OTHER_REJECTS, groups_in, labels_for, members_of
from umlatlas.labels import REJECTED
from umlatlas.records import Disagreement, ReviewReport, Sample, Stratum

_FEW_REJECTS = 20


def disagreements(labelled: Mapping[str, Sequence[Row]]) -> list[Disagreement]:
    """Those still to settle come first."""
    found = []
    for group_id, given in sorted(labelled.items()):
        is_settled = not given[-1].is_vote
        heard = _independent(given) if is_settled else latest_of_each(given)
        if len(set(map(category, heard.values()))) > 1:
            stands = standing(given)
            said = {rater: label.type for rater, label in sorted(heard.items())}
            found.append(Disagreement(group_id, said, stands.type if stands else None, is_settled))
    return sorted(found, key=lambda each: each.settled)


def report_on(connection: sa.Connection, sample: Sample | None) -> ReviewReport:
    if not sample:
        labelled = labels_by_group(connection)
        note = "Precision and recall need a random sample, since the queue picks hard cases. `review sample` draws one."
        ratings = [_categories(_independent(given)) for given in labelled.values()]
        return ReviewReport(None, len(labelled), agreement(ratings), disagreements(labelled), notes=[note])
    members = members_of(connection, sample.name)
    labelled = labels_for(connection, sample.name, groups_in(members))
    truths: dict[str, list[str]] = {stratum: [] for stratum in sample.strata}
    for member in members:
        if stands := standing(labelled.get(member.group_id, ())):
            truths[member.stratum].append(category(stands))
    drawn = sum(member.stratum == OTHER_REJECTS for member in members)
    rejects = [stratum for stratum in (NEAR_MISSES, OTHER_REJECTS) if stratum in truths]
    types = sorted(truths.keys() - rejects, key=lambda stratum: (-sample.strata[stratum], stratum))

    def tallies(strata: list[str], is_hit: Callable[[str, str], bool]) -> list[Tally]:
        return [
            Tally(sample.strata[each], len(truths[each]), sum(is_hit(each, truth) for truth in truths[each]))
            for each in strata
        ]

    right = tallies(types, lambda stratum, truth: truth == stratum)
    found, missed = (tallies(strata, lambda _, truth: truth != REJECTED) for strata in (types, rejects))
    return ReviewReport(
        sample.name,
        done := sum(map(len, truths.values())),
        agreement([_categories(_votes(given)) for given in labelled.values()]),
        disagreements(labelled),
        precision=share(found),
        type_precision=share(right),
        recall=recall(found, missed),
        by_type=_strata(types, right),
        missed=_strata(rejects, missed),
        notes=_notes(sample, done, [stratum for stratum in (*types, *rejects) if not truths[stratum]], drawn),
    )


def _votes(given: Sequence[Row]) -> dict[str, Row]:
    return latest_of_each(label for label in given if label.is_vote)


def _independent(given: Sequence[Row]) -> dict[str, Row]:
    """Whoever settles a disagreement is not one more rater."""
    return votes if len(votes := _votes(given)) > 1 else latest_of_each(given)


def _categories(by_rater: Mapping[str, Row]) -> dict[str, str]:
    return {rater: category(label) for rater, label in by_rater.items()}


def _strata(names: list[str], tallies: list[Tally]) -> dict[str, Stratum]:
    return {name: Stratum(**vars(tally), share=share([tally])) for name, tally in zip(names, tallies, strict=True)}


def _notes(sample: Sample, done: int, unseen: list[str], other_rejects: int) -> list[str]:
    notes = ["The figures are for the pictures that had no label when the sample was drawn."] * sample.unlabelled
    if done < sample.size:
        notes.append(
            f"{sample.size - done:,} of {sample.size:,} pictures have no vote yet, or a tie, and are left out."
        )
    if unseen and done:
        listed = ", ".join(f"{stratum} ({sample.strata[stratum]:,})" for stratum in unseen)
        notes.append(f"Nothing is labelled among: {listed}. The intervals allow for all of those being wrong.")
    if other_rejects < min(sample.strata.get(OTHER_REJECTS, 0), _FEW_REJECTS):
        notes.append("With so few rejects, recall is vague. A larger sample, or one drawn with `--fetch`, has more.")
    return notes
