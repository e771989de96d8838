"""The default method, which reads the situation from the labels."""

from typing import Any

import numpy as np
import pandas as pd

from bioklust.features.labels import Labels
from bioklust.features.sample import Features
from bioklust.features.views import View, homology_blocks
from bioklust.methods.base import Calls, Method, Parameters
from bioklust.methods.parts.cluster_count import check_clusters, clusters_field
from bioklust.methods.parts.communities import Communities
from bioklust.methods.parts.kernels import weights_panel
from bioklust.methods.parts.naming import largest_first, new_labels
from bioklust.methods.parts.ranking import PositiveRanking
from bioklust.methods.parts.stacking import StackedRidge
from bioklust.methods.parts.structure import is_chance, without_chance_splits
from bioklust.panels import Chart, Panel


class AutoParameters(Parameters):
    clusters: int | None = clusters_field()


class Auto(Method[AutoParameters]):
    name = "auto"
    title = "Automatic"
    summary = (
        "The best choice for most data. With several labelled classes it assigns the rest, with one it ranks the rest "
        "by likeness, and with none it finds groups. It needs no settings."
    )
    citation = (
        "Zhou et al. (2004) Learning with local and global consistency. NIPS 16.\n"
        "Breiman (1996) Stacked regressions. Machine Learning 24:49-64.\n"
        "Ng, Jordan and Weiss (2001) On spectral clustering: analysis and an algorithm. NIPS 14."
    )
    order = 0
    needs = "nothing"
    uses_unlabelled = True
    Parameters = AutoParameters

    @classmethod
    def candidates(cls, parameters: AutoParameters, features: Features, labels: Labels) -> list[AutoParameters]:
        check_clusters(parameters.clusters, labels)
        return [parameters]

    def fit(self, features: Features, labels: Labels) -> None:
        sample, clusters, classes = features.sample, self.parameters.clusters, len(labels.names)
        self._labels = labels
        self._guided: StackedRidge | PositiveRanking | None = None
        self._found: Communities | None = None
        if classes:
            self._guided = StackedRidge(sample, labels, self.seed) if classes > 1 else PositiveRanking(sample, labels)
            self.view = View.blend([kernel.view for kernel in self._guided.kernels], self._guided.weights)
        if not classes or (clusters or 0) > max(classes, 2):
            view = View.of(*homology_blocks(sample.records))
            self._found = Communities(sample, view, clusters, labels.codes, self.seed)
        if self._found and not classes:
            self.view = self._found.view
            if (
                not sample.is_part
                and clusters != 1
                and is_chance(self._found.distances, self._found.clusters, self.seed)
            ):
                self.doubt = "No real structure was found: groups explain hardly more here than they would by chance."
                if not clusters:
                    self._found.merge(np.zeros(self._found.number, int))
            elif not clusters:
                found = self._found
                found.merge(without_chance_splits(found.distances, found.clusters, found.number, self.seed))

    def predict(self, features: Features) -> Calls:
        if self._guided and not self._found:
            return self._guided.predict(features)
        assert self._found
        classes, memberships = len(self._labels.names), self._found.memberships(features)
        sizes = np.bincount(self._found.clusters, minlength=self._found.number)
        unobserved = memberships[:, classes + largest_first(sizes[classes:])]
        names = np.array(new_labels(self._labels.names, unobserved.shape[1]), object)
        found = Calls(names[unobserved.argmax(axis=1)], unobserved.max(axis=1))
        if not self._guided:
            return found

        # The clusters say which records belong to no labelled class; among those classes, the labels know better.
        calls, observed = self._guided.predict(features), 1 - unobserved.sum(axis=1)
        is_new = calls.predicted != self._labels.names[0] if classes == 1 else found.confidence > observed
        calls.predicted = np.where(is_new, found.predicted, calls.predicted)
        calls.confidence = np.where(is_new, found.confidence, calls.confidence * observed).clip(0, 1)
        return calls

    def resolved(self) -> dict[str, Any]:
        views = {
            block.title: round(weight, 4) for block, weight in zip(self.view.blocks, self.view.weights, strict=True)
        }
        return {"clusters": self._found.number if self._found else max(2, len(self._labels.names)), "views": views}

    def describe(self) -> str:
        compared = (
            "Records were compared by the cosine similarity of their square-rooted k-mer counts, for several kinds of "
            "k-mer, both directly and by diffusion over a nearest-neighbour graph."
        )
        steps = []
        if isinstance(self._guided, StackedRidge):
            steps += [
                compared,
                "Kernel ridge classifiers on each similarity were stacked by their leave-one-out error.",
            ]
        elif self._guided:
            steps += [
                compared,
                "Each was scored by its mean similarity to the known positives, with the similarities weighted by how "
                "high they ranked left-out positives, and the list was cut at the posterior median of the class size.",
            ]
        if self._found:
            chosen = ", a number chosen by modularity and a permutation test" if self._found.modularities else ""
            steps.append(
                f"Spectral clustering of the similarity in {self._found.view.title} gave "
                f"{self._found.number} groups{chosen}."
            )
        return " ".join(steps)

    def panels(self, predictions: pd.DataFrame) -> list[Panel]:
        if self._guided:
            return [weights_panel(self._guided.kernels, self._guided.weights)]
        if not self._found or not self._found.modularities:
            return []
        table = pd.DataFrame(self._found.modularities.items(), columns=["groups", "modularity"]).round(4)
        help = "The peak was chosen, and groups that only noise divided were joined. On a flat top, others fit as well."
        return [Panel("group-count", "search", "Number of groups", help, table, Chart("line", "groups", "modularity"))]
