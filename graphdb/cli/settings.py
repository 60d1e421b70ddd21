"""Where the database, its bootstrap file, the log and the files for LOAD CSV are."""

from __future__ import annotations

import os
from typing import NamedTuple

from graphdb.errors import ValidationError, did_you_mean

FILE = "graphdb.toml"
DEFAULT_PATH = ".graphdb"


class Settings(NamedTuple):
    data_path: str = DEFAULT_PATH
    bootstrap_file: str | None = None
    log_path: str | None = None
    import_dir: str | None = None


def read_settings(db: str | None, import_dir: str | None = None) -> Settings:
    """The working directory's settings. An option, or its variable, beats the file's."""
    settings = Settings(**_read_file())
    if import_dir is not None:
        settings = settings._replace(import_dir=import_dir)
    if db == "":
        raise ValidationError("--db is empty; give the path of a directory")
    return settings if db is None else settings._replace(data_path=db)


def _read_file() -> dict[str, str]:
    if not os.path.lexists(FILE):
        return {}
    import tomllib

    try:
        with open(FILE, encoding="utf-8-sig") as file:
            table = tomllib.loads(file.read())
    except OSError as error:
        raise ValidationError(f"{FILE}: can't read it: {error.strerror}") from None
    except UnicodeDecodeError:
        raise ValidationError(f"{FILE}: the file must be saved as UTF-8") from None
    except tomllib.TOMLDecodeError as error:
        raise ValidationError(f"{FILE}: {error}") from None
    for key, value in table.items():
        if key.lower().removeprefix("graphdb_").startswith("model"):
            raise ValidationError(
                f"{FILE}: a language model is set only from environment variables, such as "
                "GRAPHDB_MODEL_URL, since this file may have come with somebody else's code"
            )
        if key not in Settings._fields:
            known = Settings._fields
            hint = did_you_mean(key, known) or f"; the settings are {', '.join(known)}"
            raise ValidationError(f"{FILE}: unknown setting {key!r}{hint}")
        if not isinstance(value, str) or not value or "\0" in value:
            raise ValidationError(f"{FILE}: {key} must be a path in quotes, not {value!r}")
    # The file is in the working directory, so relative paths start from it as they stand.
    return {key: os.path.expanduser(value) for key, value in table.items()}
