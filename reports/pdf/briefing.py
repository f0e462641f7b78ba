"""The story on two pages: the decision and what it buys, then the reasons to believe it."""

from collections.abc import Sequence

from reportlab.platypus import Flowable, KeepInFrame, PageBreak, Spacer

from impactibility.reports.content import Report, Section, Table
from impactibility.reports.pdf import exhibits
from impactibility.reports.pdf.page import (
    HEIGHT,
    WIDTH,
    document,
    heading,
    masthead,
    paragraph,
    small,
)
from impactibility.reports.story import topics

_GAP = 20
_HALF = (WIDTH - _GAP) / 2


def briefing(report: Report) -> bytes:
    decision, *_, assumptions = report.sections
    assert isinstance(decision.exhibit, Table) and isinstance(assumptions.exhibit, Table)
    first = [
        *masthead(report, "Briefing for commissioners"),
        heading(decision.title, 13),
        *exhibits.figures(decision.figures, WIDTH),
        exhibits.table(decision.exhibit, WIDTH),
        small(decision.footnote),
        *_pair(report, [topics.CAPACITY, topics.PLACES]),
        *_whole(report.section(topics.ALTERNATIVES)),
    ]
    terms = [f"{name}: {words}." for name, words in assumptions.exhibit.cells()[1:]]
    second = [
        *_pair(report, [topics.SUBGROUPS, topics.EQUITY]),
        *_pair(report, [topics.BUSINESS, topics.EVALUATION]),
        *_pair(report, [topics.TRUST], drawn=False),
        heading(assumptions.topic, 10.5),
        small(" ".join([*terms, assumptions.footnote]), spaceBefore=0),
    ]
    # Long names shrink a page a little, and never push it on to a third.
    pages = [KeepInFrame(WIDTH, HEIGHT, page, mode="shrink") for page in (first, second)]
    return document(report, [pages[0], PageBreak(), pages[1]])


def _whole(section: Section | None) -> list[Flowable]:
    if not (section and isinstance(section.exhibit, Table)):
        return []
    return [heading(section.title, 10.5), exhibits.table(section.exhibit, WIDTH)]


def _pair(report: Report, wanted: Sequence[str], *, drawn: bool = True) -> list[Flowable]:
    sections = [section for topic in wanted if (section := report.section(topic))]
    width = _HALF if len(sections) > 1 else WIDTH
    columns = [
        [
            heading(section.title, 10.5),
            *(exhibits.exhibit(section.exhibit, width) if drawn and section.exhibit else []),
            *(paragraph(point, 8.5, bullet=True, spaceBefore=3) for point in section.points[:2]),
        ]
        for section in sections
    ]
    row = [exhibits.side_by_side(columns, [width] * len(columns), _GAP)] if columns else []
    return [Spacer(0, 12), *row]
