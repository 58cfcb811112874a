// The source tree that the tests browse: the fixtures, files that are awkward to commit, and a short history.

import { execFileSync } from "node:child_process";
import { cpSync, mkdirSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";

const PIXEL = "iVBORw0KGgoAAAANSUhEUgAAAAEAAAABCAYAAAAfFcSJAAAADUlEQVR42mNk+M9QDwADhgGAWjR9awAAAABJRU5ErkJggg==";

export const STEPS = 420;
const STEP_LINES = 12;

/** The line of long.cpp on which the method `stepN` starts. The method ends ten lines later. */
export function lineOfStep(step) {
  return 4 + step * STEP_LINES;
}

/** Spans twenty chunks, enough for the inner ones to be deferred. Each method calls `tick` once, and the first has one very wide line. */
export function longFile() {
  const method = (_, step) => [
    `  int step${step}(int count) {`,
    ...Array.from({ length: 7 }, (_, line) => `    count += ${line};`),
    `    // landmark${step}x${step ? "" : " wide".repeat(80)}`,
    "    return tick(count);",
    "  }",
    "",
  ];
  const methods = Array.from({ length: STEPS }, method).flat();
  return ["int tick(int count);", "namespace engine {", "struct Machine {", ...methods, "};", "}", ""].join("\n");
}

/** Writes the projects `shapes` and `vacant` under `root`. */
export function writeProjects(root) {
  const shapes = join(root, "shapes");
  const write = (path, content) => writeFileSync(join(shapes, path), content);
  const git = (...args) =>
    execFileSync("git", ["-c", "user.name=Test Author", "-c", "user.email=author@example.org", ...args], {
      cwd: shapes,
      env: { ...process.env, GIT_CONFIG_GLOBAL: "/dev/null" },
    });

  cpSync(new URL("../fixtures/shapes", import.meta.url), shapes, { recursive: true });
  mkdirSync(join(root, "vacant"));
  write("src/hidden.c", 'const char *role = "user\u202e admin\u200b";\n');
  write("src/odd #1 ?50%.cpp", '#include "shape.h"\ndouble odd = geometry::square(2);\n');
  write(
    "src/money.cpp",
    [
      "struct Money {};",
      "Money operator+(Money left, Money right);",
      "#define RATE(name) int rate_##name;",
      "RATE(euro)",
      "Money twice(Money sum) { return sum + sum; }",
      "",
    ].join("\n"),
  );
  write("docs/pixel.png", Buffer.from(PIXEL, "base64"));
  write("docs/table.bin", Buffer.from([0, 1, 2, 0, 255, 0, 7]));
  write("docs/empty.txt", "");

  const latest = { "src/long.cpp": longFile(), "src/shape.cpp": readFileSync(join(shapes, "src/shape.cpp"), "utf8") };
  write("src/long.cpp", longFile().replace(/landmark(20|120|240)x/g, "waypoint"));
  write("src/shape.cpp", latest["src/shape.cpp"].replace("3.14159", "3.0"));
  git("init", "--quiet", "--initial-branch=main");
  git("add", ".");
  git("commit", "--quiet", "--message=Add shapes");
  for (const [path, content] of Object.entries(latest)) write(path, content);
  git("commit", "--quiet", "--all", "--message=Make pi more precise");
}
