export { type Formatter, findFormatters, keepsWords } from "./formatter.ts";
