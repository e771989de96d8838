"""Records that deserve a second look: given labels that may be wrong, and what to test next."""

import numpy as np
import pandas as pd

from bioklust.evidence.findings import Findings
from bioklust.features.layout import Layout
from bioklust.features.study import Study
from bioklust.inputs.wording import counted, some
from bioklust.panels import Panel

# Odds of three to one against the given label.
_DISPUTED_AT = 0.75
_TO_TEST = 15
_COLUMNS = ["id", "description", "given_label", "predicted_label", "confidence"]


def disputed_labels(predictions: pd.DataFrame) -> Findings:
    differs = (predictions.given_label != "") & (predictions.predicted_label != predictions.given_label)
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
