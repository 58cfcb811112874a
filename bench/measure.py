"""What every part of the benchmark shares: timed commands, a server, and the table."""

import argparse
import http.client
import json
import os
import random
import re
import statistics
import subprocess
import sys
import tempfile
import threading
import time
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from functools import cached_property
from pathlib import Path
from typing import Any, NamedTuple
from urllib.parse import quote, urlencode

Argument = str | Path


class Cost(NamedTuple):
    wall: float
    cpu: float
    peak_bytes: int


def run(*command: Argument) -> Cost:
    """Runs a command that must succeed, and returns what it cost."""
    with tempfile.TemporaryFile("w+") as errors:
        start = time.perf_counter()
        process = subprocess.Popen(command, stdin=subprocess.DEVNULL, stdout=subprocess.DEVNULL, stderr=errors)
        _, status, usage = os.wait4(process.pid, 0)
        wall, process.returncode = time.perf_counter() - start, os.waitstatus_to_exitcode(status)
        if process.returncode:
            errors.seek(0)
            sys.exit(f"{' '.join(map(str, command))} failed:\n{errors.read()}")
    return Cost(wall, usage.ru_utime + usage.ru_stime, usage.ru_maxrss * 1024)


def git(directory: Path, *arguments: Argument) -> str:
    settings = ["user.name=Bench", "user.email=bench@example.org", "core.compression=1", "gc.auto=0"]
    command = ["git", "-C", directory, *(part for setting in settings for part in ("-c", setting)), *arguments]
    return subprocess.run(command, check=True, capture_output=True, text=True).stdout.strip()


def files_under(directory: Path) -> Iterator[tuple[str, int]]:
    """Each regular file, with its size."""
    for parent, children, names in os.walk(directory):
        children[:] = sorted(set(children) - {".git"})
        for path in (os.path.join(parent, name) for name in sorted(names)):
            if os.path.isfile(path) and not os.path.islink(path):
                yield path, os.path.getsize(path)


def size_of(directory: Path) -> int:
    return sum(size for _, size in files_under(directory))


def duration(seconds: float) -> str:
    return f"{seconds * 1e3:.3g} ms" if seconds < 0.9995 else f"{seconds:.1f} s"


def megabytes(size: float) -> str:
    return f"{size / 1e6:,.1f} MB"


def percentile(values: Sequence[float], share: float) -> float:
    return sorted(values)[min(len(values) - 1, int(len(values) * share))]


def address(route: str, **params: object) -> str:
    return quote(route) + ("?" + urlencode(params) if params else "")


class Client:
    """One connection that stays open, as a browser's does."""

    def __init__(self, port: int) -> None:
        self.connection = http.client.HTTPConnection("127.0.0.1", port, timeout=120)

    def fetch(self, target: str) -> tuple[int, bytes, float]:
        """Returns the status, the body and the seconds to its last byte."""
        start = time.perf_counter()
        self.connection.request("GET", target)
        reply = self.connection.getresponse()
        return reply.status, reply.read(), time.perf_counter() - start

    def get(self, target: str) -> tuple[bytes, float]:
        """Returns the body and the seconds; a refusal ends the benchmark, since it would look fast."""
        status, body, seconds = self.fetch(target)
        if status >= 400:
            sys.exit(f"{target} answered {status}")
        return body, seconds

    def json(self, route: str, **params: object) -> Any:
        return json.loads(self.get(address(route, **params))[0])


class Server(Client):
    def __init__(self, process: subprocess.Popen[str], port: int) -> None:
        super().__init__(port)
        self.process, self.port, self.ready_seconds, self.first_page_seconds = process, port, 0.0, 0.0

    def memory(self, field: str) -> int:
        """A figure of /proc/PID/status, in bytes."""
        return int(re.findall(rf"{field}:\s*(\d+)", Path(f"/proc/{self.process.pid}/status").read_text())[0]) * 1024


class Bench:
    def __init__(self, options: argparse.Namespace, scratch: Path) -> None:
        self.options, self.scratch = options, scratch
        self.tree, self.data = options.tree.resolve(), options.data or scratch / "data"
        self.random = random.Random(options.seed)
        self.files = dict(files_under(self.tree))
        self.size = sum(self.files.values())
        processor = re.search(r"model name\s*: (.*)", Path("/proc/cpuinfo").read_text())
        print(
            f"{self.tree.name}: {len(self.files):,} files, {megabytes(self.size)}. "
            f"{len(os.sched_getaffinity(0))} cores of {processor[1] if processor else os.uname().machine}.\n"
        )
        print("| Figure | Measured | Beside |\n|---|---|---|", flush=True)

    def report(self, figure: str, measured: str, beside: str = "") -> None:
        print(f"| {figure} | {measured} | {beside} |", flush=True)

    def index(self, data: Path, *arguments: Argument) -> Cost:
        return run(self.options.bin, "index", *arguments, "--data", data)

    def indexed(self) -> Path:
        """The tree's data directory, made if no part has made it."""
        if not self.data.exists():
            self.index(self.data, self.tree)
        return self.data

    def repeats(self, most: int) -> int:
        """Fewer on a large tree, where one run is long enough to be steady."""
        return most if self.size < 300e6 else max(1, most // 3)

    @cached_property
    def ctags(self) -> float:
        """CPU seconds of `ctags -R`."""
        command = "ctags", "-R", "-f", self.scratch / "tags", self.tree
        return statistics.median(run(*command).cpu for _ in range(self.repeats(3)))

    def ripgrep(self, *pattern: str) -> float:
        """Wall seconds of one scan of the tree."""
        return statistics.median(
            run("rg", "--no-config", "-uuc", *pattern, self.tree).wall for _ in range(self.repeats(7))
        )

    @contextmanager
    def serve(self, data: Path, *arguments: Argument, waits: bool = True) -> Iterator[Server]:
        start = time.perf_counter()
        command = [self.options.bin, "serve", *arguments, "--data", data, "--listen", "127.0.0.1:0"]
        process = subprocess.Popen(
            command, stdout=subprocess.PIPE, text=True, env=os.environ | {"REFSCOPE_LOG": "warn"}
        )
        try:
            assert process.stdout
            listening = re.search(r":(\d+)/", process.stdout.readline()) or sys.exit("the server did not start")
            server = Server(process, int(listening[1]))
            server.fetch("/")
            server.first_page_seconds = time.perf_counter() - start
            # A server whose reports nobody reads would stop once the pipe is full.
            threading.Thread(target=process.stdout.read, daemon=True).start()
            while waits and server.fetch("/readyz")[0] != 200:
                time.sleep(0.005)
            server.ready_seconds = time.perf_counter() - start
            yield server
        finally:
            process.kill()
            process.wait()
