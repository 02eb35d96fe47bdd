import type { JSX } from "preact";
import type { Duty } from "../../../machines/session/types.ts";
import { run } from "../../net/commands.ts";
import { shownName } from "../../net/workspace-names.ts";
import { hrefOf } from "../../shell/route.ts";
import { toast } from "../../ui/toast.tsx";
import { Field, FormButton, type Values } from "../forms.tsx";

const duties = [
  ["coordinator", "A main"],
  ["integrator", "A main that minds the trains"],
  ["standing", "A main on watch over one system"],
] as const;

/** Opens an agent in a workspace or, without one, a new workspace with its main. */
export function OpenButton({ workspace }: { workspace?: string }): JSX.Element {
  async function open({ role, folder = "", request, label, model }: Values): Promise<void> {
    const order = { request, label, model };
    const duty = role as Duty;
    const { name, state } = await (!workspace
      ? run("open.workspace", { ...order, folder, duty })
      : role === "member"
        ? run("open.member", { ...order, workspace })
        : run("open.main", { ...order, workspace, duty }));
    if (state === "asking")
      toast(`${name} opens once you say whether its folder is trusted.`, { tone: "attention", href: hrefOf("queue") });
  }
  return (
    <FormButton
      icon="plus"
      primary={!workspace}
      text={workspace ? "Open" : "Open a workspace"}
      title={workspace ? `Open an agent in ${shownName(workspace)}` : "Open a workspace"}
      verb="Open"
      onSubmit={open}
    >
      {!workspace && <Field required name="folder" label="Folder" hint="~/code/shop" />}
      <Field name="request" type="lines" label="Request" hint="What it should do first" />
      <Field name="label" label="Name" hint="By default, the folder's" />
      <Field name="role" label="As" options={workspace ? [...duties, ["member", "A member"]] : duties} />
      <Field name="model" label="Model" hint="By default, mainModel" />
    </FormButton>
  );
}
