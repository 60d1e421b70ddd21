"""Every error that nref raises."""


class NrefError(Exception):
    """The base of all of nref's errors."""


class ExhaustedError(NrefError):
    """Too few 64-bit numbers are left."""


class ValidationError(NrefError):
    """A count, floor or path that makes no sense."""


class StorageError(NrefError):
    """The files are closed or damaged, or can't be opened, read or written."""
