"""What indexing costs: cold, again, after changes, and for many projects."""

import shutil
import statistics
import sys
import time
from collections.abc import Iterable
from pathlib import Path

from measure import Argument, Bench, address, duration, git, megabytes, size_of

# The indexer reads a file again if it is younger than this, since its times could hide an edit.
SETTLING_SECONDS = 3.1
SNAPSHOTS = 100
PROJECTS = 1000
FILES_PER_PROJECT = 5


def cold_and_unchanged(bench: Bench) -> None:
    """A cold index, its size, and a second run with no change."""
    if bench.data.exists():
        sys.exit(f"a cold index needs a new data directory, and {bench.data} exists")
    ctags, cold = bench.ctags, bench.index(bench.data, bench.tree)
    size = size_of(bench.data)
    unchanged = statistics.median(bench.index(bench.data, bench.tree).wall for _ in range(3))
    bench.report("`ctags -R`, CPU", duration(ctags))
    bench.report(
        "Cold index, CPU",
        f"{duration(cold.cpu)}; {cold.cpu / bench.size * 1e9:.0f} ns a byte",
        f"{cold.cpu / ctags:.1f} × ctags",
    )
    bench.report("Cold index, wall", duration(cold.wall), f"{cold.wall / ctags:.1f} × ctags")
    bench.report("Indexer's peak memory", megabytes(cold.peak_bytes))
    bench.report("Data directory", megabytes(size), f"{size / bench.size:.2f} × source")
    bench.report("Reindex, no change", duration(unchanged), f"{unchanged / ctags:.3f} × ctags")


def text_files(root: Path, paths: Iterable[Argument]) -> list[Path]:
    return [path for path in (root / path for path in paths) if b"\0" not in path.read_bytes()[:8000]]


def edit(path: Path, mark: object) -> None:
    with path.open("a") as file:
        file.write(f"\n// edit {mark}\n")


def changes(bench: Bench) -> None:
    """In a copy of the tree: one changed file, 100 snapshots, and a branch that differs in 1% of the files."""
    copy, data = bench.scratch / "copy" / bench.tree.name, bench.scratch / "copy-data"
    shutil.copytree(bench.tree, copy, symlinks=True, ignore=shutil.ignore_patterns(".git"))
    files = text_files(copy, (Path(path).relative_to(bench.tree) for path in bench.files))

    git(copy, "init", "--initial-branch=main")
    git(copy, "add", "--all", "--force")
    git(copy, "commit", "--message=Base")
    git(copy, "switch", "--create", "topic")
    for path in bench.random.sample(files, max(1, len(files) // 100)):
        edit(path, "topic")
    git(copy, "commit", "--all", "--message=Topic")
    git(copy, "switch", "main")
    time.sleep(SETTLING_SECONDS)
    cold, cold_size = bench.index(data, copy), size_of(data)

    branched = shutil.copytree(data, bench.scratch / "branch-data")
    branch, added = bench.index(branched, copy, "--ref", "topic"), size_of(branched) - cold_size
    bench.report(
        "A branch that differs in 1% of files",
        f"{duration(branch.cpu)} CPU; {megabytes(added)}",
        f"{branch.cpu / cold.cpu:.1%}; {added / cold_size:.1%} of a cold index",
    )

    walls = []
    for number in range(SNAPSHOTS):
        edit(bench.random.choice(files), number)
        walls.append(bench.index(data, copy).wall)
    added = size_of(data) - cold_size
    bench.report(
        "Reindex, one file changed: median; worst", f"{duration(statistics.median(walls))}; {duration(max(walls))}"
    )
    bench.report(f"{SNAPSHOTS} one-file snapshots", megabytes(added), f"{added / cold_size:.1%} of a cold index")


def many_projects(bench: Bench) -> None:
    """1,000 small projects against one project of the same files."""
    root = bench.scratch / "projects"
    small = text_files(
        bench.tree,
        [path for path, size in bench.files.items() if size < 4000] or [min(bench.files, key=bench.files.__getitem__)],
    )
    for project in range(PROJECTS):
        (root / f"p{project}").mkdir(parents=True)
        for number, path in enumerate(bench.random.choices(small, k=FILES_PER_PROJECT)):
            (root / f"p{project}" / f"{number}{path.name}").write_bytes(
                path.read_bytes() + f"\n// word{project % 20} of{project}\n".encode()
            )
    time.sleep(SETTLING_SECONDS)

    def times(data: Path, *source: Argument) -> tuple[float, float, float]:
        bench.index(data, *source)
        unchanged = statistics.median(bench.index(data, *source).wall for _ in range(5))
        with bench.serve(data) as server:
            home = statistics.median(server.get("/")[1] for _ in range(20))
            search = statistics.median(server.get(address("/search", full=f"word{number}"))[1] for number in range(20))
        return home, search, unchanged

    many, one = times(bench.scratch / "many-data", "--source", root), times(bench.scratch / "one-data", root)
    for figure, as_many, as_one in zip(("home page", "search", "reindex, no change"), many, one):
        bench.report(f"{PROJECTS:,} projects: {figure}", duration(as_many), f"{duration(as_one)} as one project")
    for checkout in root.iterdir():
        git(checkout, "init")
        git(checkout, "add", "--all", "--force")
        git(checkout, "commit", "--message=Base")
    time.sleep(SETTLING_SECONDS)
    unchanged = times(bench.scratch / "many-data", "--source", root)[2]
    bench.report(f"{PROJECTS:,} git checkouts: reindex, no change", duration(unchanged))
