"""One simulated dataset as people save it (files/), and public data."""

import csv
import re
from collections import Counter
from pathlib import Path

import pytest
from Bio import SeqIO
from Bio.Seq import reverse_complement

from bioklust.errors import InputError
from bioklust.inputs import Input, preview, read_dataset
from bioklust.inputs.files import Budget
from bioklust.inputs.records import stream_records

FILES = Path(__file__).parent / "files"
CLEAN = list(SeqIO.parse(FILES / "clean.fasta", "fasta"))
LABELS = ["Göttingen", "São Paulo"] * 4 + [""] * 16


def read_with_partner(path):
    if path.suffix == ".csv" or path.parent.name == "same_labels":
        return read_dataset(FILES / "clean.fasta", path)
    return read_dataset(path, FILES / "clean_labels.csv")


@pytest.mark.parametrize("path", sorted(FILES.glob("same_*/*")), ids=lambda path: path.name)
def test_every_saved_form_gives_the_clean_dataset(path):
    dataset = read_with_partner(path)
    assert dataset.ids == [record.id for record in CLEAN]
    assert dataset.labels == LABELS
    for row, record in enumerate(CLEAN):
        strands = [record.seq, reverse_complement(record.seq)] if "strands" in path.name else [record.seq]
        assert dataset.records.text(row).replace("U", "T") in strands


@pytest.mark.parametrize(
    ("name", "records", "notice"),
    [
        ("duplicate_id.fasta", 25, "AB1011.1 as AB1011.1_2"),
        ("empty_and_short.fasta", 27, "all_n"),
        ("ambiguous_bases.fasta", 24, "288 ambiguous letters (N, R, Y)"),
        ("joined_without_newline.fasta", 24, "AB1013.1"),
        ("hostile_names.fasta", 31, "no row for 7 sequences"),
        ("extra_ids.csv", 24, "ZZ9999.1"),
    ],
)
def test_no_record_is_lost_and_the_user_is_told(name, records, notice):
    dataset = read_with_partner(FILES / "notices" / name)
    assert len(set(dataset.ids)) == len(dataset.records) == records
    assert dataset.labels[:24] == LABELS
    assert notice in " ".join(dataset.notices)


def test_names_stay_as_written():
    dataset = read_dataset(FILES / "notices/hostile_names.fasta")
    assert dataset.ids[24:] == ["=1+1", "<b>bold</b>", "00001", "1e5", "Mentha_×_piperita", "../up", "sp|P1|A,B"]
    assert dataset.descriptions[25] == "<script>alert(1)</script>"


@pytest.mark.parametrize(
    ("name", "message"),
    [
        ("prose.fasta", "not a sequence file"),
        ("error_page.fasta", "not a sequence file.*web page"),
        ("textedit.rtf", "not a sequence file.*plain text"),
        ("cut_off.fa.gz", "incomplete"),
        ("dna_and_protein.fasta", r"12 protein records \(p0, .*24 nucleotide records \(AB1001.1"),
        ("one_row_short.csv", "23 labels but clean.fasta has 24 sequences"),
        ("no_id_matches.csv", "X0, X1.*AB1001.1, AB1002.1"),
        ("conflicting_labels.csv", 'AB1001.1 two labels, "Göttingen" and "São Paulo"'),
    ],
)
def test_a_refusal_names_the_file_and_the_cause(name, message):
    with pytest.raises(InputError, match=re.escape(name) + ".*" + message):
        read_with_partner(FILES / "refusals" / name)


def test_preview_sums_up_what_was_read():
    shown = preview(read_with_partner(FILES / "same_labels/typed_by_hand.csv"))
    assert (shown.records, shown.alphabet, shown.shortest, shown.longest) == (24, "nucleotide", 300, 300)
    assert (shown.classes, shown.unlabelled) == ({"Göttingen": 4, "São Paulo": 4}, 16)
    assert "exact id (24)" in shown.matching
    assert '6 "N/A", 5 "?", 5 "unknown"' in shown.notices[0]
    assert '"SÃO PAULO" as "São Paulo"' in shown.notices[1]


def test_the_parser_counts_public_test_files_as_biopython_does(data):
    expected = list(csv.DictReader((data / "formats/expected.csv").read_text().splitlines()))
    assert expected
    for row in expected:
        records = list(stream_records(Input.at(data / "formats" / row["file"]), Budget(), []))
        residues = b"".join(record.residues for record in records)
        ids = {"".join(record.header.split()[:1]) for record in records}
        assert [len(records), len(residues), sum(map(residues.count, b"-.*")), len(ids)] == [
            int(row[name]) for name in ("records", "residues", "gap_or_stop_chars", "distinct_ids")
        ], row["file"]


@pytest.mark.parametrize(
    ("name", "classes"),
    [
        ("labels_ten_percent_only0s.csv", {"0": 17, "": 161}),
        ("labels_ten_percent.csv", {"0": 7, "1": 10, "": 161}),
        ("labels_fifty_percent.csv", {"0": 32, "1": 57, "": 89}),
    ],
)
def test_influenza_labels_go_by_row_order(data, name, classes):
    folder = data / "sequences/flu_bat_cat"
    dataset = read_dataset(folder / "sequences.fasta.gz", folder / name)
    hosts = read_dataset(folder / "sequences.fasta.gz", folder / "truth.csv").labels
    assert Counter(dataset.labels) == classes
    assert len({pair for pair in zip(dataset.labels, hosts, strict=True) if pair[0]}) == len(classes) - 1
