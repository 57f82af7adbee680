import { expect, test } from "vitest";
import { formatReceipt, mergeReceipts, parseReceipt } from "../../../src/core/records/receipt.ts";

const delivery = (number) => ({ delivery: number, from: String(number).repeat(40), work: "w", tree: "t" });
const receipt = (number, generations) => ({
  withheld: [],
  deliveries: [delivery(number)],
  records: new Map(
    Object.entries(generations).map(([task, generation]) => [`tasks/${task}.md`, { format: 2, generation }]),
  ),
});

test("a receipt reads as it was written, whatever its line ends", () => {
  const written = receipt(1, { T1: 1, T2: 3 });
  expect(parseReceipt("receipt.lock", formatReceipt(written).replaceAll("\n", "\r\n"))).toEqual(written);
});

test("a receipt with conflict markers is refused by its line", () => {
  const text = `${formatReceipt(receipt(1, { T1: 1 }))}<<<<<<< HEAD\n`;
  expect(() => parseReceipt("receipt.lock", text)).toThrow("receipt.lock is damaged: line 4");
});

test("a receipt in a newer format is refused", () => {
  expect(() => parseReceipt("receipt.lock", '{"format":99}\n')).toThrow("is in format 99");
});

test("two receipts merge to each task's later generation", () => {
  expect(mergeReceipts(receipt(2, { T1: 1, T2: 2 }), receipt(1, { T1: 2, T3: 1 }))).toEqual({
    ...receipt(1, { T1: 2, T2: 2, T3: 1 }),
    deliveries: [delivery(1), delivery(2)],
  });
});
