"""Size limits. Each is a setting: `max_sequences` is read from BIOKLUST_MAX_SEQUENCES, and so on."""

import os
from dataclasses import dataclass, fields


@dataclass(frozen=True)
class Limits:
    max_text_bytes: int = 2_000_000_000
    max_sequences: int = 500_000
    max_queries: int = 10_000_000
    streamed_record_bytes: int = 4_000  # of text that each of those queries may take outside max_text_bytes
    block_records: int = 100_000  # of those queries, how many are held at once
    max_table_cells: int = 50_000_000
    max_k_nucleotide: int = 31
    max_k_protein: int = 12
    max_matrix_rows: int = 20_000


def limits() -> Limits:
    """The limits in force."""
    names = {field.name: f"BIOKLUST_{field.name.upper()}" for field in fields(Limits)}
    return Limits(**{name: int(os.environ[variable]) for name, variable in names.items() if variable in os.environ})
