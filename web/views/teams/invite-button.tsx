import type { JSX } from "preact";
import { useState } from "preact/hooks";
import type { InviteView, TeamView } from "../../../machines/link/views.ts";
import { reasonOf } from "../../../machines/refusal.ts";
import { act, run } from "../../net/commands.ts";
import { Button } from "../../ui/button.tsx";
import { Dialog } from "../../ui/dialog.tsx";
import { QrCode } from "../../ui/qr-code.tsx";
import { toast } from "../../ui/toast.tsx";
import { Field, FormButton } from "../forms.tsx";
import { moment } from "../moment.ts";

const complain = (error: unknown): void => toast(reasonOf(error), { tone: "bad" });

export function InviteButton({ team: view }: { team: TeamView }): JSX.Element {
  const { id: team, name, invites, joins, members } = view;
  // The dialog makes way once somebody has used the invite: the safety words are next.
  const [shown, setShown] = useState<InviteView & { joins: number }>();
  const close = (): void => setShown(undefined);
  if (shown && (joins.length > shown.joins || members.some(({ device }) => device === shown.pinned))) close();
  const open = (invite: InviteView): void => setShown({ ...invite, joins: joins.length });
  const show = (): Promise<void> =>
    run(invites.length > 0 ? "link.invite.show" : "link.invite", { team }).then(open, complain);
  return (
    <>
      <Button icon="plus" onClick={show}>
        {invites.length > 0 ? "Show invite" : "Invite"}
      </Button>
      <FormButton
        text="Invite a box"
        title={`Invite a box to ${name}`}
        verb="Make invite"
        onSubmit={({ box }) => run("link.invite", { team, box }).then(open)}
      >
        <p>
          The invite lets in only this device, and needs no safety words. On the box, <code>sb link on</code> prints its
          id.
        </p>
        <Field required name="box" label="The box's device id" />
      </FormButton>
      {shown && (
        <Dialog label={`Invite to ${name}`} onClose={close}>
          <div class="dialog-body words invite">
            <h2>Invite to {name}</h2>
            <p class="muted">
              It works once, until {moment(shown.expiresAt)}.{" "}
              {shown.pinned
                ? `Only device ${shown.pinned} can use it. There, run sb link join and paste it.`
                : "Your teammate then tells you four safety words."}
            </p>
            {!shown.pinned && <QrCode text={shown.invite} label="The invite as a QR code" />}
            <pre class="quoted">{shown.invite}</pre>
            <div class="inline at-end">
              <Button danger onClick={async () => (await act("link.invite.cancel", { team })) && close()}>
                End invite
              </Button>
              <Button onClick={() => navigator.clipboard.writeText(shown.invite).then(() => toast("Copied"), complain)}>
                Copy
              </Button>
              <Button primary onClick={close}>
                Done
              </Button>
            </div>
          </div>
        </Dialog>
      )}
    </>
  );
}
