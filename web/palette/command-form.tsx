import type { JSX } from "preact";
import { useLayoutEffect, useRef, useState } from "preact/hooks";
import { reasonOf } from "../../machines/refusal.ts";
import type { Field, ManifestCommand } from "../../src/protocol/manifest.ts";
import { client, useOnline } from "../net/connection.ts";
import { actorsNow } from "../net/net-store.ts";
import { inWords } from "../net/status.ts";
import { route } from "../shell/route.ts";
import { Button } from "../ui/button.tsx";
import { Problem, Scroll } from "../ui/layout.tsx";

const namesActor = ({ name }: Field): boolean => ["who", "to", "agent"].includes(name);

function suggestionsFor(field: Field): string[] {
  const actors = [...actorsNow().values()].filter(({ position, ended }) => position && !ended);
  if (field.name === "workspace") return [...new Set(actors.flatMap(({ workspace }) => workspace ?? []))];
  return namesActor(field) ? [...new Set(actors.map(({ name }) => name))] : field.choices;
}

function Input({ field }: { field: Field }): JSX.Element {
  const { name, type, required, help } = field;
  const [view, who = ""] = route.get();
  const known = view === "actor" && namesActor(field) ? who : undefined;
  if (type === "boolean") {
    return (
      <label class="inline">
        <input type="checkbox" name={name} /> {help || inWords(name)}
      </label>
    );
  }
  return (
    <div>
      <label class="field">
        {inWords(name)}
        {!required && " (optional)"}
        <input
          name={name}
          required={required}
          defaultValue={known}
          list={`choices-${name}`}
          autocomplete="off"
          aria-describedby={`help-${name}`}
        />
        <datalist id={`choices-${name}`}>
          {suggestionsFor(field).map((value) => (
            <option key={value} value={value} />
          ))}
        </datalist>
      </label>
      <p id={`help-${name}`} class="muted small words">
        {type === "list" ? `${help} (with spaces between)` : help}
      </p>
    </div>
  );
}

function inputOf(fields: Field[], form: FormData): Record<string, unknown> {
  const read = ({ type }: Field, text: string): unknown =>
    ({ string: text, number: Number(text), boolean: true, list: text.trim().split(/\s+/) })[type];
  const given = fields.filter(({ name }) => form.get(name));
  return Object.fromEntries(given.map((field) => [field.name, read(field, String(form.get(field.name)))]));
}

/** Any command of the table, as a form. Whether the values are right is for the server to say. */
export function CommandForm({ command: { name, help, cli } }: { command: ManifestCommand }): JSX.Element {
  const form = useRef<HTMLFormElement>(null);
  const online = useOnline();
  const [outcome, setOutcome] = useState<{ text?: string; problem?: string; isRunning?: true }>({});
  const fields = cli?.fields ?? [];
  useLayoutEffect(() => {
    const controls = [...(form.current?.querySelectorAll<HTMLInputElement>("input, button") ?? [])];
    controls.find(({ value, type }) => !value || type === "submit")?.focus();
  }, []);
  const submit = async (event: JSX.TargetedSubmitEvent<HTMLFormElement>): Promise<void> => {
    event.preventDefault();
    if (outcome.isRunning) return;
    setOutcome({ isRunning: true });
    await client.call(name, inputOf(fields, new FormData(event.currentTarget)), { text: true }).then(
      ({ text }) => setOutcome({ text: text || "Done." }),
      (error) => setOutcome({ problem: reasonOf(error) }),
    );
  };
  return (
    <form ref={form} class="dialog-body" onSubmit={submit}>
      <div>
        <h2>sb {cli?.words}</h2>
        <p class="muted">{help}.</p>
      </div>
      {fields.map((field) => (
        <Input key={field.name} field={field} />
      ))}
      <div class="inline">
        <Button primary submit disabled={!online}>
          {outcome.isRunning ? "Running…" : "Run"}
        </Button>
      </div>
      <Problem>{outcome.problem}</Problem>
      <div role="status">
        {outcome.text && (
          <Scroll label="Result">
            <pre class="command-result">{outcome.text}</pre>
          </Scroll>
        )}
      </div>
    </form>
  );
}
