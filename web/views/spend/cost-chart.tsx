import type { JSX } from "preact";
import { useState } from "preact/hooks";
import { type Amounts, dayOf, dollars, grouped, nothing } from "../../../machines/spend/amounts.ts";
import type { CostRow } from "../../../machines/spend/ledger.ts";

const amountWords = ({ cost, tokens }: Amounts): string => `${dollars(cost)} · ${grouped(tokens)} tokens`;

/** A bar for each of the last `days` days, in dollars, or in tokens where no model has a price. */
export function CostChart({ rows, days }: { rows: readonly CostRow[]; days: number }): JSX.Element {
  const [pointed, setPointed] = useState(days - 1);
  const measure = rows.some(({ cost }) => cost > 0) ? "cost" : "tokens";
  const bars = Array.from({ length: days }, (_, index) => {
    const date = new Date();
    date.setDate(date.getDate() - days + 1 + index);
    const amounts = rows.find(({ key }) => key === dayOf(date.getTime())) ?? nothing;
    return { day: date.toDateString().slice(4, 10), amounts };
  });
  const top = Math.max(...bars.map(({ amounts }) => amounts[measure]));
  const share = 100 / days;
  const shown = bars[pointed];
  const spoken = bars
    .filter(({ amounts }) => amounts.tokens > 0)
    .map(({ day, amounts }) => `${day}: ${amountWords(amounts)}`);
  return (
    <figure class="cost-chart small muted">
      <figcaption>
        <span>{top > 0 && (measure === "cost" ? dollars(top) : `${grouped(top)} tokens`)}</span>
        <span>{shown && `${shown.day} · ${amountWords(shown.amounts)}`}</span>
      </figcaption>
      <svg
        role="img"
        aria-label={`Spend by day. ${spoken.join("; ")}`}
        onPointerLeave={({ pointerType }) => pointerType === "mouse" && setPointed(days - 1)}
      >
        {bars.map(({ day, amounts }, index) => {
          const height = amounts[measure] > 0 ? Math.max(1.5, (amounts[measure] / top) * 100) : 0;
          return (
            <g key={day} data-pointed={index === pointed} onPointerEnter={() => setPointed(index)}>
              <rect x={`${index * share}%`} width={`${share}%`} height="100%" />
              <rect
                x={`${(index + 0.15) * share}%`}
                y={`${100 - height}%`}
                width={`${share * 0.7}%`}
                height={`${height}%`}
                rx="2"
              />
            </g>
          );
        })}
      </svg>
      <div>
        <span>{bars[0]?.day}</span>
        <span>Today</span>
      </div>
    </figure>
  );
}
