"""What a column's name suggests about its part. Names are compared word by word."""

import re

from impactibility.records.headers import name_key

_PATIENT_ID = (
    r"(pseudo|token|study|anon)?(patient|person|subject|member|bene|desynpuf|participant|client|pat|"
    r"pt|hes|nhs|chi)(id|identifier|key|nbr|no|num|number|code)|mrn|eid|pid|usubjid|pseudonym",
    r"id|patient|person|subject|member|recordid",
)
_HISTORY = "prior|prev|previous|past|last|history|hist|hx|baseline|before|recent|ever|index|pre"
_LATER = r"follow ?up|fu|next|future|subsequent|outcome|post (period|index|year)|(days|time) to"
_EVENT = r"(re)?admi(t|tted|ssions?)|readm[a-z]*|(re)?hospitali[sz](ed|ations?)|outcomes?|acsc?"
_USE = rf"{_EVENT}|costs?|spend|days|nights|stays?|los|visits|attendances|events"
_QUANTITY = (
    r"^(n|num|number|no of|total)|count|counts|costs?|days|months|years|time|age|rate|"
    r"amount|distance|visits|size|score|per|pct|percent|prior"
)
_CODE = (
    r"id|code|cd|key|nbr|type|group|category|practice|provider|clinician|doctor|gp|hospital|hospnum|"
    r"site|ward|region|district|area|county|country|cntrynum|state|zip|zipcode|postcode|lsoa|ccg|"
    r"pcn|ethnicity|ethnos|race|sex|gender|status|source|arm|cluster|centre|center|clinic|drg|acg"
)


def words(name: str) -> str:
    """'priorAdmissions12m' and 'PRIOR_ADMISSIONS_12M' are both 'prior admissions 12 m'."""
    return " ".join(re.findall(r"[^\W\d_]+|\d+", re.sub("(?<=[a-z])(?=[A-Z])", " ", name).lower()))


def _has(name: str, pattern: str) -> bool:
    return bool(re.search(rf"\b({pattern})\b", words(name)))


def patient_id_among(names: list[str]) -> str | None:
    found = (n for pattern in _PATIENT_ID for n in names if re.fullmatch(pattern, name_key(n)))
    return next(found, None)


def is_row_number(name: str) -> bool:
    return bool(re.fullmatch(r"unnamed \d+|index level \d+", words(name)))


def is_history(name: str) -> bool:
    return _has(name, _HISTORY)


def is_later(name: str) -> bool:
    """Recorded after the index date, such as `cost_next_year` or `days_to_admission`."""
    return _has(name, _LATER) and not is_history(name) and not _has(name, "kin|gp|hospital$")


def is_event(name: str) -> bool:
    """Such as `any_admission`, but not `prior_admission` or `sepsis_on_admission`."""
    circumstance = _has(name, "(on|at) admission|admitted (from|via)|type|source|method|id")
    named = _has(name, _EVENT) or words(name) in ("event", "target", "label")
    return named and not is_history(name) and not circumstance


def is_death(name: str) -> bool:
    return _has(name, "died|[a-z]?dead|deaths?|deceased|mortality|expired?|[a-z]?alive|survived")


def is_service_use(name: str) -> bool:
    return _has(name, _USE) and not is_history(name)


def is_allocation(name: str) -> bool:
    """Who was given the programme, which is no clinical condition."""
    return words(name) in ("treated", "treatment", "enrolled", "intervention", "held back")


def is_score(name: str) -> bool:
    return _has(name, "scores?|risk|prob|probability|pred|predicted|prediction") and not _has(
        name, "count|factors|band|group|deprivation|imd|charlson|elixhauser|frailty"
    )


def is_quantity(name: str) -> bool:
    return _has(name, _QUANTITY) and not _has(name, "(id|code|cd|group|type)$")


def is_code(name: str) -> bool:
    """Its digits name something, such as a practice, and measure nothing."""
    coded = _has(name, rf"({_CODE})( (no|num|number|\d+))?$|(diag|dx|dgns|icd)( \d+)+$")
    return (coded or patient_id_among([name]) is not None) and not is_quantity(name)


def is_diagnosis(name: str) -> bool:
    return _has(name, "diag|diagnosis|dx|dgns|icd")


def is_date(name: str) -> bool:
    return _has(name, "[a-z]*date|dt|dob|dod|born")
