"""Named persistent maps from a term to a value, with prefix search.

`Dictionaries` keeps them in a directory of its own. `Dictionary` keeps one in a caller's LMDB
transaction, so that a term and the record that it names commit together.
"""

from dictionary.dictionaries import Dictionaries, StoredDictionary
from dictionary.errors import (
    DictionaryError,
    StorageError,
    TermExistsError,
    TermNotFoundError,
    ValidationError,
)
from dictionary.table import Dictionary

__all__ = [
    "Dictionaries",
    "Dictionary",
    "DictionaryError",
    "StorageError",
    "StoredDictionary",
    "TermExistsError",
    "TermNotFoundError",
    "ValidationError",
]
