"""Commands that compare providers: on outcomes, effectiveness and efficiency."""

from collections.abc import Iterable
from datetime import datetime
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Literal

import typer

from impactibility.analytics.errors import InputError
from impactibility.cli._common import (
    FileArgument,
    Format,
    FormatOption,
    IdOption,
    print_table,
    say,
    split_list,
)

if TYPE_CHECKING:
    import pandas as pd

    from impactibility.analytics.providers.instruments import Instrument
    from impactibility.analytics.table import FunnelStep
    from impactibility.records.provider_files import Kind

AdjustOption = Annotated[str | None, typer.Option(help="Case-mix columns, comma-separated.")]
LevelOption = Annotated[Literal["clinician", "group"], typer.Option(help="Who is compared.")]
EpisodesOption = Annotated[bool, typer.Option("--episodes", help="Print a row for each episode.")]
DayFirstOption = Annotated[
    bool | None,
    typer.Option("--day-first/--month-first", help="How to read dates such as 01/02/2025."),
]
_ISO = ["%Y-%m-%d"]


def register(app: typer.Typer) -> None:
    for command in (providers, effectiveness, efficiency):
        app.command()(command)


def providers(
    file: FileArgument,
    provider: Annotated[str, typer.Option(help="The column naming each patient's provider.")],
    outcome: Annotated[str, typer.Option(help="The outcome column: yes/no, or a number.")],
    adjust: AdjustOption = None,
    stratify: Annotated[
        str | None, typer.Option(help="Compare within each group of this column.")
    ] = None,
    min_cases: Annotated[int, typer.Option(min=1, help="The fewest to be given a verdict.")] = 25,
    event: Annotated[str | None, typer.Option(help="The outcome's values that count.")] = None,
    keep: Annotated[
        Literal["first", "last"] | None, typer.Option(help="Which of a patient's rows to use.")
    ] = None,
    patient_id: IdOption = "patient_id",
    output: FormatOption = Format.table,
) -> None:
    """Compare providers' outcomes, allowing for case mix and chance."""
    from impactibility.analytics.cohort import build_cohort
    from impactibility.analytics.providers import findings, social
    from impactibility.analytics.providers.outcomes import Comparison, compare
    from impactibility.records.provider_patients import load_comparison

    asked = Comparison(
        provider=provider, outcome=outcome, adjust=split_list(adjust) or (), min_cases=min_cases
    )
    table = load_comparison(
        file, asked, stratify=stratify, patient_id=patient_id, event=split_list(event), keep=keep
    )
    _say_all(table.notes)
    cohort = build_cohort(table, scoring=True)
    if stratify:
        strata = social.stratify(cohort, asked, stratify)
        _say_all(f"{s.name} is left out. {s.reason}" for s in strata if s.reason)
        print_table(social.stratified_table(strata), output)
        return
    result = compare(cohort, asked)
    _say_all([*_counted(result.steps), *result.notes, findings.variation(result.fit.variation)])
    print_table(result.table, output)


def effectiveness(
    questionnaires: Annotated[Path, typer.Argument(help="A row for each questionnaire.")],
    instrument: Annotated[
        str,
        typer.Option(help="global-distress, phq-9, gad-7, who-5, or a YAML file of your own."),
    ],
    level: LevelOption = "clinician",
    adjust: AdjustOption = None,
    as_of: Annotated[
        datetime | None, typer.Option(formats=_ISO, help="[default: the last date in the file]")
    ] = None,
    population_effect: Annotated[
        float | None, typer.Option(help="A norm, such as 0.8. [default: the file's own mean]")
    ] = None,
    episodes: EpisodesOption = False,
    day_first: DayFirstOption = None,
    output: FormatOption = Format.table,
) -> None:
    """Rate clinicians or groups on the change in their patients' questionnaire scores."""
    from impactibility.analytics.providers import change, findings
    from impactibility.analytics.providers import effectiveness as view
    from impactibility.records.documents import validated

    settings = {
        "instrument": _instrument(instrument),
        "as_of": as_of,
        "population_effect": population_effect,
        "adjust": split_list(adjust),
    }
    scoring = validated(settings, change.Scoring, "The options")
    scores = _read(questionnaires, "questionnaires", day_first)
    if episodes:
        scored = change.score_episodes(scores, scoring)
        _say_all(_counted(scored.funnel))
        print_table(scored.frame[list(change.COLUMNS)], output)
        return
    result = view.effectiveness(scores, scoring, level)
    _say_all(_counted(result.episodes.funnel))
    if result.fit:
        say(findings.variation(result.fit.variation))
    print_table(result.table, output)


def efficiency(
    visits: Annotated[Path, typer.Argument(help="A row for each visit.")],
    eligibility: Annotated[Path, typer.Argument(help="A row for each span of eligibility.")],
    level: LevelOption = "clinician",
    adjust: AdjustOption = None,
    year_start: Annotated[
        datetime | None,
        typer.Option(formats=_ISO, help="[default: the latest year with whole episodes]"),
    ] = None,
    episodes: EpisodesOption = False,
    day_first: DayFirstOption = None,
    output: FormatOption = Format.table,
) -> None:
    """Rate clinicians or groups on their visits per episode, against regional peers."""
    from impactibility.analytics.providers import efficiency as view
    from impactibility.analytics.providers import findings

    result = view.efficiency(
        _read(visits, "visits", day_first),
        _read(eligibility, "eligibility", day_first),
        view.Measurement(year_start=year_start, adjust=split_list(adjust)),
        level,
    )
    say(f"Measurement year: {result.year[0]:%Y-%m-%d} to {result.year[1]:%Y-%m-%d}")
    _say_all([*_counted(result.episodes.funnel), *result.notes])
    _say_all(findings.minimum(family, fit.variation) for family, fit in result.fits.items())
    print_table(result.episodes.frame[list(view.COLUMNS)] if episodes else result.table, output)


def _instrument(name: str) -> "Instrument":
    from impactibility.analytics.providers.instruments import INSTRUMENTS, Instrument
    from impactibility.records.documents import parse_document

    if name.lower() in INSTRUMENTS:
        return INSTRUMENTS[name.lower()]
    if not Path(name).is_file():
        raise InputError(
            f"There is no instrument or file called '{name}'. The instruments are "
            f"{', '.join(INSTRUMENTS)}."
        )
    return parse_document(Path(name).read_text("utf-8-sig", "replace"), Instrument, name)


def _read(path: Path, kind: "Kind", day_first: bool | None) -> "pd.DataFrame":
    from impactibility.records.provider_files import read_provider_file

    read = read_provider_file(path, kind, day_first=day_first)
    _say_all(read.notes)
    return read.frame


def _counted(steps: Iterable["FunnelStep"]) -> list[str]:
    return [f"{step.label}: {step.remaining:,}" for step in steps]


def _say_all(messages: Iterable[str]) -> None:
    for message in messages:
        say(message)
