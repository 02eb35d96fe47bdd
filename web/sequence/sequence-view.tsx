import { shallowEqual, useSelector } from "@xstate/store-preact";
import type { JSX } from "preact";
import { useMemo } from "preact/hooks";
import { positions } from "../net/positions.ts";
import { replaceRoute } from "../shell/route.ts";
import type { ViewProps } from "../shell/view.ts";
import { isPhone } from "../ui/is-phone.ts";
import { Page } from "../ui/layout.tsx";
import { memo } from "../ui/memo.ts";
import { latestParties, outsiders, Sequence, useMessages } from "./sequence.tsx";

const lanesAtFirst = isPhone() ? 4 : 6;

const AddParty = memo(({ parties }: { parties: string[] }) => {
  const living = useSelector(
    positions,
    (all) =>
      Object.fromEntries(
        [...all.values()].filter(({ position }) => position !== "train").map(({ id, name }) => [id, name]),
      ),
    shallowEqual,
  );
  const others = [...outsiders, ...Object.entries(living)].filter(([id]) => !parties.includes(id));
  return (
    <select
      aria-label="Add an actor"
      value=""
      onChange={({ currentTarget }) => replaceRoute("sequence", ...parties, currentTarget.value)}
    >
      <option value="">Add an actor…</option>
      {others.map(([id, name]) => (
        <option key={id} value={id}>
          {name}
        </option>
      ))}
    </select>
  );
});

/** The address lists the chosen actors. Without any, those who last sent or received are shown. */
export default function SequenceView({ path }: ViewProps): JSX.Element {
  const messages = useMessages();
  const everyone = latestParties(messages, Number.POSITIVE_INFINITY);
  // Chosen anew only while there is room, so that the columns of a busy net keep still.
  const latest = useMemo(() => latestParties(messages, lanesAtFirst), [Math.min(everyone.length, lanesAtFirst)]);
  const parties = path.length > 0 ? path : latest;
  const add = <AddParty parties={parties} />;
  return (
    <Page title="Sequence" actions={add} fill>
      <Sequence
        messages={messages}
        parties={parties}
        onRemove={(party) => replaceRoute("sequence", ...parties.filter((other) => other !== party))}
      />
    </Page>
  );
}
