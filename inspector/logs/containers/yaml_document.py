"""One YAML mapping that holds a sequence of records."""

from collections.abc import Iterator
from dataclasses import dataclass
from itertools import islice

from inspector.logs.containers.document import Document, Element
from inspector.logs.containers.files import BUFFER, FileState, open_log

BINARY = "!!binary"
"""In a record's JSON, bytes are an object with this one key, and base64 as its value."""


@dataclass(frozen=True)
class YamlDocument(Document):
    """It is parsed a record at a time, and each is given as JSON."""

    def elements(self, path: str, state: FileState) -> Iterator[Element]:
        # Most runs meet no YAML, and are spared importing its parser.
        from inspector.logs.containers.yaml_loader import elements_as_json

        self.checked_size(path, state)
        with open_log(path, state=state) as file:
            yield from elements_as_json(file, self.array, BINARY)

    def element_at(self, path: str, place: int) -> bytes | None:
        """The place is a line, from which on the file reads as a sequence."""
        from inspector.logs.containers.yaml_loader import elements_as_json

        with open_log(path, BUFFER) as file:
            for _ in islice(file, place - 1):
                pass
            return next((element.data for element in elements_as_json(file, (), BINARY)), None)
