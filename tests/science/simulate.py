"""Small sets of sequences whose true groups are known."""

import numpy as np

DNA, PROTEIN = "ACGT", "ACDEFGHIKLMNPQRSTVWY"


def random_sequences(count, length=300, seed=0, letters=DNA, shares=None):
    rng = np.random.default_rng(seed)
    return ["".join(rng.choice(list(letters), length, p=shares)) for _ in range(count)]


def mutated(sequence, rate, rng, letters=DNA):
    residues = np.array(list(sequence))
    changed = rng.random(len(residues)) < rate
    residues[changed] = rng.choice(list(letters), changed.sum())
    return "".join(residues)


def families(sizes, length=300, rate=0.08, seed=0, letters=DNA):
    """Sequences, and the family (A, B, ...) of each."""
    rng = np.random.default_rng(seed + 1000)
    ancestors = random_sequences(len(sizes), length, seed, letters)
    sequences = [
        mutated(ancestors[family], rate, rng, letters) for family, size in enumerate(sizes) for _ in range(size)
    ]
    return sequences, np.repeat([chr(65 + family) for family in range(len(sizes))], sizes)


def first_of_each(truth, count, classes=None):
    """Labels for the first few of each class."""
    return [
        str(label) if (truth[:row] == label).sum() < count and label in (classes or truth) else ""
        for row, label in enumerate(truth)
    ]


def reverse_complement(sequence):
    return sequence[::-1].translate(str.maketrans("ACGT", "TGCA"))


def fasta(sequences, ids=None):
    return "".join(f">{name}\n{text}\n" for name, text in zip(ids or range(len(sequences)), sequences, strict=True))


def panel(result, name):
    return next((each.table for each in result.panels if each.name == name), None)
