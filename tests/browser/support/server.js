import { execFile, spawn } from "node:child_process";
import { once } from "node:events";
import { mkdirSync, mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { createServer } from "node:net";
import { tmpdir } from "node:os";
import { dirname, join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { promisify } from "node:util";
import { writeProjects } from "./project.js";

/** The real binary, serving fresh copies of the test projects. */
export class Server {
  #directory = mkdtempSync(join(tmpdir(), "refscope-browser-"));
  #log = "";
  #process;
  source = join(this.#directory, "source");
  #places = ["--source", this.source, "--data", join(this.#directory, "data")];

  /** Resolves once `route` answers 200. `files` are texts by path, which are added to the projects. */
  async start({ basePath = "", route = "/readyz", env = {}, files = {} } = {}) {
    writeProjects(this.source);
    for (const [path, text] of Object.entries(files)) {
      mkdirSync(dirname(join(this.source, path)), { recursive: true });
      writeFileSync(join(this.source, path), text);
    }
    const listen = `127.0.0.1:${await freePort()}`;
    const args = ["serve", ...this.#places, "--listen", listen, ...(basePath ? ["--base-path", basePath] : [])];
    this.url = `http://${listen}${basePath}`;
    this.#process = spawn(process.env.REFSCOPE, args, {
      stdio: ["ignore", "ignore", "pipe"],
      env: { ...process.env, ...env },
    });
    this.#process.stderr.on("data", (text) => (this.#log += text));
    while (!(await fetch(this.url + route).catch(() => null))?.ok) {
      if (this.#process.exitCode !== null) throw new Error(`The server stopped:\n${this.#log}`);
      await sleep(50);
    }
  }

  reindex() {
    return promisify(execFile)(process.env.REFSCOPE, ["index", ...this.#places]);
  }

  async stop() {
    if (this.#process?.kill("SIGKILL")) await once(this.#process, "exit");
    rmSync(this.#directory, { recursive: true });
  }
}

export async function freePort() {
  const listener = createServer().listen(0, "127.0.0.1");
  await once(listener, "listening");
  const { port } = listener.address();
  await once(listener.close(), "close");
  return port;
}
