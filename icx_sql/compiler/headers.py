"""What a column's name suggests that it holds. Each pattern is tried on the name's words, in lower case."""

import re
from typing import Literal

_PEOPLE = "applicant|borrower|candidate|client|customer|defendant|emp|employee|member|patient|person|staff|student"
_ROW_COUNTER = r"row ?(names?|num|number|no|nr|id|idx|index|n)|(line|record|serial|obs) ?(num|number|no|nr)|obs|idx|seq"
_IDENTIFIER = rf"{_ROW_COUNTER}|index|row|unnamed.*|id .*|(.* )?(id|nbr|uuid|guid|ssn|email)"
_NAMES = (
    rf"(.* )?((first|last|given|family|middle|full|maiden|sur|fore|nick|{_PEOPLE}|manager) ?names?)( \d)?"
    r"|names?|[fl] ?name|first|last|(vor|nach)name|prénom|nom|nombre|apellidos?"
)
_CODES = (
    r".*code|(.* )?(id|cd|type|category|purpose|reason|status|method|channel|product|dept|department|division|branch"
    r"|region|state|county|district|tract|country|office|store|team|occupation|industry|naics|sic|fips|msa)"
    r"|(dept|department|branch|region|store|office|team|job) ?(no|nr|num|number|id)"
)
# Such words make a quantity of what follows them, as in years_in_department.
_QUANTITY = r"\b(in|at|to|by|per|with|from|since|n|num|count|total|years?|months?|days?|number of)\b"
_ENDED = r"\b(term|terminat\w+|denial|denied|reject\w*|declin\w+|refus\w+|exit|leaving|approv\w+|decision|adverse)\b"
_DECISION = rf"(?=.*{_ENDED})(.* )?(reasons?|code)( .*)?|termd|.*\btermination\b.*"

_PERIOD = "annual|annualised|annualized|yearly|monthly|weekly|daily|hourly"
_PAY = (
    rf"(({_PERIOD}|base|basic|gross|net|total|starting|current|fte) ?)*"
    r"(pay|salary|wages?|bonus|earnings|income|compensation|compa ?ratio)"
    rf"( (rate|amount|{_PERIOD}|per (year|month|week|day|hour)|usd|eur|gbp|\d{{4}}))*"
)
_MERIT = r".*\b(age|years|tenure|experience|service|seniority|hours|score|fico|level)\b.*|fte"
# These come first even beside a word for pay, as in pay_grade.
_SETS_PAY = r"(.* )?(grade|hours|hrs)"
# Only a whole name counts: a borrower pays an `interest_rate`, but a saver gets a `deposit_interest_rate`.
_PRICE_OF_CREDIT = r"((loan|mortgage) )?(interest ?rate|apr|rate spread)"

_KEY = r"id|ident|identifier|uuid|guid|key|code|no|nr|nbr|num|number|ref|reference"
_A_PERSON = rf"{_PEOPLE}|cust|empl|individual|participant|payroll|pers|personnel|respondent|subject|user|worker"
_PERSON_KEY = rf"(.* )?({_A_PERSON}|badge) ?({_KEY})|id ?({_A_PERSON})|pidp?|eid|cpsidp|pernr|ssn|nino|email"
# What many people have in common.
_SHARED = (
    r"\b(manager|mgr|supervisor|boss|officer|underwriter|recruiter|interviewer|reviewer|approver|agent|broker|judge"
    r"|teacher|doctor|parent|spouse|employer|lender|company|firm|school|class|household|hh|family|branch|dept"
    r"|department|division|unit|team|office|store|site|location|centre|center|job|position|role|occupation|grade|level"
    r"|group|type|category|product|status|reason|zip|post|postal|tract|county|city|district|region|state|area"
    r"|country|age|year|quarter|month|period|date|band|range)(id|code)?\b"
)

_CHARACTERISTICS = {
    "sex": r".*\b(sex|gender|female|male|pregnant|pregnancy)\b.*",
    "race or ethnicity": r".*\b(race|racial|ethnic|ethnicity|hispanic|latino|minority)\b.*|(is )?(black|white|asian)",
    "religion": r".*\b(religion|religious)\b.*",
    "disability": r".*\bdisability\b.*|(is )?disabled",
    "age": r".*\b(age|aged|dob|birth|birthday|birthdate)\b.*",
    "marital status": r".*\b(marital|married|marriage)\b.*",
    "nationality": r".*\b(nationality|citizen|citizenship|national origin|native country|foreign worker)\b.*",
}
# With one of these, a name is about a thing, as loan_age is.
_NOT_PERSONAL = (
    r"\b(account|loan|credit|file|vehicle|car|home|house|housing|building|property|business|company|firm|policy"
    r"|case|line|trade|insurance|benefits?|offen[cs]es?|offender|place|country of birth)\b"
)
# The law lets some decisions rest on these, so as attributes they are doubted only if the spec protects them.
_SOMETIMES_LAWFUL = ("age", "marital status", "nationality")
_AGE_LIMIT = r".*\b(above|over|under|below|gte?|ge|lte?) \d\d\b.*|.*\b\d\d (plus|or over|or older)\b.*"


def words_of(name: str) -> str:
    """`DeptID`, `dept_id` and `Dept. ID` are all "dept id"."""
    spaced = re.sub(r"(?<=[a-z])(?=[A-Z0-9])|(?<=[A-Z])(?=[A-Z][a-z])", " ", name)
    return " ".join(re.findall(r"[^\W_]+", spaced)).lower()


def _is(name: str, pattern: str) -> bool:
    return bool(re.fullmatch(pattern, words_of(name)))


def is_row_counter(name: str) -> bool:
    return _is(name, _ROW_COUNTER)


def holds(name: str) -> Literal["", "identifier", "names", "codes", "decision"]:
    if _is(name, _DECISION):
        return "decision"
    if _is(name, _IDENTIFIER):
        return "identifier"
    if _is(name, _NAMES):
        return "names"
    return "codes" if _is(name, _CODES) and not re.search(_QUANTITY, words_of(name)) else ""


def measures(name: str) -> Literal["", "pay", "price", "merit"]:
    """Pay, if the name says nothing else, as `pay_cut` does. Merit is what a person brings to a decision."""
    if _is(name, _PAY):
        return "pay"
    if _is(name, _PRICE_OF_CREDIT):
        return "price"
    return "merit" if _is(name, _SETS_PAY) or (_is(name, _MERIT) and not re.search(_PAY, words_of(name))) else ""


def kinship(name: str, other: str) -> Literal["", "pay", "same"]:
    """`monthly_pay` is the same thing as `salary`, and `rate_spread` as `apr`. `bonus` is only about pay too."""
    both = (words_of(name), words_of(other))
    is_one_pay = all(re.fullmatch(rf"(({_PERIOD}|fte) )*(pay|salary|wages?)( ({_PERIOD}|fte))*", own) for own in both)
    if is_one_pay or measures(name) == measures(other) == "price":
        return "same"
    return "pay" if all(re.search(rf"\b{_PAY}\b", own) for own in both) else ""


def is_rate(name: str) -> bool:
    """Whether it may be a percentage, as `commission_rate` is and `hourly_rate` is not."""
    words = words_of(name)
    if "%" in name or re.search(r"percent|\b(pct|interest|apr)\b", words):
        return True
    return "rate" in words.split() and not re.search(r"\b(hour|hourly|hr|day|daily|pay|wage)\b", words)


def is_shared(name: str) -> bool:
    """Whether it is of something that is no one person, as `manager_id` and `job_code` are."""
    return bool(re.search(_SHARED, words_of(name)))


def is_person(name: str) -> bool:
    """As `employee` and `employee_id` are."""
    return _is(name, rf"{_A_PERSON}|{_PERSON_KEY}") and not is_shared(name)


def is_key(name: str) -> bool:
    """Whether it says that it identifies something."""
    return is_bare_key(name) or _is(name, rf".* ({_KEY})|id .*|{_PERSON_KEY}")


def is_bare_key(name: str) -> bool:
    """Whether it does not say what it identifies."""
    return _is(name, r"id|idcode|uid|uuid|guid|nr")


def is_full_name(name: str) -> bool:
    return _is(name, rf"((full|{_A_PERSON}) ?)?name")


def lasts(name: str, is_protected: bool) -> bool:
    """Whether it hardly changes in a person's life."""
    topic = characteristic(name)
    return topic in ("sex", "race or ethnicity") or (is_protected and topic in ("", "religion", "nationality"))


def characteristic(name: str) -> str:
    """The protected characteristic that a name speaks of, or nothing."""
    if re.search(_NOT_PERSONAL, words_of(name)):
        return ""
    return next((topic for topic, pattern in _CHARACTERISTICS.items() if _is(name, pattern)), "")


def is_seldom_lawful(name: str) -> bool:
    """Whether hardly any decision may rest on it. A flag for an age limit marks a protected group, as age does not."""
    topic = characteristic(name)
    if topic == "age":
        return _is(name, _AGE_LIMIT)
    return bool(topic) and topic not in _SOMETIMES_LAWFUL
