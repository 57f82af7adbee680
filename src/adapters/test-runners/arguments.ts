export const dropFlags = (args: string[], ...flags: RegExp[]): string[] =>
  args.filter((arg) => !flags.some((flag) => flag.test(arg)));

export const UPDATES_SNAPSHOTS = /^(?:-u|--(?:test-)?update(?:-?[sS]napshots?)?)(?:=.*)?$/;

/** Reads an option that is given as `--name=value` or as `--name value`. */
export function readOption(args: string[], name: string): string | undefined {
  const at = args.findLastIndex((arg) => arg === name || arg.startsWith(`${name}=`));
  return args[at] === name ? args[at + 1] : args[at]?.slice(name.length + 1);
}

/** Whether an argument is the value of the option before it. An option with an equals sign has its value already. */
function isOptionValue(args: string[], at: number, option: RegExp): boolean {
  const before = args[at - 1] ?? "";
  return !before.includes("=") && option.test(before);
}

/** Removes the options that match, each with its value. */
export function dropOptions(args: string[], option: RegExp): string[] {
  return args.filter((arg, at) => !option.test(arg.split("=")[0] ?? "") && !isOptionValue(args, at, option));
}

/** Tells the operands from the options and their values. */
export function splitOperands(args: string[], takesValue: RegExp): { options: string[]; operands: string[] } {
  const isOperand = (arg: string, at: number) => !arg.startsWith("-") && !isOptionValue(args, at, takesValue);
  return { options: args.filter((arg, at) => !isOperand(arg, at)), operands: args.filter(isOperand) };
}

/** Finds where a program's own arguments end, and those that it passes on begin. */
export const findOwnEnd = (args: string[], separator = "--"): number =>
  args.includes(separator) ? args.indexOf(separator) : args.length;
