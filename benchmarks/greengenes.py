"""All 99,322 sequences of Greengenes 13_8 (McDonald et al. 2012; CC BY-SA 3.0), fetched once from PyPI."""

import os
import subprocess
import sys
import tarfile
import tempfile
from pathlib import Path

import pandas as pd

from benchmarks.public_data import read_fasta

_PACKAGE = "qiime-default-reference-0.1.3"


def greengenes_files() -> tuple[Path, Path]:
    """The sequences and their taxonomy. GREENGENES_DIR says where the download is kept."""
    folder = Path(os.environ.get("GREENGENES_DIR", Path(tempfile.gettempdir()) / "greengenes"))
    if not (folder / _PACKAGE).is_dir():
        download = ["pip", "download", "--no-deps", "--dest", str(folder), "qiime-default-reference==0.1.3"]
        subprocess.run([sys.executable, "-m", *download], check=True)
        with tarfile.open(folder / f"{_PACKAGE}.tar.gz") as archive:
            archive.extractall(folder, filter="data")
    otus = folder / _PACKAGE / "qiime_default_reference" / "gg_13_8_otus"
    return otus / "rep_set" / "97_otus.fasta.gz", otus / "taxonomy" / "97_otu_taxonomy.txt.gz"


def greengenes() -> pd.DataFrame:
    """`sequence` and `lineage` by id."""
    sequences, taxonomy = greengenes_files()
    table = pd.read_table(taxonomy, names=["id", "lineage"], dtype=str, index_col="id")
    return table.assign(sequence=pd.Series(read_fasta(sequences)))
