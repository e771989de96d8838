"""What the user can say about how files are read, and the error that asks them to."""

from collections.abc import Sequence
from typing import Any, Literal

from pydantic import BaseModel, ConfigDict, Field, field_validator

from bioklust.errors import InputError

UNKNOWN_LABELS = "-1, ?, NA, N/A, unknown"


class ReadOptions(BaseModel):
    model_config = ConfigDict(extra="forbid", frozen=True, coerce_numbers_to_str=True)

    label_column: str = Field(
        default="",
        title="Label column",
        description="The column of the label file that holds the labels. The others can colour the map. "
        "Write none to use every column for colouring only.",
    )
    unknown_labels: str = Field(
        default=UNKNOWN_LABELS,
        title="Labels that mean unknown",
        description="Separated by commas. An empty cell is always unknown. Remove NA if it is one of your classes.",
    )
    minus_one: Literal["auto", "unknown", "class"] = Field(
        default="auto",
        title="Meaning of -1",
        description="Labels that are all -1 or 1 may be one class and the unknowns, or two classes.",
    )
    first_row: Literal["auto", "heading", "label"] = Field(
        default="auto",
        title="First row of a label file without ids",
        description="Whether it is a heading or the first record's label. You are asked if that cannot be told.",
    )
    labels_from: Literal["label-file", "file-name", "folder-name"] = Field(
        default="label-file",
        title="Take labels from",
        description="A label file, the name of the file that each record is in, or the name of its folder in a zip.",
    )
    unlabelled_files: str = Field(
        default="",
        title="Files of unlabelled candidates",
        description="File names, separated by commas. Their records get no label, "
        "and every other record is labelled by the name of its file.",
    )
    label_field: str = Field(
        default="",
        title="Header field that holds the label",
        description="A position (2 in >AB1|bat|2012; -1 is the last), a name (host in [host=bat] or in a GenBank "
        "record), or description for all that follows the id.",
    )
    field_separator: str = Field(
        default="",
        title="Separator of header fields",
        description="Left empty, it is | if the headers have one, else a space.",
    )
    sample_per_file: bool = Field(
        default=False,
        title="Each file is one sample",
        description="For draft genomes: the contigs of a file become one record, named after the file.",
    )
    alphabet: Literal["auto", "nucleotide", "protein"] = Field(
        default="auto", title="Kind of sequence", description="Told from the letters, unless you set it."
    )

    @field_validator("label_column", "unknown_labels", "unlabelled_files", "label_field", mode="before")
    @classmethod
    def _as_text(cls, value: Any) -> Any:
        if isinstance(value, list | tuple):
            return ", ".join(map(str, value))
        return "" if value is None else value


def split_list(text: str) -> list[str]:
    return [part.strip() for part in text.split(",") if part.strip()]


class AmbiguousInput(InputError):
    """The input can be read in several ways. Setting `option` of ReadOptions to one of `choices` settles it."""

    def __init__(self, message: str, option: str, choices: Sequence[str]) -> None:
        super().__init__(message, option, choices)
        self.option = option
        self.choices = list(choices)

    def __str__(self) -> str:
        return str(self.args[0])


def how_to_set(option: str, value: str) -> str:
    """Names an option for users of the form and of the command line alike."""
    flag = f"--label-column {value}" if option == "label_column" else f"--set {option}={value}"
    return f'"{ReadOptions.model_fields[option].title}" ({flag})'
