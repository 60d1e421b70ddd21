"""Libraries that only some features need. Each is installed by an extra of the distribution."""

from __future__ import annotations

import importlib

from graphdb.errors import NotFoundError

_EXTRA_OF = {
    "fastapi": "server",
    "huggingface_hub": "embeddings",
    "mcp": "mcp",
    "networkx": "networkx",
    "onnxruntime": "embeddings",
    "openpyxl": "xlsx",
    "pandas": "pandas",
    "polars": "polars",
    "pyarrow": "parquet",
    "rdflib": "rdf",
    "sqlglot": "code",
    "tokenizers": "embeddings",
    "tree_sitter": "code",
    "tree_sitter_c": "code",
    "tree_sitter_go": "code",
    "tree_sitter_java": "code",
    "tree_sitter_javascript": "code",
    "tree_sitter_kotlin": "code",
    "tree_sitter_swift": "code",
    "tree_sitter_typescript": "code",
    "uvicorn": "server",
    "watchfiles": "watch",
}


def require(library: str, purpose: str) -> None:
    """Call this before importing the library, or a module of ours that does."""
    try:
        importlib.import_module(library)
    except ImportError as error:
        cause = "is not installed" if error.name == library else f"can't be loaded ({error})"
        raise NotFoundError(
            f"{purpose} needs {library}, which {cause}; "
            f"run `pip install {library}`, or install graphdb-engine[{_EXTRA_OF[library]}]"
        ) from None
