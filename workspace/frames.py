"""Moving many rows between pandas and the database, in steps that can be cancelled."""

from collections.abc import Iterable, Sequence
from math import ceil

import pandas as pd
from sqlalchemy import Connection, Executable, Row, TableClause, column, table

from impactibility.analytics import progress

ROWS_A_STEP = 20_000
# With more alive at once, the garbage collector doubles the time that reading takes.
_ROWS_A_FETCH = 200


def frame_of(connection: Connection, query: Executable, *, rows: int = 0) -> pd.DataFrame:
    """Given how many `rows` to expect, it reports its progress."""
    result = connection.execute(query)
    parts: Iterable[Sequence[Row]] = result.partitions(_ROWS_A_FETCH)
    if rows > ROWS_A_STEP:
        parts = progress.track(parts, "Reading", total=ceil(rows / _ROWS_A_FETCH))
    return pd.DataFrame([tuple(row) for part in parts for row in part], columns=list(result.keys()))


def stage(connection: Connection, name: str, rows: pd.DataFrame) -> TableClause:
    """Copy rows to a table that only this connection sees. It needs no turn to write."""
    connection.exec_driver_sql(f"DROP TABLE IF EXISTS temp.{name}")
    connection.exec_driver_sql(f"CREATE TEMP TABLE {name} ({', '.join(rows.columns)})")
    # Rows go to the driver as tuples, which is several times faster than as dictionaries.
    add = f"INSERT INTO temp.{name} VALUES ({', '.join('?' * rows.shape[1])})"
    for start in progress.track(range(0, len(rows), ROWS_A_STEP), "Preparing the lists"):
        part = rows.iloc[start : start + ROWS_A_STEP]
        connection.exec_driver_sql(add, list(zip(*(part[n].tolist() for n in part), strict=True)))
    return table(name, *map(column, rows.columns))
