import type { JSX } from "preact";
import type { ActorView } from "../../machines/actor-view.ts";
import { run } from "../net/commands.ts";
import { FormButton } from "../views/forms.tsx";

export default function StopButton({ actor: { id, name, box } }: { actor: ActorView }): JSX.Element {
  return (
    <FormButton
      danger
      icon="stop"
      text="Stop"
      title={`Stop ${name} on ${box?.name}`}
      verb="Stop it"
      onSubmit={() => run("operate.stop", { who: id })}
    >
      <p>It ends now, with its subagents. Their branches and files are kept.</p>
    </FormButton>
  );
}
