"""Commands as real processes that are forked with their imports done, which saves each some seconds."""

import multiprocessing
import os
import signal
import subprocess
import sys
import threading
import time
from pathlib import Path

_FORKS = multiprocessing.get_context("forkserver")
_FORKS.set_forkserver_preload(["anthropic", "openai", "traitgraph.project", "traitgraph_cli.main"])


class ForkedCommand:
    """Has the part of `subprocess.Popen` that tests use."""

    def __init__(self, words):
        (out, out_end), (err, err_end) = _FORKS.Pipe(duplex=False), _FORKS.Pipe(duplex=False)
        self._process = _FORKS.Process(target=_run, args=(words, dict(os.environ), Path.cwd(), out_end, err_end))
        with out, err, out_end, err_end:
            self._process.start()
            self.stdout, self.stderr = (os.fdopen(os.dup(each.fileno())) for each in (out, err))
        self.pid, self._asking = self._process.pid, threading.Lock()

    def poll(self):
        # The fork server tells the exit code only once, so two threads must not both ask for it.
        with self._asking:
            return self._process.exitcode

    returncode = property(poll)

    def wait(self, timeout=None):
        started = time.monotonic()
        while self.poll() is None and (timeout is None or time.monotonic() - started < timeout):
            time.sleep(0.01)
        if self.returncode is None:
            raise subprocess.TimeoutExpired("traitgraph", timeout)
        return self.returncode

    def send_signal(self, number):
        if self.returncode is None:
            os.kill(self.pid, number)

    def kill(self):
        self.send_signal(signal.SIGKILL)

    def communicate(self, timeout=None):
        self.wait(timeout)
        with self.stdout, self.stderr:
            return self.stdout.read(), self.stderr.read()


def _run(words, environment, folder, out, err):
    from traitgraph_cli.main import main

    os.environ.clear()
    os.environ.update(environment)
    os.chdir(folder)
    for number, end in ((1, out), (2, err)):
        os.dup2(end.fileno(), number)
        end.close()
    sys.stdout, sys.stderr = (os.fdopen(number, "w", buffering=1, closefd=False) for number in (1, 2))
    signal.signal(signal.SIGINT, signal.default_int_handler)
    sys.argv = ["traitgraph", *words]
    main()
