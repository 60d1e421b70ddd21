"""A client for any OpenAI-compatible chat endpoint.

There is no default host. Settings come from the caller or from environment variables, and never
from a file or a database, either of which may have come with somebody else's repository.
"""

from __future__ import annotations

import json
import os
import re
import time
from collections.abc import Mapping, Sequence
from http.client import HTTPException
from typing import Any
from urllib.parse import urlsplit

from graphdb import log
from graphdb.assistant import replies, transport
from graphdb.assistant.errors import ContextOverflowError, ModelError, NoModelError
from graphdb.errors import ValidationError

_ROUTE = "/chat/completions"
_VISIBLE = re.compile(r"[!-~]+")
_LEAST_BUDGET = 1000
_LONGEST_TIMEOUT = 86_400
_LONGEST_QUOTE = 300
_SWITCH = {"on": True, "true": True, "1": True, "off": False, "false": False, "0": False}
# llama.cpp and vLLM heed the first, and Ollama and OpenAI the second.
_NO_THINKING = {"chat_template_kwargs": {"enable_thinking": False}, "reasoning_effort": "none"}


class ChatModel:
    """A model behind an OpenAI-compatible server. Threads may share one.

    `url` is the API's base, such as `http://localhost:8080/v1`. `name` may be None if the server
    has one model. `key` is sent as a bearer token. `timeout` is the seconds that a whole reply may
    take, and `budget` the tokens that a prompt may, at four bytes each. `thinking=False` asks a
    reasoning model to answer at once.
    """

    def __init__(
        self,
        url: str,
        name: str | None = None,
        *,
        key: str | None = None,
        timeout: float = 120,
        budget: int = 8000,
        thinking: bool = True,
    ) -> None:
        # No message repeats a value, as the key may have been put in the wrong place.
        self.url, self._endpoint = _addresses(url)
        if name is not None and not (isinstance(name, str) and name and name.isprintable()):
            raise ValidationError("the model's name (GRAPHDB_MODEL) must be printable text")
        if key is not None and not (isinstance(key, str) and _VISIBLE.fullmatch(key)):
            raise ValidationError(
                "the model's key (GRAPHDB_MODEL_KEY) must be ASCII, with no space"
            )
        if type(timeout) not in (int, float) or not 0 < timeout <= _LONGEST_TIMEOUT:
            raise ValidationError(
                "the model's timeout (GRAPHDB_MODEL_TIMEOUT) must be a number of seconds, "
                f"above zero and up to {_LONGEST_TIMEOUT}"
            )
        if type(budget) is not int or budget < _LEAST_BUDGET:
            raise ValidationError(
                "the model's budget (GRAPHDB_MODEL_BUDGET) must be a whole number of tokens, "
                f"at least {_LEAST_BUDGET}"
            )
        if type(thinking) is not bool:
            raise ValidationError(
                "the model's thinking must be True or False (GRAPHDB_MODEL_THINKING: on or off)"
            )
        self.name, self.timeout, self.budget, self.thinking = name, timeout, budget, thinking
        self._key = key

    def __repr__(self) -> str:
        return self._masked(f"ChatModel({self.url!r}, {self.name!r})")

    def complete(
        self, messages: Sequence[Mapping[str, str]], *, temperature: float, max_tokens: int
    ) -> str:
        """The whole answer, without any reasoning. Each message has a `role` and a `content`.

        Raises `ContextOverflowError` if a shorter prompt may help, and else `ModelError`.
        """
        request: dict[str, Any] = {
            **({"model": self.name} if self.name else {}),
            "messages": [dict(each) for each in messages],
            "temperature": temperature,
            "max_tokens": max_tokens,
            "stream": False,
            **({} if self.thinking else _NO_THINKING),
        }
        deadline = time.monotonic() + self.timeout
        response = self._post(request, deadline)
        while _adapt(request, response):
            response = self._post(request, deadline)
        reply = replies.parsed(response.body)
        if response.status != 200 or not replies.is_completion(reply):
            raise self._failure(response, reply)
        replies.check_read_whole(reply, " ".join(str(each.get("content")) for each in messages))
        return replies.answer(reply, max_tokens)

    def _post(self, request: dict[str, Any], deadline: float) -> transport.Response:
        # Servers refuse a lone surrogate, which a file's name may hold.
        body = json.dumps(request, ensure_ascii=False).encode(errors="replace")
        headers = {"Content-Type": "application/json", "User-Agent": "graphdb"}
        if self._key:
            headers["Authorization"] = f"Bearer {self._key}"
        if logger := log.heard("graphdb.assistant"):
            logger.info("sending %d bytes to %r", len(body), self)
        try:
            seconds = max(deadline - time.monotonic(), 1e-3)
            return transport.post(self._endpoint, body, headers, seconds)
        except TimeoutError:
            problem = (
                f"gave no whole reply in {self.timeout:g} s; GRAPHDB_MODEL_TIMEOUT allows more"
            )
        except ConnectionRefusedError:
            problem = "refused the connection; is its server running?"
        except (ConnectionError, HTTPException) as error:
            problem = f"broke off, or does not speak HTTP: {self._quoted(str(error))}"
        except (OSError, ValueError) as error:
            problem = f"can't be reached: {self._quoted(str(error))}"
        raise ModelError(self._about(problem))  # Outside the handler, so with no unmasked cause.

    def _failure(self, response: transport.Response, reply: Any) -> ModelError:
        status, location, body = response
        said = self._quoted(replies.complaint(body))
        if 300 <= status < 400:
            problem = (
                f"redirects to {self._quoted(location.partition('?')[0])}, which is not followed; "
                "if you trust that address, set GRAPHDB_MODEL_URL to it"
            )
        elif len(body) > transport.MOST_BYTES:
            problem = f"sent a reply of over {transport.MOST_BYTES >> 20} MiB"
        elif status == 200 and not (isinstance(reply, dict) and reply.get("error")):
            what = "JSON" if reply is None else "a chat completion"
            problem = f"sent a reply that is {f'not {what}: {said}' if said else 'empty'}"
        elif replies.is_overflow(status, body):
            return ContextOverflowError(self._about(f"has too small a context: {said or status}"))
        else:
            problem = f"answered HTTP {status}{said and ': '}{said}{self._advice(status, said)}"
        return ModelError(self._about(problem))

    def _advice(self, status: int, said: str) -> str:
        if status in (401, 403):
            return f" ({'check' if self._key else 'set'} GRAPHDB_MODEL_KEY)"
        if status in (400, 404, 422) and "model" in said.lower():
            return f" ({'check' if self.name else 'set'} GRAPHDB_MODEL)"
        return " (check GRAPHDB_MODEL_URL, which usually ends in /v1)" * (status in (200, 404, 405))

    def _about(self, problem: str) -> str:
        return self._masked(f"the model at {self.url} ") + problem

    def _quoted(self, text: str) -> str:
        """A server's words, on one short line that a terminal won't act on."""
        text = " ".join(self._masked(text).split())
        shown = "".join(each if each.isprintable() else "?" for each in text[:_LONGEST_QUOTE])
        return shown + "..." * (len(text) > _LONGEST_QUOTE)

    def _masked(self, text: str) -> str:
        """Servers repeat a key that they refuse, and JSON may have escaped parts of it."""
        if not self._key:
            return text
        pattern = r"\\?".join(map(re.escape, self._key))
        # A placeholder such as `x` is no secret, and is in many words.
        return re.sub(pattern if len(self._key) >= 8 else rf"(?<!\w){pattern}(?!\w)", "***", text)


def configured() -> ChatModel:
    """The model that the GRAPHDB_MODEL variables describe. Raises `NoModelError` without a URL."""

    def setting(suffix: str) -> str | None:
        return os.environ.get(f"GRAPHDB_MODEL{suffix}", "").strip() or None

    if (url := setting("_URL")) is None:
        raise NoModelError(
            "no language model is configured, so nothing was sent. Set GRAPHDB_MODEL_URL to an "
            "OpenAI-compatible endpoint, such as http://localhost:11434/v1, GRAPHDB_MODEL to the "
            "model's name, and GRAPHDB_MODEL_KEY if it needs a key"
        )
    options: dict[str, Any] = {}
    for option, read in ("timeout", float), ("budget", int), ("thinking", _SWITCH.__getitem__):
        if text := setting(f"_{option.upper()}"):
            try:
                options[option] = read(text.lower())
            except (KeyError, ValueError):
                options[option] = text  # ChatModel says what it should have been.
    return ChatModel(url, setting(""), key=setting("_KEY"), **options)


def chosen(model: object) -> ChatModel:
    """The caller's model, or else the configured one."""
    if model is not None and not isinstance(model, ChatModel):
        raise ValidationError(f"model must be a ChatModel, not a {type(model).__name__}")
    return model or configured()


def _addresses(url: object) -> tuple[str, str]:
    """The base, to show, and the endpoint. Only that has the query, which may hold a secret."""
    try:
        parts = urlsplit(url if isinstance(url, str) and _VISIBLE.fullmatch(url) else "")
        is_sound = parts.scheme in ("http", "https") and parts.hostname and parts.port != 0
    except ValueError:
        is_sound = False
    if not is_sound:
        raise ValidationError(
            "the model's URL (GRAPHDB_MODEL_URL) must be http:// or https://, a host and a path, "
            "in ASCII, as in http://localhost:11434/v1"
        )
    if "@" in parts.netloc:
        raise ValidationError(
            "the model's URL (GRAPHDB_MODEL_URL) can't hold a password; use GRAPHDB_MODEL_KEY"
        )
    base = f"{parts.scheme}://{parts.netloc}{parts.path.rstrip('/').removesuffix(_ROUTE)}"
    return base, f"{base}{_ROUTE}{parts.query and '?'}{parts.query}"


def _adapt(request: dict[str, Any], response: transport.Response) -> bool:
    """Change a field that the server has refused by name, and say whether there was one."""
    if response.status not in (400, 422) or replies.is_overflow(response.status, response.body):
        return False
    said = replies.complaint(response.body)
    if "max_tokens" in request and "max_completion_tokens" in said:
        request["max_completion_tokens"] = request.pop("max_tokens")
        return True
    for field in *_NO_THINKING, "temperature":
        if field in request and field in said:
            del request[field]
            return True
    return False
