"""Records that a method found to fit no labelled class."""

import pandas as pd

from bioklust.evidence.findings import Findings
from bioklust.inputs.wording import counted
from bioklust.panels import KeyFigure
from bioklust.result import NOVEL


def called_novel(predictions: pd.DataFrame) -> int:
    if (predictions.given_label == NOVEL).any():  # the user's own name for a class
        return 0
    return int((predictions.label == NOVEL).sum())


def lead_with_novel(found: Findings, novel: int, noun: str) -> None:
    """They are the finding, so they come before the accuracy, which is of the other records."""
    if novel:
        verb = "fits no labelled class and is" if novel == 1 else "fit no labelled class and are"
        rest = found.headline.replace(f"Every {noun} has a label", f"Every other {noun} has a label")
        found.headline = f"{counted(novel, noun)} {verb} called novel. {rest}"
        found.key_figures.insert(0, KeyFigure(title="Novel", value=f"{novel:,}", help="They fit no labelled class"))
