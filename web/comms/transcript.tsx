import "./comms.css";
import type { JSX } from "preact";
import { useRef, useState } from "preact/hooks";
import { reasonOf } from "../../machines/refusal.ts";
import { run, useStream } from "../net/commands.ts";
import { Button } from "../ui/button.tsx";
import { Empty, Problem } from "../ui/layout.tsx";
import { Markdown } from "../ui/markdown.tsx";
import { memo } from "../ui/memo.ts";
import { toast } from "../ui/toast.tsx";
import { useTurn } from "../ui/use-turn.ts";
import { appended, type Chunk, type Conversation, isShownInCall, resultsAfter, withChange } from "./conversation.ts";
import { Entry } from "./entry.tsx";
import { useParking } from "./use-parking.ts";

const pageEntries = 80;
/** A chunk has a frame to itself. */
const chunkWeight = 100;

interface ChunkProps {
  chunk: Chunk;
  /** A page can end between a call and its result. */
  previous: Chunk | undefined;
  next: Chunk | undefined;
}

const ChunkView = memo(({ chunk, previous = [], next }: ChunkProps) => {
  const isNewest = useRef(!next).current;
  const isRendered = useTurn(chunkWeight, { lastFirst: true }) || isNewest;
  const element = useRef<HTMLDivElement>(null);
  const parkedHeight = useParking(element, isRendered, chunkWeight);
  if (!isRendered) return null;
  if (parkedHeight !== null) return <div ref={element} class="chunk" style={{ height: `${parkedHeight}px` }} />;
  const around = [...previous, ...chunk, ...(next ?? [])];
  return (
    <div ref={element} class="chunk">
      {chunk.map((entry, index) => {
        const at = previous.length + index;
        const resultOf = (id: string): Chunk[number] | undefined =>
          resultsAfter(around, at).find(({ call }) => call === id);
        return !isShownInCall(around, at) && <Entry key={index} entry={entry} resultOf={resultOf} />;
      })}
    </div>
  );
});

type Older = Pick<Conversation, "chunks" | "before" | "edition">;

/** An agent's conversation as it streams, with older pages on demand. It fills a flex column. */
export function Transcript({ who }: { who: string }): JSX.Element {
  const { data: live, error } = useStream("transcript.watch", { who, limit: pageEntries }, withChange);
  const [fetched, setFetched] = useState<Older>();
  const [isAway, setAway] = useState(false);
  const scroller = useRef<HTMLElement>(null);
  if (!live) return <div class="panel">{error && <Problem>{error}</Problem>}</div>;

  const older = fetched?.edition === live.edition ? fetched : { ...live, chunks: [] };
  const chunks = [...older.chunks, ...live.chunks];
  const { before } = older;
  const loadOlder = (): Promise<void> =>
    run("transcript.page", { who, limit: pageEntries, before: before ?? 0 }).then(
      (page) => setFetched({ ...older, before: page.before, chunks: [...appended([], page.entries), ...older.chunks] }),
      (refusal) => toast(reasonOf(refusal), { tone: "bad" }),
    );
  if (chunks.length === 0 && !live.streaming) return <Empty icon="chat" title="Nothing said yet" />;
  return (
    <div class="panel">
      <section
        ref={scroller}
        class="scroll transcript"
        aria-label="Transcript"
        // biome-ignore lint/a11y/noNoninteractiveTabindex: a region that scrolls must be reachable by keyboard
        tabIndex={0}
        onScroll={({ currentTarget }) => setAway(currentTarget.scrollTop < -400)}
      >
        <div class="transcript-sheet">
          {before !== null && <Button onClick={loadOlder}>Show older</Button>}
          {chunks.map((chunk, index) => (
            <ChunkView key={chunk[0]} chunk={chunk} previous={chunks[index - 1]} next={chunks[index + 1]} />
          ))}
          {live.streaming && (
            <div class="answer streaming">
              <Markdown growing text={live.streaming} />
            </div>
          )}
        </div>
      </section>
      {isAway && (
        <div class="to-latest">
          <Button icon="down" onClick={() => scroller.current?.scrollTo({ top: 0 })}>
            Latest
          </Button>
        </div>
      )}
    </div>
  );
}
