"""The fields that hold a screen's state: its own, and those that its view models expose."""

from __future__ import annotations

import re
from collections.abc import Iterator

from graphdb.code.application.screens.android.catalogue import Catalogue, Screen
from graphdb.code.application.screens.android.model import Expr, Property
from graphdb.code.application.screens.android.program import Scope, Type

_HOLDER = re.compile(
    r"(Mutable|Mediator)?(LiveData|StateFlow|SharedFlow|(Int|Long|Float|Double)?State)\b"
    r"|Observable(Field|Boolean|Int|Long|Float|Double|ArrayList)|SnapshotState|Behavior(Subject|Relay)"
)
_MAKER = re.compile(
    r"mutable\w*State\w*Of|derivedStateOf|produceState|rememberSaveable|remember\w*State"
    r"|(collect|observe|subscribe)As\w+|stateIn|as(StateFlow|SharedFlow|LiveData)|liveData"
    r"|get(LiveData|StateFlow)"
)
# What a screen holds to draw itself or to reach other things.
_PLUMBING = re.compile(
    r"(Binding|View|Button|Layout|EditText|Toolbar|Bar|CheckBox|Switch|Spinner|ViewGroup|Pager2?"
    r"|Adapter|ViewModel|Listener|Launcher|Controller|Context|Factory|Manager|Activity"
    r"|Fragment|Dialog)\??$"
)
_INJECTED = {"Inject", "BindView", "Autowired"}
_LITERALS = (
    ("true|false", "Boolean"),
    (r"-?\d+", "Int"),
    (r"-?\d+L", "Long"),
    (r"\d*\.\d+", "Double"),
)


def add_state(catalogue: Catalogue, screen: Screen) -> None:
    found: dict[str, tuple[Property, Type]] = {}
    for held, scope in _candidates(catalogue, screen):
        model = _view_model(catalogue, held, scope)
        if model or _is_view_model(held) or _is_state(held, scope.owner):
            found.setdefault(held.name, (held, scope.owner))
        for owner in catalogue.program.lineage(model) if model else ():
            for each in owner.declared.properties:
                is_backing = each.name.startswith("_") and each.name[1:] in owner.properties
                if not is_backing and _is_state(each, owner):
                    found.setdefault(f"{held.name}.{each.name}", (each, owner))
    for name, (held, owner) in found.items():
        values = {"data_type": _type(held, owner), "initial_value": _initial(held.value)}
        values["path"] = "" if owner.path == screen.path else owner.path
        catalogue.out.state(screen.entity, name, owner.place(held.line), **values)


def _candidates(catalogue: Catalogue, screen: Screen) -> Iterator[tuple[Property, Scope]]:
    bodies = [screen.content] if screen.content else []
    for owner in catalogue.program.lineage(screen.type) if screen.type else ():
        yield from ((each, Scope(owner)) for each in owner.declared.properties)
    for routine in screen.routines:
        yield from ((each, routine.scope()) for each in routine.declared.parameters)
    for body, scope in (
        *bodies,
        *((each.declared.body, each.scope()) for each in screen.routines),
        *(
            (call, routine.scope())
            for routine in (screen.type.routines if screen.type else ())
            for call in routine.calls
            if call.name == "setContent"
        ),
    ):
        for each in body.walk():
            if each.op == "let" and each.name:
                yield Property(each.name, each.line, each.types[0], each.of), scope


def _view_model(catalogue: Catalogue, held: Property, scope: Scope) -> Type | None:
    found = catalogue.program.resolve(held.type, scope.owner)
    if not held.type and held.value:
        found = catalogue.values.type_of(held.value, scope)
    lineage = catalogue.program.lineage(found) if found else []
    names = (name for each in lineage for name in each.names)
    return found if any(name.endswith("ViewModel") for name in names) else None


def _is_view_model(held: Property) -> bool:
    """For one whose class is not in the repository."""
    made = held.value.name if held.value and held.value.op == "call" else ""
    return any(re.search(r"[vV]iewModels?\??$", each) for each in (held.type, made))


def _maker(value: Expr | None) -> Expr | None:
    """The call that makes the value an observable one."""
    while value is not None:
        if value.op == "call" and value.name in ("remember", "rememberSaveable", "lazy"):
            last = value.args[-1].args if value.args else ()
            return (_maker(last[-1]) if last else None) or (value if "Save" in value.name else None)
        if value.op == "call" and (_MAKER.fullmatch(value.name) or _HOLDER.match(value.name)):
            return value
        value = value.of if value.name in ("value", "apply", "also") else None
    return None


def _is_state(held: Property, owner: Type) -> bool:
    if held.static or not held.name or any(each.name in _INJECTED for each in held.annotations):
        return False
    if _HOLDER.match(held.type) or _maker(held.value):
        return True
    if (backing := owner.properties.get(f"_{held.name}")) and _maker(backing.value):
        return True
    given = [held.value, *(value for value, _ in owner.assignments.get(held.name, ()))]
    calls = [one.name for each in given if each for one in each.walk() if one.op == "call"]
    is_list = bool(held.value and re.match("mutable(List|Map|Set)Of|ArrayList", held.value.name))
    is_plumbing = _PLUMBING.search(_type(held, owner).partition("<")[0]) or "findViewById" in calls
    return (held.mutable or (is_list and held in owner.declared.properties)) and not is_plumbing


def _type(held: Property, owner: Type) -> str:
    if held.type:
        return " ".join(held.type.split())
    backing = owner.properties.get(f"_{held.name}")
    value = _maker(backing.value if backing else None) or _maker(held.value) or held.value
    if value is None:
        return ""
    if _is_view_model(held) and value.types:
        return value.types[0]
    if value.op == "call" and value.name == "mutableStateOf":
        inner = value.types[0] if value.types else _plain_type(value.args[0]) if value.args else ""
        return f"MutableState<{inner}>" if inner else "MutableState"
    return _plain_type(value)


def _plain_type(value: Expr) -> str:
    if value.op == "call" and value.name[:1].isupper():
        return value.name + (f"<{', '.join(value.types)}>" if value.types else "")
    if value.op == "text":
        return "String"
    return next((name for form, name in _LITERALS if re.fullmatch(form, value.name)), "")


def _initial(value: Expr | None) -> str:
    maker = _maker(value)
    value = maker.args[0] if maker and maker.args else value
    if value is None or (value.op == "name" and value.name not in ("true", "false", "null")):
        return ""
    if value.op == "text":
        return f'"{value.name}"'
    return value.name if value.op in ("literal", "name") else ""
