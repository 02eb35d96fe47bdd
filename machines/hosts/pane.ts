/** The pane that an agent was last seen in. */
export interface PaneRef {
  /** The host's kind and socket: `tmux:/tmp/tmux-1000/default`. */
  host: string;
  /** The host's own id. Hosts reuse these, so it proves nothing. */
  id: string;
  /** Names the pane's terminal, and never another. Null while the host has not answered. */
  terminal: string | null;
  /** The name that somebody gave its tab. */
  tabLabel: string | null;
}
