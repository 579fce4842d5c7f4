"""A program of any kind, run once for each candidate."""

import json
import os
import shlex
import shutil
import signal
import subprocess
import sys
import time
from collections.abc import Iterator, Sequence
from contextlib import ExitStack, contextmanager, suppress
from pathlib import Path
from tempfile import TemporaryDirectory

from flowsift.errors import FlowsiftError
from flowsift.reduction import ModelError
from flowsift.text import read_text

PLACEHOLDER = "{}"


class Command:
    """Runs `command` without a shell, with the path of a copy of the candidate for `{}`, or at the end.

    The answer is what it prints: JSON, or else its last line, which is a label, a score or JSON
    probabilities. The candidates of one batch run at the same time.
    """

    def __init__(
        self, command: str | Sequence[str], filename: str = "candidate", timeout: float = 60
    ) -> None:
        try:
            words = shlex.split(command) if isinstance(command, str) else list(command)
        except ValueError as error:
            raise FlowsiftError(f"cannot read the command {command!r}: {error}") from error
        if not words or shutil.which(words[0]) is None:
            raise FlowsiftError(f"cannot run {command!r}: no such program, or it is not executable")
        if not timeout > 0:
            raise FlowsiftError(f"the time limit is {timeout:g} s; it must be above 0")
        self._words = words if any(PLACEHOLDER in word for word in words) else [*words, PLACEHOLDER]
        self._filename, self._timeout = Path(filename).name, timeout

    def __call__(self, programs: list[str]) -> list[object]:
        with ExitStack() as stack:
            runs = [stack.enter_context(self._running(program)) for program in programs]
            deadline = time.monotonic() + self._timeout
            return [self._answer(process, folder, deadline) for process, folder in runs]

    @contextmanager
    def _running(self, program: str) -> Iterator[tuple[subprocess.Popen[bytes], Path]]:
        with TemporaryDirectory(prefix="flowsift-") as name:
            folder = Path(name)
            path = folder / "input" / self._filename
            path.parent.mkdir()
            path.write_bytes(program.encode(errors="replace"))
            words = [word.replace(PLACEHOLDER, str(path)) for word in self._words]
            # Files, since a full pipe would stall one process while we wait for another.
            with (folder / "out").open("wb") as out, (folder / "err").open("wb") as err:
                process = subprocess.Popen(
                    words, stdin=subprocess.DEVNULL, stdout=out, stderr=err, start_new_session=True
                )
            try:
                yield process, folder
            finally:
                _stop(process)

    def _answer(self, process: subprocess.Popen[bytes], folder: Path, deadline: float) -> object:
        name = self._words[0]
        try:
            status = process.wait(max(deadline - time.monotonic(), 0))
        except subprocess.TimeoutExpired:
            raise ModelError(f"{name} gave no answer within its time limit of {self._timeout:g} s") from None
        if status:
            complaint = _last_line(read_text(folder / "err"))[:300]
            raise ModelError(f"{name} failed with exit status {status}" + (complaint and f": {complaint}"))
        output = read_text(folder / "out").strip()
        if not output:
            raise ModelError(f"{name} printed nothing; it must print a label, a score or JSON probabilities")
        for text in (output, _last_line(output)):
            with suppress(ValueError):
                return json.loads(text)
        return _last_line(output)


def _last_line(text: str) -> str:
    return text.strip().rpartition("\n")[2].strip()


def _stop(process: subprocess.Popen[bytes]) -> None:
    """End a command that is still running, and whatever it started."""
    if process.poll() is None:
        if sys.platform == "win32":
            process.kill()
        else:
            os.killpg(process.pid, signal.SIGKILL)
        process.wait()
