"""What a set of records can supply, so that what it lacks is named and never read as zero."""

from collections.abc import Sequence
from functools import cached_property

import pandas as pd

from impactibility.records.codes import system_name, well_formed
from impactibility.records.engines import Engine, NotPlain
from impactibility.records.layout import DATED, REFERRALS, SETTINGS, EventTable
from impactibility.records.sql.dates import day
from impactibility.records.sql.stays import beside_admission
from impactibility.records.study import PERSON_COLUMNS, Study
from impactibility.records.variables import Filter
from impactibility.records.windows import DAY, Windows

# For each table, what its rows are grouped by.
_KINDS: dict[EventTable, dict[str, str]] = {
    "admissions": {
        "emergency": "emergency IS NOT NULL",
        "day_case": "day_case IS NOT NULL",
        "provider": "provider IS NOT NULL",
        "cost": "cost IS NOT NULL AND coalesce(discharge_date, admission_date) < {end}",
        "bed_days": "discharge_date < {end}",
    },
    "diagnoses": {
        "system": "system",
        "code": "code",
        "setting": "setting",
        "principal": "coalesce(position = 1, false)",
    },
    "dispensings": {"system": "system", "code": "code", "cost": "cost IS NOT NULL"},
    "visits": {
        "setting": "setting",
        "referral": "referral",
        "follow_up": "follow_up IS NOT NULL",
        "cost": "cost IS NOT NULL",
    },
}
_WORDS = {
    "emergency": "whether they were emergencies",
    "day_case": "whether they were day cases",
    "provider": "the provider",
    "cost": "a cost",
    "bed_days": "a discharge date",
    "referral": "who referred",
    "follow_up": "whether another appointment was given",
}


class Survey:
    """Counts of each kind of row. Predictors are judged by history alone, outcomes by the rest."""

    def __init__(self, engine: Engine, study: Study, windows: Windows) -> None:
        self.engine, self.lists, self.windows = engine, study.lists, windows
        self._kinds: dict[EventTable, pd.DataFrame] = {}
        self.notes: list[str] = []

    def note(self, text: str) -> None:
        if text not in self.notes:
            self.notes.append(text)

    def kinds(self, table: EventTable) -> pd.DataFrame:
        if table not in self._kinds:
            kinds = _checked(table, self.engine.frame(self._kinds_sql(table)))
            self._kinds[table] = (
                kinds.assign(legible=well_formed(kinds)) if "code" in kinds else kinds
            )
        return self._kinds[table]

    @cached_property
    def markers(self) -> pd.DataFrame:
        start, end = day(self.windows.history_start), day(self.windows.history_end)
        return self.engine.frame(
            f"""SELECT name, bool_or(date IS NULL) AS undated,
                       bool_or(coalesce(date >= {start} AND date < {end}, true)) AS usable
                FROM markers WHERE value IS NOT NULL GROUP BY name"""
        ).set_index("name")

    @cached_property
    def recorded(self) -> dict[str, int]:
        """How many rows fill each column of people, and how many deaths and registrations."""
        end = day(self.windows.history_end)
        known = f"coalesce(known_from < {end}, true)"
        filled = ", ".join(
            f"count(CASE WHEN {known} THEN {name} END) AS {name}"
            for name in PERSON_COLUMNS.keys() - {"age"}
        )
        return self.engine.row(
            f"""SELECT * FROM (SELECT {filled}, count(death_date) AS death_dates FROM people),
                (SELECT count(*) AS deaths FROM deaths),
                (SELECT count(*) AS registrations,
                        count(CASE WHEN start_date < {end} THEN practice END) AS practices
                 FROM registrations)"""
        )

    def has_marker(self, name: str) -> bool:
        if name not in self.markers.index:
            return False
        if not self.markers.at[name, "usable"]:
            self.note("The source's own flags or scores are not dated in the history window.")
        elif self.markers.at[name, "undated"]:
            self.note("The source's own flags or scores have no date, and are taken as history.")
        return bool(self.markers.at[name, "usable"])

    def lacks(self, chosen: Filter, measure: str = "any", *, later: bool = False) -> str | None:
        """Why the records cannot say which rows the filter chooses, if they cannot."""
        table, period = chosen.table, "later" if later else "earlier"
        rows = self._rows(table, period, chosen.setting)
        if rows.empty:
            kind = f"{chosen.setting.replace('_', ' ')} {table}" if chosen.setting else table
            return f"no {kind} are recorded for the period"
        # Where day cases are not marked, every admission is taken to be an ordinary one.
        asked = {"day_case"} if chosen.day_case else set()
        asked |= {
            n for n in ("emergency", "referral", "follow_up") if getattr(chosen, n) is not None
        }
        for column in sorted((asked | {measure}) & _WORDS.keys()):
            if not rows[column].dropna().astype(bool).any():
                return f"the {table} do not give {_WORDS[column]}"
        return self._lacks_codes(chosen, rows, period) if chosen.lists else None

    def has_treatment_data(self, lists: Sequence[str]) -> bool:
        """A gap can be believed only where nearly all dispensings are legible, to the end."""
        rows = self._rows("dispensings", "earlier", None)
        legible = rows[self._is_covered(rows, lists)]
        if legible["earlier"].sum() <= 0.9 * rows["earlier"].sum():
            return False
        return legible["last_day"].max().date() >= self.windows.history_end - 60 * DAY

    def _lacks_codes(self, chosen: Filter, rows: pd.DataFrame, period: str) -> str | None:
        table = "diagnoses" if chosen.table == "admissions" else chosen.table
        if chosen.table == "admissions":
            rows = self._rows(table, period, None)
            rows = rows[rows["setting"].fillna("inpatient") == "inpatient"]
        if chosen.principal:
            rows = rows if rows["principal"].any() else rows[:0]
        if rows.empty:
            return f"no {'principal' if chosen.principal else 'inpatient'} diagnoses are recorded"
        covered = self._is_covered(rows, chosen.lists)
        systems = rows["system"].where(rows["legible"], "an unknown form")
        others = " and ".join(sorted(set(systems[~covered].dropna())))
        if not covered.any():
            return f"the {table} are coded in {others}, which the code list does not cover"
        if rows.loc[~covered, period].sum() > 0.05 * rows[period].sum():
            self.note(f"Some {table} are coded in {others}, which not every code list covers.")
        return None

    def _rows(self, table: EventTable, period: str, setting: str | None) -> pd.DataFrame:
        rows = self.kinds(table)
        return rows[(rows[period] > 0) & (setting is None or rows["setting"] == setting)]

    def _is_covered(self, rows: pd.DataFrame, lists: Sequence[str]) -> pd.Series:
        systems = rows["system"].dropna().unique()
        return rows["legible"] & rows["system"].isin(
            [system for system in systems if any(self.lists[n].patterns(system) for n in lists)]
        )

    def _kinds_sql(self, table: EventTable) -> str:
        dated, kinds, end = DATED[table], _KINDS[table], day(self.windows.history_end)
        groups = {name: sql.format(end=end) for name, sql in kinds.items()}
        groups |= {
            "is_earlier": f"{dated} < {end}",
            "is_later": f"{dated} >= {day(self.windows.start)}",
        }
        return f"""
            SELECT *, CASE WHEN is_earlier THEN events ELSE 0 END AS earlier,
                   CASE WHEN is_later THEN events ELSE 0 END AS later
            FROM (SELECT {", ".join(f"{sql} AS {name}" for name, sql in groups.items())},
                         count(*) AS events, max({dated}) AS last_day
                  FROM {table} GROUP BY {", ".join(str(n + 1) for n in range(len(groups)))})"""


def require_placed_diagnoses(engine: Engine) -> None:
    """Studies find a stay's diagnoses by date, and only an import moves them into their stay."""
    if "diagnoses" in engine.imported:
        return
    naming = "(SELECT * FROM diagnoses WHERE admission_id IS NOT NULL)"
    astray = f"""SELECT count(*) AS n FROM {beside_admission(naming, "admissions")}
                 WHERE e.setting IS NULL OR e.date NOT BETWEEN a.admitted AND a.discharged"""
    if engine.row(astray)["n"]:
        raise NotPlain(
            "Some diagnoses name an admission, but have no setting or are dated outside it."
        )


def _checked(table: str, kinds: pd.DataFrame) -> pd.DataFrame:
    """Tables used where they lie have not had their spellings tidied by an import."""
    if kinds["last_day"].isna().any() or ("system" in kinds and kinds["system"].isna().any()):
        raise NotPlain(f"Some rows of the {table} table lack a date or a code system.")
    systems = {system_name(s) for s in kinds.get("system", pd.Series()).dropna()} - {"ICD10"}
    for column, allowed in (("setting", SETTINGS), ("referral", REFERRALS), ("system", systems)):
        if column in kinds and (odd := set(kinds[column].dropna()) - set(allowed)):
            raise NotPlain(
                f"In the {table} table, '{min(odd)[:40]}' is not a {column} of the plain layout."
            )
    return kinds
