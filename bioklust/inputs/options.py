"""What the user can say about how files are read, and the error that asks them to."""

from collections.abc import Sequence
from typing import Any, Literal

from pydantic import BaseModel, ConfigDict, Field, field_validator
from pydantic.fields import FieldInfo

from bioklust.errors import InputError

UNKNOWN_LABELS = "-1, ?, NA, N/A, unknown"


# Marks a setting that applies to one kind of records only.
FOR_SEQUENCES: dict[str, Any] = {"records": "sequences"}
FOR_TABLES: dict[str, Any] = {"records": "table"}


class ReadOptions(BaseModel):
    model_config = ConfigDict(extra="forbid", frozen=True, coerce_numbers_to_str=True)

    label_column: str = Field(
        default="",
        title="Label column",
        description="The column of the label file, or else of your table, that holds the labels or the response. "
        "Other columns of a label file can colour the map. Write none for no labels.",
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
        json_schema_extra=FOR_SEQUENCES,
    )
    unlabelled_files: str = Field(
        default="",
        title="Files of unlabelled candidates",
        description="File names, separated by commas. Their records get no label, "
        "and every other record is labelled by the name of its file.",
        json_schema_extra=FOR_SEQUENCES,
    )
    label_field: str = Field(
        default="",
        title="Header field that holds the label",
        description="A position (2 in >AB1|bat|2012; -1 is the last), a name (host in [host=bat] or in a GenBank "
        "record), or description for all that follows the id.",
        json_schema_extra=FOR_SEQUENCES,
    )
    field_separator: str = Field(
        default="",
        title="Separator of header fields",
        description="Left empty, it is | if the headers have one, else a space.",
        json_schema_extra=FOR_SEQUENCES,
    )
    sample_per_file: bool = Field(
        default=False,
        title="Each file is one sample",
        description="For draft genomes: the contigs of a file become one record, named after the file.",
        json_schema_extra=FOR_SEQUENCES,
    )
    alphabet: Literal["auto", "nucleotide", "protein"] = Field(
        default="auto",
        title="Kind of sequence",
        description="Told from the letters, unless you set it.",
        json_schema_extra=FOR_SEQUENCES,
    )
    samples_in: Literal["rows", "columns"] = Field(
        default="rows",
        title="Samples are in",
        description="Expression and OTU tables often have a column for each sample, and a row for each feature.",
        json_schema_extra=FOR_TABLES,
    )
    id_column: str = Field(
        default="",
        title="Id column",
        description="The column that names the samples. Left empty, it is found for you. Write none to number them.",
        json_schema_extra=FOR_TABLES,
    )
    feature_columns: str = Field(
        default="",
        title="Feature columns",
        description="The columns to analyse, separated by commas; * stands for any text. Left empty, they are all "
        "columns of numbers, which the word auto also stands for: auto, site adds the text column site to them.",
        json_schema_extra=FOR_TABLES,
    )
    metadata_columns: str = Field(
        default="",
        title="Metadata columns",
        description="Columns that only colour the map, separated by commas; * stands for any text.",
        json_schema_extra=FOR_TABLES,
    )
    scaling: Literal["auto", "standard", "none", "root", "log", "clr"] = Field(
        default="auto",
        title="Scaling",
        description="standard: every column counts the same. none: for columns in one unit. root: for shares. "
        "log: for counts. clr: centred log-ratios, for compositions. auto tells which from the values.",
        json_schema_extra=FOR_TABLES,
    )
    decimal_mark: Literal["auto", "point", "comma"] = Field(
        default="auto",
        title="Decimal mark",
        description="Told from the numbers, unless you set it.",
        json_schema_extra=FOR_TABLES,
    )

    @field_validator(
        "label_column",
        "unknown_labels",
        "unlabelled_files",
        "label_field",
        "feature_columns",
        "metadata_columns",
        mode="before",
    )
    @classmethod
    def _as_text(cls, value: Any) -> Any:
        if isinstance(value, list | tuple):
            return ", ".join(map(str, value))
        return "" if value is None else value


def applies(field: FieldInfo, kind: str) -> bool:
    """Whether a setting has a meaning for this kind of records."""
    extra = field.json_schema_extra
    return not isinstance(extra, dict) or extra.get("records", kind) == kind


def split_list(text: str) -> list[str]:
    return [part.strip() for part in text.split(",") if part.strip()]


def with_column(listed: str, name: str) -> str:
    """A list of columns, as the options take it, with one more."""
    quoted = '"' + name.replace('"', '""') + '"' if {",", '"'} & set(name) else name
    return f"{listed}, {quoted}" if listed.strip() else quoted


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
