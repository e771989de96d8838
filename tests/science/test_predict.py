import subprocess
import sys

import numpy as np
import pandas as pd
import pytest

import bioklust
from bioklust.cli import main
from bioklust.methods import METHODS
from bioklust.ordination import MAPS
from tests.science.simulate import PROTEIN, families, fasta, first_of_each, reverse_complement

TEXTS, TRUTH = families([22, 22])
OLD, NEW = np.arange(44) % 22 < 17, np.arange(44) % 22 >= 17
OLD_TEXTS, NEW_TEXTS = np.array(TEXTS)[OLD].tolist(), np.array(TEXTS)[NEW].tolist()
ON_SEQUENCES = [name for name, method in METHODS.items() if "sequences" in method.takes]


@pytest.mark.parametrize("method", ON_SEQUENCES)
def test_every_method_labels_new_sequences_as_it_did_its_own_unlabelled_ones(method):
    numeric = METHODS[method].needs == "numbers"
    labels = first_of_each(TRUTH[OLD], 12)
    given = [label and str(10 * (label == "B") + row / 100) for row, label in enumerate(labels)] if numeric else labels
    result = bioklust.analyze(OLD_TEXTS, given, method)
    calls = bioklust.predict(result, [*map(reverse_complement, NEW_TEXTS), *OLD_TEXTS[12:17]]).predictions
    found = np.where(calls.label[:10].astype(float) > 5, "B", "A") if numeric else calls.predicted_label[:10]
    assert list(found) == TRUTH[NEW].tolist()
    again, before = calls.label[10:].tolist(), result.predictions.label[12:17].tolist()
    assert list(map(float, again)) == pytest.approx(list(map(float, before)), rel=1e-4) if numeric else again == before
    np.testing.assert_allclose(calls.confidence[10:], result.predictions.confidence[12:17], atol=2e-3)
    assert set(calls.nearest_earlier_record[:5]) <= set(result.predictions.id[:17])


@pytest.mark.parametrize(
    "method", [name for name, method in METHODS.items() if "table" in method.takes and name != "snvmix"]
)
def test_every_method_labels_new_rows_whatever_the_order_of_their_columns(method):
    rng, high = np.random.default_rng(0), np.arange(60) % 2
    table = pd.DataFrame(rng.normal(size=(60, 3)) * 0.5 + 6 * high[:, None] * [1, -1, 1], columns=["a", "b", "c"])
    table.insert(0, "id", [f"s{row}" for row in range(60)])
    numeric = METHODS[method].needs == "numbers"
    truth = np.where(high, "high", "low")
    result = bioklust.analyze(table[:50], (10 * high + rng.random(60) if numeric else truth)[:50].tolist(), method)
    calls = bioklust.predict(result, table.iloc[50:, [0, 3, 1, 2]]).predictions
    assert (
        list(np.where(calls.label.astype(float) > 5, "high", "low") if numeric else calls.predicted_label)
        == truth[50:].tolist()
    )


@pytest.mark.parametrize("classes", ["", "A"])
def test_groups_and_rankings_carry_over(classes):
    result = bioklust.analyze(OLD_TEXTS, first_of_each(TRUTH[OLD], 5, classes) if classes else None)
    applied = bioklust.predict(result, fasta([*NEW_TEXTS, "NNN"]))
    assert applied.predictions.label.tolist() == [*np.repeat(result.predictions.label[[8, 30]], 5), "unassigned"]
    assert any("nearest neighbours" in notice for notice in applied.run.notices)


@pytest.mark.parametrize("name", MAPS)
def test_new_records_land_among_their_relatives_on_the_saved_map(name):
    result = bioklust.analyze(OLD_TEXTS, first_of_each(TRUTH[OLD], 12), map=name)
    placed, earlier = bioklust.predict(result, NEW_TEXTS).maps[name], result.maps[name].coordinates
    np.testing.assert_array_equal(placed.backdrop, earlier)
    nearest = np.linalg.norm(placed.coordinates[:, None, :2] - earlier[:, :2], axis=2).argmin(axis=1)
    assert TRUTH[OLD][nearest].tolist() == TRUTH[NEW].tolist()


def test_the_command_writes_a_bundle_whose_own_command_repeats_it(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    bioklust.analyze(OLD_TEXTS, first_of_each(TRUTH[OLD], 5)).save("old.zip")
    (tmp_path / "new.fasta").write_text(fasta(NEW_TEXTS))
    assert main(["predict", "old.zip", "new.fasta", "--out", "out"]) == 0
    assert bioklust.load("out").predictions.label.tolist() == TRUTH[NEW].tolist()
    [command] = [
        line for line in (tmp_path / "out/methods.txt").read_text().splitlines() if line.startswith("bioklust predict")
    ]
    subprocess.run([sys.executable, "-c", "from bioklust.cli import main; main()", *command.split()[1:]], check=True)
    assert (tmp_path / "repeat/predictions.csv").read_bytes() == (tmp_path / "out/predictions.csv").read_bytes()


@pytest.mark.parametrize(
    ("bundle", "new", "out", "message"),
    [
        ("light.zip", "new.fasta", "out", "full download"),
        ("old.zip", "protein.fasta", "out", "new ones are protein"),
        ("old.zip", "new.fasta", "old.zip", "would replace"),
        ("new.fasta", "new.fasta", "out", "not a BioKlust bundle"),
    ],
)
def test_what_cannot_be_applied_is_refused(tmp_path, monkeypatch, capsys, bundle, new, out, message):
    monkeypatch.chdir(tmp_path)
    if bundle.endswith(".zip"):
        bioklust.analyze(OLD_TEXTS).save(bundle, light=bundle == "light.zip")
    (tmp_path / "new.fasta").write_text(fasta(NEW_TEXTS))
    (tmp_path / "protein.fasta").write_text(fasta(families([2], letters=PROTEIN)[0]))
    assert main(["predict", bundle, new, "--out", out]) == 2
    assert message in capsys.readouterr().err
