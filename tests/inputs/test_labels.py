import gzip
import io
import pickle

import numpy as np
import openpyxl
import pandas as pd
import pytest

from bioklust.errors import InputError
from bioklust.inputs import AmbiguousInput, Input, ReadOptions, read_dataset

IDS = ("s1", "s2", "s3", "s4")
HOSTS = ["bat", "cat", "", "bat"]


def read(table, ids=IDS, **options):
    """In a table given as text, / ends a line."""
    table = table.replace("/", "\n").encode() if isinstance(table, str) else table
    labels = Input("hosts.csv", table) if isinstance(table, bytes) else table
    return read_dataset("".join(f">{id_}\nACGT\n" for id_ in ids), labels, ReadOptions(**options))


def workbook(**sheets):
    book = openpyxl.Workbook()
    for title, rows in sheets.items():
        sheet = book.create_sheet(title)
        for row in rows:
            sheet.append(row)
    book.save(buffer := io.BytesIO())
    return buffer.getvalue()


@pytest.mark.parametrize(
    "table",
    [
        "sep=;/id;label/s1;bat/s2;cat/s4;bat",
        "id|host/s1|bat/s2|cat/s4|bat",
        "s1 bat/s2   cat/s3/s4 bat",
        "id,label/s1,bat/s2,cat/s3/s4,bat//,,/",
        '"id" , "label"/"s1" , "bat" /"s2" , "cat"/"s4" , "bat"',
        '"","host"/"s1","bat"/"s2","cat"/"s3",NA/"s4","bat"',
        '"host"/"s1" "bat"/"s2" "cat"/"s3" NA/"s4" "bat"',
        '"id" "host"/"1" "s1" "bat"/"2" "s2" "cat"/"3" "s4" "bat"',
        "label\tsite/s1\tbat\tx/s2\tcat\ty/s4\tbat\tx",
        ",id,host/7,s4,bat/2,s1,bat/5,s2,cat",
        "Exported by,Lab 4/# checked//Sample,Host/s9,dog/s1,bat/s2,cat/s4,bat",
        "My isolates/s1,bat/s2,cat/s4,bat",
        "x9,dog/s1,bat/s2,cat/s4,bat/s4,Bat/s4,",
        "id,label,notes/s1,bat,a; b; c/s2,cat,d; e; f/s4,bat,g; h; i",
        "id;label;depth/s1;bat;1,5/s2;cat;2,5/s4;bat;3,5",
        "id,host,,/s1,bat,,/s2,cat,,/s4,bat,,",
        "Feature ID\tTaxon\tConfidence/s1\tbat\t0.9/s2\tcat\t1/s3\tUnassigned\t0.3/s4\tbat\t1",
        "bat/cat//bat",
        "bat/cat//bat///",
        "Reservoir/bat/cat/?/bat",
        'label/bat/cat/""/bat',
        "Isolates of 2026//Host/bat/cat/?/bat/",
        "bat//cat//?//bat/",
        "bat,cat,?,bat",
        '"","x"/"1","bat"/"2","cat"/"3",NA/"4","bat"',
        '"x"/"1" "bat"/"2" "cat"/"3" NA/"4" "bat"',
        ",0/0,bat/1,cat/2,/3,bat",
        "Labels,/bat,/cat,/,/bat,",
        "site,label/x,bat/x,cat/y,/y,bat",
        b"id,label\ns1,bat\ns2,cat\ns3,#N/A\ns4,bat",
        gzip.compress(b"s1\tbat\ns2\tcat\ns4\tbat", mtime=0),
        {"s4": "bat", "s1": "bat", "s2": "cat", "s3": None},
        ["bat", "cat", float("nan"), "bat"],
        pd.Series({"s4": "bat", "s1": "bat", "s2": "cat"}),
        pd.DataFrame({"id": ["s4", "s1", "s2"], "host": ["bat", "bat", "cat"]}),
    ],
    ids=lambda table: table if isinstance(table, str) else "",
)
def test_every_layout_gives_the_same_labels(table):
    assert read(table).labels == HOSTS


@pytest.mark.parametrize(
    ("table", "labels"),
    [
        ("label/bat/cat///", ["bat", "cat", "", ""]),
        ("//bat/bat", ["", "", "bat", "bat"]),
        ("Origin/bat/cat/dog/pig", ["bat", "cat", "dog", "pig"]),
        ("bat/?/?/?", ["bat", "", "", ""]),
        ("host/virus/host/virus", ["host", "virus", "host", "virus"]),
        ("0.0/1.0/-1.0/1", ["0", "1", "", "1"]),
        ("1.0/1.1/1.10/01", ["1.0", "1.1", "1.10", "01"]),
        ("label/0,0/1,0/-1,0/1,0", ["0", "1", "", "1"]),
        (np.array([0.0, 2.0, -1.0, np.nan]), ["0", "2", "", ""]),
        ("id,label/s1,novel/s2,None", ["novel", "None", "", ""]),
        ("s1\tk__A; p__B, C/s2\tk__A; p__", ["k__A; p__B, C", "k__A; p__", "", ""]),
        ("s1,A;B;C/s2,A;B;D", ["A;B;C", "A;B;D", "", ""]),
        ("s1 k__A;p__B/s2 k__A;p__C", ["k__A;p__B", "k__A;p__C", "", ""]),
        ("id;taxon/s1;A; B/s2;A;C;D", ["A; B", "A;C;D", "", ""]),
        ("id,site/s1,Paris, France/s2,Lima", ["Paris, France", "Lima", "", ""]),
        ("s1 São Paulo/s2 Lima", ["São Paulo", "Lima", "", ""]),
        ("k__A; p__B/k__A; p__C/?/k__A; p__B", ["k__A; p__B", "k__A; p__C", "", "k__A; p__B"]),
        ("taxon/A;B/A;C/A;C/A;B", ["A;B", "A;C", "A;C", "A;B"]),
        ("Paris, France/Lima, Peru/?/Paris, France", ["Paris, France", "Lima, Peru", "", "Paris, France"]),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_labels_come_back_as_meant(table, labels):
    assert read(table).labels == labels


@pytest.mark.parametrize(
    ("ids", "table", "rule"),
    [
        (["007", "010"], "id,label/10,cat/7,bat", "leading zeros"),
        (["7", "10"], "id,label/10.0,cat/7.0,bat", "leading zeros"),
        (["AB1", "AB2"], "AB2.1,cat/AB1.3,bat", "version suffix added"),
        (["Homo sapiens", "Homo erectus"], "Homo erectus,cat/Homo sapiens,bat", "whole header"),
        (["Mus_musculus", "Felis_catus"], "felis catus,cat/Mus musculus,bat", "ignoring case"),
        (["sp|P1|A_BAT", "gi|5|gb|AB2.1|"], "AB2,cat/P1,bat", "part of the id"),
        (["AB1", "AB2"], "id,label/AB2 from a cat,cat/AB1 from a bat,bat", "first word"),
        (["1", "2"], '"","id","label"/"1","2","cat"/"2","1","bat"', "exact id"),
        (["1", "01"], "01,cat/1,bat", "exact id"),
    ],
)
def test_near_forms_of_an_id_match_and_the_rule_is_named(ids, table, rule):
    dataset = read(table, ids)
    assert dataset.labels == ["bat", "cat"]
    assert rule in dataset.matching


def test_records_that_share_an_id_are_labelled_by_a_row_each():
    assert read("id,label/a,bat/b,cat/a,bat", "aab").labels == ["bat", "bat", "cat"]
    assert read("id,label/a,bat/b,cat", "aab").labels == ["bat", "", "cat"]
    with pytest.raises(InputError, match="two labels"):
        read("id,label/a,bat/a,cat", "aab")


def test_an_unusual_heading_does_not_hide_a_missing_row():
    with pytest.raises(AmbiguousInput, match="7 labels for 8 sequences"):
        read("Reservoir/bat/cat/bat/cat/bat/cat/dog", "abcdefgh")


def test_another_version_is_another_sequence():
    assert read("plot.2,cat/s2,bat", ["plot.1", "s2"]).labels == ["", "bat"]


def test_numeric_labels_are_not_taken_for_numeric_ids():
    assert read("Labels/2/1/2/3", "1234").labels == ["2", "1", "2", "3"]
    assert read("2/1/4/3", "1234").labels == ["2", "1", "4", "3"]
    assert read("1,2/2,1/3,2", "1234").labels == ["2", "1", "2", ""]
    assert read("cluster,id/1,2/2,1/3,4/4,9", "1234").labels == ["2", "1", "", "3"]


def test_a_few_numeric_ids_are_found_in_a_large_reference_table():
    table = "".join(f"{7 * number}\tk__A; p__{number % 3}\n" for number in range(5000))
    assert read(table, ["34993", "14", "5"]).labels == ["k__A; p__1", "k__A; p__2", ""]


@pytest.mark.parametrize(
    ("table", "message"),
    [
        ("", "empty"),
        ("id,label", "0 labels"),
        ("Labels/0/1/-1//", "3 labels but .* 4 sequences"),
        ("Reservoir/0/1/-1", "3 labels but .* 4 sequences"),
        ("bat/cat/bat/cat/bat", "5 labels but .* 4 sequences"),
        ("x1,bat/x2,cat/x3,bat/x4,cat", "No id"),
        ("x1;bat/x2;cat/x3;bat/x4;cat", "No id"),
        ("x1 bat/x2 cat/x3 bat/x4 cat", "No id"),
        ("id|label/x1|bat/x2|cat/x3|bat/x4|cat", "No id"),
        ("id,label/1,bat/2,cat/3,bat/4,cat", "No id"),
        ("s1/s2/s3/s4", "ids but no labels"),
        ("bat,cat/s1,s2/s3,s4", "ids in several columns"),
        ('"s1,bat"/"s2,cat"/"s3,bat"/"s4,cat"', "no separate columns"),
        ('id,label/s1,"bat/s2,cat/s3,bat', "Row 2 .* quotation mark"),
        ("id,label,site/s1,bat, fruit,Lima/s2,cat,Lima", "Row 2 .* 4 cells under 3 headings"),
        (">s1/ACGTACGTACGT/>s2/ACGTACGTACGT", "is a sequence file"),
        (b"\xd0\xcf\x11\xe0\xa1\xb1", "old .* Excel"),
    ],
)
def test_a_table_that_does_not_fit_is_refused(table, message):
    with pytest.raises(InputError, match=message) as refusal:
        read(table)
    assert "hosts.csv" in str(refusal.value)


@pytest.mark.parametrize("labels", [["A", "B"], ["clade2", "clade17"], ["type A", "type B"], ["k;p;c", "k;q"]])
def test_a_first_row_that_is_like_the_others_is_a_label(labels):
    assert read("/".join([*labels, "?", "?"])).labels == [*labels, "", ""]


def test_what_pandas_adds_to_a_column_is_neither_label_nor_id():
    hosts = pd.Series(HOSTS)
    assert read(hosts.to_csv(index=False).encode()).labels == HOSTS
    assert read(hosts.rename("host").to_csv().encode(), ["1", "2", "3", "4"]).labels == HOSTS
    with pytest.raises(InputError, match="3 labels"):
        read("0/bat/cat/bat")


def test_an_id_that_fits_two_sequences_is_refused():
    with pytest.raises(InputError, match=r'"AB1" in row 2 .* several sequences'):
        read("id,label/AB1,bat", ["AB1.1", "AB1.2"])


@pytest.mark.parametrize(
    ("table", "option", "answers"),
    [
        ("1/-1/1/-1", "minus_one", {"class": ["1", "-1", "1", "-1"], "unknown": ["1", "", "1", ""]}),
        ("id,host,site/s1,bat,x", "label_column", {"host": ["bat", "", "", ""], "site": ["x", "", "", ""]}),
        ("id,label,label/s1,bat,x", "label_column", {"label": ["bat", "", "", ""], "label_2": ["x", "", "", ""]}),
        ("dog/bat/bat/?//", "first_row", {"heading": None, "label": ["dog", "bat", "bat", ""]}),
        ("Origin/bat/cat/?", "first_row", {"heading": None, "label": ["Origin", "bat", "cat", ""]}),
        ("bat/cat/dog/pig", "first_row", {"heading": None, "label": ["bat", "cat", "dog", "pig"]}),
    ],
)
def test_what_is_ambiguous_is_asked(table, option, answers):
    with pytest.raises(AmbiguousInput) as asked:
        read(table)
    question = pickle.loads(pickle.dumps(asked.value))  # as between a job's processes
    assert (question.option, question.choices) == (option, list(answers))
    assert str(question).endswith(".")
    for answer, labels in answers.items():
        if labels:
            assert read(table, **{option: answer}).labels == labels
        else:
            with pytest.raises(InputError, match="3 labels"):
                read(table, **{option: answer})


def test_a_lone_column_of_another_name_is_named():
    assert 'its column "depth"' in read("id,depth/s1,5/s2,7").matching


def test_na_can_be_a_class():
    assert read("NA/HA/?/NA", unknown_labels="?").labels == ["NA", "HA", "", "NA"]
    assert read("1/-1/1/-1", unknown_labels=[]).labels == ["1", "-1", "1", "-1"]


def test_other_columns_stay_as_text_metadata():
    table = "id,Host,plot/s2,cat,007/s1,bat,NA"
    assert read(table, label_column="host").metadata.to_dict("list") == {"plot": ["NA", "007", "", ""]}
    colours_only = read(table, label_column="none")
    assert (list(colours_only.metadata), colours_only.labels) == (["Host", "plot"], [""] * 4)


def test_the_sheet_with_the_ids_is_read():
    table = workbook(Notes=[["Read me"]], Data=[["id", "label"], [7, 1.0], [10, 2], [11, None]])
    dataset = read(table, ["007", "010", "011"])
    assert dataset.labels == ["1", "2", ""]
    assert 'Only "Data" was read' in " ".join(dataset.notices)


@pytest.mark.parametrize("as_workbook", [False, True])
def test_edited_predictions_read_back_as_labels(as_workbook):
    quote = "" if as_workbook else "'"
    rows = [
        ["id", "description", "given_label", "label", "predicted_label", "confidence", "mine"],
        [f"{quote}@s1", "", "", f"{quote}+ssRNA", "cat", "0.5", "x"],
        ["s2", "", "", "unassigned", "", "", ""],
        ["s3", "", "", "novel", "cat", "0.1", ""],
        ["s4", "", "cat", "'t Zand", "cat", "0.9", ""],
    ]
    table = workbook(predictions=rows) if as_workbook else "/".join(map(",".join, rows))
    dataset = read(table, ["@s1", *IDS[1:]])
    assert dataset.labels == ["+ssRNA", "", "", "'t Zand"]
    assert list(dataset.metadata) == ["mine"]


def test_a_label_column_without_a_file_is_pointed_out():
    assert any('"host" had no effect' in notice for notice in read(None, label_column="host").notices)
    assert not read(None, label_column="none").notices


@pytest.mark.parametrize("word", ["unassigned", "Untested"])
def test_a_class_that_may_mean_unknown_is_pointed_out(word):
    assert any(f'"{word}" was read as a class' in notice for notice in read(f"id,label/s1,bat/s2,{word}").notices)
