"""All the evidence that fits an analysis."""

import numpy as np
import pandas as pd

from bioklust.evidence.accuracy import accuracy_findings
from bioklust.evidence.confounders import confounder_findings
from bioklust.evidence.findings import Findings, no_evaluation
from bioklust.evidence.groups import group_findings
from bioklust.evidence.held_out import Trial
from bioklust.evidence.marker_columns import marker_columns
from bioklust.evidence.markers import marker_findings
from bioklust.evidence.novel import called_novel, lead_with_novel
from bioklust.evidence.positives import positive_findings
from bioklust.evidence.regression import regression_findings
from bioklust.evidence.review import disputed_labels, doubted_reads, worth_testing
from bioklust.features.layout import Layout
from bioklust.features.study import Study
from bioklust.inputs.dataset import Sequences
from bioklust.panels import Panel
from bioklust.result import UNASSIGNED


def gather(predictions: pd.DataFrame, study: Study, layout: Layout, trial: Trial, stability: pd.Series) -> Findings:
    found = Findings(no_evaluation("None: without labels, accuracy cannot be known."))
    classes, records = len(study.labels.names), study.sample.records
    if trial.is_cut is not None:
        found.evaluation |= {"piece_length": trial.piece_length, "piece_share": float(trial.is_cut.mean())}
    if study.labels.values is not None:
        found.add(regression_findings(predictions, study, trial))
        return found
    if classes == 1:
        found.add(positive_findings(predictions, study, trial, records.noun))
    elif classes:
        queries = predictions[predictions.given_label == ""]
        unassigned = int((queries.label == UNASSIGNED).sum())
        assigned = len(queries) - unassigned - called_novel(predictions)
        found.add(accuracy_findings(trial, study.labels, assigned, unassigned, records.noun))
        found.add(disputed_labels(predictions, study, trial))
        found.add(doubted_reads(queries, trial))
    lead_with_novel(found, called_novel(predictions), records.noun)
    found.add(worth_testing(predictions, study, layout))

    answers = predictions.label.to_numpy(object)[study.distinct.first_row]
    groups = np.where(study.labels.codes < 0, answers, study.labels.texts)[study.sample_rows]
    found.add(group_findings(predictions, groups, study.sample.similarity(layout.view), stability, records.noun))
    if isinstance(records, Sequences):
        found.add(confounder_findings(records, groups))
        found.add(marker_findings(study.sample, layout.view, groups))
    else:
        found.add(marker_columns(records, groups))
    if trial.search is not None:
        found.panels.append(_search_panel(trial.search, classes))
    return found


def _search_panel(table: pd.DataFrame, classes: int) -> Panel:
    score = (
        "The score is the mean share of each class that was recovered when its labels were held out."
        if classes > 1
        else "The score rises with the held-out positives found, and falls with the share of all records "
        "called positive; 1 is no better than calling everything positive."
    )
    help = f"The first row was used. {score} The best of many tries flatters itself, so go by the Evaluation tab."
    return Panel("search", "search", "Settings tried", help, table)
