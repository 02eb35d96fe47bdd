import { shallowEqual } from "@xstate/store-preact";
import { Component, type ComponentChildren, type ComponentType, type FunctionComponent, h } from "preact";

/** Renders again only when a prop has changed. `preact/compat` has this too, but changes how events behave. */
export function memo<Props extends object>(
  Inner: FunctionComponent<Props>,
  isSame: (held: Props, next: Props) => boolean = shallowEqual,
): ComponentType<Props> {
  return class extends Component<Props> {
    override shouldComponentUpdate(next: Props): boolean {
      return !isSame(this.props, next);
    }

    render(): ComponentChildren {
      return h(Inner, this.props as Props);
    }
  };
}
