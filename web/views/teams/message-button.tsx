import type { JSX } from "preact";
import type { MemberView, TeamView } from "../../../machines/link/views.ts";
import { run } from "../../net/commands.ts";
import { hrefOf } from "../../shell/route.ts";
import { toast } from "../../ui/toast.tsx";
import { Field, FormButton, type Values } from "../forms.tsx";

export function MessageButton({ team, member }: { team: TeamView; member: MemberView }): JSX.Element {
  async function send({ message = "" }: Values): Promise<void> {
    await run("link.send", { team: team.id, device: member.device, message });
    toast(`Queued for ${member.name}. The answer comes to Settings.`, { href: hrefOf("settings", "teams") });
  }
  return (
    <FormButton quiet icon="chat" title={`Write to the tower on ${member.name}`} verb="Send" onSubmit={send}>
      <Field required name="message" type="lines" label="Message" />
    </FormButton>
  );
}
