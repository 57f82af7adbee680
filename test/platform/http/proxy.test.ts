import { once } from "node:events";
import { createServer } from "node:http";
import { connect } from "node:net";
import { expect, onTestFinished, test, vi } from "vitest";
import { HttpClient } from "../../../src/platform/http/client.ts";
import { readProxySettings } from "../../../src/platform/http/proxy.ts";
import { never, SERVERS, trackerOf } from "../../adapters/trackers/kit.ts";

/** A proxy that leads every tunnel to one local server, or refuses it if there is none. */
async function startProxy(server) {
  const tunnels = [];
  const proxy = createServer().on("connect", ({ url, headers }, near) => {
    tunnels.push({ to: url, login: headers["proxy-authorization"] });
    // Either side may reset a tunnel when its test ends.
    near.on("error", () => {});
    onTestFinished(() => void near.destroy());
    if (!server) return near.end("HTTP/1.1 407 Proxy Authentication Required\r\n\r\n");
    near.write("HTTP/1.1 200 OK\r\n\r\n");
    const far = connect(Number(new URL(server.url).port), "127.0.0.1").on("error", () => near.destroy());
    near.pipe(far).pipe(near);
  });
  await once(proxy.listen(0, "127.0.0.1"), "listening");
  onTestFinished(() => void proxy.close());
  return { tunnels, host: `127.0.0.1:${proxy.address().port}` };
}

const client = (base, env) => new HttpClient({ name: "Site", base, headers: {}, tokenHint: "", env, signal: never });

test.each(Object.keys(SERVERS))("%s is reached through the proxy, with the proxy's login", async (name) => {
  const server = await SERVERS[name]();
  const { host, tunnels } = await startProxy(server);
  const env = { ...server.env, HTTP_PROXY: `http://me:p%40ss@${host}` };
  expect((await trackerOf(server, {}, env).readIssue(server.addIssue())).title).toBe("A story");
  expect(tunnels[0]).toEqual({ to: new URL(server.url).host, login: `Basic ${btoa("me:p@ss")}` });
});

test("a download goes through a proxy that is given without a scheme", async () => {
  const server = (await SERVERS.GitHub()).down({ status: 200, body: "picture" });
  const { host, tunnels } = await startProxy(server);
  const http = client("https://site.invalid", { http_proxy: host });
  expect(String((await http.download(`${server.url}/a.png`)).body)).toBe("picture");
  expect(tunnels).toHaveLength(1);
});

test("a refusal by HTTPS_PROXY is told without its password", async () => {
  const { host, tunnels } = await startProxy();
  const { message, hint } = await client(`https://${host}`, { HTTPS_PROXY: `http://me:hunter2@${host}` })
    .send("/a", { method: "POST" })
    .catch((error) => error);
  expect(tunnels).toHaveLength(1);
  expect(message).toContain("407");
  expect(message + hint).not.toContain("hunter2");
});

test("a host in NO_PROXY is reached directly", async () => {
  const server = await SERVERS.GitHub();
  const { host, tunnels } = await startProxy();
  const env = { ...server.env, HTTP_PROXY: `http://${host}`, NO_PROXY: "example.com, 127.0.0.1" };
  expect((await trackerOf(server, {}, env).readIssue(server.addIssue())).title).toBe("A story");
  expect(tunnels).toEqual([]);
});

test("a proxy that only process.env names is not used", async () => {
  const server = await SERVERS.GitHub();
  const { host, tunnels } = await startProxy();
  vi.stubEnv("http_proxy", `http://${host}`).stubEnv("no_proxy", "example.com");
  onTestFinished(() => void vi.unstubAllEnvs());
  expect((await trackerOf(server).readIssue(server.addIssue())).title).toBe("A story");
  expect(tunnels).toEqual([]);
});

test("a proxy on another machine is not asked for this one's loopback", () => {
  const { noProxy } = readProxySettings({ HTTP_PROXY: "proxy.example.com:3128", NO_PROXY: "example.com" });
  expect(noProxy).toBe("example.com,localhost,127.0.0.1,[::1]");
});

test("a proxy that is no address is refused by its variable's name", () => {
  expect(() => readProxySettings({ https_proxy: "http://me:secret@" })).toThrow(/^https_proxy is not the address/);
});
