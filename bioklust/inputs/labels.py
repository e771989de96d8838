"""Cells -> labels: which mean unknown, and which spellings are one class."""

import re
import unicodedata
from collections import Counter
from collections.abc import Callable, Collection

from bioklust.inputs.lineages import from_sintax, ranks_of
from bioklust.inputs.numbers import are_quantities
from bioklust.inputs.options import UNKNOWN_LABELS, AmbiguousInput, ReadOptions, how_to_set, split_list
from bioklust.inputs.wording import counted, some

_WHOLE_NUMBER = re.compile(r"([-+]?[0-9]+)(?:[.,]0+)?")
_PERHAPS_UNKNOWN = {
    *("nan", "null", "none", "nd", "n.d.", "n.a.", "-", "--", ".", "missing"),
    *("unlabelled", "unlabeled", "unassigned", "unclassified", "untested"),
}


def fold(label: str) -> str:
    """The same for every spelling of one class."""
    return unicodedata.normalize("NFC", label.strip().replace("\xa0", " ").replace("−", "-")).casefold()


def spelt_like(asked: str, names: Collection[str]) -> list[str]:
    """The name itself or, failing that, its other spellings."""
    return [asked] if asked in names else [name for name in names if fold(name) == fold(asked)]


def unknown_test(options: ReadOptions, also: Collection[str] = ()) -> Callable[[str], bool]:
    words = {"", *map(fold, [*split_list(options.unknown_labels), *also])}
    if options.minus_one != "auto":
        words = words - {"-1"} if options.minus_one == "class" else words | {"-1"}
    if "n/a" in words:
        words.add("#n/a")  # Excel's look-up that found nothing

    def is_unknown(cell: str) -> bool:
        number = _WHOLE_NUMBER.fullmatch(folded := fold(cell))
        return folded in words or bool(number and number[1] in words)

    return is_unknown


def clean_labels(
    cells: list[str], options: ReadOptions, name: str, also_unknown: Collection[str] = ()
) -> tuple[list[str], list[str]]:
    """The label of each cell, empty where it is unknown, and notices of what was done."""
    is_unknown, cells = unknown_test(options, also_unknown), from_sintax(cells)
    seen = Counter(cells)
    if options.minus_one == "auto" and are_quantities({cell: seen[cell] for cell in seen if not is_unknown(cell)}):
        options = options.model_copy(update={"minus_one": "class"})  # among measured values, -1 is one more
        is_unknown = unknown_test(options, also_unknown)
    unknown = {cell: number for cell, number in seen.most_common() if is_unknown(cell)}
    known = [cell for cell, _ in seen.most_common() if cell not in unknown]
    notices = []
    if unknown:
        tally = ", ".join(f'{number:,} "{cell}"' if cell else f"{number:,} empty" for cell, number in unknown.items())
        advice = f" If one is a real class, change {how_to_set('unknown_labels', '...')}." if any(unknown) else ""
        notices.append(f"Read {counted(sum(unknown.values()), 'label')} as unknown: {tally}.{advice}")
    if options.minus_one == "auto" and split_list(options.unknown_labels) == split_list(UNKNOWN_LABELS):
        _ask_about_minus_one(seen, name)

    # Spreadsheets and pandas write 1.0 for 1. Beside 1.1 or 2.3, though, 1.0 is a name.
    whole = all(map(_WHOLE_NUMBER.fullmatch, known))
    spellings = {cell: re.sub(r"[.,]0+$", "", cell) if whole else cell for cell in known}
    classes: dict[str, str] = {}
    labels = {cell: classes.setdefault(";".join(ranks_of(fold(text))), text) for cell, text in spellings.items()}
    if respelt := [f'"{cell}" as "{label}"' for cell, label in labels.items() if cell != label]:
        notices.append(
            f"Labels that differ only in case, outer spaces or a closing .0 are one class. Read {some(respelt)}."
        )
    if doubtful := [label for key, label in classes.items() if key in _PERHAPS_UNKNOWN]:
        notices.append(
            f'"{some(doubtful)}" was read as a class. If it means unknown, add it to '
            f"{how_to_set('unknown_labels', '...')}."
        )
    return [labels.get(cell, "") for cell in cells], notices


def _ask_about_minus_one(cells: Collection[str], name: str) -> None:
    numbers = [_WHOLE_NUMBER.fullmatch(fold(cell)) for cell in cells if cell]
    if {number[1].lstrip("+") if number else None for number in numbers} == {"-1", "1"}:
        raise AmbiguousInput(
            f"The labels in {name} are only -1 and 1. They may be two classes, or -1 may mean unknown. "
            f"Say which with {how_to_set('minus_one', 'class')}, or set it to unknown.",
            "minus_one",
            ["class", "unknown"],
        )
