import { createApp } from "./app.mjs";

const app = createApp().listen(process.env.PORT ?? 3000, "127.0.0.1", () => {
  console.log(`Listening on http://127.0.0.1:${app.address().port}`);
});
