export { findFormatter, keepsWords } from "./formatter.ts";
