"""What indexing costs: cold, again, after changes, and for many projects."""

import shutil
import statistics
import sys
import time
from collections.abc import Iterable
from pathlib import Path

from measure import Argument, Bench, duration, git, megabytes, size_of

# The indexer reads a file again if it is younger than this, since its times could hide an edit.
SETTLING_SECONDS = 3.1
SNAPSHOTS = 100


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
