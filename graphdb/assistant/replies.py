"""What a chat server's reply means: an answer, or why there is none."""

from __future__ import annotations

import json
import re
from typing import Any

from graphdb.assistant.errors import ContextOverflowError, ModelError

_OVERFLOW = re.compile(
    "|".join(
        (
            r"context[_ ](length|window|size)[_ ](has been )?exceeded",  # OpenAI, llama.cpp
            r"exceeds? (the |this )?(available |model's |max |maximum )*context",  # and Ollama
            r"exceed_context_size|context shift is disabled|input is too large to process",
            r"maximum (context|model) length|context length is only",  # OpenAI, vLLM
            r"context length of only|(greater|longer) than the (model's )?context",  # LM Studio
            r"(prompt|input) (is )?too long",  # Ollama, and gateways to other providers
        )
    ),
    re.IGNORECASE,
)
# A refusal to serve may count tokens too, and a shorter prompt would not help.
_NOT_OF_SIZE = frozenset({401, 403, 429})
_TOO_LARGE = 413
_LEAST_CONTEXT = 1000  # A lower count may be of only what the server's cache lacked.
_WORD = re.compile(r"[A-Za-z0-9]+")

_OPENING = re.compile(r"\s*<(think|thinking)>")
# Some templates open the block in the prompt, so the reply has only its end.
_BARE_ENDING = re.compile(r"</think>[ \t]*(\n|\Z)")
_SURROGATE = re.compile(r"[\ud800-\udfff]")
_THINKING_OFF = "switch its thinking off with GRAPHDB_MODEL_THINKING=off"


def parsed(body: bytes) -> Any:
    """None unless it is JSON."""
    try:
        return json.loads(body.decode("utf-8-sig", "replace"))
    except (ValueError, RecursionError):
        return None


def complaint(body: bytes) -> str:
    """The message of an error, wherever the server has put it."""
    found = parsed(body)
    for name in "error", "message", "detail":
        if isinstance(found, dict) and found.get(name):
            found = found[name]
    return found if isinstance(found, str) else body.decode(errors="replace")


def is_overflow(status: int, body: bytes) -> bool:
    text = body.decode(errors="replace")
    return status == _TOO_LARGE or (status not in _NOT_OF_SIZE and bool(_OVERFLOW.search(text)))


def is_completion(reply: Any) -> bool:
    match reply:
        case {"choices": [{"message": dict()}, *_]}:
            return True
    return False


def check_read_whole(reply: dict[str, Any], prompt: str) -> None:
    """Ollama cuts a prompt to its context unasked. Fewer tokens than words give that away."""
    match reply.get("usage"):
        case {"prompt_tokens": int(count)} if count >= _LEAST_CONTEXT:
            if count < (words := len(_WORD.findall(prompt))):
                raise ContextOverflowError(
                    f"the model's server cut a prompt of {words:,} words to {count:,} tokens"
                )


def answer(reply: dict[str, Any], max_tokens: int) -> str:
    """The text of a completion, without its reasoning."""
    choice = reply["choices"][0]
    message, ending = choice["message"], choice.get("finish_reason")
    content = _text(message.get("content"))
    text = _after_reasoning(content).strip()
    if ending == "length":
        match reply.get("usage"):
            case {"completion_tokens": int(count)} if 0 < count < max_tokens - 1:
                raise ContextOverflowError(
                    f"the model's context was full after {count:,} tokens of its reply"
                )
    if ending == "content_filter" or (message.get("refusal") and not text):
        raise ModelError("the model, or its server's filter, declined to answer")
    if not text:
        if content.strip() or message.get("reasoning_content") or message.get("reasoning"):
            raise ModelError(f"the model gave only reasoning, and no answer; {_THINKING_OFF}")
        if ending != "length":
            raise ModelError("the model's reply is empty")
    if ending == "length":
        raise ModelError(
            f"the model's reply was cut off at its limit of {max_tokens:,} tokens; "
            f"if it is a reasoning model, {_THINKING_OFF}"
        )
    return _SURROGATE.sub("\ufffd", text)


def _text(content: object) -> str:
    if isinstance(content, list):
        parts = [each for each in content if isinstance(each, dict) and each.get("type") == "text"]
        return "".join(each["text"] for each in parts if isinstance(each.get("text"), str))
    return content if isinstance(content, str) else ""


def _after_reasoning(text: str) -> str:
    """A tag further on is part of the answer, which may be about such tags."""
    if opening := _OPENING.match(text):
        return text.partition(f"</{opening[1]}>")[2]
    ending = _BARE_ENDING.search(text)
    return text[ending.end() :] if ending and "<think>" not in text[: ending.start()] else text
