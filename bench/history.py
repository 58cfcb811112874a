"""What history and blame cost beside git itself, and how soon a push can be searched."""

import hashlib
import hmac
import statistics
import sys
import time

from measure import Bench, address, duration, git, megabytes, run, size_of

FILES = 20
PUSHES = 5
SECRET = "bench"


def against_git(bench: Bench) -> None:
    """History and blame of a git checkout, each asked for once, beside the same git command."""
    if not (bench.tree / ".git").exists():
        sys.exit(f"{bench.tree} is not the top of a git checkout")
    data, project = bench.options.data or bench.scratch / "history-data", bench.tree.name
    if not data.exists():
        cold = bench.index(data, bench.tree)
        stored = sum(path.stat().st_size for path in data.glob("derived/*/history-*"))
        bench.report(
            f"Index with {int(git(bench.tree, 'rev-list', '--count', 'HEAD')):,} commits",
            duration(cold.wall),
            f"{megabytes(stored)} of {megabytes(size_of(data))} is history",
        )

    # Files are drawn by how often they changed lately, as readers draw them.
    changed = git(bench.tree, "log", "-2000", "--format=", "--name-only", "-z").split("\0")
    changed = [path for path in changed if str(bench.tree / path) in bench.files]
    files = list(dict.fromkeys(bench.random.choices(changed, k=FILES * 10)))[:FILES]
    ignored = ["--ignore-revs-file=.git-blame-ignore-revs"] if (bench.tree / ".git-blame-ignore-revs").exists() else []
    with bench.serve(data) as server:

        def compare(figure: str, cases: list[tuple[str, list[list[str]]]]) -> None:
            """Each case is an address and the git commands that answer the same question."""
            ours, theirs = [], []
            for target, commands in cases:
                theirs.append(sum(run("git", "-C", bench.tree, *command).wall for command in commands))
                ours.append(server.get(target)[1])
            ratios = [our / their for our, their in zip(ours, theirs)]
            bench.report(
                f"{figure}: median of {len(cases)}",
                duration(statistics.median(ours)),
                f"{statistics.median(ratios):.2f} × git; {sum(ours) / sum(theirs):.2f} in all; {max(ratios):.2f} at worst",
            )

        for figure, target, command in (
            ("History page", lambda path: address("/history" + path), ["log", "--follow", "-26"]),
            ("Whole history, API", lambda path: address("/api/v1/history", path=path), ["log", "--follow"]),
            ("Blame page", lambda path: address("/xref" + path, a="true"), ["blame", *ignored, "HEAD"]),
        ):
            compare(figure, [(target(f"/{project}/{path}"), [[*command, "--", path]]) for path in files])

        of_lines, of_texts = [], []
        for path in files:
            page, outline = f"/history/{project}/{path}", server.json("/api/v2/outline", path=f"/{project}/{path}")
            if bodies := [own for own in outline["symbols"] if own["endLine"] and own["kind"] != "class"]:
                function = bench.random.choice(bodies)
                first, last, name = function["line"], function["endLine"], function["name"]
                of_lines.append((address(page, lines=f"{first}-{last}"), [["log", "-26", f"-L{first},{last}:{path}"]]))
                of_texts.append((address(page, changed=name), [["log", "-26", "--follow", f"-S{name}", "--", path]]))
        tags = git(bench.tree, "tag", "--merged", "HEAD", "--sort=-creatordate").split()[: FILES + 1]
        of_tags = [
            (
                address(f"/compare/{project}/", r1=old, r2=new),
                [["log", f"{old}..{new}"], ["diff", "--stat", f"{old}...{new}"]],
            )
            for new, old in zip(tags, tags[1:])
        ]
        for figure, cases in (("A function's history", of_lines), ("`changed`", of_texts), ("Two tags", of_tags)):
            if cases:
                compare(figure, cases)
        words = [
            word for word in git(bench.tree, "log", "-2000", "--format=%s").split() if word.isalpha() and len(word) > 5
        ]
        times = [server.get(address("/search", hist=word))[1] for word in bench.random.choices(words, k=FILES)]
        bench.report("`hist` page: median; worst", f"{duration(statistics.median(times))}; {duration(max(times))}")


def push(bench: Bench) -> None:
    """From the webhook of a one-file push to finding it in a mirror of the tree."""
    origin, config = bench.scratch / "origin.git", bench.scratch / "refscope.toml"
    git(bench.scratch, "init", "--bare", "--initial-branch=main", origin)
    git(origin, "--work-tree", bench.tree, "add", "--all", "--force")
    git(origin, "--work-tree", bench.tree, "commit", "--message=Base")
    (bench.scratch / "secret").write_text(SECRET)
    config.write_text(
        f'[[project]]\nname = "mirror"\ngit = "{origin.as_uri()}"\nwebhook_secret = {{ file = "secret" }}\n'
    )
    signature = "sha256=" + hmac.new(SECRET.encode(), b"{}", hashlib.sha256).hexdigest()
    work, times = bench.scratch / "pushed", []
    work.mkdir()
    with bench.serve(bench.scratch / "mirror-data", "--config", config) as server:
        for number in range(PUSHES):
            (work / "pushed.c").write_text(f"int pushed_marker{number};\n")
            git(origin, "--work-tree", work, "add", "pushed.c")
            git(origin, "--work-tree", work, "commit", "--message=Push")
            start = time.perf_counter()
            server.connection.request("POST", "/hooks/mirror", b"{}", {"X-Hub-Signature-256": signature})
            reply = server.connection.getresponse()
            if reply.status != 202:
                sys.exit(f"the webhook answered {reply.status}")
            reply.read()
            while not server.json("/api/v1/search", symbol=f"pushed_marker{number}")["resultCount"]:
                time.sleep(0.02)
            times.append(time.perf_counter() - start)
            time.sleep(1)
    bench.report(
        "Webhook to searchable: median; worst", f"{duration(statistics.median(times))}; {duration(max(times))}"
    )
