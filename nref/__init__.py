"""A persistent allocator of node references: positive 64-bit integers, each handed out once.

`Allocator` keeps its number in a directory of its own. `Counter` keeps it in a caller's LMDB
transaction, so that a number and the record that uses it commit together.
"""

from nref.allocator import Allocator
from nref.counter import MAX_NREF, Counter
from nref.errors import ExhaustedError, NrefError, StorageError, ValidationError

__all__ = [
    "MAX_NREF",
    "Allocator",
    "Counter",
    "ExhaustedError",
    "NrefError",
    "StorageError",
    "ValidationError",
]
