"""A report as a workbook: the table behind every chart, each on a sheet of its own."""

from impactibility.analytics.disclosure import EXPLANATION
from impactibility.reports.content import SYNTHETIC, Report, Table, printable
from impactibility.reports.tables import Sheet, to_excel


def workbook(report: Report) -> bytes:
    stamp = f"{SYNTHETIC} · {report.stamp}" if report.synthetic else report.stamp
    sheets = {}
    for section in report.sections:
        for table in section.tables:
            # A slide's footnote is about its own exhibit.
            note = EXPLANATION if table in section.details else section.footnote
            sheets[table.name] = _sheet(table, [stamp, note])
    return to_excel(sheets)


def _sheet(table: Table, notes: list[str]) -> Sheet:
    rows = table.rows.astype(object).where(table.rows.notna(), table.blank or None)
    lines = [printable(line) for line in (table.title, *notes) if line]
    return Sheet(rows, lines, {name: each.code for name, each in table.formats.items()})
