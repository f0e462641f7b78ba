"""Simulated discharge medicines, all invented, and the falls that they bring on."""

import numpy as np

from impactibility.records.simulate.care import new_year
from impactibility.records.simulate.hospital import Stays
from impactibility.records.simulate.population import NEVER, chance

SYSTEM = "INVENTED"
# For each invented drug, the summed frequency of its side effects that lead to falls.
BURDEN = {"DOZEPAM": 0.45, "TOTTERINE": 0.3, "SWAYOLOL": 0.15, "STEADIMAB": 0.0}
# Log-odds of a fall from 16 to 180 days after the year's first discharge, at ages 35 to 65.
FALL = {"intercept": -4.2, "age": 0.02, "emergency": 0.5, "burden": 1.5}


def add_year(stays: Stays, year: int) -> None:
    people, rng = stays.people, stays.rng
    patients, _, discharged, emergency = stays.so_far()
    in_year = (discharged >= new_year(year)) & (discharged < new_year(year + 1))
    first = np.full(people.size, NEVER)
    np.minimum.at(first, patients[in_year], discharged[in_year])
    was_emergency = np.zeros(people.size, dtype=bool)
    was_emergency[patients[emergency & (discharged == first[patients])]] = True
    age = people.age(first)
    who = np.flatnonzero((first < NEVER) & (age >= 35) & (age <= 65))
    burden = np.zeros(len(who))
    for drug, frequency in BURDEN.items():
        takes = rng.random(len(who)) < 0.35
        collected = first[who[takes]] + rng.integers(0, 10, takes.sum())
        stays.rows.event("dispensings", who[takes], collected, system=SYSTEM, code=drug)
        burden += frequency * takes
    log_odds = FALL["intercept"] + FALL["age"] * age[who] + FALL["burden"] * burden
    falls = who[chance(log_odds + FALL["emergency"] * was_emergency[who], rng)]
    stays.admit(falls, first[falls] + rng.integers(16, 181, len(falls)), "S720", emergency=True)
