import { useSelector } from "@xstate/store-preact";
import type { JSX } from "preact";
import { Button } from "../ui/button.tsx";
import { askToNotify, notificationPermission } from "./notifications.ts";

/** Shown until the browser has been told whether it may notify. */
export function NotifyButton(): JSX.Element | null {
  const canAsk = useSelector(notificationPermission, (permission) => permission === "default");
  return canAsk ? <Button quiet icon="bell" label="Turn on notifications" onClick={askToNotify} /> : null;
}
