"""What pages cost, alone and under load. Each query is asked once, so no cache of results helps."""

import json
import re
import statistics
import subprocess
import sys
import time
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from typing import NamedTuple

from measure import Bench, Client, Server, address, duration, megabytes, percentile

QUERIES = 60
CLICKS = 200
LOAD_SECONDS = 5
SOAK_CLIENTS = 64
# A name that is called, on a line that does not start as a comment.
CALL = re.compile(r"^(?!\s*(?://|/?\*|#))[^\"\n]*?\b([A-Za-z_]\w{6,})\(")


class Use(NamedTuple):
    name: str
    path: str
    line: int
    column: int


def sample_uses(bench: Bench, server: Server, count: int) -> list[Use]:
    """Calls from all over the tree, each of another name, so that common names are likelier but not repeated."""
    project = bench.tree.name
    indexed = set(server.json(f"/api/v1/projects/{project}/files"))
    paths = [path for path in bench.files if f"/{project}/{Path(path).relative_to(bench.tree)}" in indexed]
    uses: dict[str, Use] = {}
    for path in map(Path, bench.random.choices(paths, k=count * 20)):
        lines = path.read_text(errors="replace").split("\n") if bench.files[str(path)] < 1e6 else []
        calls = [(number, call) for number, line in enumerate(lines, 1) if (call := CALL.match(line))]
        if calls and len(uses) < count:
            line, call = bench.random.choice(calls)
            uses.setdefault(
                call[1], Use(call[1], f"/{project}/{path.relative_to(bench.tree)}", line, call.start(1) + 1)
            )
        elif len(uses) == count:
            break
    return list(uses.values()) or sys.exit("the tree has no calls to search for")


def spread(times: list[float]) -> str:
    return "; ".join(map(duration, (statistics.median(times), percentile(times, 0.95), max(times))))


def pages(bench: Bench) -> None:
    """Result pages, source pages, clicks, reference lists, throughput and memory."""
    with bench.serve(bench.indexed()) as server:
        bench.report("Server ready", duration(server.ready_seconds))
        uses = sample_uses(bench, server, CLICKS + 3 * QUERIES)
        searches(bench, server, [use.name for use in uses])
        reading(bench, server, uses[-CLICKS:])
        load(bench, server, [use.name for use in uses])


def searches(bench: Bench, server: Server, names: list[str]) -> None:
    scan = bench.ripgrep("-F", names[0])
    bench.report("One `rg -c` scan", duration(scan))
    for number, field in enumerate(("refs", "full", "code")):
        server.get(address("/search", xrd=1, **{field: names[-1]}))
        times = [server.get(address("/search", xrd=1, **{field: name}))[1] for name in names[number::3][:QUERIES]]
        bench.report(
            f"First `{field}` page: median; 95%; worst",
            spread(times),
            f"{statistics.median(times) / scan:.2f}; {percentile(times, 0.95) / scan:.2f}; {max(times) / scan:.2f} × ripgrep",
        )
    patterns = [rf"{name[:3]}\w+{name[-3:]}\(" for name in names[:5]]
    times = [server.get(address("/search", xrd=1, code=pattern, regex="true"))[1] for pattern in patterns]
    ratios = [seconds / bench.ripgrep("-i", pattern) for seconds, pattern in zip(times, patterns)]
    bench.report(
        f"First page of a regex such as `{patterns[0]}`: median; worst",
        f"{duration(statistics.median(times))}; {duration(max(times))}",
        f"{statistics.median(ratios):.2f}; {max(ratios):.2f} × ripgrep",
    )


def reading(bench: Bench, server: Server, uses: list[Use]) -> None:
    bench.report(
        '"Lines Matching" page: median; 95%; worst',
        spread([server.get(address("/more" + use.path, refs=use.name))[1] for use in uses]),
    )
    suffixes = {Path(use.path).suffix for use in uses}
    largest = Path(max((path for path in bench.files if Path(path).suffix in suffixes), key=bench.files.__getitem__))
    visits = [server.get(address(f"/xref/{bench.tree.name}/{largest.relative_to(bench.tree)}")) for _ in range(5)]
    bench.report(
        f"Page of `{largest.name}`: first; median",
        f"{duration(visits[0][1])}; {duration(statistics.median(visit[1] for visit in visits))}",
        f"{megabytes(len(visits[0][0]))} from {megabytes(bench.files[str(largest)])}",
    )
    for figure, route in (("A click", "/api/v2/symbol"), ("Its references", "/api/v2/references")):
        # A sampled name may stand in a comment or a string, where there is nothing to click.
        replies = [
            server.fetch(address(route, path=use.path, line=use.line, column=use.column))
            for use in uses[: CLICKS if "symbol" in route else 30]
        ]
        times = [seconds for status, _, seconds in replies if status == 200]
        bench.report(
            f"{figure}: median; 95%; worst",
            spread(times) if times else "no answer",
            f"{len(times)} of {len(replies)} answered",
        )
    for name in bench.options.references:
        bench.report(
            f"References of `{name}`, first page",
            duration(server.get(address("/references", path=f"/{bench.tree.name}", name=name))[1]),
        )


def load(bench: Bench, server: Server, names: list[str]) -> None:
    script = bench.scratch / "load.lua"
    targets = ", ".join(json.dumps(address("/search", xrd=1, refs=name)) for name in names)
    script.write_text(
        f"local targets, n = {{{targets}}}, 0\nrequest = function() n = n % #targets + 1; return wrk.format(nil, targets[n]) end\n"
    )
    command = ["wrk", "-t1", "-c8", f"-d{LOAD_SECONDS}", "-s", str(script), f"http://127.0.0.1:{server.port}"]
    output = subprocess.run(command, check=True, capture_output=True, text=True).stdout
    if "Non-2xx" in output:
        sys.exit(output)
    rate = float(re.findall(r"Requests/sec:\s*([\d.]+)", output)[0])
    bench.report(f"Result pages a second, {len(names)} names (`wrk -t1 -c8`)", f"{rate:.0f}")
    bench.report(
        "Server's heap after that load",
        megabytes(server.memory("RssAnon")),
        f"{megabytes(server.memory('VmRSS'))} with mapped files",
    )


def untimed(body: bytes) -> int:
    return hash(re.sub(rb'^\{"time":\d+', b"", body))


def soak(bench: Bench) -> None:
    """64 clients on mixed pages while another project is reindexed; every answer is checked."""
    data, moving = bench.scratch / "soak-data", bench.scratch / "moving"
    subprocess.run(["cp", "-r", bench.indexed(), data], check=True)
    moving.mkdir()

    def publish(number: int) -> None:
        for name in "abc":
            (moving / f"{name}.c").write_text(f"int soak_marker, {name}{number};\n")
        bench.index(data, moving)

    publish(0)
    with bench.serve(data) as server:
        uses, project = sample_uses(bench, server, 300), bench.tree.name
        # What these answer must not change while another project does.
        fixed = [
            address(
                "/api/v1/search", symbol=use.name, projects=project, sort="fullpath", maxresults=20, maxhitsperfile=3
            )
            for use in uses
        ]
        fixed += [address("/raw" + use.path) for use in uses]
        costly = [
            address("/search", code=pattern, regex="true")
            for pattern in (r"\w+\s*\(\)\s*$", r"[^\x00-\x7F]", r"^.{100,}$")
        ]
        mixed = [address(route + use.path, refs=use.name) for use in uses for route in ("/xref", "/more")] + costly
        mixed += [address("/search", **{field: use.name}) for use in uses for field in ("query", "full", "code")]
        mixed += [address("/api/v2/symbol", path=use.path, line=use.line, column=use.column) for use in uses]
        expected = {target: untimed(server.get(target)[0]) for target in fixed}
        marker = address("/api/v1/search", symbol="soak_marker", projects="moving")
        targets, end = fixed + mixed + [marker] * 50, time.monotonic() + bench.options.soak_seconds

        def visit(_: int) -> tuple[int, list[str]]:
            client, count, faults = Client(server.port), 0, []
            while time.monotonic() < end:
                target = bench.random.choice(targets)
                status, body, _seconds = client.fetch(target)
                count += 1
                versions = re.findall(rb", [abc](\d+);", body) if target == marker else [0] * 3
                if (
                    status >= 500
                    or len(versions) != 3
                    or len(set(versions)) != 1
                    or (target in expected and expected[target] != untimed(body))
                ):
                    faults.append(f"{status} {target}")
            return count, faults

        with ThreadPoolExecutor(SOAK_CLIENTS) as pool:
            outcomes = pool.map(visit, range(SOAK_CLIENTS))
            heaps: list[int] = []
            while time.monotonic() < end:
                publish(len(heaps) + 1)
                time.sleep(1)
                heaps.append(server.memory("RssAnon"))
            counts, found = zip(*outcomes)
    faults = [fault for own in found for fault in own]
    quarters = (heaps[len(heaps) * quarter // 4 :][: max(1, len(heaps) // 4)] for quarter in range(4))
    bench.report(
        f"{SOAK_CLIENTS} clients for {bench.options.soak_seconds} s",
        f"{sum(counts):,} answers, {len(faults)} wrong or 5xx",
        f"{len(heaps)} reindexes",
    )
    bench.report(
        "Server's median heap in each quarter", "; ".join(megabytes(statistics.median(part)) for part in quarters)
    )
    if faults:
        sys.exit("\n".join(faults[:20]))
