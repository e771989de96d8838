import gzip
import io

import numpy as np
import openpyxl
import pandas as pd
import pytest

from bioklust import InputError, ParameterError
from bioklust.inputs import AmbiguousInput, Input, ReadOptions, preview, read_dataset, read_like

CLEAN = "id,label,pH,mass,site\n001,a,5.25,1200.5,north\n002,b,-0.5,3,south\n003,,7,,north\n004,a,6.5,8,south\n"
VALUES = [[5.25, 1200.5], [-0.5, 3], [7, np.nan], [6.5, 8]]
SEMICOLONS = CLEAN.replace(",", ";").replace(".", ",")


def read(content, labels=None, **options):
    file = Input("soil.csv", content.encode() if isinstance(content, str) else content)
    return read_dataset(file, labels, ReadOptions(**options))


def workbook(rows, merged=()):
    book, file = openpyxl.Workbook(), io.BytesIO()
    for row in rows:
        book.active.append(row)
    for cells in merged:
        book.active.merge_cells(cells)
    book.save(file)
    return file.getvalue()


SAVED = {
    "clean": CLEAN,
    "tabs": CLEAN.replace(",", "\t"),
    "decimal commas": SEMICOLONS,
    "decimal commas and tabs": SEMICOLONS.replace(";", "\t"),
    "grouped thousands": CLEAN.replace("1200.5", '"1,200.5"'),
    "thousands grouped by points": SEMICOLONS.replace("1200,5", "1.200,5"),
    "quoted decimal commas": "\n".join('"' + line.replace(";", '","') + '"' for line in SEMICOLONS.splitlines()),
    "Excel's Unicode text": CLEAN.replace(",", "\t").replace("\n", "\r\n").encode("utf-16"),
    "title and blank rows": "Soil survey,,,,\n,,,,\n" + CLEAN + ",,,,\n",
    "NA and a typeset minus": CLEAN.replace("7,,", "7,NA,").replace("-", "−"),
    "no heading over the row names": CLEAN.removeprefix("id,"),
    "units and totals": CLEAN.replace("site\n", "site\n,,,(g),\n") + "Total,,18.25,1211.5,\n",
    "dashes among the units": CLEAN.replace("site\n", "site\n-,-,-,g,-\n"),
    "pasted from Markdown": f"```csv\n{CLEAN}```\n",
    "gzip": gzip.compress(CLEAN.encode()),
    "xlsx": workbook([line.split(",") for line in CLEAN.splitlines()]),
}


@pytest.mark.parametrize("way", SAVED)
def test_a_table_reads_the_same_however_it_was_saved(way):
    dataset = read(SAVED[way])
    assert (dataset.ids, dataset.labels) == (["001", "002", "003", "004"], ["a", "b", "", "a"])
    assert dataset.records.names == ["pH", "mass"] and list(dataset.metadata) == ["site"]
    np.testing.assert_array_equal(dataset.records.values, VALUES)


def test_samples_can_be_in_columns_beside_a_column_of_notes():
    dataset = read("#OTU ID,s1,s2,taxonomy\nlabel,a,b,\notu1,1,2,x\notu2,3,4,y\n", samples_in="columns")
    assert (dataset.ids, dataset.labels, dataset.records.values.tolist()) == (
        ["s1", "s2"],
        ["a", "b"],
        [[1, 3], [2, 4]],
    )


def test_a_very_wide_table_finds_its_separator():
    table = pd.DataFrame(np.random.default_rng(0).normal(size=(4, 6000))).add_prefix("g")
    np.testing.assert_allclose(read(table.to_csv(sep=";", decimal=",")).records.values, table)


@pytest.mark.parametrize("word", ["<0.01", "inf", "1_0", "n.d."])
def test_a_stray_word_is_named_by_row_and_column(word):
    with pytest.raises(InputError, match=f'"{word}" in row 4, column "pH" of soil.csv'):
        read(CLEAN.replace(",7,", f",{word},"))


def test_commas_that_may_group_thousands_are_asked_about():
    text = "id\ta\nx\t1,200\ny\t3\n"
    with pytest.raises(AmbiguousInput):
        read(text)
    assert [read(text, decimal_mark=mark).records.values[0, 0] for mark in ("comma", "point")] == [1.2, 1200]


def test_roles_can_be_changed():
    assert read(CLEAN).roles == {"id": "id", "label": "label", "pH": "feature", "mass": "feature", "site": "metadata"}
    changed = read(CLEAN, label_column="ph", feature_columns="auto, site", metadata_columns="ma*")
    assert list(changed.roles.values()) == ["id", "metadata", "label", "metadata", "feature"]
    assert changed.records.levels == [["north", "south"]]
    with pytest.raises(InputError, match='Did you mean "mass"'):
        read(CLEAN, feature_columns="mas")


def test_numbered_rows_ids_and_labels_are_never_features_unasked():
    text = ",patient_id,label,target,x\n0,17,0,0,1.5\n1,12,1,1,2.5\n2,15,1,1,3.5\n"
    assert read(text).ids == ["17", "12", "15"]
    assert read(text, label_column="none").records.names == read(text, {"17": "a"}).records.names == ["x"]


def numbered(heading, numbers, **more):
    rng, size = np.random.default_rng(0), len(numbers)
    labels = np.repeat(["a", "b"], size // 2)
    return pd.DataFrame({heading: numbers, **more, "label": labels, "u": rng.random(size), "v": rng.random(size)})


SPARSE = [4821, 1377, 9054, 2260, 7713, 3942, 8608, 5195]


@pytest.mark.parametrize(
    ("heading", "numbers"),
    [
        ("Maus", [101, 102, 103, 104]),
        ("Maus", [101, 102, 104, 105, 201, 202, 203, 207]),
        ("Maus", [105, 101, 103, 102, 104, 110, 108, 106, 109, 107]),
        ("Maus", [11, 12, 13, 27, 40, 41, 58, 90]),
        ("Maus", ["007", "120", "045", "300"]),
        ("Maus", ["101", "102", "102b", "103", "104", "105"]),
        ("Tube no.", SPARSE),
    ],
)
def test_sample_numbers_are_ids_under_any_heading(heading, numbers):
    dataset = read(numbered(heading, numbers).to_csv(index=False))
    assert dataset.records.names == ["u", "v"] and dataset.ids == list(map(str, numbers))
    assert any(f'"{heading}" looks like sample numbers' in notice for notice in dataset.notices)


@pytest.mark.parametrize(
    "table",
    [
        numbered("Maus", range(101, 111), name=list("abcdefghij")),
        numbered("name", list("abcdefghij")).assign(Maus=range(101, 111)),
        numbered("Maus", np.arange(101, 111).repeat(3)),
        numbered("Maus", [*range(1, 13), *range(1, 7)]),
        numbered("Maus", range(101, 111)).iloc[:, [1, 0, 2, 3]],
    ],
    ids=["before names", "last", "replicates", "starting again", "after the labels"],
)
def test_sample_numbers_are_no_feature_elsewhere_or_repeated(table):
    dataset = read_dataset(table)
    assert dataset.records.names == ["u", "v"] and "Maus" in dataset.metadata
    assert "Maus" in read_dataset(table, None, ReadOptions(feature_columns="auto,Maus")).records.names


def test_sample_numbers_match_a_label_file_and_name_new_rows():
    table = numbered("Maus", range(101, 105)).drop(columns="label")
    dataset = read_dataset(table, "Maus,label\n104,b\n101,a\n")
    assert dataset.labels == ["a", "", "", "b"]
    assert read_like(dataset.records, table).ids == dataset.ids


@pytest.mark.parametrize(
    ("heading", "numbers"),
    [("Year", range(2001, 2011)), ("dose_mg", [1, 2, 5, 10]), ("petals", [5, 3, 5, 8, 4, 6, 7, 5]), ("CFU", SPARSE)],
)
def test_a_first_column_of_whole_measurements_is_a_feature(heading, numbers):
    dataset = read_dataset(numbered(heading, numbers))
    assert dataset.records.names == [heading, "u", "v"]
    assert any("taken for a measurement" in notice for notice in dataset.notices) == (heading == "CFU")


def test_doubtful_numbers_that_give_the_classes_away_are_asked_about():
    table = numbered("Maus", [1377, 1054, 1821, 1260, 2713, 2195, 2942, 2608])
    with pytest.raises(AmbiguousInput, match="tells the classes apart") as question:
        read_dataset(table)
    answers = [read_dataset(table, None, ReadOptions(id_column=choice)) for choice in question.value.choices]
    assert [each.records.names for each in answers] == [["u", "v"], ["Maus", "u", "v"]]


@pytest.mark.parametrize(("first", "role"), [(45362, "metadata"), (20240311, "metadata"), (120, "feature")])
def test_dates_saved_as_numbers_are_no_feature(first, role):
    assert read(f"id,x,flowering date\na,1.5,{first}\nb,2.5,{first + 9}\n").roles["flowering date"] == role


def test_dates_are_left_out_with_a_notice_but_counts_on_a_day_stay():
    dataset = read("id,Day 3,energy (kJ/day),date\na,22000,31234.5,45362\nb,55000,40000,45370\n")
    assert dataset.records.names == ["Day 3", "energy (kJ/day)"]
    assert any('"date" looks like dates' in notice for notice in dataset.notices)


@pytest.mark.parametrize(
    ("heading", "values"),
    [
        ("NaCl_mM", range(0, 200, 25)),
        ("elevation", [12, 140, 395, 610, 1200, 1850, 2100, 2900]),
        ("BodyMass", range(20, 28)),
        ("No. of seeds", [31, 7, 112, 58, 90, 14, 73, 45]),
        ("plant biomass (g)", [31, 7, 112, 58, 90, 14, 73, 45]),
    ],
)
def test_a_designed_or_sorted_measurement_in_the_first_column_stays_a_feature(heading, values):
    table = pd.DataFrame({heading: list(values), "u": np.arange(8) / 7, "label": list("abababab")})
    assert read_dataset(table).records.names == [heading, "u"]


@pytest.mark.parametrize(
    ("heading", "first"),
    [
        ("No. of sample", 1),
        ("Order of collection", 1),
        ("Animal(s)", 1),
        ("Sampling day", 45362),
        ("collection_day", 20240311),
        ("Day of harvest", 45362),
        ("SamplingDate", 45362),
    ],
)
def test_numbers_and_dates_that_run_by_class_are_left_out_under_any_such_heading(heading, first):
    table = pd.DataFrame({"id": list("stuvwxyz"), heading: first + np.arange(8), "u": np.arange(8) / 7})
    dataset = read_dataset(table.assign(label=list("aaaabbbb")))
    assert dataset.records.names == ["u"] and any(f'"{heading}" looks like' in each for each in dataset.notices)


def test_an_unlabelled_first_row_of_genotypes_is_not_taken_for_units():
    assert read("label,s1,s2,s3\n,AA,CC,GG\n" + "a,AG,CT,GT\nb,AA,CC,GG\n" * 2).labels == ["", *"abab"]


def test_a_column_named_like_the_label_files_is_no_feature():
    assert read(CLEAN, "id,pH\n001,5.25\n002,6\n").records.names == ["mass"]


def test_tables_are_joined_by_their_headings():
    files = [Input("known.csv", CLEAN.encode()), Input("new.csv", b"id,mass,pH\n005,2,1\n")]
    dataset = read_dataset(files)
    assert dataset.labels[-1] == "" and dataset.records.values[-1].tolist() == [1, 2]
    with pytest.raises(InputError, match=r"new\.csv lacks the columns mass"):
        read_dataset([files[0], Input("new.csv", b"id,pH\n005,1\n")])


def test_minus_one_is_a_number_among_measured_values():
    dataset = read(pd.DataFrame({"label": [-1, 0.5, 1.5, 2.25, 3, 4.1, -2], "x": range(7)}).to_csv(index=False))
    assert dataset.labels[0] == "-1.0" and preview(dataset).has_quantities


def test_scaling_suits_the_values():
    rng = np.random.default_rng(0)
    tables = {
        "none": rng.integers(3, size=(50, 20)),
        "root": rng.dirichlet(np.full(20, 0.5), 50),
        "log": rng.lognormal(4, 1.5, (50, 20)).round(),
        "standard": rng.normal(size=(50, 20)),
    }
    assert [read_dataset(pd.DataFrame(each).add_prefix("g")).records.scaling for each in tables.values()] == list(
        tables
    )
    with pytest.raises(ParameterError, match="negative ones in pH"):
        read(CLEAN, scaling="log")


def test_new_rows_get_the_stored_columns_and_levels():
    stored = read(CLEAN, feature_columns="auto, site").records
    new = read_like(stored, "name,site,extra,mass,PH\nq1,South,1,2,3\nq2,east,1,4,5\n")
    np.testing.assert_array_equal(new.records.values, [[3, 2, 1], [5, 4, np.nan]])
    assert any("east" in notice for notice in new.notices)
    with pytest.raises(InputError, match='no column named "mass"'):
        read_like(stored, "id,pH,site\nq,1,north\n")
    with pytest.raises(InputError, match="made from a table"):
        read_like(stored, ">q\nACGT\n")


def test_a_merged_cell_labels_all_its_rows():
    labels = workbook([["id", "label"], ["a", "bat"], ["b"], ["c"], ["d", "cat"], ["e"]], ["B2:B4"])
    assert read_dataset(dict.fromkeys("abcde", "ACGT"), labels).labels == ["bat", "bat", "bat", "cat", ""]


def test_a_formula_saved_without_its_value_is_refused():
    with pytest.raises(InputError, match=r"Cell B3 .* formula"):
        read_dataset(dict.fromkeys("ab", "ACGT"), workbook([["id", "label"], ["a", "bat"], ["b", "=B2"]]))


@pytest.mark.parametrize(
    ("labels", "measured"),
    [
        (np.arange(20, 80).repeat(8), True),
        (np.arange(30) ** 2, True),
        (np.arange(40).repeat(2), False),
        ((np.arange(30) ** 2 + 9606).repeat(2), False),
        (["1.1", "2.3", "2.3", "2.2", "7.1"], False),
    ],
)
def test_measured_values_are_told_from_numbered_classes(labels, measured):
    assert preview(read_dataset(pd.DataFrame({"label": labels, "x": 1.5}))).has_quantities == measured
