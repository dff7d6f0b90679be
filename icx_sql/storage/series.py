"""Audits with one definition form a series, such as one for each quarter."""

import json
from typing import Any

from ..spec import Spec

# These keys choose and read the rows. They may differ within a series.
_OF_THE_FILE = ("name", "id", "reading", "where")


def definition(spec: Spec) -> Any:
    """The spec without what an audit finds for itself if it is not given: ranges, and the reference groups."""
    plain = {key: value for key, value in json.loads(json.dumps(spec.to_dict())).items() if key not in _OF_THE_FILE}
    for section, found in (("attributes", "range"), ("protected", "chosen_reference")):
        for column in plain.get(section, {}).values():
            column.pop(found, None)
    return plain
