"""Take a PostgreSQL URL apart, and write it again without its secrets."""

import os
import re
from itertools import zip_longest
from typing import Any
from urllib.parse import quote, urlencode

from ..errors import AuditError

# The parameters that choose a database, and the variables that libpq reads in their absence.
_PLACE = {"host": "PGHOST", "port": "PGPORT", "dbname": "PGDATABASE", "hostaddr": "PGHOSTADDR", "service": "PGSERVICE"}
_SECRETS = ("password", "sslpassword", "oauth_client_secret", "scram_client_key", "scram_server_key")


def parse(psycopg: Any, url: str) -> dict[str, Any]:
    # The driver's own complaints quote the URL, and it would take part of an unescaped password for the host.
    try:
        parts: dict[str, Any] = psycopg.conninfo.conninfo_to_dict(re.sub(r"^[^:]+", "postgresql", url))
    except psycopg.Error:
        raise AuditError("bad_postgres_url") from None
    if "@" in parts.get("host", "") + parts.get("dbname", "") or not re.fullmatch(r"[\d,]*", parts.get("port", "")):
        raise AuditError("bad_postgres_url")
    return parts


def address(parts: dict[str, Any]) -> str:
    """A URL that connects in the same way, given the password."""
    rest = {key: value for key, value in parts.items() if key not in _SECRETS}
    user, database = (quote(rest.pop(key, ""), safe="") for key in ("user", "dbname"))
    hosts, ports = rest.pop("host", "").split(","), rest.pop("port", "").split(",")
    if len(ports) == 1:
        # One port serves every host.
        ports = ports * len(hosts)
    servers = ",".join(_server(host, port) for host, port in zip_longest(hosts, ports, fillvalue=""))
    query = urlencode(sorted(rest.items()), quote_via=quote)
    return f"postgresql://{user + '@' if user else ''}{servers}/{database}{'?' + query if query else ''}"


def label(parts: dict[str, Any]) -> str:
    """A URL that says which database it is, and nothing about who connects or how."""
    place = {key: parts[key] for key in _PLACE if key in parts}
    if "service" not in place:
        place = {key: os.environ[name] for key, name in _PLACE.items() if os.environ.get(name)} | place
    if "service" not in place and "user" in parts:
        place.setdefault("dbname", parts["user"])
    return address(place)


def first_label(parts: dict[str, Any]) -> str:
    """The label after which icx-sql's first release named a reviews file."""
    port = f":{parts['port']}" if "port" in parts else ""
    return f"postgresql://{parts.get('host', '')}{port}/{parts.get('dbname', '')}"


def _server(host: str, port: str) -> str:
    is_ipv6 = ":" in host and not host.startswith("/")
    written = f"[{quote(host, safe=':')}]" if is_ipv6 else quote(host, safe="")
    return f"{written}:{port}" if port else written
