"""Commands for freezing and managing policies."""

from typing import Annotated

import typer

from impactibility.cli._common import (
    CapacityOption,
    ConditionsOption,
    EventOption,
    FileArgument,
    FollowUpOption,
    Format,
    FormatOption,
    IdOption,
    KeepOption,
    MethodOption,
    OutcomeOption,
    PredictorsOption,
    WorkspaceOption,
    print_table,
    reading,
    say,
    split_list,
)
from impactibility.cli._workspace import (
    PolicyArgument,
    YesOption,
    confirm_deletion,
    group,
    open_workspace,
    operator,
)

_LISTED = ["policy", "version", "frozen", "author", "fitted_on", "outcome", "ranking", "capacity"]


def register(app: typer.Typer) -> None:
    policy = group(app, "policy", "Freeze, list and delete policies.")
    policy.command()(freeze)
    policy.command("list")(list_policies)
    policy.command()(delete)


def freeze(
    name: PolicyArgument,
    file: FileArgument,
    outcome: OutcomeOption,
    capacity: CapacityOption,
    method: MethodOption = "published",
    conditions: ConditionsOption = None,
    predictors: PredictorsOption = None,
    hold_back: Annotated[
        float, typer.Option(min=0, max=50, help="The percentage held back for comparison.")
    ] = 0,
    id_column: IdOption = "patient_id",
    event: EventOption = None,
    keep: KeepOption = None,
    follow_up_from: FollowUpOption = None,
    workspace: WorkspaceOption = None,
) -> None:
    """Import FILE, fit a ranking on it, and freeze that as the next version of POLICY."""
    from dataclasses import replace

    from impactibility.api import analyse
    from impactibility.workspace.policies import Policies, Policy
    from impactibility.workspace.scheduled import imported_table

    analysis = analyse(
        file,
        outcome=outcome,
        capacity=capacity,
        method=method,
        conditions=split_list(conditions),
        predictors=split_list(predictors),
        **reading(id_column, event, keep, follow_up_from),
    )
    store, user = open_workspace(workspace), operator()
    with imported_table(store, file.name, analysis.table) as dataset:
        scenario = analysis.scenario.changed(dataset=dataset.id)
        policy = Policy.of(replace(analysis, dataset=dataset, scenario=scenario))
        version = Policies(store.database).freeze(name, policy, user, holdback=hold_back / 100)
    for note in analysis.table.notes:
        say(note)
    say(f"Frozen as {version}. Apply it with 'impactibility refresh'.")


def list_policies(workspace: WorkspaceOption = None, output: FormatOption = Format.table) -> None:
    """Print every version of every policy."""
    import pandas as pd

    from impactibility.workspace.policies import Policies

    policies = Policies(open_workspace(workspace).database)
    rows = [
        (
            *(programme.name, each.number, f"{each.created:%Y-%m-%d}", each.author),
            *(each.policy.source, each.policy.outcome, each.policy.method),
            str(each.policy.targeting.capacity),
        )
        for programme in policies.all()
        for each in policies.versions(programme)
    ]
    print_table(pd.DataFrame(rows, columns=_LISTED), output)


def delete(name: PolicyArgument, yes: YesOption = False, workspace: WorkspaceOption = None) -> None:
    """Delete a policy with all its versions, cases and notes."""
    from impactibility.workspace.erasure import delete_policy
    from impactibility.workspace.policies import Policies

    database = open_workspace(workspace).database
    programme = Policies(database).named(name)
    confirm_deletion([f"The policy '{programme.name}', with its versions, cases and notes"], yes)
    delete_policy(database, programme, operator())
    say("Deleted.")
