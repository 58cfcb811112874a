// Signing in with real peers: an OpenID provider, and nginx with the shipped example, both over TLS.

import assert from "node:assert/strict";
import { spawnSync } from "node:child_process";
import { after, before, describe, test } from "node:test";
import { launchChromium } from "./support/browser.js";
import { arrivesAt, assertAccessible, eventually, texts } from "./support/journey.js";
import { Portal } from "./support/portal.js";
import { CLIENT, startProvider } from "./support/provider.js";
import { freePort } from "./support/server.js";

const SERVING = { basePath: "/source", env: { CLIENT_SECRET: CLIENT.client_secret } };
const CROWD = Array.from({ length: 300 }, (_, number) => `a-group-with-a-long-name-${number}`);
const accounts = {
  member: { email: "member@example.org", email_verified: true, groups: [...CROWD, "security"] },
  outsider: { email: "outsider@example.org", email_verified: true, groups: ["staff"] },
  unverified: { email: "member@example.org", email_verified: false },
  impostor: {
    email: "member@example.org",
    email_verified: false,
    idToken: { email: "member@example.org", groups: ["security"] },
  },
};

let browser;
before(async () => (browser = await launchChromium()));
after(() => browser?.close());

function visit(name, steps, settings = {}) {
  test(name, async () => {
    const context = await browser.newContext({ ignoreHTTPSErrors: true, ...settings });
    await steps(await context.newPage()).finally(() => context.close());
  });
}

async function signIn(page, login) {
  await page.fill("[name=login]", login);
  await page.click("text=Sign in");
  await page.locator(".brand").waitFor();
}

async function signOut(page) {
  await page.click("a.account");
  await page.click("text=Sign out");
  await page.locator("h1:text-is('You are not signed in')").waitFor();
}

/** Serves `portal` behind nginx, with a provider of its own. `issuer` spells that one's address for the settings. */
async function serveWithProvider(portal, { client = CLIENT, issuer = (address) => address, ...habits }) {
  const port = await freePort();
  const site = `https://localhost:${port}/source`;
  const callback = `${site}/auth/callback`;
  const provider = await startProvider({ certificate: portal.certify(), callback, client, ...habits });
  const settings = `public_url = "${site}"
    [auth.oidc]
    issuer = "${issuer(provider.issuer)}"
    client_id = "${client.client_id}"
    ${client.client_secret ? 'client_secret = { env = "CLIENT_SECRET" }' : ""}
    ca_file = "authority.pem"`;
  await portal.serve(settings, SERVING);
  await portal.startNginx(port);
  return { provider, site };
}

describe("through OpenID Connect", () => {
  const portal = new Portal();
  let provider, site;
  before(async () => ({ provider, site } = await serveWithProvider(portal, { accounts })));
  after(() => Promise.all([provider?.stop(), portal.stop()]));

  visit("a member of many groups arrives at the restricted link, and can pin it", async (page) => {
    await page.goto(`${site}/xref/vault/keys.cpp`);
    await signIn(page, "member");
    await arrivesAt(page, `${site}/xref/vault/keys.cpp`);
    assert.match(await page.textContent("#src"), /combination/);
    const [cookie, ...others] = await page.context().cookies(`${site}/`);
    assert.deepEqual([cookie.path, cookie.httpOnly, cookie.secure, others], ["/source", true, true, []]);
    await page.keyboard.press("y");
    await eventually(() => page.inputValue("#pinned-link input"), new RegExp(`^${site}/`));
    assert.ok(portal.log.includes("member@example.org") && !portal.log.includes(CLIENT.client_secret));
  });

  visit("an outsider sees the rest, and signs out", async (page) => {
    await page.goto(`${site}/`);
    await signIn(page, "outsider");
    assert.deepEqual(await texts(page, ".cards .name"), ["shapes"]);
    assert.equal((await page.goto(`${site}/xref/vault/keys.cpp`)).status(), 404);
    assert.equal((await page.goto(`${site}/xref/shapes/src/odd%20%231%20%3F50%25.cpp`)).status(), 200);
    await page.click("a.account:text-is('outsider@example.org')");
    await assertAccessible(page);
    await page.click("text=Sign out");
    await page.locator("h1:text-is('You are not signed in')").waitFor();
    assert.equal((await page.request.get(`${site}/api/v1/projects`)).status(), 401);
  });

  visit("the next user of a tab finds nothing of the last one's", async (page) => {
    await page.goto(`${site}/xref/vault/keys.cpp`);
    await signIn(page, "member");
    await page.waitForLoadState();
    await page.click("#src a[name=combination]");
    await eventually(() => page.textContent("#references"), /square\(7\)/);
    const otherTab = await page.context().newPage();
    await otherTab.goto(`${site}/xref/vault/keys.cpp`);
    await signOut(page);
    await otherTab.locator("[name=login]").waitFor();

    // The provider still knows the member, and must ask all the same.
    await page.evaluate(() => history.go(-2));
    await signIn(page, "outsider");
    assert.equal(await page.textContent("h1"), "Not found");
    await page.goto(`${site}/xref/shapes/src/shape.cpp`);
    await page.keyboard.press("t");
    await page.locator("dialog[open]").waitFor();
    const stored = await page.evaluate(() => JSON.stringify([sessionStorage, localStorage]));
    assert.doesNotMatch((await page.content()) + stored, /vault|keys\.cpp|combination/);
  });

  visit("what a tab stores goes with its user, even without a sign-out", async (page) => {
    await page.goto(`${site}/xref/vault/keys.cpp`);
    await signIn(page, "member");
    const stored = () => page.evaluate(() => JSON.stringify(sessionStorage));
    await eventually(stored, /keys\.cpp/);
    await page.goto(`${site}/xref/shapes/missing.cpp`);
    assert.match(await stored(), /keys\.cpp/);
    await page.context().clearCookies();
    await page.reload();
    await signIn(page, "outsider");
    assert.doesNotMatch(await stored(), /keys\.cpp/);
  });

  visit(
    "a copied cookie ends with its session, and on a copy with that copy's sign-out or next backup",
    async (page) => {
      await page.goto(`${site}/`);
      await signIn(page, "member");
      const [{ name, value }] = await page.context().cookies(`${site}/`);
      const headers = { cookie: `${name}=${value}` };
      const status = async (url) => (await fetch(`${url}/raw/vault/keys.cpp`, { headers })).status;
      const earlier = await portal.serveCopy(SERVING);
      assert.equal(await status(portal.url), 200);
      await signOut(page);
      const later = await portal.serveCopy(SERVING);
      assert.deepEqual(await Promise.all([portal.url, earlier, later].map(status)), [401, 200, 401]);
      await fetch(`${earlier}/auth/sign-out`, { method: "POST", headers });
      assert.equal(await status(earlier), 401);
    },
  );

  visit("an address that only userinfo calls unverified is refused", async (page) => {
    await page.goto(`${site}/`);
    await signIn(page, "impostor");
    assert.match(await page.textContent(".state"), /has not verified/);
  });

  visit("a session that has ended is renewed without losing a line or a search", async (page) => {
    await page.goto(`${site}/`);
    await signIn(page, "outsider");
    await page.context().clearCookies({ name: "refscope_session" });
    await page.goto(`${site}/xref/shapes/src/long.cpp#90`);
    await arrivesAt(page, `${site}/xref/shapes/src/long.cpp#90`);
    await page.context().clearCookies({ name: "refscope_session" });
    await page.fill("#query", "square");
    await page.keyboard.press("Enter");
    await page.locator("#results").waitFor();
  });

  visit("a sign-in that is cancelled, unverified or not this browser's opens nothing", async (page) => {
    await page.goto(`${site}/`);
    await page.click("text=Cancel");
    assert.match(await page.textContent(".state"), /refused the sign-in: access_denied/);
    await page.click("text=Sign in as someone else");
    await signIn(page, "unverified");
    assert.match(await page.textContent(".state"), /has not verified/);
    await page.reload();
    assert.match(await page.textContent(".state"), /could not be completed/);
    await page.context().clearCookies();
    await page.reload();
    assert.match(await page.textContent(".state"), /did not start in this browser/);
  });

  visit("a sign-in that starts at the inner address ends at the public one, and on no other site", async (page) => {
    await page.goto(`${portal.url}/auth/sign-in?next=${provider.issuer.replace("https:", "")}/`);
    await signIn(page, "outsider");
    await arrivesAt(page, `${site}/`);
  });
});

describe("with other providers' habits", () => {
  const portal = new Portal();
  const verified = { email: "member@example.org", email_verified: true };
  const member = { ...verified, groups: ["security"] };
  const quirky = {
    audiences: { ...member, quirks: { idToken: { aud: [CLIENT.client_id, "project"], azp: CLIENT.client_id } } },
    anothers: { ...member, quirks: { idToken: { aud: [CLIENT.client_id, "other"], azp: "other" } } },
    whole: { idToken: member, quirks: { failsUserinfo: true } },
    groupless: { idToken: verified, quirks: { failsUserinfo: true } },
    unchecked: { idToken: { email: member.email, groups: member.groups }, quirks: { failsUserinfo: true } },
    overage: { ...verified, quirks: { idToken: { _claim_names: { groups: "src1" } } } },
    demoted: { ...verified, groups: ["staff"] },
  };
  let provider, site;
  before(async () => ({ provider, site } = await serveWithProvider(portal, { accounts: quirky, postsSecret: true })));
  after(() => Promise.all([provider?.stop(), portal.stop()]));

  for (const [login, outcome] of [
    ["audiences", /vault/],
    ["anothers", /could not be completed/],
    ["whole", /vault/],
    ["groupless", /without your groups.*did not answer.*Continue/s],
    ["unchecked", /could not be completed/],
    ["overage", /without your groups.*more groups than.*Continue/s],
  ]) {
    visit(`the sign-in of ${login} ends as it should`, async (page) => {
      await page.goto(`${site}/`);
      await signIn(page, login);
      assert.match(await page.textContent("main"), outcome);
    });
  }

  visit("a user makes a token, which loses what they lose, and revokes it", async (page) => {
    await page.goto(`${site}/account`);
    await signIn(page, "whole");
    await page.getByLabel("Name").fill("laptop");
    await page.click("text=Make a token");
    const token = await page.textContent("#secret");
    const { url, headers } = JSON.parse(await page.textContent("#agent-settings")).mcpServers.refscope;
    assert.deepEqual([url, headers], [`${site}/mcp`, { Authorization: `Bearer ${token}` }]);
    await assertAccessible(page);
    const search = (...options) => {
      const env = { REFSCOPE_TOKEN: token };
      const words = ["search", "-l", "combination", "--server", site, ...options];
      const { stdout, stderr } = spawnSync(process.env.REFSCOPE, words, { env, cwd: portal.directory });
      return `${stdout}${stderr}`;
    };
    assert.match(search(), /give that with --ca-file/);
    assert.equal(search("--ca-file", "authority.pem"), "/vault/keys.cpp\n");
    await signOut(page);
    await page.goto(`${site}/account`);
    await signIn(page, "demoted");
    assert.equal(search("--ca-file", "authority.pem"), "");
    await page.getByLabel("Revoke laptop").click();
    await page.getByLabel("Revoke laptop").waitFor({ state: "detached" });
    assert.match(search("--ca-file", "authority.pem"), /has been revoked/);
  });

  visit("a script whose session has ended says so in a reader's words", async (page) => {
    await page.goto(`${site}/xref/shapes/src/shape.cpp`);
    await signIn(page, "whole");
    await page.waitForLoadState();
    await page.context().clearCookies({ name: "refscope_session" });
    await page.click("#src a[name=square]");
    await eventually(() => page.textContent("#references"), /your session has ended. Reload/);
  });
});

describe("as a public client whose userinfo is signed", () => {
  const portal = new Portal();
  const { client_id } = CLIENT;
  const client = { client_id, token_endpoint_auth_method: "none", userinfo_signed_response_alg: "RS256" };
  let provider, site;
  before(async () => ({ provider, site } = await serveWithProvider(portal, { accounts, client })));
  after(() => Promise.all([provider?.stop(), portal.stop()]));

  visit("the groups of userinfo count", async (page) => {
    await page.goto(`${site}/`);
    await signIn(page, "member");
    assert.deepEqual(await texts(page, ".cards .name"), ["shapes", "vault"]);
  });
});

describe("with a provider that goes by another address", () => {
  const portal = new Portal();
  const issuer = (address) => address.replace("127.0.0.1", "localhost");
  let provider, site;
  before(async () => ({ provider, site } = await serveWithProvider(portal, { accounts, issuer })));
  after(() => Promise.all([provider?.stop(), portal.stop()]));

  visit("nobody is sent to it, and the log gives both", async ({ request }) => {
    assert.equal((await request.get(`${site}/auth/sign-in`)).status(), 502);
    await eventually(() => portal.log, /calls itself `https:..127.0.0.1:\d+`, not `https:..localhost:\d+`/);
  });
});

describe("through nginx's passwords", () => {
  const portal = new Portal();
  let site;
  before(async () => {
    const port = await freePort();
    site = `https://localhost:${port}/source`;
    portal.certify();
    portal.write("refscope.htpasswd", "ann:{PLAIN}open\n");
    const settings = `public_url = "${site}"
      [auth.proxy]
      user_header = "X-Forwarded-User"
      groups_header = "X-Forwarded-Groups"
      trusted = ["127.0.0.1"]`;
    await portal.serve(settings, { basePath: "/source" });
    await portal.startNginx(port, (example) => example.replace(/.*-User "";/, "").replace(/#(?=\w)/g, ""));
  });
  after(() => portal.stop());

  visit(
    "the proxy names the user, whatever headers the client sends",
    async (page) => {
      await page.goto(`${site}/`);
      assert.deepEqual(await texts(page, "a.account, .cards .name"), ["ann", "shapes"]);
    },
    {
      httpCredentials: { username: "ann", password: "open" },
      extraHTTPHeaders: { "X-Forwarded-User": "member", "X-Forwarded-Groups": "security" },
    },
  );

  visit("a token and a webhook need no password, and gain no user by that", async ({ request }) => {
    const headers = { Authorization: `Bearer ${portal.token("create", "agent", "--group", "security")}` };
    assert.deepEqual(await (await request.get(`${site}/api/v1/projects`, { headers })).json(), ["shapes", "vault"]);
    const tools = await request.post(`${site}/mcp`, {
      headers: { ...headers, Accept: "application/json, text/event-stream" },
      data: { jsonrpc: "2.0", id: 1, method: "tools/list" },
    });
    assert.match(await tools.text(), /read_file/);
    assert.match(await (await request.post(`${site}/hooks/shapes`)).text(), /Refscope/);
    for (const Authorization of ["", "Bearer other", "Bearer refscope_00", `Basic ${btoa("ann:wrong")}`])
      assert.equal((await request.get(`${site}/api/v1/projects`, { headers: { Authorization } })).status(), 401);
  });
});
