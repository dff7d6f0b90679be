"""Show the site's own markup in a notebook."""

from collections.abc import Callable

from .templates import stylesheet


def styled(body: str) -> str:
    """The rules are nested in one class, so that they leave the rest of the notebook alone."""
    return (
        f'<style>.icx-sql {{ background: #fff; {stylesheet(printed=False)} }}</style><div class="icx-sql">{body}</div>'
    )


class Displayed(str):
    """A string that a notebook shows as HTML."""

    _body: Callable[[], str]

    def shown_as(self, body: Callable[[], str]) -> "Displayed":
        """`body` is called only if a notebook asks."""
        self._body = body
        return self

    def _repr_html_(self) -> str:
        return styled(self._body())

    def __reduce__(self) -> tuple[type[str], tuple[str]]:
        """A pickle or a copy is the plain string."""
        return str, (str(self),)
