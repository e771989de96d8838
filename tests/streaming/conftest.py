import pytest

from tests.streaming.reads import READS, REFERENCE, SMALL_LIMITS, TAXONOMY
from tests.web.conftest import guest, site  # noqa: F401 (fixtures)


@pytest.fixture(scope="session")
def inputs(tmp_path_factory):
    folder = tmp_path_factory.mktemp("streaming")
    for name, text in {"reference.fasta": REFERENCE, "reads.fasta": READS, "taxonomy.tsv": TAXONOMY}.items():
        (folder / name).write_text(text, "utf-8")
    return folder


@pytest.fixture(scope="session")
def held(inputs):
    """The bundle of the same files, analysed in memory: what streaming must reproduce."""
    import bioklust

    files = [inputs / "reference.fasta", inputs / "reads.fasta"]
    bioklust.analyze(files, inputs / "taxonomy.tsv", "naive-bayes").save(inputs / "held")
    return inputs / "held"


@pytest.fixture
def small_limits(held, monkeypatch):
    for name, value in SMALL_LIMITS.items():
        monkeypatch.setenv(name, value)
