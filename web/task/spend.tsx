import type { Detail } from "../api.ts";
import { capitalize, formatAmount, formatCost, formatCount, formatDuration, formatMoment } from "../format.ts";
import { Empty, Table } from "../parts.tsx";

type Figures = Pick<Detail["spend"], "seconds" | "usd" | "inputTokens" | "outputTokens"> & { unpriced?: number };

export function Spend({ detail: { turns, spend } }: { detail: Detail }) {
  if (turns.length === 0) return <Empty>No turn has been paid for.</Empty>;
  return (
    <div class="card flush">
      <Table columns={["Turn", "Began", "Time", "Tokens in", "Tokens out", "Cost"]}>
        {turns.map((turn) => renderRow(capitalize(turn.role), turn.at ? formatMoment(turn.at) : "", turn))}
        {renderRow(formatCount(spend.turns, "turn"), "", spend, "total")}
      </Table>
    </div>
  );
}

const renderRow = (
  name: string,
  began: string,
  { seconds, inputTokens, outputTokens, ...cost }: Figures,
  kind?: string,
) => (
  <tr class={kind}>
    <td>{name}</td>
    <td>{began}</td>
    <td>{formatDuration(seconds)}</td>
    <td>{formatAmount(inputTokens)}</td>
    <td>{formatAmount(outputTokens)}</td>
    <td>{formatCost(cost)}</td>
  </tr>
);
