"""Every error that dictionary raises."""


class DictionaryError(Exception):
    """The base of all of dictionary's errors."""


class TermExistsError(DictionaryError):
    """`create` was given a term that is already there."""


class TermNotFoundError(DictionaryError):
    """`update` or `delete` was given a term that is not there."""


class ValidationError(DictionaryError):
    """A name, term, value or other argument that can't be used."""


class StorageError(DictionaryError):
    """The files are closed or damaged, or can't be opened, read or written."""
