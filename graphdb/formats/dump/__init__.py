"""The dump: a whole database as one portable file. `docs/backup.md` specifies it."""
