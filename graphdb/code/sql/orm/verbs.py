"""What the ORMs' methods do. The Python analyzer notes the calls of these names."""

from __future__ import annotations

from graphdb.code.sql.summary import Access


def _each(names: str, *kinds: Access) -> dict[str, tuple[Access, ...]]:
    names_ = names.split()
    return dict.fromkeys([*names_, *(f"a{name}" for name in names_)], kinds)


# These give another query, and read nothing if it ends in an update or a delete.
_LAZY = (
    "all filter exclude order_by values values_list annotate alias distinct reverse only defer"
    " select_related prefetch_related select_for_update using extra union intersection difference"
    " get_queryset filter_by where join outerjoin select_from options limit offset group_by having"
    " with_entities with_for_update execution_options returning"
)
LAZY = frozenset(_LAZY.split())
# These give instances, or what holds them.
FETCHING = _each(
    "get first last latest earliest in_bulk iterator raw one one_or_none scalar get_or_404"
    " first_or_404 one_or_404 paginate",
    "READS",
) | {
    **_each("create bulk_create", "CREATES"),
    **_each("get_or_create", "READS", "CREATES"),
    **_each("update_or_create", "READS", "CREATES", "WRITES"),
}
QUERY = {
    **dict.fromkeys(LAZY - {"using", "get_queryset"}, ("READS",)),
    **FETCHING,
    **_each("count exists aggregate contains dates datetimes", "READS"),
    **_each("update bulk_update", "WRITES"),
    **_each("delete", "DELETES"),
}
# On the table between two models.
RELATED = {
    **_each("add create get_or_create", "CREATES"),
    **_each("remove clear", "DELETES"),
    **_each("set", "CREATES", "DELETES"),
}
INSTANCE = {
    **_each("save", "CREATES", "WRITES"),
    **_each("delete", "DELETES"),
    **_each("refresh_from_db", "READS"),
}
SESSION: dict[str, tuple[Access, ...]] = {
    **dict.fromkeys(("add", "add_all", "merge", "bulk_save_objects"), ("CREATES", "WRITES")),
    **dict.fromkeys(("get", "get_one", "get_or_404", "refresh"), ("READS",)),
    "bulk_insert_mappings": ("CREATES",),
    "bulk_update_mappings": ("WRITES",),
    "delete": ("DELETES",),
}
STATEMENTS: dict[str, Access] = {
    "select": "READS",
    "insert": "CREATES",
    "update": "WRITES",
    "delete": "DELETES",
}
UPSERTS = ("on_conflict_do_update", "on_duplicate_key_update")
SHORTCUTS = _each("get_object_or_404 get_list_or_404", "READS")
NOTED = frozenset(
    {*QUERY, *RELATED, *INSTANCE, *SESSION, *STATEMENTS, *UPSERTS, *SHORTCUTS, "query", "get_model"}
)
