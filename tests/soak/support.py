"""What the soak tests share. They are quick by default, and run at full size under `SOAK=1`."""

import os
import subprocess
import sys

FULL: bool = os.environ.get("SOAK") == "1"


def assert_sound(env):
    report = env.check()
    assert report.ok, report


def assert_check_passes(path):
    """The same through the command, in a process that has nothing cached."""
    command = [sys.executable, "-m", "graphdb", "check", "--db", str(path)]
    done = subprocess.run(command, capture_output=True, text=True, timeout=1800)
    assert done.returncode == 0, done.stdout + done.stderr
