"""The languages that tree-sitter parses: a module for each, on a shared `core`."""
