const ACTS_A_MINUTE = 3;
const MINUTE_MS = 60_000;

/** Returns a function that says whether a client may act now, and counts the act if so. */
export function createLimit(now = Date.now) {
  let acts = [];
  return (client) => {
    acts = acts.filter(({ at }) => now() - at < MINUTE_MS);
    if (acts.filter((act) => act.client === client).length >= ACTS_A_MINUTE) return false;
    acts.push({ client, at: now() });
    return true;
  };
}
