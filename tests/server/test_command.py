"""`graphdb serve`."""

import json
import re
import signal
import socket
import subprocess
import sys
from http.client import HTTPConnection

import pytest
from click.testing import CliRunner

from graphdb.cli import main
from graphdb.server import running
from tests.server.serving import ENDLESS

SECRET = "s" * 16
# The command, with less time for requests to finish after Ctrl-C.
IMPATIENT = """
import runpy
from graphdb.server import running
assert running._GRACE == 2
running._GRACE = 0.1
runpy.run_module("graphdb", run_name="__main__")
"""


@pytest.fixture
def serve(served_path, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.delenv("GRAPHDB_TOKEN", raising=False)
    monkeypatch.setattr(running, "run", lambda *_: None)
    return lambda *options, **env: CliRunner(env=env).invoke(
        main, ["serve", "--db", str(served_path), "--port", "0", *options]
    )


@pytest.fixture
def asked(monkeypatch):
    """The addresses that the command would listen on. It listens on none."""
    found = []
    monkeypatch.setattr(running, "listen", lambda host, _: found.append(host) or socket.socket())
    return found


@pytest.mark.parametrize("host", ["0.0.0.0", "::", "192.0.2.7", "graph.test", "127.0.0.1.test", ""])
def test_another_address_needs_a_token(serve, asked, tmp_path, host):
    result = serve("--host", host)
    assert (result.exit_code, asked) == (1, [])
    assert "needs a token: set GRAPHDB_TOKEN" in result.stderr
    (tmp_path / "tokens").write_text(f"{SECRET} later")
    assert "not encrypted" in serve("--host", host, GRAPHDB_TOKEN=SECRET).stderr
    assert "'later', which does not exist" in serve("--host", host, "--token-file", "tokens").stderr
    assert asked == [host, host]


def test_loopback_needs_none(serve, asked):
    assert [serve(*options).exit_code for options in ([], ["--host", "::1"])] == [0, 0]
    assert asked == ["127.0.0.1", "::1"]


@pytest.mark.parametrize(
    ("options", "env", "cause"),
    [
        (["--db", "missing"], {}, "graphdb init"),
        (["--project", "depo"], {}, "did you mean 'depot'"),
        (["--token-file", "missing"], {}, "missing: can't read it"),
        (["--allow-host", "graph.test"], {}, "needs a token"),
        (["--timeout", "nan"], {}, "above zero"),
        ([], {"GRAPHDB_TOKEN": ""}, "GRAPHDB_TOKEN has no token"),
    ],
)
def test_what_stops_it_from_starting(serve, asked, tmp_path, options, env, cause):
    result = serve(*options, **env)
    assert result.exit_code and cause in result.stderr
    assert not asked and not list(tmp_path.iterdir())


def test_a_missing_extra(serve, monkeypatch):
    monkeypatch.setitem(sys.modules, "uvicorn", None)
    assert "graphdb-engine[server]" in serve().stderr


def test_a_busy_port(serve):
    with socket.create_server(("127.0.0.1", 0)) as taken:
        result = serve("--port", str(taken.getsockname()[1]))
    assert result.exit_code == 1
    assert "the port is in use; choose another with --port" in result.stderr


def test_it_serves_until_ctrl_c_even_in_a_long_query(served_path, pytestconfig):
    command = [sys.executable, "-c", IMPATIENT, "serve", "--db", served_path, "--port", "0"]
    command += ["--max-rows", "2", "--timeout", "600"]
    with subprocess.Popen(
        command, cwd=pytestconfig.rootpath, stderr=subprocess.PIPE, text=True
    ) as server:
        try:
            port = int(re.search(r"http://127.0.0.1:(\d+) ", server.stderr.readline())[1])
            slow, quick = (HTTPConnection("127.0.0.1", port, timeout=60) for _ in range(2))
            for connection, text in [
                (slow, ENDLESS),
                (quick, "UNWIND [1, 2, 3] AS n RETURN n"),
            ]:
                kind = {"Content-Type": "application/json"}
                connection.request("POST", "/api/query", json.dumps({"query": text}), kind)
            assert json.load(quick.getresponse())["rows"] == [[1], [2]]
            server.send_signal(signal.SIGINT)
            assert json.load(slow.getresponse()) == {"detail": "the server is stopping"}
            slow.close(), quick.close()
            assert (server.wait(20), server.stderr.read()) == (0, "Stopped\n")
        finally:
            server.kill()
