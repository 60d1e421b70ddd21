"""Parsing in other processes.

They are new interpreters and not forks, as the host may have threads and an open LMDB. Unlike
those of `multiprocessing` they don't import the host's `__main__`, and when one dies it is known
which file it had.
"""

from __future__ import annotations

import gc
import os
import signal
import sys
from collections import deque
from collections.abc import Callable, Sequence
from contextlib import suppress

from msgspec import msgpack

from graphdb.code.parsing import Parsed, Task, parse

# The analyzers that may parse a few small files in this process. The others run C code that a
# file could crash or hang.
IN_PROCESS = {"", "python", "sql"}
FEW_BYTES = 400_000
SECONDS = 30.0  # Of the processor, for one file.

_AHEAD = 16  # Tasks that a worker holds, so that it never waits for the next.
_PIPE = 8192  # Bytes that any pipe takes without blocking.
_START = (
    "import sys; seconds, *sys.path = sys.argv[1:]; "
    "from graphdb.code.workers import serve; serve(float(seconds))"
)

Done = Callable[[Task, Parsed], None]


def parse_all(tasks: Sequence[Task], jobs: int, done: Done) -> None:
    """`done` is called for each, in any order. No process outlives the call."""
    waiting = deque(sorted(tasks, key=lambda task: -task.size))
    size = sum(task.size + 500 for task in tasks)
    if size > FEW_BYTES or any(task.analyzer not in IN_PROCESS for task in tasks):
        _in_workers(waiting, min(jobs, len(tasks), size // (FEW_BYTES // 2) + 1), done)
    for task in waiting:  # All of them, if no process can be started.
        done(task, parse(task))


def _in_workers(waiting: deque[Task], count: int, done: Done) -> None:
    import selectors

    workers: list[_Worker] = []
    with selectors.DefaultSelector() as selector:
        try:
            while waiting or any(worker.tasks for worker in workers):
                while waiting and len(workers) < count:
                    try:
                        workers.append(worker := _Worker())
                    except OSError:
                        count = len(workers)
                    else:
                        selector.register(worker.output, selectors.EVENT_READ, worker)
                if not workers:
                    return
                while waiting and min(workers, key=lambda each: len(each.tasks)).take(waiting[0]):
                    waiting.popleft()
                for key, _ in selector.select():
                    if (worker := key.data).receive(done):
                        continue
                    selector.unregister(worker.output)
                    cause = worker.stop()
                    workers.remove(worker)
                    if not worker.is_ready:
                        count -= 1
                    elif worker.tasks:
                        task, _ = worker.tasks.popleft()
                        done(task, parse(task, cause))
                    waiting.extend(task for task, _ in worker.tasks)
        finally:
            for worker in workers:
                worker.stop()


class _Worker:
    def __init__(self) -> None:
        import subprocess

        if not sys.executable or getattr(sys, "frozen", False):
            raise OSError("there is no interpreter to start")
        # The working directory may be the repository, whose files must not stand in for modules.
        paths = sorted(map(os.path.abspath, sys.path), key=lambda path: path == os.getcwd())
        self._process = subprocess.Popen(
            [sys.executable, "-P", "-c", _START, str(SECONDS), *paths],
            bufsize=0,
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            stderr=subprocess.DEVNULL,
            start_new_session=True,  # Ctrl-C is for the host to handle.
        )
        assert self._process.stdin and self._process.stdout
        self._input, self.output = self._process.stdin, self._process.stdout
        self._received = bytearray()
        self.tasks: deque[tuple[Task, int]] = deque()  # Each with the length of its message.
        self.is_ready = False

    def take(self, task: Task) -> bool:
        """Only an idle worker is sent what might not fit the pipe, lest both ends wait to write."""
        if len(self.tasks) >= _AHEAD:
            return False
        fields = task.path, os.fsencode(task.location), task.analyzer, task.context
        message = _framed(msgpack.encode(fields))
        if self.tasks and sum(size for _, size in self.tasks) + len(message) > _PIPE:
            return False
        self.tasks.append((task, len(message)))
        with suppress(BrokenPipeError):  # Its output tells that it has died.
            while message:
                message = message[self._input.write(message) :]
        return True

    def receive(self, done: Done) -> bool:
        """False if it has died."""
        data, received = self.output.read(1 << 16), self._received
        received += data
        while len(received) >= 8 and len(received) >= (end := 8 + int.from_bytes(received[:8])):
            if self.is_ready:
                done(self.tasks.popleft()[0], msgpack.decode(received[8:end], type=Parsed))
            self.is_ready = True
            del received[:end]
        return bool(data)

    def stop(self) -> str:
        """Returns why it died, if it did so by itself."""
        self._process.kill()
        status = self._process.wait()
        self._input.close()
        self.output.close()
        if -status in (signal.SIGPROF, signal.SIGALRM):
            return f"the parser took more than {SECONDS:g} s"
        return f"the parser crashed ({signal.strsignal(-status) if status < 0 else status})"


def _framed(data: bytes) -> bytes:
    return len(data).to_bytes(8) + data


def serve(seconds: float) -> None:
    """A worker's life. It ends with its input, so also when the host is killed."""
    gc.freeze()
    gc.set_threshold(200_000, 5, 5)
    # These end the process even in C code, where no handler of Python's would run.
    alarms = signal.SIGPROF, signal.SIGALRM
    signal.pthread_sigmask(signal.SIG_UNBLOCK, alarms)
    for alarm in alarms:
        signal.signal(alarm, signal.SIG_DFL)
    with open(os.dup(1), "wb") as output:
        os.dup2(2, 1)
        reply = b""
        while True:
            output.write(_framed(reply))
            output.flush()
            if not (size := int.from_bytes(sys.stdin.buffer.read(8))):
                return
            path, location, analyzer, context = msgpack.decode(sys.stdin.buffer.read(size))
            signal.setitimer(signal.ITIMER_PROF, seconds)
            signal.setitimer(signal.ITIMER_REAL, 10 * seconds)
            reply = msgpack.encode(parse(Task(path, os.fsdecode(location), analyzer, context, 0)))
            signal.setitimer(signal.ITIMER_REAL, 0)
