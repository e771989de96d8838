import bz2
import gzip
import hashlib
import io
import lzma
import subprocess
import sys
import zipfile

import pytest
from Bio.Seq import Seq
from Bio.SeqRecord import SeqRecord

from bioklust.errors import InputError
from bioklust.inputs import Input, ReadOptions, read_dataset
from bioklust.inputs.dataset import CONTIG_BREAK

DNA = "ACGTTGCAAGGCTTAACCGGATAT"
FASTA = f">a one\n{DNA}\n>b\nGGCC\n".encode()
FASTQ = b"@a\nACGT\n+\nIIII\n@b\nGGCC\n+\n@III\n"


def genbank(name="AB1", host="bat", bases="acgtacgtac"):
    return (
        f"LOCUS       {name:<16} {10:>11} bp    DNA     linear   VRL 01-JAN-2020\nDEFINITION  A virus.\n"
        f"ACCESSION   {name}\nVERSION     {name}.1\nFEATURES             Location/Qualifiers\n"
        f'     source          1..10\n                     /host="{host}"\nORIGIN\n        1 {bases}\n//\n'
    ).encode()


def zipped(files):
    buffer = io.BytesIO()
    with zipfile.ZipFile(buffer, "w", zipfile.ZIP_DEFLATED) as archive:
        for name, content in files.items():
            archive.writestr(name, content)
    return buffer.getvalue()


def read(content, labels=None, **options):
    return read_dataset(Input("my.file", content), labels, ReadOptions(**options))


def texts(dataset):
    return {id_: dataset.records.text(row) for row, id_ in enumerate(dataset.ids)}


@pytest.mark.parametrize(
    "content",
    [
        bz2.compress(FASTA),
        lzma.compress(FASTA),
        gzip.compress(gzip.compress(FASTA)),
        gzip.compress(FASTA[:10]) + gzip.compress(FASTA[10:]),
        zipped({"__MACOSX/._x.fa": b"\0\5", ".DS_Store": b"\0", "d/": b"", "d/x.fa.gz": gzip.compress(FASTA)}),
        zipped({"README.md": b"# Data\nSee below.", "paper.pdf": b"%PDF-1.4", "inner.zip": zipped({"x.fa": FASTA})}),
        FASTA.replace(b">b", b"\xef\xbb\xbf>b"),
        FASTA.replace(b">b", b"; a > b\n  > b"),
        FASTA.replace(b"GGCC", "GG–\xa0CC   4\n//".encode()),
        FASTA.replace(b"GGCC", b"GGCC*"),
    ],
    ids=range(10),
)
def test_packing_and_clutter_change_nothing(content):
    assert texts(read(content)) == {"a": DNA, "b": "GGCC"}


@pytest.mark.parametrize(
    ("content", "message"),
    [
        (b"", "empty"),
        (b"\n \n", "empty"),
        (b"%PDF-1.7\n", "PDF"),
        (b"ABIF\x00\x65tdir", "ab1"),
        (gzip.compress(b"BAM\x01\0\0"), "BAM"),
        (zipped({"word/document.xml": b"<w/>"}), "Word document.*plain text"),
        (zipped({"xl/workbook.xml": b"<w/>"}), "Excel"),
        (zipped({"notes.txt": b"hello"}), "no sequence file, only notes.txt"),
        (zipped({"a.fa": FASTA, "b.fasta": b"<html>"}), "b.fasta in my.file"),
        (zipped({"a.fa": FASTA})[:-30], "incomplete"),
        (lzma.compress(FASTA)[:-20], "incomplete"),
        (b"CLUSTAL W (1.83)\n\na ACGT\n", "Clustal"),
        (b" 2 4\na  ACGT\nb  ACGT\n", "Phylip"),
        (b"#NEXUS\nbegin data;", "Nexus"),
        (b"@HD\tVN:1.6\n", "SAM"),
        (b">P1;CRAB\nalpha crystallin\nMDIT*\n", "PIR"),
        (b"id,label\na,bat\n", "not a sequence file"),
        (DNA.encode(), "a line with >"),
        (b">a\nACGT\nAB1002.1 isolate 2\nACGT\n", "start the line with >"),
        (f">a\n{DNA * 5}\nsample_b\n{DNA}".encode(), "start the line with >"),
        (f">a\n{DNA * 5}\nPlease reply\n".encode(), "seems to hold words"),
        (b">a\n40 40 38 12\n", "no base or amino acid"),
        (FASTA + b"\0" * 50, "damaged"),
        (FASTQ[:-3], 'incomplete.*"@b"'),
        (FASTQ[:-8], 'incomplete.*"@b"'),
        (FASTQ.replace(b"IIII", b"II"), "incomplete or damaged"),
        (genbank()[:-8], "incomplete.*AB1"),
        (genbank()[:-3] + genbank("AB2"), "incomplete.*AB1"),
        (genbank(bases="acgt"), "AB1 is incomplete"),
        (genbank().replace(b"LOCUS", b"OCUS") + genbank("AB2"), "outside any GenBank record, before the first LOCUS"),
        (genbank() + genbank("AB2").replace(b"LOCUS", b"OCUS"), "outside any GenBank record, after AB1"),
        (b"My sequences\n>f1\nACGT\n" + genbank(), '">f1 ?" outside any GenBank record'),
        (b"id,label,mass\n", 'holds only the line "id,label,mass"'),
        (genbank().replace(b"ORIGIN\n        1 acgtacgtac", b"CONTIG      join(X1.1:1..10)"), "holds no sequence"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_what_cannot_be_read_is_named(content, message):
    with pytest.raises(InputError, match=message) as refusal:
        read(content)
    assert "my.file" in str(refusal.value)


def test_an_accent_far_into_a_windows_file_is_kept():
    content = f">a\n{DNA * 100_000}\n>Göttingen\nACGT\n"
    for encoding in ("cp1252", "utf-8", "utf-16"):
        assert texts(read(content.encode(encoding))) == {"a": DNA * 100_000, "Göttingen": "ACGT"}


def test_a_header_may_hold_the_header_mark():
    assert read(b">v1 c.12A>G\nACGT\n").descriptions == ["c.12A>G"]


def test_empty_reads_and_placeholders_stay_as_empty_records():
    assert texts(read(b"@a\n\n+\n\n@b\nAC\n+\nII")) == {"a": "", "b": "AC"}
    assert texts(read(FASTA + b">c\nSequence unavailable\n"))["c"] == ""


def test_renamed_duplicates_never_take_an_existing_id():
    assert read(b">a\nA\n>a\nC\n>a_2\nG\n>\nT\n").ids == ["a", "a_3", "a_2", "record_4"]


@pytest.mark.parametrize(
    ("sequences", "alphabet"),
    [
        (["N" * 90 + DNA, "N" * 40], "nucleotide"),
        (["GATCRYWSMKHBVDN" * 3, DNA], "nucleotide"),
        (["GTGYCAGCMGCCGCGGTAA", "GGACTACNVGGGTWTCTAAT"], "nucleotide"),
        ([DNA + "I" + DNA, DNA], "nucleotide"),
        (["SIINFEKL", "GATTACA"], "protein"),
        (["RRWWRRWRR", "KWKWKW"], "protein"),
        (["MKVLAAGIVGLLLAQPEF" * 3, "X" * 50, "N" * 30], "protein"),
    ],
)
def test_the_alphabet_is_told_from_the_letters(sequences, alphabet):
    assert read_dataset(sequences).records.alphabet == alphabet


def test_the_alphabet_can_be_set():
    assert read(FASTA + b">p\nMKVLEEF\n", alphabet="protein").records.alphabet == "protein"


def test_only_a_closing_stop_is_dropped():
    assert read(b">p\nMKVL*EEF*\n").records.text(0) == "MKVL*EEF"


def test_sequences_can_come_from_python(tmp_path):
    (tmp_path / "x.fa").write_bytes(FASTA)
    record = SeqRecord(Seq("ac-gt"), id="r", description="r from Python")
    dataset = read_dataset(
        [str(tmp_path / "x.fa"), record, "ggtt", ">p\nAAC", Input("u", lambda: io.BytesIO(b">u\nT"))]
    )
    assert texts(dataset) == {"a": DNA, "b": "GGCC", "r": "ACGT", "record_4": "GGTT", "p": "AAC", "u": "T"}
    assert dataset.descriptions[:3] == ["one", "", "from Python"]
    source = dataset.sources[0]
    assert (source.name, source.sha256, source.records) == ("x.fa", hashlib.sha256(FASTA).hexdigest(), 2)


@pytest.mark.parametrize("name", ["seqs.fasta", "data", "x" * 300 + ".fa"])
def test_a_missing_file_is_not_taken_for_a_peptide(name):
    with pytest.raises(InputError, match="cannot be opened"):
        read_dataset(name)


def test_each_file_can_be_one_sample():
    dataset = read(
        zipped({"g/K12 draft.fna": FASTA, "g/O157.fq.gz": gzip.compress(FASTQ)}),
        "genome,label\nO157.fq.gz,sick\nK12 draft,well\n",
        sample_per_file=True,
    )
    assert texts(dataset) == {"K12 draft": f"{DNA}{CONTIG_BREAK}GGCC", "O157": f"ACGT{CONTIG_BREAK}GGCC"}
    assert dataset.labels == ["well", "sick"]


def test_records_can_be_labelled_by_their_file():
    files = [Input("positives.fa.gz", FASTA), Input("to screen.fasta", b">c\nACGT")]
    assert read_dataset(files, None, ReadOptions(labels_from="file-name")).labels == ["positives"] * 2 + ["to screen"]
    screen = read_dataset(files, None, ReadOptions(unlabelled_files=["to screen"]))
    assert screen.labels == ["positives"] * 2 + [""]
    assert "except those of to screen" in str(screen.notices) and "unknown" not in str(screen.notices)
    with pytest.raises(InputError, match="No sequence file is named typo"):
        read_dataset(files, None, ReadOptions(unlabelled_files="typo"))
    with pytest.raises(InputError, match="only one of them"):
        read_dataset(files, ["x", "y", "z"], ReadOptions(labels_from="file-name"))


def test_records_can_be_labelled_by_their_folder():
    content = zipped({"all/bat/1.fa": b">1\nA", "all/cat/2.fa": b">2\nC", "all/new/3.fa": b">3\nG"})
    assert read(content, labels_from="folder-name", unlabelled_files="new").labels == ["bat", "cat", ""]


@pytest.mark.parametrize(
    ("header", "options", "label"),
    [
        ("AB1|fruit bat|2012", {"label_field": 2}, "fruit bat"),
        ("AB1 2012 bat", {"label_field": "-1"}, "bat"),
        ("A/bat/Peru/33", {"label_field": 2, "field_separator": "/"}, "bat"),
        ("AB1 [host=fruit bat] [year=2012]", {"label_field": "host"}, "fruit bat"),
        ("sp|P1|X Kinase OS=Homo sapiens OX=9606", {"label_field": "OS"}, "Homo sapiens"),
        ("AB1;tax=d:Bacteria,p:Bacillota;", {"label_field": "tax"}, "d:Bacteria;p:Bacillota"),
        ("AB1 Bacteria;Bacillota;B. subtilis", {"label_field": "description"}, "Bacteria;Bacillota;B. subtilis"),
    ],
)
def test_labels_can_come_from_a_header_field(header, options, label):
    assert read(f">{header}\nACGT\n>candidate\nACGT".encode(), **options).labels == [label, ""]


def test_a_header_field_that_no_record_has_is_refused():
    with pytest.raises(InputError, match='field "host"'):
        read(FASTA, label_field="host")


def test_genbank_sources_give_labels_and_metadata():
    dataset = read(
        genbank()[:-1] + genbank("AB2", "cat") + genbank("AB3").replace(b"1 acg", b"1\xa0acg"), label_field="host"
    )
    assert dataset.ids == ["AB1.1", "AB2.1", "AB3.1"]
    assert dataset.labels == list(dataset.metadata["host"]) == ["bat", "cat", "bat"]


@pytest.mark.parametrize("following", [[], ["AB2"]])
def test_no_break_spaces_in_a_locus_line_lose_no_record(following):
    first = genbank().replace(b"LOCUS ", "LOCUS\xa0".encode())
    assert read(first + b"".join(map(genbank, following))).ids == [f"{name}.1" for name in ["AB1", *following]]


def test_the_options_import_without_the_heavy_libraries():
    code = "import sys; from bioklust.inputs import ReadOptions; sys.exit(bool({'pandas', 'Bio'} & set(sys.modules)))"
    assert subprocess.run([sys.executable, "-c", code]).returncode == 0
