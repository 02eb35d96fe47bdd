import "./phone.css";
import type { JSX } from "preact";
import { useState } from "preact/hooks";
import { reasonOf } from "../../machines/refusal.ts";
import { hourAndMinute } from "../../machines/words.ts";
import type { PairingOffer } from "../../src/protocol/commands/page.ts";
import { act, run, useStream } from "../net/commands.ts";
import { Button } from "../ui/button.tsx";
import { Icon } from "../ui/icon.tsx";
import { Empty, Page, Problem, Section } from "../ui/layout.tsx";
import { QrCode } from "../ui/qr-code.tsx";

function Offer({ offer: { url, code, origin, target, expiresAt } }: { offer: PairingOffer }): JSX.Element {
  return (
    <div class="card offer">
      <QrCode label="QR code for pairing" text={url} />
      <ol class="stack">
        <li>
          Have your tunnel forward to this computer: <code>tailscale serve --bg {target}</code>
        </li>
        <li>
          Scan the code, or open {origin} on the phone and enter <output class="pairing-code">{code}</output>
          <span class="muted">It works once, until {hourAndMinute(expiresAt)}.</span>
        </li>
      </ol>
    </div>
  );
}

export default function DevicesView(): JSX.Element {
  const { data: access, error } = useStream("gui.watch", {});
  const [typed, setTyped] = useState<string>();
  const [offer, setOffer] = useState<PairingOffer>();
  const [problem, setProblem] = useState("");
  const origin = typed ?? access?.tunnel?.origin ?? "";
  const attempt = (work: Promise<unknown>): Promise<void> =>
    work.then(
      () => setProblem(""),
      (refusal) => setProblem(reasonOf(refusal)),
    );
  const pair = (event: Event): void => {
    event.preventDefault();
    void attempt(run("gui.pair", { origin }).then(setOffer));
  };
  const rotate = (): unknown =>
    confirm("Sign out every other browser and every phone?") &&
    attempt(run("gui.rotate", {}).then(({ url }) => location.replace(url + location.hash)));
  if (!access) {
    return (
      <Page title="Phones">
        {error && (
          <Empty icon="lock" title="Not from here">
            {error}
          </Empty>
        )}
      </Page>
    );
  }
  return (
    <Page title="Phones">
      <Section title="Pair a phone">
        <p class="muted">
          A phone reaches this page through an HTTPS tunnel of your own, such as Tailscale Serve. Once paired, it can do
          all that you can here, except manage access.
        </p>
        <form class="inline" onSubmit={pair}>
          <input
            type="url"
            class="grow"
            required
            aria-label="The tunnel's address"
            placeholder="https://desk.example.ts.net"
            value={origin}
            onInput={({ currentTarget }) => setTyped(currentTarget.value)}
          />
          <Button primary submit>
            Make a code
          </Button>
        </form>
        <Problem>{problem}</Problem>
        {offer && access.pairing && <Offer offer={offer} />}
      </Section>
      <Section title="Paired">
        {access.devices.length === 0 && <p class="muted">{access.tunnel ? "None." : "None. Phone access is off."}</p>}
        <ul class="list">
          {access.devices.map(({ id, name, seenAt }) => (
            <li key={id} class="row">
              <Icon name="phone" />
              <div class="grow words">
                <strong>{name}</strong>
                <div class="muted small">last connected {new Date(seenAt).toLocaleString()}</div>
              </div>
              <Button danger onClick={() => act("gui.revoke", { device: id }, `${name} is signed out.`)}>
                Revoke
              </Button>
            </li>
          ))}
        </ul>
      </Section>
      <Section title="Sign everyone out">
        <div class="inline">
          <p class="grow muted">The page gets a new address, every phone is revoked, and phone access is turned off.</p>
          <Button danger onClick={rotate}>
            Rotate
          </Button>
        </div>
      </Section>
    </Page>
  );
}
