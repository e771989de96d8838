"""The scree plot."""

import numpy as np
import pandas as pd

from bioklust.panels import Chart, Panel


def scree_panel(map_name: str, axes: list[str], explained: np.ndarray) -> Panel:
    return Panel(
        f"{map_name}-scree",
        "map",
        "Variation on each axis",
        "If the first bars are short, the plot shows only a small part of how the records differ.",
        pd.DataFrame({"axis": axes, "share explained": explained.round(4)}),
        Chart("bar", "axis", "share explained"),
        show_table=False,
    )
