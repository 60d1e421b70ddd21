"""The built-in questions, as data."""

from graphdb.code.answers.catalog import assurance, screen_context, screens, symbols, tables

__all__ = ["QUESTIONS"]

QUESTIONS = (
    symbols.CALLERS,
    symbols.CALLEES,
    symbols.CALL_CHAINS,
    symbols.SUBCLASSES_WITH_METHOD,
    symbols.IMPORT_CYCLES,
    symbols.UNUSED,
    tables.TABLE_WRITERS,
    tables.CROSS_MODULE_TABLES,
    tables.STATUS_WRITERS,
    tables.FILES_WITH_MANY_TABLES,
    screens.UNRENDERED_SCREENS,
    screens.ALL_SCREENS,
    screens.CRITICAL_PATHS,
    screen_context.SCREEN_CONTEXT,
    assurance.HIGH_RISK_NODES,
    assurance.UNIMPLEMENTED_REQUIREMENTS,
)
