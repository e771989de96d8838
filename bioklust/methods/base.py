"""What a method declares. Forms, command-line help and the reference page derive from it.

Importing a method's file is cheap: numba kernels, SciPy and scikit-learn load only when it is fitted.
"""

from typing import ClassVar, Literal

from pydantic import BaseModel, ConfigDict


class Parameters(BaseModel):
    """Each field has a title, a plain-words description and a range. A default of None is chosen from the data."""

    model_config = ConfigDict(extra="forbid", frozen=True)


class Method:
    name: ClassVar[str]
    title: ClassVar[str]
    summary: ClassVar[str]
    citation: ClassVar[str]
    needs: ClassVar[Literal["nothing", "one class", "two classes", "exactly two classes", "numbers"]]
    Parameters: ClassVar[type[Parameters]]

    @classmethod
    def unsuited(cls, classes: int) -> str | None:
        """Why this method cannot run on a dataset with so many labelled classes, or None if it can."""
        return None
