import pytest

from analyses.dashboard.record_details import marker_positions
from bioklust.inputs.dataset import Sequences


@pytest.mark.parametrize(
    ("letters", "alphabet", "marker", "expected"),
    [
        ("AAAACUUU", "nucleotide", "AAA", ([1, 2], [6])),
        ("TACGT", "nucleotide", "ACGT", ([2], [])),
        ("AA|A", "nucleotide", "AAA", ([], [])),
        ("AAATTT", "protein", "AAA", ([1], [])),
    ],
)
def test_markers_are_found_overlapping_and_on_each_strand_once(letters, alphabet, marker, expected):
    assert marker_positions(Sequences.of([letters], alphabet), 0, marker) == expected
