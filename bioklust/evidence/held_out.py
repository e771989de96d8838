"""Predictions made without the label in question, with the search for parameters inside each fold."""

from collections.abc import Callable
from dataclasses import dataclass
from itertools import combinations

import numpy as np
import pandas as pd

from bioklust.evidence.pieces import Pieces, Queries
from bioklust.features.folds import deal, rows_to_hold_out
from bioklust.features.labels import Labels
from bioklust.features.sample import Features
from bioklust.methods.base import Calls, Method, Parameters

MOST_EVALUATED = 5000
_LEAST_FOR_SEARCH = 6


@dataclass
class HeldOut:
    rows: np.ndarray
    calls: Calls
    # With one class: the share of all records called like it, in the fit that each row was held out of.
    called_shares: np.ndarray

    @classmethod
    def joined(cls, parts: list["HeldOut"]) -> "HeldOut":
        return cls(
            np.concatenate([part.rows for part in parts]),
            Calls.joined([part.calls for part in parts]),
            np.concatenate([part.called_shares for part in parts]),
        )

    def only(self, rows: np.ndarray) -> "HeldOut":
        kept = np.isin(self.rows, rows)
        return HeldOut(self.rows[kept], self.calls.take(kept), self.called_shares[kept])


@dataclass
class Trial:
    parameters: Parameters  # the best on all the labels
    held_out: HeldOut | None = None
    folds: int = 0
    search: pd.DataFrame | None = None  # the candidates and their scores, if there was a search
    is_cut: np.ndarray | None = None  # if any was: whether only a piece of each held-out record was called
    piece_length: int = 0  # the usual one


def make_folds(labels: Labels, seed: int, count: int | None, *, searching: bool) -> list[np.ndarray]:
    """Folds with each class spread evenly over them. The only label of a class is never held out."""
    rows = rows_to_hold_out(labels, seed, MOST_EVALUATED)
    # With few labels each one matters, so fewer are held out at a time.
    count = min(len(rows), count or (5 if searching or len(rows) > 200 else 10 if len(rows) > 20 else 20))
    return deal(rows, count, labels)


def search_score(held_out: HeldOut, labels: Labels) -> float:
    """A score that one big cluster cannot win.

    With several classes it is the mean of their recalls. With one it is recall squared over the share called positive,
    which rises and falls with F1 but needs no negatives (Lee and Liu 2003); one big cluster scores 1.
    """
    right = held_out.calls.predicted == labels.texts[held_out.rows]
    if len(labels.names) == 1:
        return float(right.mean() ** 2 / max(held_out.called_shares.mean(), len(labels.known) / len(labels.codes)))
    codes = labels.codes[held_out.rows]
    sizes = np.bincount(codes)
    return float((np.bincount(codes, right)[sizes > 0] / sizes[sizes > 0]).mean())


def run_trial(
    method: type[Method],
    candidates: list[Parameters],
    features: Features,
    labels: Labels,
    seed: int,
    fold_count: int | None,
    progress: Callable[[float], None],
    queries: Queries | None = None,
) -> Trial:
    """With `queries`, held-out records are cut to be like the reads among them."""
    searching = len(candidates) > 1 and len(labels.known) >= _LEAST_FOR_SEARCH
    folds = make_folds(labels, seed, fold_count, searching=searching)
    if not folds:
        return Trial(candidates[0])
    searching = searching and len(folds) >= 3
    candidates = candidates if searching else candidates[:1]
    pieces = Pieces(features, np.concatenate(folds), queries) if queries else None

    def without(parameters: Parameters, rows: np.ndarray) -> HeldOut:
        model = method(parameters, seed)
        model.fit(features, labels.hiding(rows))
        if len(labels.names) != 1:
            asked = pieces.of(rows) if pieces else features.take(rows)
            return HeldOut(rows, model.predict(asked), np.zeros(len(rows)))
        calls = model.predict(features)
        return HeldOut(rows, calls.take(rows), np.full(len(rows), (calls.predicted == labels.names[0]).mean()))

    outer: list[list[HeldOut]] = []
    inner_scores = np.zeros((len(candidates), len(folds)))
    for place, parameters in enumerate(candidates):
        outer.append([])
        for done, fold in enumerate(folds):
            progress((place + done / len(folds)) / len(candidates))
            outer[-1].append(without(parameters, fold))
        if searching:
            inner_scores[place] = _inner_scores(lambda rows: without(parameters, rows), folds, labels)  # noqa: B023

    held_out = HeldOut.joined([outer[best][fold] for fold, best in enumerate(inner_scores.argmax(axis=0))])
    trial = Trial(candidates[0], held_out, len(folds))
    if pieces and pieces.is_cut.any():
        trial.is_cut, trial.piece_length = pieces.is_cut, int(np.median(pieces.records.lengths[pieces.is_cut]))
    if searching:
        scores = [search_score(HeldOut.joined(parts), labels) for parts in outer]
        trial.parameters, trial.search = candidates[int(np.argmax(scores))], _search_table(candidates, scores)
    return trial


def _inner_scores(without: Callable[[np.ndarray], HeldOut], folds: list[np.ndarray], labels: Labels) -> list[float]:
    """For each fold, a candidate's score in a cross-validation that never sees that fold's labels.

    The inner folds are the other outer ones, so one fit without two folds serves both.
    """
    inner: list[list[HeldOut]] = [[] for _ in folds]
    for first, second in combinations(range(len(folds)), 2):
        both = without(np.concatenate([folds[first], folds[second]]))
        inner[first].append(both.only(folds[second]))
        inner[second].append(both.only(folds[first]))
    return [search_score(HeldOut.joined(parts), labels) for parts in inner]


def _search_table(candidates: list[Parameters], scores: list[float]) -> pd.DataFrame:
    """The settings that differ between candidates, best first."""
    table = pd.DataFrame([candidate.model_dump() for candidate in candidates])
    table = table.loc[:, table.astype(str).nunique() > 1].assign(score=np.round(scores, 4))
    return table.sort_values("score", ascending=False, kind="stable", ignore_index=True)
