"""The tables of Django's models, named as Django names them."""

from __future__ import annotations

import re
from collections import defaultdict
from collections.abc import Mapping
from typing import Any, NamedTuple

from graphdb.code.facts import Key
from graphdb.code.sql.orm.models import USER, Declared, Expression, Model, Registry, Relation
from graphdb.code.sql.orm.sketch import last_name, qualified_name
from graphdb.code.sql.summary import Change, Name, qualified

_ROOT = re.compile(r"django\.(?:contrib\.gis\.)?db\.models\.(?:base\.)?Model")
CONTRIB = re.compile(r"django\.contrib\.(\w+)\.(?:models|base_user)\.([A-Z]\w+)(?<!Manager)")
_FIELDS = re.compile(r"django\.(?:db\.models|contrib\.(?:gis\.db|postgres\.(?!forms)))")
_NO_COLUMN = ("GenericForeignKey", "GenericRelation", "ForeignObject", "CompositePrimaryKey")
_CONTRIB_TABLES = {
    "admin.logentry": "django_admin_log",
    "contenttypes.contenttype": "django_content_type",
    **{f"{name}s.{name}": f"django_{name}" for name in ("session", "site", "flatpage", "redirect")},
}


class _Field(NamedTuple):
    name: str
    kind: str  # Such as `CharField`.
    call: Expression
    line: int


def contrib_model(name: str) -> Model | None:
    """One of Django's own, where Django is not in the repository."""
    if not (match := CONTRIB.fullmatch(name)):
        return None
    label = f"{match[1]}.{match[2].lower()}"
    table = Name(_CONTRIB_TABLES.get(label, label.replace(".", "_")))
    return Model(True, [table], managers=["objects"])


class DjangoModels:
    def __init__(self, classes: Mapping[Key, Declared], registry: Registry, root: str) -> None:
        self.changes: dict[str, list[Change]] = defaultdict(list)
        self._registry = registry
        self._classes = classes
        self._root = root
        self._labels = {
            each.file.path.rpartition("/")[0]: each.value("label").text
            for each in classes.values()
            if each.file.path.endswith("apps.py") and each.value("label").text
        }
        self._models = {key: each for key, each in classes.items() if self._is_model(each)}
        concrete = [each for each in self._models.values() if not each.meta("abstract").flag]
        concrete.sort(key=lambda each: len(each.ancestors))  # Parents first.
        for each in concrete:
            registry.aliases.setdefault(f"{self._label(each)}.{each.name}".lower(), [each.key])
        users = [
            each.key
            for each in concrete
            if not self._parents(each)
            and any(
                last_name(a.name) in ("AbstractUser", "AbstractBaseUser") for a in each.ancestors
            )
        ]
        default = registry.aliases.get("auth.user", ["django.contrib.auth.models.User"])
        registry.aliases[USER] = users if len(users) == 1 else default
        fields = [(each, self._declare(each)) for each in concrete]
        for each, own in fields:
            for field in own:
                self._relate(each, field)
        for each in concrete:
            model = registry.models[each.key]
            for parent in self._parents(each):
                model.relations = registry.models[parent.key].relations | model.relations
                model.lookups = registry.models[parent.key].lookups | model.lookups

    def _is_model(self, cls: Declared) -> bool:
        names = [qualified_name(each.name) for each in cls.ancestors]
        if any(_ROOT.fullmatch(name) or CONTRIB.fullmatch(name) for name in names):
            return qualified_name(cls.key) != "django.db.models.base.Model"
        # A base from another library is known by the fields that are declared on it.
        return any("\0" not in each.name for each in cls.ancestors) and any(
            _FIELDS.match(qualified_name(target.name))
            for each in cls.lineage(self._classes)
            for field in self._fields_of(each)
            for target in field.call.callee.targets
        )

    def _label(self, cls: Declared) -> str:
        for each in self._own(cls):
            if label := each.meta("app_label").text:
                return label
        folders = cls.file.path.split("/")[:-1]
        if "models" in folders[1:]:
            folders = folders[: folders.index("models", 1)]
        return self._labels.get("/".join(folders)) or (folders[-1] if folders else self._root)

    def _parents(self, cls: Declared) -> list[Declared]:
        """All of its ancestors that are not abstract."""
        return [each for each in cls.lineage(self._models)[1:] if not each.meta("abstract").flag]

    def _own(self, cls: Declared) -> list[Declared]:
        """The classes whose fields go in its own table."""
        theirs = {
            each.key for parent in self._parents(cls) for each in parent.lineage(self._models)
        }
        return [each for each in cls.lineage(self._models) if each.key not in theirs]

    def _fields_of(self, cls: Declared) -> list[_Field]:
        found = []
        for name, assignment in cls.declaration.attributes.items():
            call = cls.value(name)
            kind = call.called
            if kind.endswith(("Field", "ForeignKey", "Relation", "ForeignObject", "PrimaryKey")):
                found.append(_Field(name, kind, call, assignment.line))
        return found

    def _declare(self, cls: Declared) -> list[_Field]:
        """Makes its table and its model, and returns its own fields."""
        models, own = self._registry.models, self._own(cls)
        parents = [each for each in self._parents(cls) if each.key in models]
        model = models[cls.key] = Model(True, [], managers=self._managers(cls))
        for parent in reversed(parents):
            model.columns |= models[parent.key].columns
        inherited = [table for parent in parents for table in models[parent.key].tables]
        if cls.meta("proxy").flag:
            outside = filter(None, (contrib_model(each.name) for each in cls.ancestors))
            model.tables = list(dict.fromkeys(inherited or [t for m in outside for t in m.tables]))
            return []
        options = next((each for each in own if each.declaration.meta), cls)
        written = cls.meta("db_table").text or options.meta("db_table").text
        name = written or f"{self._label(cls)}_{cls.name.lower()}"
        table = qualified([name.replace('"', "")])
        model.tables = list(dict.fromkeys([table, *inherited]))
        line, changes = cls.declaration.line, self.changes[cls.file.path]
        changes.append(Change("create table", line, table))

        fields: dict[str, _Field] = {}
        for each in reversed(own):
            fields = {k: v for k, v in fields.items() if k not in each.declaration.attributes}
            at = {} if each.file is cls.file else {"line": line}
            fields |= {f.name: f._replace(**at) for f in self._fields_of(each)}  # type: ignore[arg-type]
        primary: list[str] = []
        for field in fields.values():
            if field.kind not in _NO_COLUMN and "ManyToMany" not in field.kind:
                changes += self._column(model, field)
                primary += [field.name] * bool(field.call.keyword("primary_key").flag)
            elif field.kind == "CompositePrimaryKey":
                primary += field.call.texts
        links = [f.name for f in fields.values() if f.call.keyword("parent_link").flag]
        further = {
            each.key
            for parent in parents
            for each in self._parents(parent)
            if not parent.meta("proxy").flag
        }
        for parent in parents if not links else ():
            if parent.key not in further and not parent.meta("proxy").flag:
                links.append(f"{parent.name.lower()}_ptr")
                column = f"{links[-1]}_id"
                model.columns[links[-1]] = model.columns[column] = table, column
                changes += _pointer(table, column, "OneToOneField", line, models[parent.key])
        if not (primary := primary or links[:1]):
            primary, model.columns["id"] = ["id"], (table, "id")
            changes.append(Change("add field", line, table, "id", {"data_type": "AutoField"}))
        changes.append(_index(model, line, "", primary, unique=True, primary=True))
        if primary[0] in model.columns:
            model.columns["pk"] = model.columns[primary[0]]
        changes += _indexes(model, options, line)
        return list(fields.values())

    def _managers(self, cls: Declared) -> list[str]:
        names = ["objects", "_default_manager", "_base_manager"]
        for each in cls.lineage(self._classes):
            for name in each.declaration.attributes:
                parts = list(each.value(name).walk())
                if any(map(self._is_manager, parts)):
                    names += [name] * (name not in names)
                    for target in (t for part in parts for t in part.targets):
                        if "\0" in target.name and not target.name.startswith("symbol:django.db."):
                            self._registry.aliases.setdefault(target.name, []).append(cls.key)
        return names

    def _is_manager(self, part: Expression) -> bool:
        classes = [self._classes[t.name] for t in part.targets if t.name in self._classes]
        names = [part.last_name, *(last_name(a.name) for each in classes for a in each.ancestors)]
        return any(name.endswith(("Manager", "as_manager", "from_queryset")) for name in names)

    def _column(self, model: Model, field: _Field) -> list[Change]:
        call, table, related = field.call, model.tables[0], _is_related(field)
        attribute = f"{field.name}_id" if related else field.name
        column = call.keyword("db_column").text or attribute
        model.columns[field.name] = model.columns[attribute] = table, column
        digits = [call.keyword(k).literal for k in ("max_length", "max_digits", "decimal_places")]
        values: dict[str, Any] = {
            "data_type": field.kind,
            "format": ",".join(filter(None, digits)) or None,
            "mandatory": not call.keyword("null").flag,
            "initial_value": (call.keyword("db_default") or call.keyword("default")).literal,
            "label": call.keyword("db_comment").text
            or call.argument(None if related else 0, "verbose_name").text
            or None,
        }
        changes = [Change("add field", field.line, table, column, values)]
        unique = bool(call.keyword("unique").flag) or "OneToOne" in field.kind
        indexed = call.keyword("db_index").flag
        if indexed is None:
            indexed = related or field.kind == "SlugField"
        if (unique or indexed) and not call.keyword("primary_key").flag:
            changes.append(_index(model, field.line, "", [field.name], unique))
        return changes

    def _target(self, cls: Declared, given: Expression) -> Key:
        aliases = self._registry.aliases
        if given.text == "self":
            return cls.key
        if given.text:
            label = given.text if "." in given.text else f"{self._label(cls)}.{given.text}"
            if label.lower() in aliases or label.partition(".")[0] != "auth":
                return aliases.get(label.lower(), [""])[0]
            return f"django.contrib.auth.models.{label.partition('.')[2]}"
        if given.term.name == "AUTH_USER_MODEL" or given.called == "get_user_model":
            return aliases[USER][0]
        return next((each.name for each in given.targets if not each.attributes), "")

    def _relate(self, cls: Declared, field: _Field) -> None:
        many = "ManyToMany" in field.kind
        if not (many or _is_related(field) or field.kind == "GenericRelation"):
            return
        models, call, changes = self._registry.models, field.call, self.changes[cls.file.path]
        key = self._target(cls, call.argument(0, "to"))
        model, target, through = models[cls.key], models.get(key), None
        if many and call.keyword("through"):
            between = models.get(self._target(cls, call.keyword("through")))
            through = between.tables[0] if between and between.tables else None
        elif many:
            table = model.tables[0]
            through = qualified([call.keyword("db_table").text or f"{table.name}_{field.name}"])
            written = call.argument(0, "to").text.rpartition(".")[2]
            ends = [cls.name.lower(), (last_name(key) or written or "target").lower()]
            ends = [f"from_{ends[0]}", f"to_{ends[0]}"] if ends[0] == ends[1] else ends
            changes += _between(through, [f"{end}_id" for end in ends], field.line, model, target)
        elif target and target.tables and field.name in model.columns:
            to = target.columns.get(call.keyword("to_field").text or "pk")
            table, column = model.columns[field.name]
            if to:
                changes.append(
                    Change("add foreign key", field.line, table, "", {}, [column], to[0], [to[1]])
                )
        forward = Relation(key, many or field.kind == "GenericRelation", through)
        model.relations[field.name] = model.lookups[field.name] = forward

        def named(keyword: str) -> str:
            text = call.keyword(keyword).text.replace("%(class)s", cls.name.lower())
            return text.replace("%(app_label)s", self._label(cls).lower())

        name = named("related_name") or cls.meta("default_related_name").text
        if target and field.kind != "GenericRelation" and not name.endswith("+"):
            back, plain = Relation(cls.key, "OneToOne" not in field.kind, through), cls.name.lower()
            target.relations.setdefault(name or plain + "_set" * back.many, back)
            target.lookups.setdefault(named("related_query_name") or name or plain, back)


def _is_related(field: _Field) -> bool:
    return field.kind not in _NO_COLUMN and field.kind.endswith(("ForeignKey", "OneToOneField"))


def _index(
    model: Model, line: int, name: str, fields: list[str], unique: bool, primary: bool = False
) -> Change:
    names = [each.lstrip("-") for each in fields]
    columns = [model.columns[each][1] if each in model.columns else each for each in names]
    values = {"unique": unique, "primary": primary}
    return Change("add index", line, model.tables[0], name, values, columns)


def _indexes(model: Model, options: Declared, line: int) -> list[Change]:
    found = []
    for option in "unique_together", "index_together":
        given = options.meta(option)
        for group in [given] if given.texts else given.items:
            found.append(_index(model, line, "", group.texts, option == "unique_together"))
    for each in (*options.meta("indexes").items, *options.meta("constraints").items):
        if each.called.endswith(("Index", "UniqueConstraint")):
            fields = each.keyword("fields").texts or [p.text for p in each.walk() if p.text]
            name = each.keyword("name").text
            found.append(
                _index(model, line, "" if "%" in name else name, fields, "Unique" in each.called)
            )
    return [change for change in found if change.fields]


def _pointer(table: Name, column: str, kind: str, line: int, target: Model | None) -> list[Change]:
    changes = [Change("add field", line, table, column, {"data_type": kind, "mandatory": True})]
    if target and target.tables:
        changes.append(Change("add foreign key", line, table, "", {}, [column], target.tables[0]))
    return changes


def _between(table: Name, columns: list[str], line: int, *ends: Model | None) -> list[Change]:
    changes = [
        Change("create table", line, table),
        Change("add field", line, table, "id", {"data_type": "AutoField"}),
    ]
    for column, end in zip(columns, ends, strict=True):
        changes += _pointer(table, column, "ForeignKey", line, end)
    for fields in ["id"], columns:
        values = {"unique": True, "primary": fields == ["id"]}
        changes.append(Change("add index", line, table, "", values, fields))
    return changes
