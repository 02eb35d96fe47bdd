import type { PageListener } from "../../page/page-listener.ts";
import type { pageCommands } from "../../protocol/commands/page.ts";
import type { Handlers } from "../handler.ts";

export function pageHandlers(page: PageListener): Handlers<typeof pageCommands> {
  return { gui: { run: () => ({ url: page.url }), text: ({ url }) => url } };
}
