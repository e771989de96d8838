"""How close held-out predictions of a numeric response came."""

import numpy as np
import pandas as pd

from bioklust.evidence.accuracy import protocol
from bioklust.evidence.findings import Findings
from bioklust.evidence.held_out import Trial
from bioklust.features.study import Study
from bioklust.inputs.options import how_to_set
from bioklust.inputs.wording import counted
from bioklust.panels import Chart, KeyFigure, Panel, significant

_MOST_POINTS = 2000
_RESAMPLES = 400
_WORST = 15
_LEAST_EVALUATED = 5


def regression_findings(predictions: pd.DataFrame, study: Study, trial: Trial) -> Findings:
    noun, values = study.sample.records.noun, study.labels.values
    assert values is not None
    new = int(((predictions.given_label == "") & (predictions.predicted_label != "")).sum())
    start = f"{counted(new, noun)} got a predicted value" if new else f"Every {noun} has a value"
    held_out = trial.held_out
    if not held_out or len(held_out.rows) < _LEAST_EVALUATED or not np.ptp(values[held_out.rows]):
        reason = f"at least {_LEAST_EVALUATED} different records need a known value"
        return Findings(
            {"protocol": f"None: to hold values out, {reason}.", "r2": None, "rmse": None},
            headline=f"{start}, but there is no telling how close predictions come: {reason}.",
        )
    observed, predicted = values[held_out.rows], held_out.calls.predicted.astype(float)
    errors = predicted - observed
    r2, rmse, baseline = _r2(observed, errors), float(np.sqrt(np.mean(errors**2))), float(observed.std())
    low, high = _r2_interval(observed, errors)
    share = "over 99%" if r2 > 0.99 else f"{r2:.0%}"
    verdict = f"Held out, predictions explain {share} of the variation and are typically off by {rmse:.3g}"
    if r2 <= 0:
        verdict = f"Held out, predictions are off by {rmse:.3g}, no better than always guessing the mean"
    elif low <= 0:
        verdict += ", which is not clearly better than always guessing the mean"
    found = Findings(headline=f"{verdict} (from {counted(len(observed), 'known value')}).{f' {start}.' * bool(new)}")
    found.evaluation = {
        "protocol": protocol(trial, study.labels),
        "r2": r2,
        "r2_interval": [low, high],
        "rmse": rmse,
        "mae": float(np.abs(errors).mean()),
        "baseline_rmse": baseline,
        "evaluated": len(observed),
    }
    if (minus_ones := int((values == -1).sum())) and minus_ones == (values < 0).sum():
        found.notices.append(
            f"The response is -1 for {counted(minus_ones, noun)}, and is never negative otherwise. It was taken as a "
            f"number. If it means unknown, set {how_to_set('minus_one', 'unknown')}."
        )
    found.key_figures = [
        KeyFigure(title="Held-out R²", value=f"{r2:.2f}", help=f"95% interval {low:.2f} to {high:.2f}; 1 is perfect"),
        KeyFigure(title="Held-out RMSE", value=f"{rmse:.3g}", help="The typical error, in the response's own unit"),
        KeyFigure(title="Baseline RMSE", value=f"{baseline:.3g}", help="Always guessing the mean"),
    ]
    ids = predictions.id.to_numpy(object)[study.distinct.first_row[held_out.rows]]
    found.panels = _panels(pd.DataFrame({"id": ids, "observed": observed, "predicted": predicted}, index=held_out.rows))
    return found


def _r2(observed: np.ndarray, errors: np.ndarray) -> float:
    return float(1 - np.mean(errors**2) / observed.var())


def _r2_interval(observed: np.ndarray, errors: np.ndarray) -> tuple[float, float]:
    """95%, from resamples of the held-out records."""
    rng = np.random.default_rng(0)
    draws = (rng.integers(len(observed), size=min(len(observed), 20_000)) for _ in range(_RESAMPLES))
    low, high = np.quantile(
        [_r2(observed[rows], errors[rows]) for rows in draws if np.ptp(observed[rows])], [0.025, 0.975]
    )
    return float(low), float(high)


def _panels(table: pd.DataFrame) -> list[Panel]:
    errors = table.predicted - table.observed
    worst = table.loc[errors.abs().nlargest(_WORST).index]
    return [
        Panel(
            "predicted-observed",
            "evaluation",
            "Predicted against observed",
            "Each value was predicted by a model that had not seen it. The closer to the diagonal, the better.",
            table.sort_index().head(_MOST_POINTS).reset_index(drop=True),
            Chart("scatter", "observed", "predicted", diagonal=True),
            show_table=False,
        ),
        Panel(
            "largest-errors",
            "evaluation",
            "Largest errors",
            "The known values that lie furthest from their held-out prediction. Check them for slips.",
            worst.assign(error=significant(errors[worst.index].to_numpy())).reset_index(drop=True),
        ),
    ]
