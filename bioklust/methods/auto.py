"""The default method, which reads the situation from the labels."""

from typing import Any, Literal

import numpy as np
import pandas as pd

from bioklust.features.labels import Labels
from bioklust.features.sample import Features, Sample
from bioklust.features.study import MOST_LABELLED
from bioklust.features.views import TABLE_VIEW, View, homology_blocks
from bioklust.inputs.dataset import Records
from bioklust.inputs.summary import Preview
from bioklust.methods.base import Calls, Method, Parameters, StandIn
from bioklust.methods.parts.classifier import MOST_CLASSES
from bioklust.methods.parts.clouds import Clouds
from bioklust.methods.parts.cluster_count import check_clusters, clusters_field, most_clusters
from bioklust.methods.parts.committee import Committee
from bioklust.methods.parts.communities import Communities
from bioklust.methods.parts.kernels import weights_panel
from bioklust.methods.parts.naming import largest_first, new_labels
from bioklust.methods.parts.ranking import PositiveRanking
from bioklust.methods.parts.stacking import StackedRidge
from bioklust.methods.parts.strangers import Strangers
from bioklust.methods.parts.structure import is_chance, without_chance_splits
from bioklust.panels import Chart, Panel

# Labels a class, on average, from which classifiers can be tuned. With fewer, the unlabelled rows help more.
_LEAST_FOR_CLASSIFIERS = 5
_LEAST_READ_SHARE = 0.25  # with fewer, the method should suit the whole sequences
_MOST_SAMPLED_CLASSES = MOST_LABELLED // 10  # with more, the sample holds under ten labels of each
_NO_GAP = "No real structure was found: no gap divides the samples, so any groups are only parts of one cloud."
_NO_STRUCTURE = "No real structure was found: groups explain hardly more here than they would by chance."
_AS_REFERENCE = (
    "so auto ran naive-bayes and kept every best guess, even for a sequence of a class that nobody labelled. Choose "
    "that method yourself to have doubtful calls cut back to a higher rank, or left unassigned."
)
_STRANGERS = (
    "Unlike every labelled sequence: {count:,} of the {total:,} distinct ones examined. The accuracy does not hold for "
    "them, and their confidence is at most 0.5. They may be of a class that nobody labelled: label one, ask for more "
    "groups, or use kde."
)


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
    extends_by_neighbours = True
    Parameters = AutoParameters

    @classmethod
    def stand_in(cls, summary: Preview, parameters: AutoParameters | None = None) -> StandIn | None:
        if summary.has_quantities:
            name = "forest-regression" if summary.kind == "table" else "linear-regression"
            return StandIn(name, f"The labels are measured values, not classes, so auto ran {name}.")
        classes = len(summary.classes)
        if summary.kind == "table" or classes < 2 or (parameters and parameters.clusters not in (None, classes)):
            return None
        if summary.read_share >= _LEAST_READ_SHARE:
            reason = "Many unlabelled sequences are much shorter than the labelled ones"
        elif classes > _MOST_SAMPLED_CLASSES and summary.records - summary.unlabelled > MOST_LABELLED:
            reason = "There are too many labels and classes to learn from a sample"
        else:
            return None
        return StandIn(
            "naive-bayes", f"{reason}, {_AS_REFERENCE}", {"clusters": None, "threshold": 0, "least_likeness": 0}
        )

    @classmethod
    def learns_from(cls, parameters: AutoParameters, records: Records, labels: Labels) -> Literal["sample", "labelled"]:
        classes = len(labels.names)
        suits_classifiers = 1 < classes <= MOST_CLASSES and len(labels.known) >= _LEAST_FOR_CLASSIFIERS * classes
        all_observed = (parameters.clusters or 0) <= classes
        return "labelled" if records.kind == "table" and suits_classifiers and all_observed else "sample"

    @classmethod
    def candidates(cls, parameters: AutoParameters, features: Features, labels: Labels) -> list[AutoParameters]:
        check_clusters(parameters.clusters, labels, most_clusters(features))
        return [parameters]

    def fit(self, features: Features, labels: Labels) -> None:
        sample, clusters, classes = features.sample, self.parameters.clusters, len(labels.names)
        self._labels = labels
        self._guided: StackedRidge | PositiveRanking | Committee | None = None
        self._found: Communities | Clouds | None = None
        self._strangers: Strangers | None = None
        self.view = TABLE_VIEW
        if not isinstance(features, Sample):  # see `learns_from`
            self._guided, self.refits = Committee(features, labels, self.seed), 2
            if self._guided.unused:
                self.notices.append(
                    f"To bound the time, the classifiers left a random {self._guided.unused:,} labels unused."
                )
        elif sample.records.kind == "table" and not classes:
            self._found = Clouds(sample, clusters, self.seed)
            self.doubt = _NO_GAP * self._found.is_chance
        else:
            self._fit_by_likeness(sample, labels)

    def _fit_by_likeness(self, sample: Sample, labels: Labels) -> None:
        clusters, classes = self.parameters.clusters, len(labels.names)
        if classes:
            self._guided = StackedRidge(sample, labels, self.seed) if classes > 1 else PositiveRanking(sample, labels)
            self.view = View.blend([kernel.view for kernel in self._guided.kernels], self._guided.weights)
        if not classes or (clusters or 0) > max(classes, 2):
            view = View.of(*homology_blocks(sample.records))
            self._found = Communities(sample, view, clusters, labels.codes, self.seed)
        elif classes > 1 and sample.records.kind == "sequences":
            self._strangers = Strangers(sample, labels)
            if count := int(self._strangers.among(sample).sum()):
                self.notices.append(_STRANGERS.format(count=count, total=len(sample)))
        if isinstance(self._found, Communities) and not classes:
            self.view = self._found.view
            if (
                not sample.is_part
                and clusters != 1
                and is_chance(self._found.distances, self._found.clusters, self.seed)
            ):
                self.doubt = _NO_STRUCTURE
                if not clusters:
                    self._found.merge(np.zeros(self._found.number, int))
            elif not clusters:
                found = self._found
                found.merge(without_chance_splits(found.distances, found.clusters, found.number, self.seed))

    def predict(self, features: Features) -> Calls:
        if self._guided and not self._found:
            calls = self._guided.predict(features)
            if self._strangers:
                calls.confidence = np.minimum(calls.confidence, np.where(self._strangers.among(features), 0.5, 1))
            return calls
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
        if isinstance(self._guided, Committee):
            return self._guided.describe()
        if isinstance(self._found, Clouds):
            return self._found.describe()
        measure = "the cosine similarity of their square-rooted k-mer counts, for several kinds of k-mer"
        if self.view == TABLE_VIEW:
            measure = "a Gaussian of the distance between their scaled features"
        compared = f"Records were compared by {measure}, both directly and by diffusion over a nearest-neighbour graph."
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
        if isinstance(self._guided, Committee):
            return self._guided.panels()
        if self._guided:
            return [weights_panel(self._guided.kernels, self._guided.weights)]
        if not isinstance(self._found, Communities) or not self._found.modularities:
            return []
        table = pd.DataFrame(self._found.modularities.items(), columns=["groups", "modularity"]).round(4)
        help = "The peak was chosen, and groups that only noise divided were joined. On a flat top, others fit as well."
        return [Panel("group-count", "search", "Number of groups", help, table, Chart("line", "groups", "modularity"))]
