"""A small reference, and reads with every awkwardness that a block boundary could mishandle."""

from tests.science.simulate import families, fasta, random_sequences, reverse_complement

TEXTS, TRUTH = families([30, 30, 30])
KNOWN = [row for row in range(90) if row % 30 < 6]
REFERENCE = fasta([TEXTS[row] for row in KNOWN], [f"ref{row}" for row in KNOWN])
TAXONOMY = "id\tlabel\n" + "".join(f"ref{row}\tk__Bacteria;p__{TRUTH[row]}\n" for row in KNOWN)

_pieces = [text[:200] if row % 2 else reverse_complement(text[80:]) for row, text in enumerate(TEXTS)]
_odd = [TEXTS[0], _pieces[1], *random_sequences(2, 200, seed=9), *["NNN"] * 40]
_ids = [f"read{row} lane {row % 2}" for row in range(90)] + ["read0", "read0_2", "", "=Tromsø"] + ["read7"] * 40
READS = fasta(_pieces + _odd, _ids)

SMALL_LIMITS = {"BIOKLUST_MAX_SEQUENCES": "100", "BIOKLUST_BLOCK_RECORDS": "20"}
