"""Errors whose message is written for the user, and shown as it is."""

from collections.abc import Iterable
from difflib import get_close_matches


class InputError(ValueError):
    """Something the user can mend. The message says where the fault is and how."""


class NotEstimable(InputError):
    """A statistic that these data cannot support. The message gives the reason."""


def no_such_column(name: str, known: Iterable[str]) -> InputError:
    columns = list(known)
    if close := get_close_matches(name, columns, n=1):
        return InputError(f"There is no column called '{name}'. Did you mean '{close[0]}'?")
    more = f" and {len(columns) - 20} more" if len(columns) > 20 else ""
    return InputError(
        f"There is no column called '{name}'. The columns are {', '.join(columns[:20])}{more}."
    )
