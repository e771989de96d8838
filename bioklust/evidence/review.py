"""Records that deserve a second look: given labels that may be wrong, and what to test next."""

import numpy as np
import pandas as pd

from bioklust.evidence.accuracy import wilson_interval
from bioklust.evidence.findings import Findings
from bioklust.evidence.held_out import Trial
from bioklust.features.layout import Layout
from bioklust.features.study import Study
from bioklust.inputs.wording import counted, some
from bioklust.panels import Panel

# Odds of three to one against the given label.
_DISPUTED_AT = 0.75
_SURE = 0.8
_MORE_DOUBT = 0.02  # of the unlabelled records, beyond what the held-out ones allow
_TO_TEST = 15
_COLUMNS = ["id", "description", "given_label", "predicted_label", "confidence"]


def disputed_labels(predictions: pd.DataFrame, study: Study, trial: Trial) -> Findings:
    differs = (predictions.given_label != "") & (predictions.predicted_label != predictions.given_label)
    if trial.held_out and trial.is_cut is not None:  # a piece is too little to dispute the label of the whole
        differs &= ~np.isin(study.distinct.of_row, trial.held_out.rows[trial.is_cut])
    disputed = predictions.loc[differs & (predictions.confidence >= _DISPUTED_AT), _COLUMNS]
    if disputed.empty:
        return Findings()
    disputed = disputed.sort_values(["confidence", "id"], ascending=[False, True], ignore_index=True)
    help = "Without its label, each of these was confidently placed in another class. Check it; the label is kept."
    notice = (
        f"{counted(len(disputed), 'given label')} may be wrong: {some(disputed.id.tolist())}. See Possible mislabels."
    )
    return Findings(
        panels=[Panel("possible-mislabels", "evaluation", "Possible mislabels", help, disputed)], notices=[notice]
    )


def doubted_reads(queries: pd.DataFrame, trial: Trial) -> Findings:
    """Reads of a class that nobody labelled show only as more doubt than pieces of the labelled sequences leave."""
    if not trial.held_out or trial.is_cut is None:
        return Findings()
    doubted = queries.confidence[queries.predicted_label != ""] < _SURE
    held_out = trial.held_out.calls.confidence < _SURE
    if not len(doubted) or doubted.mean() <= wilson_interval(int(held_out.sum()), len(held_out))[1] + _MORE_DOUBT:
        return Findings()
    notice = (
        f"{doubted.mean():.0%} of the unlabelled sequences have a confidence under {_SURE}, against "
        f"{held_out.mean():.0%} of the held-out ones, so the accuracy may not hold for them. They may be of a class "
        "that nobody labelled."
    )
    return Findings(notices=[notice])


def worth_testing(predictions: pd.DataFrame, study: Study, layout: Layout) -> Findings:
    """The least certain calls, but only one from each neighbourhood, since its label informs the others."""
    records = predictions.iloc[study.distinct.first_row].reset_index(drop=True)
    unlabelled = np.flatnonzero(study.labels.codes < 0)
    chosen: list[int] = []
    covered: set[int] = set()
    for row in unlabelled[np.argsort(records.confidence.to_numpy()[unlabelled], kind="stable")]:
        close = {row, *study.sample_rows[layout.neighbours[row, :2]]}
        if covered.isdisjoint(close):
            chosen.append(row)
            covered |= close
            if len(chosen) == _TO_TEST:
                break
    if not chosen:
        return Findings()
    table = records.loc[chosen, _COLUMNS].drop(columns="given_label").reset_index(drop=True)
    help = (
        "The least certain calls, one from each neighbourhood. Labels for these should improve the next run the most."
    )
    return Findings(panels=[Panel("worth-testing", "evaluation", "Worth testing next", help, table)])
