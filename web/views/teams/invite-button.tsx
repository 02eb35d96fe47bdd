import type { JSX } from "preact";
import { useState } from "preact/hooks";
import type { InviteView, TeamView } from "../../../machines/link/views.ts";
import { reasonOf } from "../../../machines/refusal.ts";
import { act, run } from "../../net/commands.ts";
import { Button } from "../../ui/button.tsx";
import { Dialog } from "../../ui/dialog.tsx";
import { QrCode } from "../../ui/qr-code.tsx";
import { toast } from "../../ui/toast.tsx";
import { moment } from "../words.ts";

const complain = (error: unknown): void => toast(reasonOf(error), { tone: "bad" });

export function InviteButton({ team: { id: team, name, invites, joins } }: { team: TeamView }): JSX.Element {
  // The dialog makes way once somebody has used the invite: the safety words are next.
  const [shown, setShown] = useState<InviteView & { joins: number }>();
  const close = (): void => setShown(undefined);
  if (shown && joins.length > shown.joins) close();
  const show = (): Promise<void> =>
    run(invites.length > 0 ? "link.invite.show" : "link.invite", { team }).then(
      (invite) => setShown({ ...invite, joins: joins.length }),
      complain,
    );
  return (
    <>
      <Button icon="plus" onClick={show}>
        {invites.length > 0 ? "Show invite" : "Invite"}
      </Button>
      {shown && (
        <Dialog label={`Invite to ${name}`} onClose={close}>
          <div class="dialog-body words invite">
            <h2>Invite to {name}</h2>
            <p class="muted">
              It works once, until {moment(shown.expiresAt)}. Your teammate then tells you four safety words.
            </p>
            <QrCode text={shown.invite} label="The invite as a QR code" />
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
