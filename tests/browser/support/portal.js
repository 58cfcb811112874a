// The real binary with a configuration file, an open and a restricted project, and optionally nginx in front.

import { execFileSync, spawn } from "node:child_process";
import { once } from "node:events";
import { mkdirSync, mkdtempSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { connect } from "node:net";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { eventually } from "./journey.js";
import { writeProjects } from "./project.js";
import { freePort } from "./server.js";

const PROJECTS = `
[[project]]
name = "shapes"
path = "shapes"

[[project]]
name = "vault"
path = "vault"
allow = ["group:security"]
`;

export class Portal {
  directory = mkdtempSync(join(tmpdir(), "refscope-portal-"));
  config = join(this.directory, "refscope.toml");
  log = "";
  #processes = [];

  /** `settings` go at the top of the file. */
  async serve(settings, { basePath = "", env = {} } = {}) {
    writeProjects(this.directory);
    mkdirSync(join(this.directory, "vault"));
    this.write("vault/keys.cpp", "double square(double side);\ndouble combination() { return square(7); }\n");
    this.address = `127.0.0.1:${await freePort()}`;
    this.url = `http://${this.address}${basePath}`;
    this.write("refscope.toml", `data = "data"\nlisten = "${this.address}"\n${settings}\n${PROJECTS}`);
    await this.#startServer(this.url, [], env);
  }

  /** Serves a new backup as a read-only copy, and gives its address. */
  async serveCopy({ basePath = "", env = {} } = {}) {
    const address = `127.0.0.1:${await freePort()}`;
    const data = mkdtempSync(join(this.directory, "copy-"));
    execFileSync(process.env.REFSCOPE, ["backup", data, "--config", this.config], { stdio: "pipe" });
    await this.#startServer(`http://${address}${basePath}`, ["--read-only", "--data", data, "--listen", address], env);
    return `http://${address}${basePath}`;
  }

  async #startServer(url, args, env) {
    this.#start(process.env.REFSCOPE, ["serve", "--config", this.config, ...args], env);
    await eventually(async () => (await fetch(`${url}/readyz`).catch(() => null))?.ok || this.log, true);
  }

  write(name, content) {
    writeFileSync(join(this.directory, name), content);
  }

  token(...args) {
    return execFileSync(process.env.REFSCOPE, ["token", ...args, "--config", this.config], { stdio: "pipe" })
      .toString()
      .trim();
  }

  /** Writes `server.pem` and `server.key` for loopback, signed by `authority.pem`. */
  certify() {
    const request = (name, more) => {
      const line = `req -x509 -newkey rsa:2048 -noenc -subj /CN=${name} -keyout ${name}.key -out ${name}.pem${more}`;
      execFileSync("openssl", line.split(" "), { cwd: this.directory, stdio: "pipe" });
    };
    request("authority", "");
    const extensions = "-addext subjectAltName=DNS:localhost,IP:127.0.0.1 -addext basicConstraints=CA:FALSE";
    request("server", ` -CA authority.pem -CAkey authority.key ${extensions}`);
    const [cert, key] = ["server.pem", "server.key"].map((name) => readFileSync(join(this.directory, name)));
    return { cert, key };
  }

  /** Runs the shipped example, with this machine's ports and files, as changed by `edit`. */
  async startNginx(port, edit = (example) => example) {
    const example = readFileSync(new URL("../../../packaging/nginx.conf", import.meta.url), "utf8")
      .replace("127.0.0.1:8080", this.address)
      .replace("listen 443", `listen 127.0.0.1:${port}`)
      .replace(/\/etc\/ssl\/\w+\/code.example.org/g, "server")
      .replace("/etc/nginx/refscope", "refscope");
    const scratch = ["client_body", "proxy", "fastcgi", "uwsgi", "scgi"].map((name) => `${name}_temp_path ${name};`);
    const main = "daemon off; master_process off; pid nginx.pid; events {}";
    this.write("nginx.conf", `${main}\nhttp { access_log off; ${scratch.join(" ")}\n${edit(example)}\n}`);
    const PATH = `${process.env.PATH}:/usr/sbin`;
    this.#start("nginx", ["-e", "stderr", "-p", this.directory, "-c", "nginx.conf"], { PATH });
    const isListening = () => {
      const socket = connect(port, "127.0.0.1");
      return once(socket, "connect").then(
        () => Boolean(socket.destroy()),
        () => this.log,
      );
    };
    await eventually(isListening, true);
  }

  #start(program, args, env) {
    const child = spawn(program, args, { stdio: ["ignore", "ignore", "pipe"], env: { ...process.env, ...env } });
    child.stderr.on("data", (text) => (this.log += text));
    this.#processes.push(child);
  }

  async stop() {
    await Promise.all(this.#processes.map((child) => child.kill("SIGKILL") && once(child, "exit")));
    rmSync(this.directory, { recursive: true });
  }
}
