"""A real process on a pseudo-terminal, and the screen that a terminal would show for it."""

import fcntl
import os
import select
import struct
import subprocess
import sys
import termios
import time

import pyte

_SETTINGS = ("COLUMNS", "LINES", "NO_COLOR", "FORCE_COLOR", "TTY_COMPATIBLE", "TTY_INTERACTIVE")
# The child takes the terminal as its own, so that Ctrl-C reaches it as a signal.
_START = (
    "import fcntl, signal, termios; fcntl.ioctl(0, termios.TIOCSCTTY, 0); "
    "signal.signal(signal.SIGINT, signal.default_int_handler); "
    "from somsim.cli import main; main()"
)


class Terminal:
    """Runs `somsim ARGUMENTS`. Use it in a `with`."""

    def __init__(self, *arguments, columns=80, lines=24, cwd=None, **variables):
        self.screen, self.written = pyte.Screen(columns, lines), b""
        self._stream = pyte.ByteStream(self.screen)
        self._ours, self._theirs = os.openpty()
        self.resize(columns, lines)
        self._usual = termios.tcgetattr(self._theirs)
        inherited = {name: value for name, value in os.environ.items() if name not in _SETTINGS}
        usual = {"TERM": "xterm-256color", "COLORTERM": "truecolor", "PYTHONIOENCODING": "utf-8"}
        self.process = subprocess.Popen(
            [sys.executable, "-c", _START, *map(str, arguments)],
            **dict.fromkeys(("stdin", "stdout", "stderr"), self._theirs),
            cwd=cwd,
            env=inherited | usual | variables,
            start_new_session=True,
        )

    def __enter__(self):
        return self

    def __exit__(self, *_):
        self.process.kill()
        self.process.wait()
        os.close(self._ours)
        os.close(self._theirs)

    @property
    def text(self):
        return "\n".join(line.rstrip() for line in self.screen.display)

    @property
    def restored(self):
        return termios.tcgetattr(self._theirs) == self._usual and not self.screen.cursor.hidden

    def resize(self, columns, lines):
        self.screen.resize(lines, columns)
        fcntl.ioctl(self._ours, termios.TIOCSWINSZ, struct.pack("4H", lines, columns, 0, 0))

    def press(self, keys):
        os.write(self._ours, keys.encode())

    def read(self, seconds=0.1):
        """Take in what comes, up to the next lull. Return whether anything did."""
        data = b""
        while select.select([self._ours], [], [], 0.01 if data else seconds)[0] and len(data) < 1e6:
            data += os.read(self._ours, 2**16)
        self.written += data
        self._stream.feed(data)
        return bool(data)

    def until(self, condition, seconds=120):
        """Read until the screen holds a text, or a function of its text is true. Return that."""
        deadline = time.monotonic() + seconds
        while not (condition(self.text) if callable(condition) else condition in self.text):
            ended = self.process.poll() is not None
            if (not self.read() and ended) or time.monotonic() > deadline:
                raise AssertionError(f"{condition!r} never came. The screen:\n{self.text}")
        return self.text

    def wait(self):
        """Return the exit status."""
        self.until(lambda _: self.process.poll() is not None)
        self.read(0)
        return self.process.returncode
