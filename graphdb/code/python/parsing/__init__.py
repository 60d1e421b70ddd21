"""One file at a time: from source to symbols, an interface and units of operations."""
