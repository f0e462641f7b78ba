"""Code lists as users bring them: typed a system to a line, or as a table of codes."""

from pathlib import Path

from impactibility.analytics.errors import InputError
from impactibility.records.codes import CodeList
from impactibility.records.documents import MAX_CHARACTERS, validated
from impactibility.records.files import open_table
from impactibility.records.headers import match_name

MOST_CODES = 50_000


def as_text(codes: CodeList) -> str:
    return "\n\n".join(f"{system}: {patterns}" for system, patterns in codes.codes.items())


def from_text(text: str, label: str) -> CodeList:
    """Each system's name and a colon, then its codes, which may run over several lines."""
    codes: dict[str, list[str]] = {}
    current: list[str] | None = None
    if len(text) > MAX_CHARACTERS:
        raise InputError(f"The codes are longer than the limit of {MAX_CHARACTERS:,} characters.")
    for number, line in enumerate(text.splitlines(), 1):
        system, colon, patterns = line.rpartition(":")
        current = codes.setdefault(system.strip(), []) if colon else current
        if current is not None:
            current.append(patterns)
        elif patterns.strip():
            raise InputError(f"Start line {number} with the code system, like 'ICD10: I50 I11.0'.")
    joined = {system: " ".join(lines) for system, lines in codes.items()}
    return validated({"label": label, "source": "Your own", "codes": joined}, CodeList, "The list")


def from_table(path: Path) -> str:
    """The text for a file of `system` and `code`, and perhaps `match` (exact or prefix)."""
    file = open_table(path)
    match = match_name("match", file.columns)
    rows = file.frame(["system", "code", *filter(None, [match])], rows=MOST_CODES + 1)
    if len(rows) > MOST_CODES:
        raise InputError(f"'{file.name}' has more than {MOST_CODES:,} codes, which is the limit.")
    system, code = (rows.iloc[:, place] for place in (0, 1))
    if code.dtype.kind != "O":
        raise InputError(
            f"The codes in '{file.name}' are stored as numbers, which loses their zeros. Save "
            "them as text."
        )
    if (nameless := system.isna() & code.notna()).any():
        raise InputError(f"Data row {nameless.argmax() + 1} of '{file.name}' has no system.")
    code = code.astype("str").str.replace(" ", "")
    if match:
        code = code.mask(rows[match].astype("str").str.lower() == "exact", "=" + code)
    listed = code.dropna().groupby(system.astype("str"), sort=False).agg(" ".join)
    return "\n\n".join(f"{name}: {patterns}" for name, patterns in listed.items())
