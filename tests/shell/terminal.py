"""The shell on a real pseudo-terminal, with an emulator that shows what a person would see."""

import sys
import time

import pexpect
import pyte

PATIENCE = 60  # Seconds. Only a test that fails waits so long.
CTRL_C, CTRL_D, UP = "\x03", "\x04", "\x1b[A"


class Terminal:
    def __init__(self, *arguments, rows=30, columns=80):
        self.child = pexpect.spawn(
            sys.executable,
            ["-m", "graphdb", "shell", *arguments],
            dimensions=(rows, columns),
            encoding="utf-8",
        )
        self.child.delaybeforesend = None
        self.child.ptyproc.delayafterclose = 0
        self.screen = pyte.Screen(columns, rows)
        self.screen.write_process_input = self.child.send  # Answers about the cursor's place.
        self._stream = pyte.Stream(self.screen)
        self.raw = ""

    @property
    def text(self):
        return "\n".join(line.rstrip() for line in self.screen.display).rstrip()

    def type(self, keys):
        self.child.send(keys)

    def wait(self, condition):
        deadline = time.monotonic() + PATIENCE
        while not condition():
            assert time.monotonic() < deadline, self.text
            assert self._read() or condition(), self.text

    def shows(self, text):
        self.wait(lambda: text in self.text)

    def idle(self, prompt="default>"):
        self.wait(lambda: self.text.endswith("\n" + prompt))

    def enter(self, entry, answer, prompt="default>"):
        """Run an entry, and wait for a new answer and the next prompt."""
        start = len(self.raw)
        self.type(entry + "\r")
        self.wait(lambda: answer in self.raw[start:])
        self.idle(prompt)

    def status(self):
        self.wait(lambda: not self._read())
        return self.child.wait()

    def _read(self):
        try:
            data = self.child.read_nonblocking(4096, 0.02)
        except pexpect.TIMEOUT:
            return True
        except pexpect.EOF:
            return False
        self.raw += data
        self._stream.feed(data)
        return True
