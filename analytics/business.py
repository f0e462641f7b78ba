"""Whether the programme pays for itself, on stated assumptions."""

from typing import Annotated

from pydantic import Field

from impactibility.analytics.values import Value

Money = Annotated[float, Field(ge=0, le=1e12)]
# The share of admissions prevented. A programme that causes admissions has a negative one.
Effect = Annotated[float, Field(ge=-10, le=1)]


class Assumptions(Value):
    """The defaults are round placeholders, not evidence.

    `uptake` is the share of those given a place who take part; only they cost or gain anything.
    `effect` is the share of their admissions prevented, give or take `effect_margin`, and
    `subgroup_effects` replaces it for the subgroups whose codes it lists. A `measured` effect is
    by intention to treat, so it already allows for uptake.
    """

    currency: str = Field(default="€", min_length=1, max_length=4)
    cost_per_enrollee: Money = 400
    cost_per_admission: Money = 8_000
    uptake: float = Field(default=0.8, gt=0, le=1)
    effect: Effect = 0.2
    effect_margin: float = Field(default=0.1, ge=0, le=10)
    subgroup_effects: tuple[tuple[str, Effect], ...] = ()
    measured: bool = False

    @property
    def cost_per_place(self) -> float:
        return self.cost_per_enrollee * self.uptake
