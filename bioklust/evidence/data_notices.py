"""What was done to the records before any method saw them."""

import numpy as np

from bioklust.features.distinct import Distinct
from bioklust.features.study import Study
from bioklust.inputs.dataset import Measurements
from bioklust.inputs.measurements import missing_notice
from bioklust.inputs.wording import counted, some


def unusable_notices(ids: list[str], distinct: Distinct, shortest: int) -> list[str]:
    if not (unusable := [ids[row] for row in np.flatnonzero(distinct.of_row < 0)]):
        return []
    wanted = "values" if distinct.records.kind == "table" else f"{shortest} unambiguous letters in a row"
    return [
        f"{counted(len(unusable), 'record')} cannot be analysed, for want of {wanted}: "
        f"{some(unusable, 10)}. Those without a given label are unassigned."
    ]


def data_notices(ids: list[str], study: Study, shortest: int, unused_labels: int) -> list[str]:
    distinct = study.distinct
    notices = unusable_notices(ids, distinct, shortest)
    if isinstance(distinct.records, Measurements):
        notices += filter(None, [missing_notice(distinct.records)])
    if copies := int((distinct.of_row >= 0).sum()) - len(distinct):
        notices.append(
            f"{counted(copies, 'record repeats', 'records repeat')} another exactly. Copies count as one, and "
            "share its answer."
        )
    if distinct.twins is not None and study.labels.twins is None and len(study.labels.known):
        notices.append(
            f"There are only {counted(int(distinct.twins.max()) + 1, 'different row')}, so identical ones were held "
            "out separately. The evaluation holds for new samples with these same values, not for others."
        )
    if len(study.conflicting):
        notices.append(
            f"Identical records have different labels: {some([ids[row] for row in study.conflicting], 10)}. Each keeps "
            "its own, but the method learned only the commonest or, where they are evenly split, the ranks they share."
        )
    if distinct.turned:
        notices.append(
            f"{counted(distinct.turned, 'record')} had the reverse strand compared, so that relatives run the same "
            "way. Between unrelated families either way is as good, so this need not mean that a record is reversed. "
            "Downloads hold every record as you gave it."
        )
    if len(study.sample) < len(distinct):
        notice = (
            f"The map's axes, the neighbours and the evidence on groups come from a sample of {len(study.sample):,} "
            f"of the {len(distinct):,} distinct records."
        )
        if unused_labels:
            notice += f" So does the fit, which left {unused_labels:,} labels unused; a classifier would use them all."
        notices.append(notice)
    return notices
