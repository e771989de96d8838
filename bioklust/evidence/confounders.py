"""Whether groups merely follow length or GC content."""

import numpy as np
import pandas as pd

from bioklust.evidence.findings import Findings
from bioklust.features.counts import count_columns
from bioklust.features.words import Words
from bioklust.inputs.dataset import Sequences
from bioklust.panels import Chart, Panel

# The share of the errors of always guessing the largest group that one quantity must remove.
_EXPLAINED = 0.75
_LEAST_PER_GROUP = 5


def confounder_findings(records: Sequences, groups: np.ndarray) -> Findings:
    quantities = pd.DataFrame({"length": records.lengths})
    if records.alphabet == "nucleotide":
        bases = count_columns(records, Words("nucleotide", 1)).toarray()
        quantities["GC content"] = (bases[:, 1:3].sum(axis=1) / bases.sum(axis=1)).round(4)
    found, number = Findings(), len(set(groups))
    if number > 1 and len(groups) >= _LEAST_PER_GROUP * number:
        baseline = pd.Series(groups).value_counts(normalize=True).max()
        for name, values in quantities.items():
            if (share := _told_by(values.to_numpy(), groups)) >= baseline + _EXPLAINED * (1 - baseline):
                found.notices.append(
                    f"The groups largely follow {name}, which alone tells the group of {share:.0%} of the records. "
                    "Check that this reflects the biology you are after, and not how the sequences were "
                    "made or trimmed."
                )
    names = list(quantities)
    chart = (
        Chart("scatter", names[0], names[1], "group")
        if len(names) == 2
        else Chart("histogram", "length", colour="group")
    )
    title, help = " and ".join(names), "If the groups come apart here, that alone may be what tells them apart."
    table = quantities.assign(group=groups)
    found.panels.append(
        Panel("composition", "groups", title[0].upper() + title[1:], help, table, chart, show_table=False)
    )
    return found


def _told_by(values: np.ndarray, groups: np.ndarray) -> float:
    """The share of records in the right group when the values are cut into one stretch a group, in the best places."""
    names = pd.Series(values).groupby(groups).median().sort_values(kind="stable").index
    places = np.unique(values, return_inverse=True)[1]
    best = np.zeros(places.max() + 2)  # the most records right, among those below each value, with the groups so far
    for name in names:
        members = np.append(0, np.bincount(places[groups == name], minlength=len(best) - 1).cumsum())
        best = members + np.maximum.accumulate(best - members)
    return float(best[-1] / len(values))
