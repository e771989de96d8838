"""How often held-out labels were recovered, with several classes."""

import math

import numpy as np
import pandas as pd

from bioklust.evidence.findings import Findings
from bioklust.evidence.held_out import Trial
from bioklust.features.labels import Labels
from bioklust.inputs.wording import counted, some
from bioklust.panels import Chart, KeyFigure, Panel

_MOST_CURVES = 12
_MOST_IN_MATRIX = 50
_CURVE_POINTS = 200


def wilson_interval(right: int, total: int) -> tuple[float, float]:
    """95%."""
    z, share = 1.959964, right / total
    centre = (share + z * z / (2 * total)) / (1 + z * z / total)
    half = z * math.sqrt(share * (1 - share) / total + z * z / (4 * total * total)) / (1 + z * z / total)
    return max(0.0, min(share, centre - half)), min(1.0, max(share, centre + half))


def roc_curve(is_member: np.ndarray, scores: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """The false and true positive rates at each distinct score."""
    order = np.argsort(-scores, kind="stable")
    last_of_score = np.append(np.diff(scores[order]) != 0, True)
    false, true = (np.append(0, np.cumsum(hits[order])[last_of_score]) for hits in (~is_member, is_member))
    return false / false[-1], true / true[-1]


def accuracy_findings(trial: Trial, labels: Labels, assigned: int, unassigned: int, noun: str) -> Findings:
    """`assigned` and `unassigned` count the unlabelled records that got a label, and that got none."""
    outcome = f"{counted(assigned, noun)} assigned" if assigned or unassigned else ""
    outcome += f" and {unassigned:,} left unassigned" * bool(unassigned)
    if not trial.held_out:
        reason = "at least two classes need two different labelled records each"
        start = outcome or f"Every {noun} has a label"
        return Findings(
            {"protocol": f"None: to hold labels out, {reason}."},
            headline=f"{start}, but with too few labels to tell how often a call is right: {reason}.",
        )
    calls, truth = trial.held_out.calls, labels.texts[trial.held_out.rows]
    right, total = int((calls.predicted == truth).sum()), len(truth)
    accuracy, (low, high) = right / total, wilson_interval(right, total)
    baseline = np.bincount(labels.codes[trial.held_out.rows]).max() / total
    by_class = _by_class(truth, calls.predicted)
    found = Findings(headline=_headline(outcome, noun, accuracy, low, high, total, baseline))
    found.evaluation = {
        "protocol": protocol(trial, labels),
        "accuracy": accuracy,
        "interval": [low, high],
        "baseline_accuracy": float(baseline),
        "balanced_accuracy": float(by_class.recall.mean()),
        "evaluated": total,
    }
    found.key_figures = [
        KeyFigure(title="Held-out accuracy", value=f"{accuracy:.0%}", help=f"95% interval {low:.0%} to {high:.0%}"),
        KeyFigure(title="Baseline", value=f"{baseline:.0%}", help="Always guessing the largest class"),
    ]
    if calls.probabilities is not None:
        aucs, curves = _curves(labels.codes[trial.held_out.rows], calls.probabilities, labels.names)
        by_class["AUC"] = by_class.group.map(aucs)
        found.evaluation["auc"] = float(by_class.AUC.mean())
        help = (
            "Each class against the rest. The closer a curve runs to the top left, the better; the diagonal is chance."
        )
        chart = Chart("line", "false positive rate", "true positive rate", "group", diagonal=True)
        found.panels.append(Panel("roc", "evaluation", "ROC curves", help, curves, chart, show_table=False))
    help = "Precision: how often a call of this class was right. Recall: how many of its members were found."
    found.panels[:0] = [
        Panel("classes", "evaluation", "Each class, held out", help, by_class.round(3)),
        _confusion(truth, calls.predicted),
        _confidence(calls.predicted == truth, calls.confidence),
    ]
    if alone := [name for name, count in zip(labels.names, labels.counts, strict=True) if count == 1]:
        found.notices.append(
            f"The accuracy leaves out {counted(len(alone), 'class', 'classes')} with only one labelled record "
            f"({some(alone)}). Expect more mistakes there."
        )
    return found


def protocol(trial: Trial, labels: Labels) -> str:
    assert trial.held_out
    total = len(trial.held_out.rows)
    kind = "Leave-one-out" if trial.folds == total else f"Stratified {trial.folds}-fold"
    part = f"{total:,}" if total == len(labels.known) else f"{total:,} of {len(labels.known):,}"
    kind = kind if labels.names else kind.removeprefix("Stratified ")
    together = " Identical records were held out together." * (labels.twins is not None)
    if trial.is_cut is not None:
        cut = "Each was" if trial.is_cut.all() else f"{trial.is_cut.mean():.0%} of them were"
        together += f" {cut} cut to about {trial.piece_length:,} letters, like the unlabelled ones."
    return (
        f"{kind} cross-validation of {part} labelled records. All tuning and weighting was repeated inside each "
        f"fold.{together}"
    )


def _headline(outcome: str, noun: str, accuracy: float, low: float, high: float, total: int, baseline: float) -> str:
    out_of = 10 if total < 50 else 100
    about, least, most = (round(share * out_of) for share in (accuracy, low, high))
    if least == most:
        least, most = math.floor(low * out_of), math.ceil(high * out_of)
    share, between = f"about {about} in {out_of}", f"between {least} and {most}"
    if about == out_of:  # never promise that all are right
        share, between = "nearly all", f"at least {math.floor(low * out_of)} in {out_of}"
    start = f"{outcome}; expect" if outcome else f"Every {noun} has a label; of new ones like them, expect"
    if outcome.endswith("unassigned"):  # the accuracy is of every best guess, also those under a threshold
        start = f"{outcome}; of the best guesses, expect"
    doubt = ", which is not clearly better than always guessing the largest class" if low <= baseline else ""
    return f"{start} {share} to be right (from {counted(total, 'known label')}, so {between}){doubt}."


def _by_class(truth: np.ndarray, predicted: np.ndarray) -> pd.DataFrame:
    labelled, called = pd.Series(truth).value_counts().sort_index(), pd.Series(predicted).value_counts()
    right = pd.Series(truth[truth == predicted]).value_counts().reindex(labelled.index, fill_value=0)
    table = pd.DataFrame(
        {"labels": labelled, "precision": right / called.reindex(labelled.index), "recall": right / labelled}
    )
    return table.sort_values("labels", ascending=False, kind="stable").rename_axis("group").reset_index()


def _curves(
    codes: np.ndarray, probabilities: np.ndarray, names: tuple[str, ...]
) -> tuple[dict[str, float], pd.DataFrame]:
    sizes, aucs, curves = np.bincount(codes), {}, list[pd.DataFrame]()
    for code in np.argsort(-sizes, kind="stable")[: np.count_nonzero(sizes)]:
        if sizes[code] == len(codes):
            continue
        false, true = roc_curve(codes == code, probabilities[:, code])
        aucs[names[code]] = float(np.trapezoid(true, false))
        if len(curves) < _MOST_CURVES:
            shown = np.unique(np.linspace(0, len(true) - 1, _CURVE_POINTS).round().astype(int))
            curves.append(
                pd.DataFrame(
                    {"group": names[code], "false positive rate": false[shown], "true positive rate": true[shown]}
                )
            )
    return aucs, pd.concat(curves, ignore_index=True).round(4)


def _confusion(truth: np.ndarray, predicted: np.ndarray) -> Panel:
    pairs = pd.DataFrame({"given": truth, "predicted": predicted})
    classes = sorted(pairs.given.value_counts().sort_index().nlargest(_MOST_IN_MATRIX).index)
    help = "Rows are the given labels, and columns what was predicted without them. Off the diagonal lie the mistakes."
    if len(classes) < pairs.given.nunique():
        help += f" The {_MOST_IN_MATRIX} largest classes are shown."
        pairs = pairs[pairs.given.isin(classes)]
        pairs.loc[~pairs.predicted.isin(classes), "predicted"] = "any other"
    columns = [*classes, *sorted(set(pairs.predicted) - set(classes))]
    matrix = pd.crosstab(pairs.given, pairs.predicted).reindex(index=classes, columns=columns, fill_value=0)
    table = matrix.rename_axis(index="given \\ predicted", columns=None).reset_index()
    chart = Chart("heatmap", "predicted", "given", "records")
    return Panel("confusion", "evaluation", "Confusion matrix", help, table, chart, show_table=False)


def _confidence(right: np.ndarray, confidence: np.ndarray) -> Panel:
    thresholds = [0, 0.5, 0.6, 0.7, 0.8, 0.9, 0.95]
    kept = [right[confidence >= threshold] for threshold in thresholds]
    table = pd.DataFrame(
        {
            "confidence at least": thresholds,
            "calls": [len(calls) for calls in kept],
            "share kept": [len(calls) / len(right) for calls in kept],
            "share right": [calls.mean() if len(calls) else np.nan for calls in kept],
        }
    )
    help = (
        "If you acted only on calls of at least this confidence: how many held-out calls remain, and how "
        "many are right."
    )
    return Panel("thresholds", "evaluation", "Effect of a confidence threshold", help, table.round(3))
