// The description of the APIs, held to the OpenAPI specification and to the manual.

import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { after, before, test } from "node:test";
import { Validator } from "@seriousme/openapi-schema-validator";
import { Server } from "./support/server.js";

const server = new Server();
before(() => server.start());
after(() => server.stop());

const description = async () => (await fetch(`${server.url}/api/openapi.json`)).json();

test("the description is valid OpenAPI, and each reference in it leads somewhere", async () => {
  const validator = new Validator();
  assert.deepEqual(await validator.validate(await description()), { valid: true });
  validator.resolveRefs();
});

test("no two operations, and no two parameters of one, share a name", async () => {
  const operations = Object.values((await description()).paths).flatMap((path) => Object.values(path));
  const lists = operations.map(({ parameters = [] }) => parameters.map(({ name }) => name));
  for (const names of [operations.map(({ operationId }) => operationId), ...lists])
    assert.deepEqual(names, [...new Set(names)]);
});

test("the manual's reference and the description have the same routes under /api/v2", async () => {
  const manual = readFileSync(new URL("../../docs/api.md", import.meta.url), "utf8");
  const listed = [...manual.matchAll(/^\| `(?:GET|POST) (\/api\/v2\/\w+)/gm)].map(([, path]) => path);
  const described = Object.keys((await description()).paths).filter((path) => path.startsWith("/api/v2/"));
  assert.deepEqual(listed.sort(), described.sort());
});
