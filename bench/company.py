"""What a site of a whole company costs, and whether one project's work holds up another's."""

import json
import shutil
import socket
import statistics
import threading
import time
from collections.abc import Callable
from pathlib import Path

from measure import Bench, Client, Server, address, duration, git, megabytes, size_of

FILES_PER_PROJECT = 100
# One project in this many is a mirror.
MIRROR_SHARE = 100
PUSHES = 7
STATES = 16


def write_project(directory: Path, number: int) -> None:
    (directory / "src").mkdir(parents=True)
    (directory / "src/common.h").write_text(f"int shared_helper(int value); /* {number} */\n")
    for file in range(FILES_PER_PROJECT - 1):
        body = f"int work_{number}_{file}(int value) {{\n    return shared_helper(value) + {file};\n}}\n"
        (directory / f"src/part{file}.c").write_text(f'#include "common.h"\n\n{body}')


def post(server: Server, target: str, body: object = None) -> float:
    client, start = Client(server.port), time.perf_counter()
    client.connection.request("POST", target, json.dumps(body), {"Content-Type": "application/json"})
    reply = client.connection.getresponse()
    assert reply.status < 300, reply.read()
    return time.perf_counter() - start


def until_found(server: Server, project: str, name: str, change: Callable[[], object]) -> float:
    """Seconds from the start of `change` until a search of the project finds `name`."""
    client, start = Client(server.port), time.perf_counter()
    change()
    while not client.json("/api/v1/search", symbol=name, projects=project)["resultCount"]:
        time.sleep(0.005)
    return time.perf_counter() - start


def median_time(server: Server, targets: list[str]) -> str:
    client = Client(server.port)
    return duration(statistics.median(client.get(target)[1] for target in targets))


def many_projects(bench: Bench) -> None:
    """A site of many projects of 100 files, some of them mirrors: start-up, memory, pages, a push and a pin."""
    count, home = bench.options.projects, bench.scratch / "company"
    config, data, mirrors = home / "refscope.toml", home / "data", range(0, bench.options.projects, MIRROR_SHARE)
    for number in range(count):
        write_project(home / ("remotes" if number in mirrors else "root") / f"p{number}", number)
    for number in mirrors:
        for command in (["init", "-q"], ["add", "."], ["commit", "-qm", "Begin"]):
            git(home / f"remotes/p{number}", *command)
    config.write_text("".join(f"[[project]]\nname = 'p{n}'\ngit = '{home}/remotes/p{n}'\n" for n in mirrors))
    arguments, site = ("--config", config, "--source", home / "root"), f"{count:,} projects"
    cold = bench.index(data, *arguments)
    beside = f"{megabytes(cold.peak_bytes)} peak; {megabytes(size_of(data))} on disk"
    bench.report(f"{site}, {count * FILES_PER_PROJECT:,} files: cold index", duration(cold.wall), beside)
    with bench.serve(data, *arguments) as server:
        first = f"first page after {duration(server.first_page_seconds)}"
        bench.report(f"{site}: start, with every project checked", duration(server.ready_seconds), first)
        chosen = [bench.random.randrange(count) for _ in range(40)]
        for label, target in {
            "source page": lambda n: f"/xref/p{n}/src/part1.c",
            "click": lambda n: address("/api/v2/symbol", path=f"/p{n}/src/part1.c", line=4, column=12),
            "search in one": lambda n: address("/search", refs="shared_helper", project=f"p{n}", path=""),
            "rare name in all": lambda n: address("/search", refs=f"work_{n}_7", path=""),
            "home page": lambda n: address("/", find=n % 10),
        }.items():
            bench.report(f"{site}: {label}", median_time(server, [target(number) for number in chosen]))
        waits, is_done = [0.0], threading.Event()

        def read() -> None:
            client = Client(server.port)
            while not is_done.wait(0.002):
                waits.append(client.get("/xref/p2/src/part1.c")[1])

        reader, pushes = threading.Thread(target=read), []
        reader.start()
        for push in range(PUSHES):
            (home / "remotes/p0/src/part1.c").write_text(f"int pushed_{push};\n")
            git(home / "remotes/p0", "commit", "-qam", "Push")
            pushes.append(
                until_found(server, "p0", f"pushed_{push}", lambda: post(server, "/api/v2/reindex?project=p0"))
            )
        is_done.set()
        reader.join()
        beside = f"another project's reader waits at most {duration(max(waits))}"
        bench.report(f"{site}: push to a mirror, until found", duration(statistics.median(pushes)), beside)
        pins = [post(server, "/api/v2/permalinks", {"url": f"/xref/p{n}/src/part1.c"}) for n in chosen]
        bench.report(f"{site}: pin", duration(statistics.median(pins)))
        peak = f"{megabytes(server.memory('VmHWM'))} peak, with mapped files"
        bench.report(f"{site}: heap", megabytes(server.memory("RssAnon")), peak)


def neighbours(bench: Bench) -> None:
    """A small project beside the tree: edits during its cold index, old states, and clients that stall."""
    home = bench.scratch / "neighbours"
    small, large, data = home / "small", home / "large", home / "data"
    write_project(small, 0)
    shutil.copytree(bench.tree, large, symlinks=True, ignore=shutil.ignore_patterns(".git"))
    bench.index(data, small)

    def edit(server: Server, file: Path, name: str) -> float:
        project = file.relative_to(home).parts[0]
        return until_found(server, project, name, lambda: file.write_text(file.read_text() + f"int {name};\n"))

    with bench.serve(data, small, large, "--watch", waits=False) as server:
        edits: list[float] = []
        while server.fetch("/readyz")[0] != 200:
            edits.append(edit(server, small / "src/part1.c", f"meanwhile_{len(edits)}"))
            time.sleep(2)
        times = f"{duration(statistics.median(edits))}; {duration(max(edits))}"
        bench.report("An edit beside a cold index, until found: median; worst", times, f"{len(edits)} edits")
        sources = [Path(path) for path, size in bench.files.items() if path.endswith((".c", ".cpp")) and size < 30_000]
        edits = []
        for number, source in enumerate(bench.random.sample(sources, PUSHES)):
            time.sleep(3)
            edits.append(edit(server, large / source.relative_to(bench.tree), f"edited_{number}"))
        times = f"{duration(statistics.median(edits))}; {duration(max(edits))}"
        bench.report("A watched edit in the tree, until found: median; worst", times)
        states = []
        for number in range(STATES):
            states.append(Client(server.port).get("/")[0].split(b'data-at="')[1].split(b'"')[0].decode())
            edit(server, small / "src/part2.c", f"state_{number}")
        page = f"/xref/large/{sources[0].relative_to(bench.tree)}"
        old = median_time(server, [address(page, at=state) for state in states * 4])
        bench.report(f"A page in {STATES} old states in turn", old, f"{median_time(server, [page] * 64)} live")
        before, stalled = server.memory("RssAnon"), []
        for _ in range(16):
            stalled.append(socket.create_connection(("127.0.0.1", server.port)))
            stalled[-1].sendall(b"GET /api/v1/search?code=e&maxresults=10000 HTTP/1.1\r\nHost: localhost\r\n\r\n")
            stalled[-1].recv(1)
        time.sleep(3)
        bench.report("Heap added by 16 stalled searches for `e`", megabytes(server.memory("RssAnon") - before))
