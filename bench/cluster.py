"""A cluster beside one machine. It needs `tests/cluster/with-services`, and a build with the feature `cluster`."""

import os
import re
import statistics
import subprocess
import sys
import time
from pathlib import Path

from measure import Bench, Server, address, duration, megabytes, run
from serving import CLICKS, QUERIES, sample_uses

LONGEST_INDEXING_SECONDS = 3600


def configuration(bench: Bench, name: str, projects: str = "") -> Path:
    """A file that names a new cluster."""
    table = os.environ.get("REFSCOPE_TEST_CLUSTER") or sys.exit(__doc__)
    renamed = re.sub(r"(?m)^name = .*$", f"name = 'bench_{name}_{os.getpid()}'", Path(table).read_text())
    path = bench.scratch / f"{name}.toml"
    path.write_text(projects + renamed)
    return path


def cpu_seconds(process: int) -> float:
    """With that of the children that it has waited for."""
    fields = Path(f"/proc/{process}/stat").read_text().rpartition(")")[2].split()
    return sum(map(int, fields[11:15])) / os.sysconf("SC_CLK_TCK")


def work_until_published(bench: Bench, config: Path, node: Server) -> tuple[float, float]:
    """A worker's wall and CPU seconds."""
    command, start = [bench.options.bin, "work", "--config", config, "--data", bench.scratch / "worker"], time.time()
    worker = subprocess.Popen(command, stdout=subprocess.DEVNULL, env=os.environ | {"REFSCOPE_LOG": "warn"})
    try:
        while node.fetch(f"/xref/{bench.tree.name}/")[0] != 200:
            if worker.poll() is not None or time.time() - start > LONGEST_INDEXING_SECONDS:
                sys.exit("the worker has published nothing")
            time.sleep(0.2)
        return time.time() - start, cpu_seconds(worker.pid)
    finally:
        worker.terminate()
        worker.wait()


def beside_one_machine(bench: Bench) -> None:
    """A worker's indexing and a warm node's pages, each beside one machine's."""
    cold = bench.index(bench.scratch / "alone", bench.tree)
    config = configuration(bench, "tree", f"[[project]]\nname = '{bench.tree.name}'\npath = '{bench.tree}'\n")
    with (
        bench.serve(bench.scratch / "alone") as alone,
        bench.serve(bench.scratch / "node", "--config", config, waits=False) as node,
    ):
        wall, cpu = work_until_published(bench, config, node)
        beside = f"{cpu / cold.cpu:.2f}; {wall / cold.wall:.2f} × one machine"
        bench.report("A worker's cold index: CPU; wall", f"{duration(cpu)}; {duration(wall)}", beside)
        bench.report("A new node's first search", duration(node.get(address("/search", xrd=1, full="int"))[1]))
        uses = sample_uses(bench, alone, CLICKS + 3 * QUERIES)
        # Other files than the timed ones bring every pack's text into the node's cache.
        for use in uses[CLICKS:]:
            for server in (alone, node):
                server.get(address("/raw" + use.path))
        compared = {
            "A click": [
                address("/api/v2/symbol", path=use.path, line=use.line, column=use.column) for use in uses[:CLICKS]
            ],
            "A source page": [address("/xref" + use.path) for use in uses[:CLICKS]],
        }
        for number, field in enumerate(("refs", "full", "code")):
            names = [use.name for use in uses[CLICKS:][number::3]]
            compared[f"First `{field}` page"] = [address("/search", xrd=1, **{field: name}) for name in names]
        scan = bench.ripgrep("-F", uses[0].name)
        for figure, targets in compared.items():
            # They take turns to go first, since the second finds the processor awake.
            orders = [1 - number % 2 * 2 for number in range(len(targets))]
            pairs = [
                [own.fetch(target) for own in [alone, node][::step]][::step] for target, step in zip(targets, orders)
            ]
            if any(one[0] != other[0] for one, other in pairs):
                sys.exit(f"{figure}: the two do not answer alike")
            one, other = (statistics.median(pair[side][2] for pair in pairs if pair[0][0] == 200) for side in (0, 1))
            beside = f"{other / one:.2f} × one machine; {other / scan:.2f} × ripgrep"
            bench.report(f"{figure} on a node: median", duration(other), beside)


def many_projects(bench: Bench) -> None:
    """A node's start and memory on a tenth of `--projects` projects of one file, and on all."""
    for count in (bench.options.projects // 10, bench.options.projects):
        home, config = bench.scratch / f"site{count}", configuration(bench, f"site{count}")
        for number in range(count):
            (home / f"root/p{number}").mkdir(parents=True)
            (home / f"root/p{number}/a.c").write_text(f"int work_{number}(void) {{ return shared_helper(); }}\n")
        bench.index(home / "data", "--source", home / "root")
        moved = run(bench.options.bin, "migrate", "--config", config, "--data", home / "data")
        bench.report(f"{count:,} projects: `refscope migrate`", duration(moved.wall))
        with bench.serve(home / "node", "--config", config) as node:
            bench.report(f"{count:,} projects: a node's first page", duration(node.first_page_seconds))
            for label, target in {
                "source page": lambda n: f"/xref/p{n}/a.c",
                "rare name in all": lambda n: address("/search", xrd=1, refs=f"work_{n}"),
                "name that all have": lambda _: address("/search", xrd=1, refs="shared_helper"),
            }.items():
                times = [node.get(target(number))[1] for number in bench.random.sample(range(count), 20)]
                bench.report(f"{count:,} projects: {label}", duration(statistics.median(times)))
            bench.report(f"{count:,} projects: the node's heap", megabytes(node.memory("RssAnon")))
