"""The bytes on disk, and all of graphdb's LMDB calls. `keys` specifies the format."""
