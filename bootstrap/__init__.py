"""The ontologies that ship with graphdb, as data files."""
