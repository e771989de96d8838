"""With one class labelled: the shortlists, and where each known positive ranks when it is left out."""

import numpy as np
import pandas as pd

from bioklust.evidence.accuracy import protocol
from bioklust.evidence.findings import Findings
from bioklust.evidence.held_out import Trial
from bioklust.features.labels import UNKNOWN
from bioklust.features.study import Study
from bioklust.features.views import View, homology_blocks
from bioklust.inputs.wording import counted
from bioklust.panels import Chart, KeyFigure, Panel

SHORTLIST = 20
_CURVE_POINTS = 500


def positive_findings(predictions: pd.DataFrame, study: Study, trial: Trial, noun: str) -> Findings:
    name, labels = study.labels.names[0], study.labels
    records = predictions.iloc[study.distinct.first_row].reset_index(drop=True)
    candidates = records[labels.codes == UNKNOWN].sort_values("score", ascending=False, kind="stable")
    untested = predictions[(predictions.given_label == "") & predictions.score.notna()]
    called = int((untested.label == name).sum())
    found = Findings(
        {"protocol": "None: there is no second positive to hold out. Accuracy cannot be known without negatives."}
    )
    found.key_figures = [
        KeyFigure(title=f"Called {name}", value=f"{called:,}", help=f"Of {len(untested):,} unlabelled")
    ]
    verdict = "one known record is too few to check this"

    if len(candidates) > 1:
        size = min(SHORTLIST, len(candidates) // 2)
        found.panels = [
            Panel(
                "most-likely-positive",
                "shortlists",
                "Most likely positive",
                f"The {size} unlabelled records most like those labelled {name}: test these first. The table of all "
                "records ranks the rest. Similarity runs from about 0 (unrelated) to 1 (identical). Likeness suggests "
                "a shared trait, but does not show it.",
                _shortlist(candidates.head(size), records, study),
            ),
            Panel(
                "best-negative-controls",
                "shortlists",
                "Best negative controls",
                f"The records least like those labelled {name}. Like all below the cut, they are in a group of their "
                "own, which only means “the rest”. Test some too: with known negatives, accuracy can be measured.",
                _shortlist(candidates.iloc[size:].tail(size)[::-1], records, study),
            ),
            _ranking(records, name),
        ]
    if trial.held_out and len(candidates):
        known = records.iloc[trial.held_out.rows].sort_values("rank", kind="stable")
        beaten = np.searchsorted(candidates.score[::-1], known.score, side="left") / len(candidates)
        again, auc = int((known.predicted_label == name).sum()), float(beaten.mean())
        found.evaluation = {
            "protocol": f"{protocol(trial, labels)} Accuracy cannot be known without negatives.",
            "left_out_ranks": known["rank"].astype(int).tolist(),
            "left_out_recall": again / len(known),
            "left_out_auc": auc,
        }
        middle = f"{known['rank'].median():,.0f} of {predictions.score.notna().sum():,}"
        found.key_figures += [
            KeyFigure(
                title="Known positives found again", value=f"{again} of {len(known)}", help="Each left out in turn"
            ),
            KeyFigure(title="Their median rank", value=middle, help="1 is the most alike"),
        ]
        table = known[["id", "description", "rank", "score"]].assign(
            **{
                "found again": np.where(known.predicted_label == name, "yes", "no"),
                "unlabelled below it": beaten.round(3),
            }
        )
        help = (
            "Each known positive, scored as if it were unlabelled. If these rank near the top, so should new positives."
        )
        found.panels.insert(
            2, Panel("left-out", "evaluation", "Known positives, left out", help, table.reset_index(drop=True))
        )
        verdict = f"left out in turn, {again} of {len(known)} known ones were found again"
        # The mean of ranks drawn by chance has this standard error; 1.64 of them is the one-sided 5% level.
        if auc < 0.5 + 1.64 / np.sqrt(12 * len(known)):
            verdict = (
                "the known ones are not clearly more like each other than like the rest, though, so trust only "
                "close matches"
            )
    found.headline = (
        f"{called:,} of {counted(len(untested), 'unlabelled ' + noun)} resemble the "
        f"{(predictions.given_label == name).sum():,} labelled “{name}”; {verdict}."
    )
    if not len(untested):
        found.headline = f"Every {noun} is labelled “{name}”, so there is nothing to rank: add unlabelled candidates."
    return found


def _shortlist(chosen: pd.DataFrame, records: pd.DataFrame, study: Study) -> pd.DataFrame:
    positives = study.labels.take(study.sample_rows).known
    view = View.of(*homology_blocks(study.sample.records))  # a relative, not a record of like composition
    similarity = study.features(chosen.index.to_numpy()).similarity(view)[:, positives]
    closest = records.iloc[study.sample_rows[positives[similarity.argmax(axis=1)]]]
    table = chosen[["rank", "id", "description", "label", "score"]].reset_index(drop=True)
    table["nearest known positive"] = closest.id.to_numpy()
    table["similarity to it"] = similarity.max(axis=1).astype(float).round(3)
    table["its description"] = closest.description.to_numpy()
    return table.loc[:, (table != "").any()]


def _ranking(records: pd.DataFrame, name: str) -> Panel:
    ranked = records.dropna(subset="score").sort_values("rank", kind="stable")
    kinds = np.select(
        [ranked.given_label != "", ranked.label == name], ["known, left out", "above the cut"], "below the cut"
    )
    table = ranked[["rank", "score"]].assign(record=kinds)
    table = pd.concat(
        [part[:: len(part) // _CURVE_POINTS + 1] for _, part in table.groupby("record")], ignore_index=True
    )
    help = (
        "A step down at the cut means a distinct class. On a smooth slope the cut is a guess, and the order "
        "matters more."
    )
    return Panel(
        "ranking",
        "evaluation",
        "The ranking and its cut",
        help,
        table,
        Chart("scatter", "rank", "score", "record"),
        False,
    )
