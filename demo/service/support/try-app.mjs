import { once } from "node:events";
import { createApp } from "../src/app.mjs";

/** Serves a new app until the test ends, and returns a `fetch` for its paths that follows no redirect. */
export async function tryApp(test) {
  const app = createApp().listen(0, "127.0.0.1");
  await once(app, "listening");
  test.after(() => app.close().closeAllConnections());
  return (path, options) => fetch(`http://127.0.0.1:${app.address().port}${path}`, { redirect: "manual", ...options });
}
