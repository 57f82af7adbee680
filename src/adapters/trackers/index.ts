export { withWriteLock } from "./comments.ts";
export { connectGitHub } from "./github/api.ts";
export { formatGitHubIssue, parseGitHubBody } from "./github/text.ts";
export { addMarkerTraits, formatStamp } from "./markers.ts";
export { openTracker } from "./open.ts";
export type { NewTicket, TicketStage, Tracker, TrackerComment, TrackerIssue } from "./tracker.ts";
