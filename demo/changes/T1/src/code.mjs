/** Without 0, 1, i, l and o, which people mistake for each other. */
const SYMBOLS = "23456789abcdefghjkmnpqrstuvwxyz";

export function codeFor(number) {
  const rest = Math.floor(number / SYMBOLS.length);
  return (rest > 0 ? codeFor(rest) : "") + SYMBOLS[number % SYMBOLS.length];
}
