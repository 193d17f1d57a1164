"""PyYAML's safe loader, made to give a sequence's elements one by one and to bound what aliases expand to."""

import base64
from collections.abc import Iterator
from io import BufferedIOBase
from typing import Any

import orjson
import yaml
from yaml.composer import Composer
from yaml.constructor import SafeConstructor
from yaml.cyaml import CParser  # type: ignore[attr-defined]
from yaml.resolver import Resolver

from inspector.logs.containers.document import Element
from inspector.logs.containers.repair import DamagedRecord

# Programs write an alias only for a repeated list of headers or the like, which stays far below this.
_ALIAS_ALLOWANCE = 2**20
_ALIAS_GROWTH = 10
_TOO_MANY_ALIASES = f"its aliases expand to more than {_ALIAS_GROWTH} times its size"


class _Loader(Composer, CParser, SafeConstructor, Resolver):
    """libyaml parses, and Python builds the nodes, so that deep nesting is an error and no crash."""

    def __init__(self, file: BufferedIOBase) -> None:
        CParser.__init__(self, file)
        Composer.__init__(self)
        SafeConstructor.__init__(self)
        Resolver.__init__(self)
        self._anchor_sizes: dict[str, int] = {}
        self.expanded = 0
        """The characters that all the aliases so far stand for."""

    def compose_node(self, parent: Any = None, index: Any = None) -> Any:
        event: Any = self.peek_event()
        if event.anchor is None:
            return super().compose_node(parent, index)
        if isinstance(event, yaml.AliasEvent):
            self._count_alias(event)
            return super().compose_node(parent, index)
        expanded_before = self.expanded
        node: Any = super().compose_node(parent, index)
        written = node.end_mark.index - node.start_mark.index
        self._anchor_sizes[event.anchor] = written + self.expanded - expanded_before
        return node

    def _count_alias(self, alias: Any) -> None:
        if alias.anchor not in self._anchor_sizes:
            raise DamagedRecord(f"the alias at line {alias.start_mark.line + 1} refers to nothing, or to itself")
        self.expanded += self._anchor_sizes[alias.anchor]
        if self.expanded > _ALIAS_ALLOWANCE + _ALIAS_GROWTH * alias.start_mark.index:
            raise DamagedRecord(_TOO_MANY_ALIASES)

    def enter(self, name: str) -> bool:
        """Move to the value of a key in the mapping that comes next. False if there is none."""
        if not isinstance(self.get_event(), yaml.MappingStartEvent):
            return False
        while not self.check_event(yaml.MappingEndEvent):
            if self.compose_node().value == name:
                return True
            self.compose_node()
        return False


# Some HTTP clients leave objects of their own among the headers. None is ever built.
_Loader.add_multi_constructor("tag:yaml.org,2002:python/", lambda loader, name, node: None)


def elements_as_json(file: BufferedIOBase, names: tuple[str, ...], binary_key: str) -> Iterator[Element]:
    """Each element of the sequence that the names lead to."""

    def tagged(value: object) -> object:
        if not isinstance(value, bytes):
            raise TypeError
        return {binary_key: base64.b64encode(value).decode()}

    loader = _Loader(file)
    try:
        loader.get_event()  # The stream starts.
        loader.get_event()  # The document starts.
        sequence = loader.get_event() if all(map(loader.enter, names)) else None
        if not isinstance(sequence, yaml.SequenceStartEvent):
            return
        while not loader.check_event(yaml.SequenceEndEvent):
            expanded_before = loader.expanded
            node = loader.compose_node()
            data = orjson.dumps(loader.construct_document(node), tagged, orjson.OPT_NON_STR_KEYS)
            line = node.start_mark.line + 1
            stands_alone = not sequence.flow_style and loader.expanded == expanded_before
            yield Element(data, line, place=line if stands_alone else None)
    except yaml.MarkedYAMLError as error:
        place = f" at line {error.problem_mark.line + 1}" if error.problem_mark else ""
        raise DamagedRecord(f"it is not valid YAML{place}") from error
    except yaml.YAMLError as error:
        raise DamagedRecord("it is not UTF-8 text") from error
    except (TypeError, LookupError, AttributeError) as error:
        raise DamagedRecord("it holds a value that JSON cannot") from error
