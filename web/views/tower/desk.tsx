import "./tower.css";
import type { JSX } from "preact";
import { useState } from "preact/hooks";
import { act, run, useStream } from "../../net/commands.ts";
import { shownName, useFreshNames } from "../../net/workspace-names.ts";
import { Button, Choice } from "../../ui/button.tsx";
import { Composer } from "../../ui/composer.tsx";
import { Empty, Problem, Scroll } from "../../ui/layout.tsx";
import { upload } from "../upload.ts";
import { Activity } from "./activity.tsx";
import { Conversation } from "./conversation.tsx";
import { Memory } from "./memory.tsx";

interface DeskProps {
  /** Undefined until the first message has made it. */
  id: string | undefined;
  /** Null for the head. */
  workspace: string | null;
}

/** A tower or the head: its conversation with the boss, its runs and its memory. */
export function Desk({ id, workspace }: DeskProps): JSX.Element {
  const [tab, setTab] = useState<"talk" | "runs" | "memory">("talk");
  const { data: view, error } = useStream("tower.watch", id ? { who: id } : null);
  useFreshNames();
  const command = workspace ? "tower" : "head";
  const address = { wait: 0, ...(workspace && { workspace }) };
  const name = workspace ? `the tower of ${shownName(workspace)}` : "the head tower";
  const tabs = [["talk", "Talk"], ["runs", "Runs"], ...(workspace ? [["memory", "Memory"] as const] : [])] as const;
  const hasTalk = view && (view.conversation.length > 0 || view.instructions.length > 0 || view.run);
  return (
    <div class="panel">
      <div class="inline desk-bar">
        <Choice label="Show" value={tab} options={tabs} onChange={setTab} />
        {tab === "talk" && hasTalk && (
          <div class="at-end">
            <Button quiet onClick={() => act(command, { ...address, new: true })}>
              Start afresh
            </Button>
          </div>
        )}
      </div>
      <Scroll key={tab} label={`${tab} of ${name}`}>
        <div class="column">
          <Problem>{error}</Problem>
          {tab === "talk" && hasTalk && <Conversation view={view} />}
          {tab === "talk" && !hasTalk && (view || !id) && (
            <Empty icon={workspace ? "tower" : "head"} title={`Talk to ${name}`}>
              {workspace
                ? "It routes work to this workspace's mains, opens new ones, and clears what is in their way."
                : "Say what you want done. It hands that to the workspaces' towers, and brings their answers back together."}
            </Empty>
          )}
          {tab === "runs" && <Activity view={view} />}
          {tab === "memory" && workspace && <Memory workspace={workspace} />}
        </div>
      </Scroll>
      {tab === "talk" && (
        <div class="desk-composer">
          <Composer
            draftKey={`desk.${workspace}`}
            placeholder={`Message ${name}`}
            upload={upload}
            onSend={(text) => run(command, { ...address, text })}
          />
        </div>
      )}
    </div>
  );
}
