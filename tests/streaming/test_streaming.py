import gc
import io
import zipfile
from collections import Counter

import pandas as pd
import pytest

import bioklust
from bioklust.apply import NEAREST_COLUMNS
from bioklust.bundle.tables import csv_bytes
from bioklust.cli import main
from tests.science.simulate import PROTEIN, fasta, panel, random_sequences
from tests.streaming.reads import KNOWN, READS, REFERENCE, TAXONOMY, TEXTS, TRUTH


def every_row(result):
    return pd.concat(result.all_predictions(), ignore_index=True)


def as_text(table):
    return pd.read_csv(io.BytesIO(csv_bytes(table)), dtype=str, keep_default_na=False)


def groups(bundle):
    index = pd.read_csv(bundle / "tables/group-files.csv")
    return {row.group: (row.records, (bundle / row.file).read_bytes()) for row in index.itertuples()}


def test_a_run_past_the_limit_writes_what_a_run_in_memory_does(inputs, held, small_limits, tmp_path, monkeypatch):
    monkeypatch.chdir(inputs)
    command = "run reference.fasta reads.fasta --labels taxonomy.tsv --method naive-bayes --out"
    assert main([*command.split(), str(tmp_path / "out")]) == 0
    result = bioklust.load(tmp_path / "out")
    result.save(tmp_path / "again")
    for bundle in (tmp_path / "out", tmp_path / "again"):
        for name in ("predictions.csv", "tables/taxonomy.tsv"):
            assert (bundle / name).read_bytes() == (held / name).read_bytes()
        assert groups(bundle) == groups(held)
        assert not (bundle / "predictions.xlsx").exists()

    whole = bioklust.load(held)
    counts = Counter(whole.predictions.label[18:])
    assert dict(panel(result, "groups")[["group", "records"]].to_numpy()) == counts
    assert dict(panel(result, "taxa").to_numpy()) == dict(panel(whole, "taxa").to_numpy())
    assert result.run.headline.startswith("134 new sequences")
    assert f"{counts['unassigned']} of them unassigned" in result.run.headline
    assert [source.records for source in result.run.inputs] == [18, 134, 18]
    assert len(result.predictions) == len(result.maps["pca"].coordinates) == 18 + 20
    assert "sample of 20" in result.run.notices[0]
    shown = whole.predictions.set_index("id").loc[result.predictions.id]
    assert shown.label.tolist() == result.predictions.label.tolist()


def test_the_reference_may_come_anywhere_and_hold_its_own_lineages(monkeypatch):
    reference = fasta([TEXTS[row] for row in KNOWN], [f"ref{row} k__Bacteria;p__{TRUTH[row]}" for row in KNOWN])
    files = [READS, reference, READS]
    whole = bioklust.analyze(files, method="naive-bayes")
    monkeypatch.setenv("BIOKLUST_MAX_SEQUENCES", "100")
    streamed = bioklust.analyze(files, method="naive-bayes")
    assert streamed.run.streamed == 286
    pd.testing.assert_frame_equal(as_text(every_row(streamed)), as_text(whole.predictions))


@pytest.mark.parametrize(("method", "classes"), [("auto", "ABC"), ("naive-bayes", "A")])
def test_streamed_predictions_keep_their_answers_and_ranks(method, classes, monkeypatch):
    labels = {f"ref{row}": TRUTH[row] for row in KNOWN if TRUTH[row] in classes}
    fit = bioklust.analyze(REFERENCE, labels, method)
    whole = bioklust.predict(fit, READS).predictions.drop(columns=list(NEAREST_COLUMNS))
    monkeypatch.setenv("BIOKLUST_BLOCK_RECORDS", "20")
    streamed = bioklust.predict(fit, READS, most_held=20)
    assert len(streamed.predictions) == 20 and ("rank" in whole) == (classes == "A")
    pd.testing.assert_frame_equal(every_row(streamed).astype(whole.dtypes), whole, atol=2e-4)

    folder = streamed.whole
    del streamed
    gc.collect()
    assert not folder.exists()


def test_the_predict_command_streams_more_than_a_block(inputs, held, small_limits, tmp_path):
    assert main(["predict", str(held), str(inputs / "reads.fasta"), "--out", str(tmp_path / "out.zip")]) == 0
    result = bioklust.load(tmp_path / "out.zip")
    assert result.run.streamed == 134
    assert every_row(result).label.tolist() == bioklust.load(held).predictions.label[18:].tolist()


def test_strings_are_streamed_too(held, small_limits):
    rows = every_row(bioklust.predict(held, TEXTS * 2))
    assert rows.id.tolist() == [f"record_{number}" for number in range(1, 181)]
    assert rows.label.str[-1].tolist() == TRUTH.tolist() * 2


@pytest.mark.parametrize("zipped", [False, True])
def test_streamed_reads_may_hold_more_text_than_a_dataset(held, small_limits, monkeypatch, zipped):
    monkeypatch.setenv("BIOKLUST_MAX_TEXT_BYTES", str(len(READS) - 1))
    monkeypatch.setattr("bioklust.inputs.files.BLOCK", 1000)
    monkeypatch.setattr("bioklust.inputs.records.HEAD", 1000)
    with zipfile.ZipFile(packed := io.BytesIO(), "w") as archive:
        archive.writestr("reads.fasta", READS)
    reads = packed.getvalue() if zipped else READS
    assert bioklust.analyze([REFERENCE, reads], TAXONOMY, "naive-bayes").run.streamed == 152
    assert bioklust.predict(held, reads).run.streamed == 134
    with pytest.raises(bioklust.InputError, match="BIOKLUST_MAX_TEXT_BYTES"):
        bioklust.predict(held, READS + "\n>genome\n" + "ACGT" * len(READS))


@pytest.mark.parametrize(
    ("files", "labels", "method", "message"),
    [
        ([REFERENCE, READS], TAXONOMY, "auto", "Only naive-bayes takes more"),
        ([REFERENCE + READS], TAXONOMY, "naive-bayes", "other files than their reference"),
        ([REFERENCE, READS], None, "naive-bayes", "give a reference within the limit"),
        ([REFERENCE, READS], TAXONOMY + "read70\tk__Other\n", "naive-bayes", "labelled records among its queries"),
        ([REFERENCE, READS * 3], TAXONOMY, "naive-bayes", "BIOKLUST_MAX_QUERIES"),
        ([REFERENCE, READS + "\n>last\nAC%GT\n"], TAXONOMY, "naive-bayes", "no base or amino acid"),
        ([REFERENCE, READS + fasta(random_sequences(1, letters=PROTEIN))], TAXONOMY, "naive-bayes", "mixes 1 protein"),
    ],
    ids=["method", "one file", "no labels", "late label", "too many", "damaged", "protein"],
)
def test_what_cannot_be_streamed_is_refused(small_limits, monkeypatch, files, labels, method, message):
    monkeypatch.setenv("BIOKLUST_MAX_QUERIES", "300")
    with pytest.raises(bioklust.InputError, match=message):
        bioklust.analyze(files, labels, method)
