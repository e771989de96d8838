"""What a piece of evidence adds to a result."""

from dataclasses import dataclass, field
from typing import Any

from bioklust.panels import KeyFigure, Panel


def no_evaluation(protocol: str) -> dict[str, Any]:
    return {"protocol": protocol, "accuracy": None, "interval": None, "baseline_accuracy": None}


@dataclass
class Findings:
    evaluation: dict[str, Any] = field(default_factory=dict)
    panels: list[Panel] = field(default_factory=list)
    key_figures: list[KeyFigure] = field(default_factory=list)
    notices: list[str] = field(default_factory=list)
    headline: str = ""

    def add(self, other: "Findings") -> None:
        self.evaluation |= other.evaluation
        self.panels += other.panels
        self.key_figures += other.key_figures
        self.notices += other.notices
        self.headline = self.headline or other.headline
