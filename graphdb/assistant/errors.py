"""The ways in which asking a language model fails."""

from __future__ import annotations

from graphdb.errors import GraphDBError


class ModelError(GraphDBError):
    """The model's server could not be reached, refused the request, or gave no whole answer."""


class ContextOverflowError(ModelError):
    """The prompt and its reply don't fit the model's context."""


class NoModelError(ModelError):
    """No model is configured, so nothing was sent."""
