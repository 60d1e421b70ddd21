"""What a language model adds. Nothing is sent anywhere until you configure one."""

from graphdb.assistant.client import ChatModel
from graphdb.assistant.errors import ContextOverflowError, ModelError, NoModelError
from graphdb.assistant.summaries import Summary, summarise

__all__ = [
    "ChatModel",
    "ContextOverflowError",
    "ModelError",
    "NoModelError",
    "Summary",
    "summarise",
]
