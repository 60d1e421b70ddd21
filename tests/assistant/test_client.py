"""The client, against a stand-in: what it sends, and each way in which a reply can fail."""

import logging
import socket
import threading
import traceback

import pytest

from graphdb import ValidationError
from graphdb.assistant import ChatModel, ContextOverflowError, ModelError, NoModelError, transport
from graphdb.assistant.client import configured
from tests.assistant.stand_in import Reply, StandIn, completion, error, hang

HELLO = [{"role": "user", "content": "héllo"}]
KEY = "sk-not/a+real=key"


def complete(model):
    return model.complete(HELLO, temperature=0.2, max_tokens=50)


def failure(model):
    with pytest.raises(ModelError) as raised:
        complete(model)
    return raised.value


@pytest.fixture(scope="module")
def _other():
    with StandIn() as running:
        yield running


@pytest.fixture
def other(_other):
    return _other.reset()


def test_what_is_sent(server):
    assert complete(server.will("hi").model(key=KEY)) == "hi"
    ((path, headers, body),) = server.requests
    assert (path, headers["Authorization"]) == ("/v1/chat/completions", f"Bearer {KEY}")
    assert headers["Content-Type"] == "application/json"
    options = {"temperature": 0.2, "max_tokens": 50, "stream": False}
    assert body == {"model": "stand-in", "messages": HELLO, **options}


@pytest.mark.parametrize("end", ["", "/", "/chat/completions", "/?api-version=1"])
def test_the_forms_of_a_url(server, end):
    model = ChatModel(server.will("hi").url + end)
    complete(model)
    assert server.requests[0].path == "/v1/chat/completions" + "?api-version=1" * ("?" in end)
    assert "model" not in server.requests[0].body
    assert model.url == server.url


def test_the_variables(server, monkeypatch):
    given = {"_URL": server.url, "": "m", "_KEY": f"{KEY}\n", "_TIMEOUT": "9.5", "_BUDGET": "2000"}
    for name, value in {**given, "_THINKING": "Off"}.items():
        monkeypatch.setenv(f"GRAPHDB_MODEL{name}", value)
    model = configured()
    assert (model.name, model.timeout, model.budget) == ("m", 9.5, 2000)
    server.will("hi", "hi")
    complete(model)
    complete(server.model())
    first, second = server.requests
    assert first.headers["Authorization"] == f"Bearer {KEY}"
    assert first.body["chat_template_kwargs"] == {"enable_thinking": False}
    assert first.body["reasoning_effort"] == "none"
    assert "Authorization" not in second.headers  # The key is for the URL beside it.


def test_there_is_no_default_host(server, monkeypatch):
    for name, value in ("OPENAI_BASE_URL", server.url), ("GRAPHDB_MODEL_URL", " "):
        monkeypatch.setenv(name, value)
    with pytest.raises(NoModelError, match="Set GRAPHDB_MODEL_URL"):
        configured()


@pytest.mark.parametrize(
    ("name", "values"),
    [
        ("URL", ["localhost:1", "file:///v1", "http://", "http://[", "http://localhost:x", KEY]),
        ("URL", ["http://me:hunter2@localhost/v1", "http://local host"]),
        ("KEY", ["hunter2\nX-More: 1", "hünter2"]),
        ("TIMEOUT", ["0", "nan", "inf", "soon"]),
        ("BUDGET", ["999", "8k", "2000.5"]),
        ("THINKING", ["maybe"]),
    ],
)
def test_a_bad_setting_is_named_and_not_repeated(server, monkeypatch, name, values):
    monkeypatch.setenv("GRAPHDB_MODEL_URL", server.url)
    for value in values:
        monkeypatch.setenv(f"GRAPHDB_MODEL_{name}", value)
        with pytest.raises(ValidationError, match=f"GRAPHDB_MODEL_{name}") as raised:
            configured()
        assert "nter2" not in str(raised.value) and KEY not in str(raised.value)


@pytest.mark.parametrize(
    ("reply", "text"),
    [
        (completion("<think>\nhm\n</think>\n\nYes."), "Yes."),
        (completion("hm\n</think>\n\nYes."), "Yes."),
        (completion("Yes.", reasoning_content="hm"), "Yes."),
        (completion("It strips <think> and </think>"), "It strips <think> and </think>"),
        (completion("It finds `</think>` tags."), "It finds `</think>` tags."),
        (
            completion([{"type": "thinking", "text": "hm"}, {"type": "text", "text": "Yes."}]),
            "Yes.",
        ),
        (completion("half \ud83d", None), "half \ufffd"),
        (completion("It sees context_length_exceeded."), "It sees context_length_exceeded."),
    ],
)
def test_answers(server, reply, text):
    assert complete(server.will(reply).model()) == text


def short(handler):
    handler.wfile.write(b"HTTP/1.0 200 OK\r\nContent-Length: 99\r\n\r\n{")


@pytest.mark.parametrize(
    ("reply", "message"),
    [
        (completion(""), "reply is empty"),
        (completion(" \n"), "reply is empty"),
        (completion(None), "reply is empty"),
        (completion(7), "reply is empty"),
        (Reply(200, b""), "reply that is empty"),
        (completion("<think>hm</think>\n"), "only reasoning.*GRAPHDB_MODEL_THINKING=off"),
        (completion("<think>hm", "length"), "only reasoning"),
        (completion(None, "length", reasoning_content="hm"), "only reasoning"),
        (completion("", reasoning="hm"), "only reasoning"),
        (completion("It is", "length", {"completion_tokens": 50}), "cut off at its limit of 50"),
        (completion("", "length"), "cut off"),
        (completion("It is", "content_filter"), "declined"),
        (completion(None, refusal="No."), "declined"),
        (Reply(200, b"<html>\x1b[2J\xff"), r"not JSON: <html>\?\[2J"),
        (Reply(200, b"[" * 100_000), r"not JSON: \[{300}\.\.\.$"),
        (Reply(200, {"choices": []}), "not a chat completion"),
        (Reply(200, {"choices": [{"message": None}]}), "not a chat completion"),
        (Reply(200, b" " * (transport.MOST_BYTES + 1)), "over 4 MiB"),
        (Reply(200, {"error": "Unexpected endpoint"}), "Unexpected endpoint.*ends in /v1"),
        (error(401, "who?"), r"HTTP 401: who\? \(set GRAPHDB_MODEL_KEY\)"),
        (error(404, "model 'x' not found"), r"\(check GRAPHDB_MODEL\)"),
        (Reply(404, {"detail": "Not Found"}), "HTTP 404: Not Found.*ends in /v1"),
        (error(429, "Rate limit: input too long for this minute"), "HTTP 429"),
        (Reply(503, b""), "HTTP 503$"),
        (short, "broke off"),
        (lambda handler: None, "broke off"),
        (lambda handler: handler.wfile.writelines([b"hello\r\n"]), "does not speak HTTP"),
    ],
    ids=lambda each: each if isinstance(each, str) else "",
)
def test_failures(server, reply, message):
    with pytest.raises(ModelError, match=message) as raised:
        complete(server.will(reply).model())
    assert type(raised.value) is ModelError
    assert len(server.requests) == 1


OVERFLOWS = {
    "openai": error(400, "Please shorten it.", code="context_length_exceeded"),
    "openai, newer": error(400, "Your input exceeds the context window of this model."),
    "llama.cpp": error(400, "request (33056 tokens) exceeds the available context size (32768)"),
    "llama.cpp, decoding": error(500, "Context size has been exceeded."),
    "vllm": Reply(400, {"message": "This model's maximum context length is 4096 tokens."}),
    "vllm, engine": error(400, "The prompt is longer than the maximum model length of 4096."),
    "ollama": error(400, "prompt too long; exceeded max context length by 12 tokens"),
    "ollama, runner": error(500, "the input length exceeds the context length"),
    "lm studio": Reply(400, {"error": "The number of tokens is greater than the context length"}),
    "lm studio, older": Reply(200, {"error": "the model is loaded with context length of only 9"}),
    "a proxy": Reply(413, b"<h1>Request Entity Too Large</h1>"),
    "while replying": completion("It is", "length", {"completion_tokens": 2}),
}


@pytest.mark.parametrize("kind", OVERFLOWS)
def test_overflows(server, kind):
    assert type(failure(server.will(OVERFLOWS[kind]).model())) is ContextOverflowError


@pytest.mark.parametrize(
    "start", [None, b"HTTP/1.0 200 OK\r\nX-Slow: ", b"HTTP/1.0 200 OK\r\n\r\n"]
)
def test_the_timeout_bounds_the_whole_reply_and_hangs_up(server, start):
    over = threading.Event()

    def slowly(handler):
        try:
            handler.wfile.write(start) if start else hang(handler)
            while start and not over.wait(0.01):
                handler.wfile.write(b" ")
        finally:
            over.set()

    assert "no whole reply in 0.2 s" in str(failure(server.will(slowly).model(timeout=0.2)))
    assert over.wait(10)


def test_a_prompt_that_the_server_cut_is_an_overflow(server):
    def read(tokens):
        server.will(completion("hi", usage={"prompt_tokens": tokens}))
        prompt = [{"role": "user", "content": "word " * 3000}]
        return server.model().complete(prompt, temperature=0, max_tokens=9)

    assert read(3000) == read(1) == read(None) == "hi"
    with pytest.raises(ContextOverflowError, match="3,000 words to 2,050 tokens"):
        read(2050)


def test_a_refused_connection():
    with socket.socket() as unheard:
        unheard.bind(("127.0.0.1", 0))
        url = f"http://127.0.0.1:{unheard.getsockname()[1]}/v1"
        assert f"{url} refused the connection" in str(failure(ChatModel(url)))


def test_fields_that_a_server_refuses_are_changed_once(server):
    refusals = (
        "Unrecognized request argument supplied: chat_template_kwargs",
        "Unsupported parameter: 'max_tokens'. Use 'max_completion_tokens' instead.",
        "Unsupported value: 'temperature' does not support 0.2 with this model.",
    )
    assert complete(server.will(*(error(400, r) for r in refusals), "hi").model(thinking=False))
    kept = {"model", "messages", "stream", "reasoning_effort", "max_completion_tokens"}
    assert server.requests[-1].body.keys() == kept
    server.reset().otherwise = error(400, "bad temperature")
    assert "bad temperature" in str(failure(server.model()))
    assert len(server.requests) == 2


@pytest.mark.parametrize("status", [301, 302, 303, 307, 308])
def test_no_redirect_is_followed(server, other, status):
    server.will(Reply(status, b"", [("Location", f"{other.url}/chat/completions")]))
    assert f"redirects to {other.url}" in str(failure(server.model(key=KEY)))
    assert other.requests == []


@pytest.mark.parametrize(
    "reply",
    [
        error(401, f"Incorrect key: {KEY}"),
        error(400, "x" * 290 + KEY),
        error(400, f"prompt too long for {KEY}"),
        Reply(500, b'{"sent": "%s"}' % KEY.replace("/", "\\/").encode()),
        lambda handler: handler.wfile.writelines([KEY.encode(), b"\r\n"]),
    ],
)
def test_the_key_is_never_shown(server, caplog, reply):
    caplog.set_level(logging.DEBUG)
    model = server.will(reply).model(key=KEY)
    shown = "".join(traceback.format_exception(failure(model))) + repr(model) + caplog.text
    assert "***" in shown and "sending" in shown
    assert "sk-not" not in shown


def test_only_other_machines_are_reached_through_a_proxy(server, other, monkeypatch):
    monkeypatch.setenv("http_proxy", other.url.removesuffix("/v1"))
    for name in "no_proxy", "NO_PROXY":
        monkeypatch.delenv(name, raising=False)
    assert complete(server.will("direct").model()) == "direct"
    assert other.requests == []
    other.will("proxied")
    monkeypatch.setattr(transport, "is_local", lambda host: False)
    assert complete(server.model()) == "proxied"
    assert other.requests[0].path == f"{server.url}/chat/completions"


def test_which_hosts_are_this_machine():
    local = "localhost", "LOCALHOST.", "a.localhost", "127.1", "::1", "::ffff:127.0.0.1", "0.0.0.0"
    assert all(map(transport.is_local, local))
    assert not any(map(transport.is_local, ["localhost.example", "127.0.0.1.example", "192.0.2.1"]))
