"""Wording that messages share with pages."""

from collections.abc import Sequence


def listed(names: Sequence[str], *, most: int = 5) -> str:
    """'A, B and C'. Names that hold commas are parted by semicolons."""
    shown = list(names) if len(names) <= most else [*names[:most], f"{len(names) - most:,} more"]
    comma = "; " if any("," in name for name in names[:most]) else ", "
    return " and ".join(filter(None, [comma.join(shown[:-1]), *shown[-1:]]))
