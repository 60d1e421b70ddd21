"""A dump's records, written into the directory of a new database.

Each record is checked as far as storing it needs, so that the error has its line. Whether the
records fit together is for the integrity check to say, once all are in.
"""

from __future__ import annotations

from collections.abc import Callable
from typing import Any, assert_never

import msgspec

from graphdb.errors import ValidationError
from graphdb.formats.dump import records
from graphdb.formats.dump.lines import LineReader
from graphdb.formats.dump.values import from_json
from graphdb.storage import layout
from graphdb.storage.constraints import Constraint
from graphdb.storage.failures import translated
from graphdb.storage.loading import Loader
from graphdb.storage.records import Record
from graphdb.storage.text_indexes import TextIndex
from graphdb.values.languages import checked_names, checked_tag, with_names
from graphdb.values.types import INT64_MAX, brief

_Plain = bool | int | str
# The engine trusts these to have their types. Any other trait need only be storable.
_TRAITS: dict[str, Any] = {
    **dict.fromkeys(("implicit", "loaded", "dropped", "second", "abstract", "strict"), bool),
    **dict.fromkeys(("role", "type", "inherit", "token", "tag"), str),
    **dict.fromkeys(("enforced", "incoming", "create"), bool),
    **dict.fromkeys(("min", "max", "min_paths", "support"), int),
    **dict.fromkeys(("expression", "variable"), str),
    "confidence": float,
    "reciprocal": records.Number,
    "declared": list[records.Number],
}


def load(lines: LineReader, path: str, tick: Callable[[], None]) -> dict[str | None, int]:
    """Returns the line at which each project starts, by its name, and the environment by None."""
    reader = _Reader(path)
    with translated(path):
        try:
            for record in lines:
                try:
                    reader.read(record, lines.number, lines.size)
                except ValidationError as error:
                    raise lines.error(error) from None
                tick()
            try:
                reader.finish()
            except ValidationError as error:
                raise lines.error(error) from None
        finally:
            reader.close()
    return reader.starts


class _Reader:
    def __init__(self, path: str) -> None:
        self.starts: dict[str | None, int] = {}
        self._path = path
        self._loader: Loader | None = None
        self._section: records.Environment | records.Project | None = None
        self._awaited: dict[int, str] = {}  # The projects whose data has not come yet.

    def read(self, record: records.Content, line: int, size: int) -> None:
        if isinstance(record, records.Environment | records.Project):
            self._begin(record, line)
            return
        loader = self._loader
        if loader is None:
            raise ValidationError("the environment must come first")
        match record:
            case records.Node():
                self._node(loader, record)
            case records.Name():
                self._name(loader, record)
            case records.Translation():
                self._translation(loader, record)
            case records.Pairs():
                loader.add_pairs(record.label, record.pairs)
            case records.PairValues():
                self._pair_values(loader, record)
            case records.Constraint():
                self._constraint(loader, record)
            case records.TextIndex():
                self._text_index(loader, record)
            case _:
                assert_never(record)
        loader.weigh(size)

    def finish(self) -> None:
        if self._loader is None:
            raise ValidationError("the dump holds no environment")
        for name in self._awaited.values():
            raise ValidationError(f"the dump lacks the data of project {brief(name)}")
        self._loader.finish()

    def close(self) -> None:
        if self._loader is not None:
            loader, self._loader = self._loader, None
            loader.close()

    def _begin(self, section: records.Environment | records.Project, line: int) -> None:
        for number in section.next_nref, section.next_pair_id:
            if not 1 <= number <= INT64_MAX + 1:
                raise ValidationError(f"an allocator can't stand at {brief(number)}")
        if isinstance(section, records.Environment):
            if self._section is not None:
                raise ValidationError("a dump holds only one environment")
            name, path = None, layout.environment_path(self._path)
        elif section.nref in self._awaited:
            name = self._awaited.pop(section.nref)
            path = layout.project_path(self._path, section.nref)
        else:
            raise ValidationError(
                f"project {section.nref} is given twice, or the environment doesn't name it"
            )
        if self._loader is not None:
            self._loader.finish()
            self.close()
        self._section, self.starts[name] = section, line
        self._loader = Loader(path, section.next_nref, section.next_pair_id)

    def _in_project(self) -> bool:
        return isinstance(self._section, records.Project)

    def _node(self, loader: Loader, node: records.Node) -> None:
        if self._in_project() and (node.kind != "instance" or node.traits):
            raise ValidationError("a project holds only instances, and those have no traits")
        if loader.has_record(node.nref) or (
            not self._in_project() and loader.has_record(-node.nref)
        ):
            raise ValidationError(f"node {node.nref} is given twice")
        values = {attribute: from_json(value) for attribute, value in node.values.items()}
        traits = {name: _trait(name, value) for name, value in node.traits.items()}
        loader.add_record(
            node.nref if node.kind == "instance" else -node.nref,
            Record(values, node.classes, node.parents, node.kind, traits),
        )

    def _name(self, loader: Loader, name: records.Name) -> None:
        if self._in_project():
            raise ValidationError("names belong to the environment, not to a project")
        if loader.has_name(name.namespace, name.name):
            raise ValidationError(f"the {name.namespace} name {brief(name.name)} is given twice")
        loader.add_name(name.namespace, name.name, name.nref)
        if name.namespace == "project":
            self._awaited[name.nref] = name.name

    def _translation(self, loader: Loader, given: records.Translation) -> None:
        tag, old = checked_tag(given.language), loader.translations_of(given.nref)
        if tag in old:
            raise ValidationError(f"the names of node {given.nref} in {tag} are given twice")
        names = checked_names(given.name, given.aliases)
        loader.put_translations(given.nref, with_names(old, tag, names))

    def _pair_values(self, loader: Loader, record: records.PairValues) -> None:
        column = record.label, record.attribute, record.row
        last, by_id = loader.last_valued(column), {}
        for pair, value in record.values:
            if pair <= last:
                raise ValidationError(f"values must ascend by pair id, but {pair} follows {last}")
            last, by_id[pair] = pair, from_json(value)
        loader.add_edge_values(column, by_id)

    def _text_index(self, loader: Loader, given: records.TextIndex) -> None:
        if not self._in_project():
            raise ValidationError("full-text indexes belong to a project, not to the environment")
        if any(given.name == each.name for each in loader.text_indexes):
            raise ValidationError(f"full-text index {brief(given.name)} repeats a name")
        loader.text_indexes.append(TextIndex(given.name, given.attributes, given.subject))

    def _constraint(self, loader: Loader, given: records.Constraint) -> None:
        if not self._in_project():
            raise ValidationError("constraints belong to a project, not to the environment")
        if any(given.number == c.number or given.name == c.name for c in loader.constraints):
            raise ValidationError(f"constraint {brief(given.name)} repeats a name or a number")
        on_relationship = given.on == "relationship"
        loader.constraints.append(
            Constraint(
                given.number,
                given.name,
                given.kind,
                on_relationship,
                given.subject,
                given.attributes,
            )
        )


def _trait(name: str, given: Any) -> Any:
    try:
        return from_json(msgspec.convert(given, _TRAITS.get(name, _Plain | list[_Plain])))
    except msgspec.ValidationError:
        raise ValidationError(f"the trait {brief(name)} can't be {brief(given)}") from None
