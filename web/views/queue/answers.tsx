import type { JSX } from "preact";
import { useState } from "preact/hooks";
import type { Question, QueueItem } from "../../../machines/queue/item.ts";
import type { Given } from "../../../machines/queue/read-answer.ts";
import { onlyRepeatsQuestions } from "../../../machines/queue/words.ts";
import { Button } from "../../ui/button.tsx";
import { Composer } from "../../ui/composer.tsx";
import { Icon } from "../../ui/icon.tsx";
import { Field, FormButton } from "../forms.tsx";

interface AnswerProps {
  item: QueueItem;
  /** Rejects with the refusal. */
  send(given: Given): Promise<void>;
  /** Shows the refusal on the card. */
  attempt(given: Given): Promise<void>;
}

/** The options of an item that one click or one digit answers. */
export const quickOptions = ({ takes, questions: [first, ...more] }: QueueItem): string[] =>
  takes.includes("pick") && first && !first.multiple && more.length === 0 ? first.options : [];

/** Its text is only what the form of its questions shows anyway. */
export const repeatsQuestions = (item: QueueItem): boolean => item.takes.includes("pick") && onlyRepeatsQuestions(item);

function OptionWords({ label, hint }: { label: string; hint: string | undefined }): JSX.Element {
  return (
    <span class="grow">
      {label} {hint && <span class="muted small">{hint}</span>}
    </span>
  );
}

function QuestionsForm({ item: { questions, takes }, attempt }: AnswerProps): JSX.Element {
  const [picks, setPicks] = useState(questions.map(() => ({ labels: [] as string[], own: "" })));
  const answers = picks.map(({ labels, own }) => (own.trim() ? [...labels, own.trim()] : labels));
  const question = ({ text, options, hints, multiple }: Question, index: number): JSX.Element => {
    const { labels, own } = picks[index] ?? { labels: [], own: "" };
    const toggled = (label: string): string[] =>
      labels.includes(label) ? labels.filter((other) => other !== label) : [...labels, label];
    const pick = (label: string): void =>
      setPicks(picks.with(index, multiple ? { labels: toggled(label), own } : { labels: [label], own: "" }));
    return (
      <fieldset key={index} class="picks">
        <legend>
          {text} {multiple && <span class="muted">(one or more)</span>}
        </legend>
        {options.map((label, at) => (
          <button key={label} type="button" aria-pressed={labels.includes(label)} onClick={() => pick(label)}>
            <OptionWords label={label} hint={hints?.[at]} />
            {labels.includes(label) && <Icon name="check" />}
          </button>
        ))}
        {takes.includes("reply") && (
          <input
            value={own}
            placeholder="Something else"
            aria-label={`Your own answer to: ${text}`}
            onInput={({ currentTarget }) =>
              setPicks(picks.with(index, { labels: multiple ? labels : [], own: currentTarget.value }))
            }
          />
        )}
      </fieldset>
    );
  };
  return (
    <>
      {questions.map(question)}
      <div class="inline">
        <Button
          primary
          disabled={answers.some(({ length }) => length === 0)}
          onClick={() => attempt({ pick: answers })}
        >
          Send answers
        </Button>
      </div>
    </>
  );
}

/** A control for each kind of answer that the item takes, and for no other. */
export function Answers(props: AnswerProps): JSX.Element {
  const { item, send, attempt } = props;
  const { id, kind, takes, questions, command } = item;
  const quick = quickOptions(item);
  const hasForm = takes.includes("pick") && quick.length === 0 && questions.length > 0;
  const [yes, no] = kind === "plan" ? ["Approve", "Reject"] : ["Allow", "Deny"];
  return (
    <>
      {quick.length > 0 && (
        <fieldset class="picks" aria-label="Options">
          {questions[0]?.text && <legend>{questions[0].text}</legend>}
          {quick.map((label, index) => (
            <button key={index} type="button" onClick={() => attempt({ pick: [[label]] })}>
              <OptionWords label={label} hint={questions[0]?.hints?.[index]} />
              {index < 9 && <kbd>{index + 1}</kbd>}
            </button>
          ))}
        </fieldset>
      )}
      {hasForm && <QuestionsForm {...props} />}
      {takes.includes("reply") && !hasForm && (
        <Composer
          draftKey={`answer.${id}`}
          placeholder={quick.length > 0 ? "Or answer in your own words" : "Your answer"}
          onSend={(reply) => send({ reply })}
        />
      )}
      <div class="inline verdicts">
        {takes.includes("allow") && (
          <Button primary icon="check" title="Enter" onClick={() => attempt({ answer: "allow" })}>
            {yes}
          </Button>
        )}
        {takes.includes("deny") && <Button onClick={() => attempt({ answer: "deny" })}>{no}</Button>}
        {takes.includes("deny") && !takes.includes("reply") && questions.length === 0 && (
          <FormButton
            quiet
            text={`${no} with a reason…`}
            title={`${no}, and say why`}
            verb={no}
            onSubmit={({ reason }) => send({ answer: `deny ${reason ?? ""}` })}
          >
            <Field required name="reason" type="lines" label="What should it do instead?" />
          </FormButton>
        )}
        {takes.includes("edit") && (
          <FormButton
            quiet
            text="Edit…"
            title="Allow another command"
            verb={yes}
            onSubmit={({ edit }) => send({ edit })}
          >
            <Field required name="edit" type="lines" label="Command" initial={command ?? ""} />
          </FormButton>
        )}
      </div>
    </>
  );
}
