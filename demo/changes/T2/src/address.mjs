export function isWebAddress(text) {
  return URL.canParse(text);
}
