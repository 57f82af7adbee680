export { type Formatter, findFormatter, keepsWords } from "./formatter.ts";
