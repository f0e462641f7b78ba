"""Gaps in the medicines that treat a condition."""

from impactibility.records.sql.dates import days_between

USUAL_SUPPLY_DAYS = 30


def supplies(dispensings: str, patients: str, lookup: str, flags: list[str]) -> str:
    """Each dispensing in the history window, with the day on which the drug then runs out.

    Days are counted from the end of history, so they are negative. A drug collected early adds
    to the patient's stock of that drug.
    """
    listed = ", ".join(flags)
    collected = f"""
        SELECT e.patient_id, k.plain, {days_between("c.history_end", "e.date")} AS starts,
               {", ".join(f"bool_or(k.{flag}) AS {flag}" for flag in flags)},
               max(CASE WHEN e.days_supply > 0 THEN e.days_supply ELSE {USUAL_SUPPLY_DAYS} END)
                   AS supply
        FROM {dispensings} e JOIN {lookup} k ON e.code = k.code AND e.system = k.system
        JOIN {patients} c ON e.patient_id = c.patient_id
        WHERE e.date >= c.history_start AND e.date < c.history_end
        GROUP BY e.patient_id, k.plain, {days_between("c.history_end", "e.date")}"""
    drug = "PARTITION BY patient_id, plain ORDER BY starts ROWS UNBOUNDED PRECEDING"
    return f"""
        SELECT patient_id, {listed}, starts,
               total + max(starts - total + supply) OVER ({drug}) AS ends
        FROM (SELECT *, sum(supply) OVER ({drug}) AS total FROM ({collected}))"""


def with_breaks(supplies: str, treatments: dict[str, str]) -> str:
    """For each treatment (name: test), the days without it before each dispensing of it."""
    earlier = """PARTITION BY patient_id ORDER BY starts, ends
                 ROWS BETWEEN UNBOUNDED PRECEDING AND 1 PRECEDING"""
    columns = ", ".join(
        f"""CASE WHEN {test} THEN ends END AS ends_{name},
            CASE WHEN {test} THEN starts - max(CASE WHEN {test} THEN ends END) OVER ({earlier})
            END AS break_{name}"""
        for name, test in treatments.items()
    )
    return f"SELECT patient_id, {columns} FROM ({supplies})"


def gap_kind(name: str, allowed_days: int) -> str:
    """An aggregate over `with_breaks`. It is null for a patient who never had the treatment."""
    return f"""CASE WHEN max(e.ends_{name}) < {-allowed_days} THEN 'discontinued'
                    WHEN max(e.break_{name}) > {allowed_days} THEN 'interrupted'
                    WHEN max(e.ends_{name}) IS NOT NULL THEN 'none' END"""
