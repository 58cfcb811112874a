// The MCP server, with the protocol's official SDK as its client.

import assert from "node:assert/strict";
import { after, before, test } from "node:test";
import { Client } from "@modelcontextprotocol/sdk/client/index.js";
import { StdioClientTransport } from "@modelcontextprotocol/sdk/client/stdio.js";
import { StreamableHTTPClientTransport } from "@modelcontextprotocol/sdk/client/streamableHttp.js";
import { Portal } from "./support/portal.js";

const portal = new Portal();
before(() => portal.serve('base_path = "/source"\n[auth]', { basePath: "/source" }));
after(() => portal.stop());

const transports = {
  HTTP: (token) =>
    new StreamableHTTPClientTransport(new URL(`${portal.url}/mcp`), {
      requestInit: { headers: { Authorization: `Bearer ${token}` } },
    }),
  stdio: (token) =>
    new StdioClientTransport({
      command: process.env.REFSCOPE,
      args: ["mcp", "--config", portal.config],
      env: { REFSCOPE_TOKEN: token },
      stderr: "ignore",
    }),
};

for (const [kind, transport] of Object.entries(transports)) {
  async function connect(context, token) {
    const client = new Client({ name: "test", version: "1" });
    context.after(() => client.close());
    await client.connect(transport(token));
    const call = async (name, args) => (await client.callTool({ name, arguments: args })).content[0].text;
    return { client, call };
  }

  test(`over ${kind}, every tool answers`, async (context) => {
    const { client, call } = await connect(context, portal.token("create", `all ${kind}`, "--group", "security"));
    const calls = {
      search: [{ query: "combination" }, /^\/vault\/keys.cpp\n {2}2: double combination/m],
      definition: [{ name: "square", project: "shapes" }, /defined at \/shapes\/src\/shape.cpp:5$/m],
      references: [{ name: "square", path: "/vault/keys.cpp", line: 2 }, /^# calls \(1\)\n\/vault\/keys.cpp\n {2}2: /m],
      callers: [{ name: "square", project: "vault" }, /^combination at \/vault\/keys.cpp:2$/m],
      callees: [{ name: "frame", project: "shapes" }, /^geometry::square .* at \/shapes\/src\/report.cpp:12, 13$/m],
      paths: [{ name: "main", project: "shapes", to: "square" }, /report.cpp:12 calls geometry::square$/],
      members: [{ name: "geometry::Circle", project: "shapes" }, /area\(\) const = 0 \[pure] \[overridden in Circle]/],
      hierarchy: [{ name: "geometry::Shape", project: "shapes" }, /^geometry::Circle at /m],
      outline: [{ path: "/shapes/src/report.cpp" }, /^5-9\tfunction covered$/m],
      commit: [{ path: "/shapes" }, /^diff --git /m],
      blame: [{ path: "/shapes/src/shape.cpp" }, /Make pi more precise\n12\t/],
      locate: [{ text: "src/shape.cpp:5:8" }, /\/shapes\/src\/shape.cpp:5/],
      read_file: [{ path: "/" }, /\nshapes\/\nvault\/$/],
      history: [{ path: "/shapes/src/shape.cpp", limit: 1 }, /Make pi more precise\n\[More: call again with start=1]$/],
    };
    const { tools } = await client.listTools();
    assert.deepEqual(new Set(tools.map((tool) => tool.name)), new Set(Object.keys(calls)));
    for (const [name, [args, expected]] of Object.entries(calls)) assert.match(await call(name, args), expected);
  });

  test(`over ${kind}, a token sees only its projects, and only until it is revoked`, async (context) => {
    await assert.rejects(connect(context, ""));
    const { call } = await connect(context, portal.token("create", kind));
    assert.match(await call("search", { query: "combination" }), /^0 files/);
    assert.match(await call("definition", { name: "combination" }), /is not declared/);
    for (const tool of ["read_file", "history"]) assert.match(await call(tool, { path: "/vault" }), /^There is no/);
    portal.token("revoke", kind);
    assert.match(await call("read_file", { path: "/" }).catch(String), /has been revoked/);
  });
}
