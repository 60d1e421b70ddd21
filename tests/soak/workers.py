"""Functions run in other processes or threads, each with a pipe to the test.

Processes come from a fork server that has the engine loaded, so one costs milliseconds.
"""

import multiprocessing
import signal
import threading
import traceback
from contextlib import ExitStack, contextmanager, suppress
from typing import NamedTuple

from tests.soak.support import FULL

PATIENCE = 3600 if FULL else 120  # Seconds. Only a hang gets that far.

_context = multiprocessing.get_context("forkserver")
_context.set_forkserver_preload(["tests.soak.preload"])


class _Failure(NamedTuple):
    trace: str


class Worker:
    def __init__(self, runner, pipe):
        self._runner = runner
        self._pipe = pipe

    def send(self, message=None):
        self._pipe.send(message)

    def receive(self):
        """The next thing that the function sends, or else what it returns."""
        assert self._pipe.poll(PATIENCE), "the worker hangs"
        message = self._pipe.recv()
        assert not isinstance(message, _Failure), message.trace
        return message

    def ask(self, message=None):
        self.send(message)
        return self.receive()

    def kill(self):
        """`kill -9`. Returns the messages that were sent and not yet received."""
        self._runner.kill()
        self._runner.join()
        messages = []
        with suppress(EOFError, ConnectionResetError):
            while True:
                messages.append(self.receive())
        assert self._runner.exitcode == -signal.SIGKILL
        return messages


@contextmanager
def process(function, *arguments):
    """Start `function(pipe, *arguments)`. It does not outlive the block."""
    ours, theirs = _context.Pipe()
    runner = _context.Process(target=_run, args=(function, theirs, arguments), daemon=True)
    with ours:
        with theirs:
            runner.start()
        try:
            yield Worker(runner, ours)
        finally:
            if runner.is_alive():
                runner.kill()
            runner.join()
            runner.close()


@contextmanager
def thread(function, *arguments):
    ours, theirs = _context.Pipe()
    runner = threading.Thread(target=_run, args=(function, theirs, arguments), daemon=True)
    runner.start()
    try:
        yield Worker(runner, ours)
    finally:
        ours.close()
        runner.join(PATIENCE)


@contextmanager
def together(start, calls):
    """Start each call, and let them go on at once when all have reached `line_up`."""
    with ExitStack() as stack:
        workers = [stack.enter_context(start(*call)) for call in calls]
        for worker in workers:
            worker.receive()
        for worker in workers:
            worker.send()
        yield workers


def line_up(pipe):
    pipe.send(None)
    pipe.recv()


def _run(function, pipe, arguments):
    with pipe:
        try:
            outcome = function(pipe, *arguments)
        except BaseException:
            outcome = _Failure(traceback.format_exc())
        with suppress(OSError):  # The test has ended without waiting.
            pipe.send(outcome)
