"""Cut the "Seven bacterial species" example from Greengenes 13_8.

pip download --no-deps qiime-default-reference==0.1.3 && tar xzf qiime-default-reference-0.1.3.tar.gz
python scripts/make_seven_species.py qiime-default-reference-0.1.3
"""

import gzip
import random
import sys
from collections import defaultdict
from pathlib import Path

from Bio.SeqIO.FastaIO import SimpleFastaParser

SPECIES = [
    "Prevotella stercorea",
    "Prevotella copri",
    "Prevotella melaninogenica",
    "Flavobacterium succinicans",
    "Propionibacterium acnes",
    "Pseudomonas veronii",
    "Pseudomonas viridiflava",
]
BASES, LABELLED, UNLABELLED = 500, 5, 5
OUT = Path(__file__).resolve().parents[1] / "analyses" / "examples"


def sequences_by_species(otus: Path) -> dict[str, list[tuple[str, str]]]:
    with gzip.open(otus / "taxonomy" / "97_otu_taxonomy.txt.gz", "rt") as lines:
        lineages = dict(line.strip().split("\t") for line in lines)
    found = defaultdict(list)
    with gzip.open(otus / "rep_set" / "97_otus.fasta.gz", "rt") as fasta:
        for name, sequence in SimpleFastaParser(fasta):
            species = " ".join(rank[3:] for rank in lineages[name].split("; ")[-2:])
            if species in SPECIES and set(sequence) <= set("ACGT"):
                found[species].append((name, sequence[:BASES]))
    return found


def main(package: Path) -> None:
    found = sequences_by_species(package / "qiime_default_reference" / "gg_13_8_otus")
    draw = random.Random(0)
    fasta, labels = [], ["id,label,species in Greengenes\n"]
    for species in SPECIES:
        for place, (name, sequence) in enumerate(draw.sample(found[species], LABELLED + UNLABELLED)):
            fasta.append(f">{name}\n{sequence}\n")
            labels.append(f"{name},{species if place < LABELLED else ''},{species}\n")
    (OUT / "seven-species.fasta").write_text("".join(fasta))
    (OUT / "seven-species-labels.csv").write_text("".join(labels))


if __name__ == "__main__":
    main(Path(sys.argv[1]))
