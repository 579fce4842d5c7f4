"""Keep the model in a process of its own, so that whatever it does on one program costs only that one.

On a cluster a crash would otherwise take a worker down, and a hang would hold one for good.
The other end of the pipes is `host_main.py`.
"""

import os
import pickle
import signal
import subprocess
import sys
import threading
from collections.abc import Callable
from concurrent.futures import CancelledError
from contextlib import suppress
from dataclasses import dataclass
from typing import Any, NamedTuple, TypeVar

from flowsift.cluster import Crash
from flowsift.errors import FlowsiftError
from flowsift.predictors.subject import Subject
from flowsift.tasks.choice import ModelChoice

R = TypeVar("R")

_OVERDUE = b"T"  # faulthandler's last words begin with "Timeout", as no pickle does

# One thread and one order of sets, so that an answer is the same on any worker.
_ENVIRONMENT = {"OMP_NUM_THREADS": "1", "TOKENIZERS_PARALLELISM": "false", "PYTHONHASHSEED": "0"}


@dataclass(frozen=True)
class Setup:
    run: str  # a cluster's workers outlive an audit, and the next one must load its model anew
    choice: ModelChoice
    timeout: float  # seconds for one call
    folder: str  # where relative paths start
    fingerprint: str | None = None  # that the model must have, once it is known


class Reply(NamedTuple):
    value: Any
    spent: bool = False  # the model raised, and may be broken from now on, as a GPU is after an error


class _Host:
    def __init__(self, setup: Setup) -> None:
        self.run, self._timeout = setup.run, setup.timeout
        self.fingerprint = ""
        self.is_used = self.is_overdue = False
        if hasattr(signal, "pthread_sigmask"):  # inherited, so Ctrl-C cannot reach it while it starts
            signal.pthread_sigmask(signal.SIG_BLOCK, [signal.SIGINT])
        # -P, or a file in the folder under audit could stand in for a module that we import.
        self._process = subprocess.Popen(
            [sys.executable, "-P", "-m", "flowsift.audit.host_main"],
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            env=os.environ | _ENVIRONMENT,
        )

    def ask(self, request: object) -> Reply:
        requests, replies = self._process.stdin, self._process.stdout
        assert requests and replies
        try:
            pickle.dump(request, requests)
            requests.flush()
            self.is_overdue = replies.peek(1)[:1] == _OVERDUE  # type: ignore[attr-defined]
            if self.is_overdue:
                return Reply(Crash(f"the model gave no answer within {self._timeout:g} s"), spent=True)
            reply: Reply = pickle.load(replies)
        except (OSError, ValueError, EOFError, pickle.UnpicklingError):
            status = self.close()
            how = signal.strsignal(-status) if status < 0 else f"exit status {status}"
            return Reply(Crash(f"the model ended its process ({how})"), spent=True)
        return reply

    def dismiss(self) -> None:
        """The process ends once its requests do."""
        assert self._process.stdin
        with suppress(OSError):
            self._process.stdin.close()

    def close(self) -> int:
        assert self._process.stdout
        self.dismiss()
        with suppress(subprocess.TimeoutExpired):
            self._process.wait(3)
        self._process.kill()
        self._process.stdout.close()
        return self._process.wait()


class _Hosts:
    """Those of this process, which its threads share."""

    def __init__(self) -> None:
        self._lock = threading.Lock()
        self._idle: list[_Host] = []
        self._open: set[_Host] = set()
        self._ended: set[str] = set()  # runs

    def take(self, setup: Setup) -> _Host:
        with self._lock:
            for host in self._idle:
                if host.run == setup.run:
                    self._idle.remove(host)
                    return host
            left_over, self._idle = self._idle, []
        for host in left_over:
            self.end(host)
        return self.start(setup)

    def start(self, setup: Setup) -> _Host:
        with self._lock:
            if setup.run in self._ended:
                raise CancelledError
            self._open.add(host := _Host(setup))
        loaded = host.ask(setup)
        if loaded.spent:
            self.end(host)
            raise FlowsiftError(loaded.value.reason)
        host.fingerprint = loaded.value
        return host

    def give_back(self, host: _Host) -> None:
        with self._lock:
            self._idle.append(host)

    def end(self, host: _Host) -> None:
        host.close()
        with self._lock:
            self._open.discard(host)

    def end_run(self, run: str) -> None:
        with self._lock:
            self._ended.add(run)
            hosts = [host for host in self._open if host.run == run]
        for host in hosts:  # all at once, before waiting for each
            host.dismiss()
        for host in hosts:
            self.end(host)


_HOSTS = _Hosts()


def fingerprint(setup: Setup) -> str:
    """Loads the model, and raises if that fails."""
    host = _HOSTS.take(setup)
    host.is_used = True  # it may have ended by the time of its first program
    _HOSTS.give_back(host)
    return host.fingerprint


def hosted(setup: Setup, job: Callable[[Subject], R]) -> R | Crash:
    """Give the job the loaded model. Raises if the model cannot be loaded, which is no program's fault."""
    host = _HOSTS.take(setup)
    reply = host.ask(job)
    # What earlier programs left behind, such as leaked memory, must not be held against this one.
    if reply.spent and host.is_used and not host.is_overdue:
        _HOSTS.end(host)
        host = _HOSTS.start(setup)
        reply = host.ask(job)
    host.is_used = True
    (_HOSTS.end if reply.spent else _HOSTS.give_back)(host)
    result: R | Crash = reply.value
    return result


def end_run(setup: Setup) -> None:
    """On a cluster's workers the hosts end by themselves, when they have been idle for a while."""
    _HOSTS.end_run(setup.run)
