import bz2
import contextlib
import csv
import gzip
import io
import lzma
from pathlib import Path
from unittest.mock import patch

from hypothesis import given, settings
from hypothesis import strategies as st

from bioklust.errors import InputError
from bioklust.inputs import Input, files, preview, read_dataset
from bioklust.inputs.cells import escape_cell, unescape_cell

FILES = Path(__file__).parent / "files"
SAMPLES = [path.read_bytes() for path in sorted(FILES.glob("same_*/*"))]
FASTA = ">a\nACGT\n>1\nACGT\n>b.1\nAC\n"

ids = st.from_regex(r"[A-Za-z0-9=é×][A-Za-z0-9_|,;.]{0,6}[0-9]", fullmatch=True)
labels = st.sampled_from(["", "bat", "Göttingen", "São Paulo, Brazil", "k__A; p__B", "0", "2", '5" pot', "+ssRNA"])
datasets = st.dictionaries(ids, st.tuples(st.text("ACGTN", max_size=90), labels), min_size=1, max_size=8)


@st.composite
def saved(draw, text):
    text = text.removesuffix(draw(st.sampled_from(["", "\n"])))
    text = text.replace("\n", draw(st.sampled_from(["\n", "\r\n", "\r"])))
    content = text.encode(draw(st.sampled_from(["utf-8", "utf-8-sig", "utf-16", "cp1252"])))
    return Input("file", draw(st.sampled_from([bytes, gzip.compress, bz2.compress, lzma.compress]))(content))


@st.composite
def sequence_files(draw, dataset):
    width, as_fastq = draw(st.integers(1, 100)), draw(st.booleans())
    text = ""
    for id_, (bases, _) in dataset.items():
        bases = draw(st.sampled_from([str, str.lower, "-".join]))(bases)
        wrapped = "".join(bases[start : start + width] + "\n" for start in range(0, len(bases), width))
        text += f"@{id_} a b\n{wrapped}+\n{'@' * len(bases)}\n" if as_fastq else f">{id_} a b\n{wrapped}"
        text += draw(st.sampled_from(["", "\n"]))
    return draw(saved(text))


@st.composite
def label_files(draw, dataset):
    unknown = draw(st.sampled_from(["", "-1", "?", "NA", "N/A", "unknown"]))
    rows = [[escape_cell(id_), escape_cell(label) or unknown] for id_, (_, label) in dataset.items()]
    by_id = draw(st.booleans())
    rows = [["id", "Label"], *(draw(st.permutations(rows)) if by_id else rows)]
    step = draw(st.sampled_from([1, -1]))
    rows = [row[::step] if by_id else [row[1]] for row in rows]
    text = io.StringIO()
    csv.writer(
        text,
        delimiter=draw(st.sampled_from(",;\t")),
        quoting=draw(st.sampled_from([csv.QUOTE_MINIMAL, csv.QUOTE_ALL])),
        lineterminator="\n",
    ).writerows(draw(st.sampled_from([[], [["Field isolates"], []]])) + rows)
    return draw(saved(text.getvalue()))


@settings(max_examples=200)
@given(datasets, st.data())
def test_however_a_dataset_is_saved_it_reads_the_same(dataset, data):
    read = read_dataset(data.draw(sequence_files(dataset)), data.draw(label_files(dataset)))
    assert read.ids == list(dataset)
    assert set(read.descriptions) == {"a b"}
    assert [(read.records.text(row), label) for row, label in enumerate(read.labels)] == list(dataset.values())


@given(st.integers(2, 40), st.sampled_from(["\n", "\r\n", "\r"]))
def test_where_blocks_end_changes_nothing(size, newline):
    text = "; a > b\n>a x#1;y\n1 ACGTAC\n# c > d\n7 GT\n>b\nGG>c\nT".replace("\n", newline)
    with patch.object(files, "BLOCK", size * 8):
        dataset = read_dataset("\n" * size + (text + newline) * 5)
    assert [dataset.records.text(row) for row in range(len(dataset))] == ["ACGTACGT", "GG", "T"] * 5
    assert dataset.descriptions == ["x#1;y", "", ""] * 5


@st.composite
def damaged_files(draw):
    content = draw(st.sampled_from(SAMPLES))
    start = draw(st.integers(0, len(content)))
    return content[:start] + draw(st.binary(max_size=4)) + content[start + draw(st.sampled_from([0, 1, 4, 50, 9999])) :]


PIECES = [*'>@+#,;\t |"\n\n\n', "a", "1", "b", "id", "label", "ACGT", "-1", "LOCUS  ", "//", "sep=", "é"]
near_misses = st.lists(st.sampled_from(PIECES), max_size=25).map(lambda pieces: "".join(pieces).encode())


@settings(max_examples=400)
@given(st.binary() | near_misses | damaged_files())
def test_any_bytes_give_a_dataset_or_an_input_error(content):
    file = Input("file", content)
    for inputs, labels in [(file, None), (FASTA, file), (FILES / "clean.fasta", file)]:
        with contextlib.suppress(InputError):
            dataset = read_dataset(inputs, labels)
            sizes = map(len, [set(dataset.ids), dataset.records, dataset.labels, dataset.metadata])
            assert set(sizes) == {preview(dataset).records}


@given(st.text("'=+-@\t\r 1a"))
def test_an_escaped_cell_is_no_formula_and_reads_back(text):
    escaped = escape_cell(text)
    assert unescape_cell(escaped) == text
    assert not escaped.lstrip(" ").startswith(tuple("=+-@")) or escaped[1:].isdigit()
