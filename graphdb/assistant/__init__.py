"""What a language model adds. Nothing is sent anywhere until you configure one."""

from graphdb.assistant.answers import Answer, Attempt
from graphdb.assistant.asking import ask
from graphdb.assistant.client import ChatModel
from graphdb.assistant.errors import ContextOverflowError, ModelError, NoModelError
from graphdb.assistant.summaries import Summary, summarise

__all__ = [
    "Answer",
    "Attempt",
    "ChatModel",
    "ContextOverflowError",
    "ModelError",
    "NoModelError",
    "Summary",
    "ask",
    "summarise",
]
