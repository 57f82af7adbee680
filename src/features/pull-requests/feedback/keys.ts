import type { CommitCheck, Feedback } from "../../../adapters/forges/index.ts";
import { shortHash } from "../../../lib/index.ts";

// A key names a piece of feedback in a task's record, and marks the reply to it. Either one shows that it is handled.

/** An edit gives a comment a new key. */
export const getCommentKey = ({ id, text }: Feedback): string => `${id}-${shortHash(text.trim())}`;

/** Whether the key is of this comment, as it reads now or as it read before. */
export const isKeyOfComment = (key: string, { id }: Feedback): boolean => key.replace(/-[^-]*$/, "") === id;

const getCheckPrefix = ({ name }: CommitCheck) => `check-${shortHash(name)}-`;

export const getCheckKey = (check: CommitCheck, commit: string): string => getCheckPrefix(check) + commit.slice(0, 12);

/** Whether the key is of this check, on any commit. */
export const isKeyOfCheck = (key: string, check: CommitCheck): boolean =>
  key.startsWith(getCheckPrefix(check)) && !key.endsWith("-held");

export const getConflictKey = (base: string): string => `conflict-${base.slice(0, 12)}`;

export const listMarkers = (comments: readonly Feedback[]): string[] => comments.flatMap(({ marker }) => marker ?? []);
