"""The process that holds the model: pickled jobs come in on standard input, and replies go out."""

import faulthandler
import os
import pickle
import signal
import sys
import threading
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from dataclasses import replace
from queue import Empty, SimpleQueue
from typing import Any, BinaryIO

from flowsift.audit.hosts import Reply, Setup
from flowsift.cluster import Crash
from flowsift.errors import FlowsiftError
from flowsift.predictors.subject import Attended, Question, Subject
from flowsift.reduction import ModelError

_IDLE_SECONDS = 120
_GRACE_SECONDS = 1
_YEAR = 365 * 24 * 3600  # the watchdog takes no infinity


class _Watched:
    """A model that takes its process with it when a call is overdue. That works inside native code too."""

    def __init__(self, subject: Subject, timeout: float, last_words: BinaryIO) -> None:
        self._subject, self._timeout, self._last_words = subject, min(timeout, _YEAR), last_words

    def pose(self, code: str, language: str | None) -> Question:
        question = self._subject.pose(code, language)

        def predict(programs: list[str]) -> Any:
            with self._watching():
                answers = question.predict(programs)
                return list(answers) if isinstance(answers, Iterator) else answers

        return replace(question, predict=predict)

    def attention(self, question: Question) -> list[Attended] | None:
        with self._watching():
            return self._subject.attention(question)

    @contextmanager
    def _watching(self) -> Iterator[None]:
        faulthandler.dump_traceback_later(self._timeout, file=self._last_words, exit=True)
        try:
            yield
        finally:
            faulthandler.cancel_dump_traceback_later()


def main() -> None:
    signal.signal(signal.SIGINT, lambda *_: None)  # Ctrl-C is the parent's to handle
    if hasattr(signal, "pthread_sigmask"):
        signal.pthread_sigmask(signal.SIG_UNBLOCK, [signal.SIGINT])
    signal.signal(signal.SIGTERM, _leave)
    requests, replies = _take_over_pipes()
    waiting: SimpleQueue[Any] = SimpleQueue()
    # Closing tells the parent that we are done, even if a thread of the model keeps the process alive.
    with suppress(_Dismissed, BrokenPipeError, Empty), replies:
        threading.Thread(target=_listen, args=(requests, waiting), daemon=True).start()
        try:
            _serve(waiting, replies)
        finally:
            signal.signal(signal.SIGTERM, signal.SIG_IGN)


def _serve(waiting: "SimpleQueue[Any]", replies: BinaryIO) -> None:
    def send(reply: Reply) -> None:
        pickle.dump(reply, replies)
        replies.flush()

    setup: Setup = waiting.get()
    try:
        subject, fingerprint = _load(setup)
    except (FlowsiftError, OSError) as error:
        return send(Reply(Crash(str(error)), spent=True))
    send(Reply(fingerprint))
    # A command has a time limit of its own, which also ends what it started.
    watched = subject if setup.choice.command else _Watched(subject, setup.timeout, replies)
    while True:
        job = waiting.get(timeout=_IDLE_SECONDS)
        try:
            send(Reply(job(watched)))
        except ModelError as error:
            send(Reply(Crash(str(error)), spent=error.__cause__ is not None))
        except Exception as error:
            send(Reply(Crash(f"{type(error).__name__}: {error}"), spent=True))


def _load(setup: Setup) -> tuple[Subject, str]:
    with suppress(OSError):  # A cluster's worker need not share our files.
        os.chdir(setup.folder)
    subject, fingerprint = setup.choice.load(setup.timeout), setup.choice.fingerprint()
    if setup.fingerprint not in (None, fingerprint):
        raise FlowsiftError(f"the files of {setup.choice} have changed, or differ between the workers")
    return subject, fingerprint


def _take_over_pipes() -> tuple[BinaryIO, BinaryIO]:
    """The model reads nothing, and what it prints goes to standard error."""
    requests, replies = os.fdopen(os.dup(0), "rb"), os.fdopen(os.dup(1), "wb")
    os.dup2(nothing := os.open(os.devnull, os.O_RDWR), 0)
    os.dup2(2, 1)
    sys.stdout = sys.stderr
    if hasattr(os, "register_at_fork"):  # A copy of the pipe in the model's children would hide our death.
        os.register_at_fork(after_in_child=lambda: os.dup2(nothing, replies.fileno()))
    return requests, replies


def _listen(requests: BinaryIO, waiting: "SimpleQueue[Any]") -> None:
    """The requests end when the audit does, be it by a kill."""
    try:
        with suppress(EOFError, pickle.UnpicklingError):
            while True:
                waiting.put(pickle.load(requests))
        os.kill(os.getpid(), signal.SIGTERM)
        time.sleep(_GRACE_SECONDS)
    finally:
        os._exit(1)


class _Dismissed(BaseException):
    """Passes the reducer, which catches Ctrl-C and a model's exit, and ends a running command on its way."""


def _leave(*_: object) -> None:
    signal.signal(signal.SIGTERM, signal.SIG_IGN)
    raise _Dismissed


if __name__ == "__main__":
    main()
