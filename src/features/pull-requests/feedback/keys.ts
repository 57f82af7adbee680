import type { CommitCheck, Feedback } from "../../../adapters/forges/index.ts";
import { shortHash } from "../../../lib/index.ts";

// A key names a piece of feedback within its pull request. It is in a task's record, and marks the reply. Either one
// shows that the feedback is handled.

const VERSION = /^(.*)-v(\d+)-(\w+)(?:-held)?$/;

/**
 * Names the present version of a text that people may edit, given the keys that are handled. An edit gives it a new key,
 * even one that brings back earlier words.
 */
export function getVersionKey(id: string, text: string, handled: readonly string[]): string {
  const versions = handled.flatMap((key) => {
    const [, of, number, hash] = VERSION.exec(key) ?? [];
    return of === id ? [{ number: Number(number), hash }] : [];
  });
  const last = Math.max(0, ...versions.map(({ number }) => number));
  const hash = shortHash(text.trim());
  const isSame = versions.some((version) => version.number === last && version.hash === hash);
  return `${id}-v${isSame ? last : last + 1}-${hash}`;
}

export const getCommentKey = ({ id, text }: Feedback, handled: readonly string[]): string =>
  getVersionKey(id, text, handled);

/** Whether the key is of this comment, as it reads now or as it read before. */
export const isKeyOfComment = (key: string, { id }: Feedback): boolean => VERSION.exec(key)?.[1] === id;

const getCheckPrefix = ({ name }: CommitCheck) => `check-${shortHash(name)}-`;

export const getCheckKey = (check: CommitCheck, commit: string): string => getCheckPrefix(check) + commit.slice(0, 12);

/** Whether the key is of this check, on any commit. */
export const isKeyOfCheck = (key: string, check: CommitCheck): boolean =>
  key.startsWith(getCheckPrefix(check)) && !key.endsWith("-held");

export const getConflictKey = (base: string): string => `conflict-${base.slice(0, 12)}`;

export const getCommitsKey = (tip: string): string => `commits-${tip.slice(0, 12)}`;

export const listMarkers = (comments: readonly Feedback[]): string[] => comments.flatMap(({ marker }) => marker ?? []);
