"""Labels taken from headers, or from the names of files and folders."""

import re
from collections.abc import Mapping

from bioklust.errors import InputError
from bioklust.inputs.collect import Collected
from bioklust.inputs.files import stem
from bioklust.inputs.label_table import Labelling
from bioklust.inputs.labels import clean_labels
from bioklust.inputs.lineages import in_header
from bioklust.inputs.options import ReadOptions, how_to_set, split_list
from bioklust.inputs.wording import counted, shorten, some


def labels_from_headers(found: Collected, options: ReadOptions) -> Labelling:
    field = options.label_field.strip()
    if re.fullmatch(r"-?[1-9][0-9]{0,3}", field):
        has_bars = 2 * sum("|" in header for header in found.headers) >= len(found.headers)
        separator = options.field_separator.replace("\\t", "\t") or ("|" if has_bars else " ")
        cells = [_numbered_field(header, int(field), separator) for header in found.headers]
    elif field.casefold() == "description":
        cells = found.descriptions
    else:
        cells = [_named_field(*record, field) for record in zip(found.headers, found.annotations, strict=True)]
    if not any(cells):
        raise InputError(
            f'No header in {found.name} has a field "{shorten(field)}". The first is "{shorten(found.headers[0])}". '
            f"Give a position, a name or the word description as {how_to_set('label_field', '2')}."
        )
    labels, notices = clean_labels([cell.strip() for cell in cells], options, found.name)
    return Labelling(labels, f'Labels were taken from the header field "{field}".', notices)


def labels_from_lineages(found: Collected, options: ReadOptions) -> Labelling | None:
    """For a reference as downloaded. Files named as unlabelled stay so, whatever their headers hold."""
    cells = [in_header(header) for header in found.headers]
    if any(cells) and options.unlabelled_files.strip():
        cells = [
            cell if name else "" for cell, name in zip(cells, labels_from_files(found, options).labels, strict=True)
        ]
    if not any(cells):
        return None
    labels, notices = clean_labels(cells, options, found.name)
    matching = (
        f"{counted(len(cells) - cells.count(''), 'header')} held a lineage, which was taken as the label. To leave "
        f"them unlabelled, set {how_to_set('label_column', 'none')}."
    )
    return Labelling(labels, matching, notices)


def _numbered_field(header: str, position: int, separator: str) -> str:
    fields = header.split(None if separator == " " else separator)
    # A header with one field is only an id, as a candidate's often is.
    if abs(position) > len(fields) or (len(fields) == 1 and position < 0):
        return ""
    return fields[position - 1 if position > 0 else position]


def _named_field(header: str, annotations: Mapping[str, str], name: str) -> str:
    """[host=bat] as NCBI writes it, OS=Homo sapiens as UniProt does, or ;tax=d:Bacteria,p:Bacillota; as SINTAX."""
    key = re.escape(name)
    match = re.search(
        rf"""\[{key}=([^\]]*)\]|(?<![^\s;|]){key}=(?:"([^"]*)"|(.*?)(?=[\s;]+[\w.]+=|\s+\[|\||;?$))""",
        header,
        re.IGNORECASE,
    )
    return "".join(match.groups("")) if match else annotations.get(name.lower(), "")


def labels_from_files(found: Collected, options: ReadOptions) -> Labelling:
    by_folder = options.labels_from == "folder-name"
    listed = options.unlabelled_files.strip()
    wanted = {listed} if listed in found.inputs else {name.rpartition("/")[2] for name in split_list(listed)}
    cells: dict[tuple[str, str], str] = {}
    used = set()
    for file, input_name in dict.fromkeys(zip(found.files, found.inputs, strict=True)):
        *folders, base = file.split("/")
        names = wanted & {base, stem(file), input_name, stem(input_name), *folders}
        used |= names
        label = [stem(input_name), *folders][-1] if by_folder else stem(file)
        cells[file, input_name] = "" if names else label
    if missing := wanted - used:
        raise InputError(
            f"No sequence file is named {some(sorted(missing))}. The files are {some(dict.fromkeys(found.files))}. "
            f"Correct {how_to_set('unlabelled_files', 'NAME')}."
        )
    given = [cells[key] for key in zip(found.files, found.inputs, strict=True)]
    named, notices = clean_labels([cell for cell in given if cell], options, found.name)
    label_of = dict(zip(filter(None, given), named, strict=True))
    but = f", except those of {some(sorted(wanted))}" if wanted else ""
    how = f"Each record was labelled by the name of its {'folder' if by_folder else 'file'}{but}."
    return Labelling([label_of.get(cell, "") for cell in given], how, notices)
