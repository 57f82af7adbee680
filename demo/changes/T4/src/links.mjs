import { isWebAddress } from "./address.mjs";
import { codeFor } from "./code.mjs";

export class Links {
  #addresses = new Map();
  #codes = new Map();

  /** The address's code, or undefined if it is not a web address. */
  shorten(text) {
    if (!isWebAddress(text)) return undefined;
    const address = new URL(text).href;
    const code = this.#codes.get(address) ?? codeFor(this.#codes.size);
    this.#codes.set(address, code);
    this.#addresses.set(code, address);
    return code;
  }

  find(code) {
    return this.#addresses.get(code);
  }
}
