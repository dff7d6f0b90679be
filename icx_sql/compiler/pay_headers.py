"""What the names in an HR export suggest. As in `headers.py`, each pattern is tried on a name's words."""

import re
from collections.abc import Iterable

from .headers import words_of

_MONEY = r"( (amount|amt|paid|actual|gross|annual|yearly|per (year|annum)|pa|p a|ytd|usd|eur|gbp|chf|(fy ?)?\d{2,4}))*"
_SALARY = (
    r"pay|salary|wages?|(jahres)?(grund|brutto)?(gehalt|lohn|entgelt)|salaire( de)?|salario|sueldo|stipendio"
    r"|(jaar)?salaris|årsl[öø]nn?|wynagrodzenie"
)
_BASIC = (
    r"annual|annuali[sz]ed|yearly|base|basic|gross|current|actual|contract(ed|ual)?|pro rata|fte|full time|ft"
    r"|annuel|anual|brut|bruto|brutto"
)
BASIC_PAY = rf"(({_BASIC}) ?)*({_SALARY})( ({_BASIC}))*{_MONEY}"
SHORTER_PERIOD = r"\b(per )?(month|week|day|hour)\b|\b(monthly|weekly|daily|hourly|mensuel|mensual)\b|monats|maand"
AT_FULL_TIME = r".*\b(fte|full time|ft)\b.*"
AS_PAID = r".*\b(actual|paid|pro rata)\b.*"

_EXTRA = (
    r"bonus(es)?|boni|commissions?|overtime|allowances?|incentives?|profit shar(e|ing)|shift (pay|premium)|sti|lti"
    r"|variable (pay|comp|compensation|salary)|prämien?|zulagen?|provision|primes?|toeslag|comisi[oó]n(es)?"
)
VARIABLE = rf"(.* )?({_EXTRA})( .*)?|variable"
# With one of these, it is not the money that was paid in the year.
NOT_PAID = (
    rf".*({SHORTER_PERIOD}|\b(pct|percent|percentage|rate|ratio|target|max|maximum|potential|opportunity|hours|hrs|days"
    r"|eligible|eligibility|flag|plan|scheme|code|date|prior|previous|prev|fte|full time)\b).*"
)
MAY_BE_A_SUM = r"(.* )?(total|variable)( .*)?"
TOTAL_PAY = rf"total (annual )?(pay|cash|comp|compensation|cash compensation|earnings|remuneration|reward){_MONEY}"
HOURLY_PAY = rf"(ordinary |basic |base )?(hourly (pay|rate|wage|pay rate)|(pay|rate|wage) per hour|stundenlohn){_MONEY}"
FULL_PAY = r"(is |on )?full pay( relevant)?( employee)?( flag)?"

FTE = (
    r"(fte|wte|full time equivalent|(part ?time|work(ing)? time|employment) (factor|ratio|rate|percent(age)?|pct))"
    r"( (pct|percent(age)?|factor|ratio|value|share))?|(pct|percent) (fte|full time)|beschäftigungsgrad|vzä|pensum|etp"
    r"|deeltijdfactor|sysselsättningsgrad|stillingsprosent"
)
HOURS = (
    r"((contract(ed|ual)?|scheduled|standard|weekly|work(ing)?|fte) )*(hours|hrs)( (per |a )?(week|wk))?"
    r"|wochen(stunden|arbeitszeit)"
)
FULL_TIME_HOURS = r"(full time|ft|fte|standard|default)( weekly| annual)? (hours|hrs)( (per |a )?(week|year))?"
PART_TIME = r"\bpart ?time\b"
WORKING_TIME = rf".*({PART_TIME}|\b(full ?time|hours|hrs|fte)\b).*"
UNIT_OF_PAY = r"(.* )?currency( code)?|(pay|salary|wage|rate) (frequency|period|basis|type|unit)"
STATUS = r"((employment|employee|worker|emp) )?status"
SEX = r"(.* )?(sex|gender|female|male|geschlecht|sexe|genre|sexo|g[eé]nero|sesso|geslacht|k[öø]n|kjønn|płeć)( .*)?"

_OF = "(job|staff|employee|worker|role|occupation(al)?)"
_LABEL = "( (name|code|id|no|number))?"
# Each has the likeliest first.
_KINDS_OF_WORK = (
    rf"({_OF} |pay )?category( of workers?)?{_LABEL}|cat[eé]gor[ií][ea]( professionnelle| profesional)?",
    rf"({_OF} (family|group|class|function)|job ?familie|occupation){_LABEL}",
)
_GRADES = (rf"(({_OF}|pay|salary|career) )?(grade|level){_LABEL}|(({_OF}|pay) )?band|entgeltgruppe|tarifgruppe",)
_TITLES = (rf"((job|position) title|(job )?role|position|job){_LABEL}",)


def named(names: Iterable[str], *patterns: str) -> list[str]:
    """The names that fit, in the order of the patterns."""
    words = {name: words_of(name) for name in names}
    return [name for pattern in patterns for name in words if re.fullmatch(pattern, words[name])]


def categories(names: Iterable[str]) -> list[str]:
    """The columns that may say who does the same work, or work of equal value."""
    return named(names, *_KINDS_OF_WORK, *_GRADES, *_TITLES)


def jobs(names: list[str]) -> list[str]:
    """A column for the kind of work and one for its grade, as far as there are any."""
    return named(names, *_KINDS_OF_WORK, *_TITLES)[:1] + named(names, *_GRADES)[:1]
