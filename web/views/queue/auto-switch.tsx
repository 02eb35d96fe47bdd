import type { JSX } from "preact";
import { act, run } from "../../net/commands.ts";
import { useQueue } from "../../net/queue-store.ts";
import { go } from "../../shell/route.ts";
import { Button } from "../../ui/button.tsx";
import { StatusLabel } from "../../ui/status.tsx";
import { Field, FormButton } from "../forms.tsx";
import { moment } from "../moment.ts";

export function AutoSwitch(): JSX.Element {
  const { auto } = useQueue();
  if (auto?.on) {
    return (
      <>
        <StatusLabel tone="busy" word={`Auto${auto.until ? ` until ${moment(auto.until)}` : " is on"}`} />
        <Button onClick={async () => (await act("auto.off", {})) && go("report")}>I am back</Button>
      </>
    );
  }
  return (
    <FormButton
      text="Auto mode"
      icon="bolt"
      title="Auto mode"
      verb="Switch on"
      onSubmit={({ until }) => run("auto.on", { until })}
    >
      <p class="muted">
        Nothing waits on you: questions return at once, permissions are denied, and the rest is parked. You get a report
        when you are back.
      </p>
      <Field name="until" label="Until" hint="8h or 07:30; empty for no end" />
    </FormButton>
  );
}
