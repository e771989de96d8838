import gzip
import io
import tracemalloc
import zipfile

import openpyxl
import pytest

from bioklust.errors import TooLargeError
from bioklust.inputs import Input, read_dataset
from bioklust.inputs.files import Budget
from bioklust.inputs.records import stream_records
from bioklust.inputs.table import read_table

MEGABYTE = gzip.compress(b"A" * 1_000_000)


def peak_of_refusal(message, *arguments):
    tracemalloc.start()
    try:
        with pytest.raises(TooLargeError, match=message):
            read_dataset(*arguments)
        return tracemalloc.get_traced_memory()[1]
    finally:
        tracemalloc.stop()


@pytest.mark.parametrize("start", [b">a\n", b"@a\n", b"LOCUS       a\n"])
def test_a_compression_bomb_is_refused_before_it_is_kept(monkeypatch, start):
    monkeypatch.setenv("BIOKLUST_MAX_TEXT_BYTES", "100000000")
    monkeypatch.setattr(Budget, "KEPT_UNCHECKED", 5_000_000)
    bomb = Input("bomb.gz", gzip.compress(start) + MEGABYTE * 101)
    assert peak_of_refusal("bomb.gz .* 100,000,000 bytes", bomb) < 40_000_000


def test_too_many_long_sequences_are_refused_before_they_are_kept(monkeypatch):
    monkeypatch.setenv("BIOKLUST_MAX_SEQUENCES", "80")
    monkeypatch.setattr(Budget, "KEPT_UNCHECKED", 5_000_000)
    many = Input("many.gz", (gzip.compress(b"\n>a\n") + MEGABYTE) * 81)
    assert peak_of_refusal("80 sequences", many) < 40_000_000


def test_limits_hold_for_all_files_together(monkeypatch):
    monkeypatch.setenv("BIOKLUST_MAX_SEQUENCES", "2")
    monkeypatch.setenv("BIOKLUST_MAX_TEXT_BYTES", "20")
    assert len(read_dataset([">a\nACGTAC\n"] * 2)) == 2
    with pytest.raises(TooLargeError, match="2 sequences"):
        read_dataset([">a\nA"] * 3)
    with pytest.raises(TooLargeError, match="20 bytes"):
        read_dataset([">a\nACGTACG\n"] * 2)


def test_an_endless_header_is_refused():
    with pytest.raises(TooLargeError, match="header"):
        read_dataset(Input("x", gzip.compress(b">") + MEGABYTE * 50))


@pytest.mark.parametrize("row", [b"ab,cd,ef,gh\n", b"ab cd ef gh\n"])
def test_cells_are_counted_before_they_are_kept(monkeypatch, row):
    monkeypatch.setenv("BIOKLUST_MAX_TABLE_CELLS", "3000000")
    table = Input("t.gz", gzip.compress(row * 800_000))
    assert peak_of_refusal("3,000,000 table cells", ">a\nA", table) < 20_000_000


def sheet_with(cells):
    book = openpyxl.Workbook()
    for place in cells:
        book.active[place] = "x"
    book.save(buffer := io.BytesIO())
    return buffer


def test_a_sparse_sheet_counts_its_empty_cells(monkeypatch):
    monkeypatch.setenv("BIOKLUST_MAX_TABLE_CELLS", "100000")
    with pytest.raises(TooLargeError, match="100,000 table cells"):
        read_table(Input("x.xlsx", sheet_with(f"XFD{row}" for row in range(1, 10)).getvalue()))


def test_a_workbook_that_swells_is_refused_unread():
    buffer = sheet_with(["A1"])
    with zipfile.ZipFile(buffer, "a", zipfile.ZIP_DEFLATED) as archive:
        archive.writestr("xl/worksheets/sheet2.xml", b"<c/>" * 2_000_000)
    with pytest.raises(TooLargeError, match="100 times its size"):
        read_table(Input("x.xlsx", buffer.getvalue()))


def test_records_come_before_the_file_has_been_read():
    budget = Budget()
    records = stream_records(Input("x", (b">a\n" + b"ACGT" * 100 + b"\n") * 50_000), budget, [])
    assert next(records).residues == b"ACGT" * 100
    assert budget.spent < 3_000_000
