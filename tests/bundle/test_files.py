import csv
import io
import re
import unicodedata
from dataclasses import replace

import numpy as np
import openpyxl
import pandas as pd
import pytest
from Bio import SeqIO
from hypothesis import example, given
from hypothesis import strategies as st

from bioklust.bundle.fasta import fasta_bytes, file_names
from bioklust.bundle.tables import csv_bytes
from bioklust.errors import InputError
from bioklust.inputs.cells import unescape_cell
from bioklust.inputs.dataset import Sequences


def cells(content):
    return list(csv.reader(io.StringIO(content.decode("utf-8-sig"), newline="")))


def test_pandas_reads_the_predictions_with_no_options(folder, awkward):
    table = pd.read_csv(folder / "predictions.csv")
    assert list(table) == list(awkward.predictions)
    np.testing.assert_allclose(table["score"], awkward.predictions["score"])


def test_ids_are_written_as_they_came(folder, awkward):
    for name in ("predictions.csv", "tables/coordinates.csv"):
        ids = [row[0] for row in cells((folder / name).read_bytes())]
        assert ids[:6] == ["id", "00001", "1e5", "NA", "Bégonia_β", "'=1+1"]
        assert [unescape_cell(text) for text in ids[1:]] == awkward.predictions["id"].tolist()


def test_accents_get_the_mark_that_excel_needs():
    assert csv_bytes(pd.DataFrame({"id": ["é"]})) == "\ufeffid\r\né\r\n".encode()
    assert csv_bytes(pd.DataFrame({"id": ["e"]})) == b"id\r\ne\r\n"


@pytest.mark.parametrize("text", ["=1+1", "+A1", "-A1", "@SUM(A1)", "-1+A1", "\t=1", "\r=1"])
@pytest.mark.parametrize("dtype", ["str", object, "category"])
def test_no_cell_or_header_is_a_formula(text, dtype):
    assert cells(csv_bytes(pd.DataFrame({text: pd.Series([text], dtype=dtype)}))) == [[f"'{text}"]] * 2


def test_negative_numbers_stay_numbers():
    table = pd.DataFrame({"label": ["-1", "-0.5"], "score": [-2.5, np.nan], "mixed": [-3, "x"]})
    assert cells(csv_bytes(table))[1:] == [["-1", "-2.5", "-3"], ["-0.5", "", "x"]]


def test_the_workbook_types_text_as_text_and_numbers_as_numbers(folder, awkward):
    columns = {
        column[0].value: column[1:] for column in openpyxl.load_workbook(folder / "predictions.xlsx").active.columns
    }
    assert list(columns) == list(awkward.predictions)
    for name in ("id", "label"):
        assert [cell.value for cell in columns[name]] == awkward.predictions[name].tolist()
        assert {(cell.data_type, cell.number_format) for cell in columns[name]} == {("s", "@")}
    assert [cell.value for cell in columns["score"]] == pytest.approx(awkward.predictions["score"].tolist())


def test_each_group_has_a_fasta_of_its_members(folder, awkward):
    index = cells((folder / "tables/group-files.csv").read_bytes())[1:]
    assert len(index) == len(list((folder / "groups").iterdir())) == awkward.predictions["label"].nunique()
    for label, _, name in index:
        members = awkward.predictions[awkward.predictions["label"] == unescape_cell(label)]
        found = [(record.id, str(record.seq)) for record in SeqIO.parse(folder / name, "fasta")]
        assert found == [(record_id, awkward.records.text(row)) for row, record_id in members["id"].items()]


def test_contigs_are_separate_entries(make_result):
    result = replace(make_result(count=2), records=Sequences.of(["ACGT|GG", "TT"], "nucleotide"))
    assert fasta_bytes(result, [1, 0]) == b">record1 isolate cat\nTT\n>record0_contig1\nACGT\n>record0_contig2\nGG\n"
    with pytest.raises(InputError, match="no sequences"):
        fasta_bytes(replace(result, records=None), [0])


@given(st.lists(st.text(), unique=True))
@example(["Bat", "bat", "bat_2", "a/b", "a b", "..", "", "-1", "1", "CON", "prn", "é", "e\u0301", "𐐀" * 300, "x" * 300])
def test_group_file_names_are_safe_short_and_distinct(labels):
    names = list(file_names(labels).values())
    assert len({unicodedata.normalize("NFD", name).casefold() for name in names}) == len(labels)
    for name in names:
        assert re.fullmatch(r"\w[\w-]*\.fasta", name)
        assert len(name.encode()) < 255
        assert name.lower() not in ("con.fasta", "prn.fasta")


def test_a_lineage_file_is_named_by_its_last_ranks():
    lineage = "k__Bacteria;p__Firmicutes;c__Bacilli;o__Bacillales;f__Bacillaceae;g__Bacillus"
    assert file_names([lineage])[lineage] == "c_Bacilli_o_Bacillales_f_Bacillaceae_g_Bacillus.fasta"
