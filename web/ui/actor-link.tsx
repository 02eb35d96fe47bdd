import type { JSX } from "preact";
import { useQuery } from "../net/commands.ts";
import { useActor, useNetLoaded } from "../net/net-store.ts";
import { hrefOf } from "../shell/route.ts";

/** An actor's name, living or ended, as a link to its screen. */
export function ActorLink({ id, panel }: { id: string; panel?: string }): JSX.Element {
  const [living, loaded] = [useActor(id), useNetLoaded()];
  const { data: ended } = useQuery("actor.show", living || !loaded ? null : { who: id });
  return (
    <a class="actor-link" href={hrefOf("actor", id, ...(panel ? [panel] : []))}>
      {(living ?? ended)?.name ?? id}
    </a>
  );
}
