import { Socket } from "node:net";
import { expect, onTestFinished, test, vi } from "vitest";
import { linkCharts } from "../../machines/link/charts.ts";
import { newSecret } from "../../src/link/crypto/invitation.ts";
import { Device } from "../../src/link/device.ts";
import { relayOrigin } from "../../src/link/relay-origin.ts";
import { Teams } from "../../src/link/teams.ts";
import { bareRuntime } from "../support/bare-runtime.ts";
import { newIdentity, newSlot } from "./paper-team.ts";

test("a plain-text relay off loopback is refused, typed or in an invite, before any connection is attempted", async () => {
  // No socket of this process can connect, so nothing leaves it whatever the code does.
  const connect = vi.spyOn(Socket.prototype, "connect").mockImplementation(function () {
    return this.destroy(new Error("no connection in this test"));
  });
  onTestFinished(() => connect.mockRestore());
  const runtime = bareRuntime(linkCharts).open();
  const teams = new Teams(runtime, new Device(runtime));

  for (const relay of ["http://relay.invalid", "http://127.0.0.1.relay.invalid:8787", "http://localhost.invalid"]) {
    const invitation = { relay, team: newSlot(), secret: newSecret(), inviter: newIdentity().keys.box };
    await expect(teams.create(relay, "/app", "token")).rejects.toThrow(/plain text, and not on loopback/);
    await expect(teams.join(invitation, "/app")).rejects.toThrow(/plain text, and not on loopback/);
  }
  expect(connect).not.toHaveBeenCalled();
  expect(runtime.actors.all()).toEqual([]);

  await expect(teams.create("http://127.0.0.1:8787", "/app", "token")).rejects.toThrow(/cannot be reached/);
  expect(connect).toHaveBeenCalledOnce();
  await runtime.transaction.committed();
});

test("a relay is named by its origin alone", () => {
  expect(["HTTPS://Relay.invalid:443/", "http://127.1:8787", "http://[::1]:8787"].map(relayOrigin)).toEqual([
    "https://relay.invalid",
    "http://127.0.0.1:8787",
    "http://[::1]:8787",
  ]);
  for (const wrong of [
    "relay.invalid",
    "ws://localhost",
    "https://relay.invalid/path",
    "http://127.0.0.1@relay.invalid",
  ]) {
    expect(() => relayOrigin(wrong)).toThrow(/origin alone/);
  }
});
