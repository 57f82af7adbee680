import type { Detail } from "../api.ts";
import { Empty, Table } from "../parts.tsx";
import { amount, count, dollars, duration, moment, sentence } from "../words.ts";

type Figures = Pick<Detail["spend"], "seconds" | "usd" | "inputTokens" | "outputTokens">;

export function Spend({ detail: { turns, spend } }: { detail: Detail }) {
  if (turns.length === 0) return <Empty>No turn has been paid for.</Empty>;
  return (
    <div class="card flush">
      <Table columns={["Turn", "Began", "Time", "Tokens in", "Tokens out", "Cost"]}>
        {turns.map((turn) => row(sentence(turn.role), turn.at ? moment(turn.at) : "", turn))}
        {row(count(spend.turns, "turn"), "", spend, "total")}
      </Table>
    </div>
  );
}

const row = (name: string, began: string, { seconds, inputTokens, outputTokens, usd }: Figures, kind?: string) => (
  <tr class={kind}>
    <td>{name}</td>
    <td>{began}</td>
    <td>{duration(seconds)}</td>
    <td>{amount(inputTokens)}</td>
    <td>{amount(outputTokens)}</td>
    <td>{usd === null ? "unknown" : dollars(usd)}</td>
  </tr>
);
