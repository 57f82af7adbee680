export { HttpClient } from "./client.ts";
export { HttpError, ignoreHttp404, ignoreHttpStatuses } from "./errors.ts";
export { LOOPBACK_HOSTS } from "./proxy.ts";
export type { HttpRequest, HttpResponse } from "./types.ts";
