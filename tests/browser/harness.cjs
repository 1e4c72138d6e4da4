// Serves a built site on loopback and opens it in headless Chromium.
const { once } = require("node:events");
const { mkdtemp, readFile, rm } = require("node:fs/promises");
const { createServer } = require("node:http");
const { tmpdir } = require("node:os");
const path = require("node:path");
const { after, before } = require("node:test");
const { chromium } = require("playwright-core");

const TYPES = { ".html": "text/html", ".js": "text/javascript", ".wasm": "application/wasm" };

let server, origin;

before(async () => {
  server = createServer(async ({ url }, response) => {
    if (url === "/blank" || url === "/favicon.ico") {
      return response.setHeader("content-type", "text/html").end();
    }
    const file = path.join(process.env.SITE, path.basename(url) || "index.html");
    const body = await readFile(file).catch(() => null);
    response.writeHead(body ? 200 : 404, { "content-type": TYPES[path.extname(file)] ?? "" }).end(body);
  });
  await once(server.listen(0, "127.0.0.1"), "listening");
  origin = `http://127.0.0.1:${server.address().port}`;
});

after(() => server.close());

// The profile is on disk, as a player's is. A private one keeps IndexedDB in memory.
async function startBrowser(t) {
  const profile = await mkdtemp(path.join(tmpdir(), "persist-profile-"));
  const context = await chromium.launchPersistentContext(profile, {
    executablePath: process.env.CHROMIUM,
    // Chromium does not start with its sandbox as root.
    chromiumSandbox: process.getuid?.() !== 0,
    args: [
      "--disable-gpu",
      "--disable-quic",
      "--no-first-run",
      "--disable-background-networking",
      "--disable-component-update",
      "--disable-sync",
    ],
  });
  t.after(() => context.close().then(() => rm(profile, { recursive: true, maxRetries: 5 })));
  return context;
}

// A tab in a new browser, or in that of the tab `beside`.
async function openTab(t, url, beside) {
  const context = beside?.context() ?? (await startBrowser(t));
  const page = await context.newPage();
  // A panic is logged here. In an async function it rejects nothing, so the call would never end.
  page.on("console", (message) => message.type() === "error" && console.error(message.text()));
  page.on("pageerror", () => page.close());
  await page.goto(origin + url);
  return page;
}

async function setQuota(page, quotaSize) {
  const session = await page.context().newCDPSession(page);
  await session.send("Storage.overrideQuotaForOrigin", { origin, quotaSize });
}

module.exports = { openTab, setQuota };
