import { existsSync, readFileSync } from "node:fs";
import { createRequire } from "node:module";
import { delimiter, join } from "node:path";
import { chromium } from "playwright-core";

export const desk = { viewport: { width: 1440, height: 900 } };
export const phone = { viewport: { width: 390, height: 844 }, isMobile: true, hasTouch: true };

function findChromium() {
  const names = ["chromium", "chromium-browser", "google-chrome"];
  const onPath = process.env.PATH.split(delimiter).flatMap((folder) => names.map((name) => join(folder, name)));
  const found = process.env.CHROMIUM ?? onPath.find(existsSync);
  if (!found) throw new Error("no Chromium is on PATH. Install one, or name it in CHROMIUM.");
  return found;
}

/** Chromium takes only the last list of these, so it must repeat those of Playwright's that matter here. */
const featuresOff = [
  "AvoidUnnecessaryBeforeUnloadCheckSync,DestroyProfileOnBrowserClose,HttpsUpgrades,HttpsFirstBalancedModeAutoEnable",
  "LensOverlay,MediaRouter,PaintHolding,ThirdPartyStoragePartitioning",
  "OptimizationHints,NetworkTimeServiceQuerying,AimEnabled,PreconnectToSearch",
  // Parts of the browser's own window that are pages too. Each costs a process, though nobody sees it.
  "WebUIOmniboxPopup,WebUIOmniboxAimPopup,WebUIOmniboxFullPopup,InitialWebUI,WebUIReloadButton,PreloadTopChromeWebUI",
  "SpareRendererForSitePerProcess",
];

const flags = [
  "--disable-gpu",
  "--in-process-gpu",
  `--disable-features=${featuresOff}`,
  "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1, EXCLUDE localhost",
  // A test's page does not live long enough to gain from optimised code. A benchmark's runs as a user's does.
  ...(process.env.VITEST ? ["--js-flags=--no-maglev --no-turbofan"] : []),
];

const browsers = new WeakMap();

function browserOf(net) {
  if (!browsers.has(net)) {
    const launched = chromium.launch({
      executablePath: findChromium(),
      env: { HOME: net.home, PATH: net.env.PATH },
      args: flags,
    });
    browsers.set(net, launched);
    net.onClose(async () => (await launched).close());
  }
  return browsers.get(net);
}

/**
 * Opens a net's page in real Chromium, at a route such as `actor/lead/chart`. Other options are Playwright's, for the
 * context. `page.problems` collects console errors, uncaught errors and requests to any other origin.
 */
export async function openPage(net, route = "", { url = `${net.status.url}#/${route}`, before, ...options } = {}) {
  const context = await (await browserOf(net)).newContext({ ...desk, reducedMotion: "reduce", ...options });
  context.setDefaultTimeout(30_000);
  const page = Object.assign(await context.newPage(), { problems: [] });
  page.on("console", (message) => message.type() === "error" && page.problems.push(message.text()));
  page.on("pageerror", (error) => page.problems.push(error.stack));
  page.on("request", (request) => request.url().startsWith(new URL(url).origin) || page.problems.push(request.url()));
  if (before) await page.addInitScript(before);
  await page.goto(url);
  return page;
}

export const goTo = (page, route) => page.evaluate((hash) => location.assign(hash), `#/${route}`);

/** What is wrong with the view as it stands: serious axe findings, sideways scroll and, on a phone, small targets. */
export async function flawsOf(page) {
  if (!(await page.evaluate("!!window.axe")))
    await page.evaluate(readFileSync(createRequire(import.meta.url).resolve("axe-core/axe.min.js"), "utf8"));
  return page.evaluate(async () => {
    // A finding has its rule's impact, so the lesser rules need not run. `getRules` does not tell the impact.
    const lesser = axe._audit.rules.filter(({ impact }) => impact === "minor" || impact === "moderate");
    const rules = Object.fromEntries(lesser.map(({ id }) => [id, { enabled: false }]));
    const { violations } = await axe.run({ rules, resultTypes: ["violations"], preload: false, selectors: false });
    const flaws = violations.flatMap(({ id, nodes }) =>
      nodes.map(({ html, failureSummary }) => `${id}: ${html} ${failureSummary}`),
    );
    for (const element of document.querySelectorAll("html, .app, .stage, .scroll"))
      if (element.scrollWidth > element.clientWidth) flaws.push(`scrolls sideways: ${element.className}`);
    if (innerWidth > 400) return flaws;
    for (const element of document.querySelectorAll("button, input, select, textarea, summary, nav a, a.node, a.row")) {
      const { width, height } = (element.closest("label") ?? element).getBoundingClientRect();
      if (width > 1 && Math.min(width, height) < 43.5) flaws.push(`small target: ${element.outerHTML.slice(0, 120)}`);
    }
    return flaws;
  });
}
