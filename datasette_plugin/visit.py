"""One request, with what a page needs to know of its visitor and of its audit."""

from collections.abc import Iterable
from functools import cached_property
from typing import Any
from urllib.parse import unquote

from icx_sql import Spec, load_spec
from icx_sql.findings import FINDINGS
from icx_sql.findings.finding import Tab
from icx_sql.lists.columns import typed_number
from icx_sql.lists.groups import Groups
from icx_sql.reviews.log import Review
from icx_sql.storage.record import Record
from icx_sql.storage.snapshot_reader import SnapshotReader, SnapshotRecord

from .errors import NotFound
from .forms import Form
from .served import Served
from .site import Site
from .urls import Links
from .workspace import Workspace


class Visit:
    """It is what a finding gets as its `Request`."""

    # Only an audit's pages have these.
    served: Served
    record: SnapshotRecord
    reader: SnapshotReader

    def __init__(self, site: Site, request: Any) -> None:
        self.site, self.request, self.urls = site, request, site.urls
        self.query, self.form = Form.parse(request.query_string), Form()
        self.path = {key: unquote(value) for key, value in request.url_vars.items() if value}
        self.wants_json = "json" in self.path or self.query.get("_format") == "json"
        self.posted = request.method == "POST"
        # The audits that the visitor may see. Only a view that `lists_audits` fills it in.
        self.visible: list[Served] = []

    @property
    def author(self) -> str | None:
        """Who is signed in. A token with restricted rights does not count."""
        actor = self.request.actor
        if not actor or "_r" in actor or (self.site.team and not self.site.team.includes(actor)):
            return None
        return next((str(actor[key]) for key in ("display", "name", "username", "login", "id") if key in actor), None)

    @property
    def token(self) -> str:
        """Every form carries it, against CSRF. Like a sign-in, it stays valid after a restart."""
        return str(self.site.datasette.sign(self.author, "icx-form"))

    @property
    def can_sign_out(self) -> bool:
        """Only a sign-in by cookie can be ended here. One by a proxy, say, cannot."""
        return self.author is not None and "ds_actor" in self.request.cookies

    @property
    def workspace(self) -> Workspace:
        if self.site.workspace is None:
            raise NotFound("This site serves an exported snapshot. To run audits, start it with `icx-sql serve`.")
        return self.site.workspace

    @property
    def audits(self) -> list[Record]:
        return self._in_same_database(self.visible)

    @property
    def tabs(self) -> list[Tab]:
        audits = self._in_same_database(self.site.audits.values())
        return [tab for finding in FINDINGS for tab in finding.tabs if tab.is_shown(self.record, audits)]

    def parameter(self, name: str) -> str:
        return self.query.get(name)

    def variables(self) -> dict[str, Any]:
        """What every template can use."""
        workspace = self.site.workspace
        shared: dict[str, Any] = {"visit": self, "urls": self.urls, "name": None, "workspace": workspace}
        shared |= {"manages": workspace and self.author, "takes_files": workspace and not workspace.is_warehouse}
        if hasattr(self, "record"):
            shared |= {"name": self.record.name, "spec": self.record.spec, "links": self.links}
        return shared

    @property
    def links(self) -> Links:
        return Links(self.urls, self.served, self.query)

    @property
    def groups(self) -> Groups:
        return Groups(self.reader, self.record)

    @cached_property
    def reviews(self) -> list[Review]:
        """All of the audit's, newest first, each under the id that its person has in this run."""
        return self.served.attached_reviews(self.reader)

    @property
    def latest(self) -> dict[str, Review]:
        """The review that counts for each person who has one, by id."""
        return {review.id: review for review in self.reviews if review.latest and review.attached}

    def open_elsewhere(self) -> dict[str, str]:
        """By id, the colleague who has each case open. A stranger is not told."""
        return self.site.open_cases.of_colleagues(self.record, self.author) if self.author else {}

    def latest_reviews(self, ids: Iterable[str] | None = None) -> dict[str, dict[str, Any]]:
        latest = self.latest
        wanted = latest.values() if ids is None else self.with_changes(latest[key] for key in ids if key in latest)
        return {review.id: review.public() for review in wanted}

    def with_changes(self, reviews: Iterable[Review]) -> list[Review]:
        """Some of `reviews`, each saying what has changed in its case since."""
        return [self.served.with_change(self.reader, review) for review in reviews]

    def current(self, audit: Record) -> SnapshotRecord:
        """The audit as this request's transaction sees it, which may be newer than what the site last read."""
        for record in self.reader.records():
            if record.name == audit.name:
                return record
        raise NotFound(f"There is no audit named {audit.name!r}.")

    def _in_same_database(self, audits: Iterable[Served]) -> list[Record]:
        return [served.record for served in audits if served.path == self.served.path]

    def tried_spec(self, query: Form | None = None) -> Spec:
        """The audit's spec, with any delta and penalty from the URL."""
        query = query or self.query
        tried = {key: typed_number(query.get(key), key) for key in ("delta", "penalty") if query.get(key)}
        return load_spec(self.record.spec, **tried) if tried else self.record.spec
