"""The errors that only the site can give."""

from icx_sql import AuditError
from icx_sql.findings.finding import Missing
from icx_sql.problems import Problem


class SiteError(AuditError):
    """No other front end shows it, so it takes a sentence and needs no code."""

    def __init__(self, sentence: str) -> None:
        super().__init__(Problem.of_text(sentence))


class NotFound(SiteError, Missing):
    """The site answers 404."""


class TooLarge(SiteError):
    """The site answers 413."""
