// A real OpenID provider on loopback, with a login form that asks only for a name.

import { generateKeyPairSync, sign } from "node:crypto";
import { once } from "node:events";
import { createServer } from "node:https";
import { text } from "node:stream/consumers";
import Provider from "oidc-provider";

export const CLIENT = { client_id: "refscope", client_secret: "a secret of the test's own" };

const FORM = `<!DOCTYPE html><title>Provider</title><link rel="icon" href="data:,">
<form method="post"><input name="login"><button>Sign in</button><button name="cancel" value="yes">Cancel</button></form>`;

/**
 * `accounts` maps each login to its claims, which most providers send only from the userinfo endpoint. An account's
 * `idToken` holds those that the ID token has as well. Its `quirks` are those of other providers: `failsUserinfo`, and
 * an `idToken` of claims that this one would not issue. With `postsSecret`, the client must send its secret in the body.
 * `client` is how the client is registered.
 */
export async function startProvider({ certificate, callback, accounts, postsSecret = false, client = CLIENT }) {
  const server = createServer(certificate).listen(0, "127.0.0.1");
  await once(server, "listening");
  const issuer = `https://127.0.0.1:${server.address().port}`;
  const { privateKey } = generateKeyPairSync("rsa", { modulusLength: 2048 });
  const provider = new Provider(issuer, {
    clients: [{ ...client, redirect_uris: [callback] }],
    claims: { email: ["email", "email_verified"], profile: ["groups"] },
    cookies: { keys: ["a key of the test's own"] },
    features: { devInteractions: { enabled: false }, jwtUserinfo: { enabled: true } },
    findAccount: (_, sub) => ({
      accountId: sub,
      claims: (use) => ({ sub, ...(use === "id_token" ? accounts[sub]?.idToken : accounts[sub]) }),
    }),
    conformIdTokenClaims: false,
    jwks: { keys: [privateKey.export({ format: "jwk" })] },
    pkce: { required: () => true },
    ttl: { AccessToken: 600, Grant: 600, IdToken: 600, Interaction: 600, Session: 600 },
  });

  provider.use(async (context, next) => {
    if (postsSecret && context.path === "/token" && context.get("authorization")) {
      [context.status, context.body] = [401, { error: "invalid_client" }];
      return;
    }
    await next();
    const quirks = accounts[context.oidc?.account?.accountId]?.quirks ?? {};
    if (context.oidc?.route === "userinfo" && quirks.failsUserinfo) [context.status, context.body] = [500, "broken"];
    if (context.oidc?.route === "token" && quirks.idToken) {
      const [head, body] = context.body.id_token.split(".");
      const claims = { ...JSON.parse(Buffer.from(body, "base64url")), ...quirks.idToken };
      const signed = `${head}.${Buffer.from(JSON.stringify(claims)).toString("base64url")}`;
      context.body.id_token = `${signed}.${sign("sha256", Buffer.from(signed), privateKey).toString("base64url")}`;
    }
  });

  async function interact(request, response) {
    const { params } = await provider.interactionDetails(request, response);
    if (request.method === "GET") return response.setHeader("content-type", "text/html").end(FORM);
    const form = new URLSearchParams(await text(request));
    if (form.has("cancel")) return provider.interactionFinished(request, response, { error: "access_denied" });
    const accountId = form.get("login");
    const grant = new provider.Grant({ accountId, clientId: CLIENT.client_id });
    grant.addOIDCScope(params.scope);
    const result = { login: { accountId }, consent: { grantId: await grant.save() } };
    return provider.interactionFinished(request, response, result);
  }
  const answer = provider.callback();
  server.on("request", (request, response) =>
    (request.url.startsWith("/interaction/") ? interact : answer)(request, response),
  );
  return { issuer, stop: () => server.close().closeAllConnections() };
}
