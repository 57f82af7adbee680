export { type OpenedPullRequest, openPullRequestApi } from "./github/pull-requests.ts";
export { addMarkerTraits } from "./markers.ts";
export { openTracker } from "./open.ts";
export type { NewTicket, TicketStage, Tracker, TrackerComment, TrackerIssue } from "./tracker.ts";
