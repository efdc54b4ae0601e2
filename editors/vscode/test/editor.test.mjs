// Uses the packed extension as a person would: in code-server, through Chromium.
// `./dev test-vscode` runs it, with SCRIPTLINT, CODE_SERVER and CHROMIUM naming those programs.

import assert from "node:assert/strict";
import { execFileSync, spawn } from "node:child_process";
import * as fs from "node:fs";
import { tmpdir } from "node:os";
import * as path from "node:path";
import { createInterface } from "node:readline";
import { after, afterEach, before, test } from "node:test";
import { chromium } from "playwright-core";

const { SCRIPTLINT, CODE_SERVER, CHROMIUM, SCREENSHOTS } = process.env;
const SCALE = "@torch.jit.script\ndef scale(x, gain=2):\n    return x * gain\n";

const home = fs.mkdtempSync(path.join(tmpdir(), "scriptlint-"));
const project = path.join(home, "project");
const installed = path.join(project, ".venv/bin/scriptlint");
let server, browser, page;

function write(file, contents) {
  fs.mkdirSync(path.dirname(file), { recursive: true });
  fs.writeFileSync(file, typeof contents === "string" ? contents : JSON.stringify(contents));
}

function writeProject() {
  write(path.join(project, "scale.py"), `import torch\n\n\n${SCALE}`);
  write(path.join(project, "closed.py"), `import torch\n${SCALE.replace("gain=2", "*gain")}`);
  const code = (source) => ({ cell_type: "code", metadata: {}, outputs: [], source });
  write(path.join(project, "train.ipynb"), {
    cells: [code("%pwd\nimport torch"), code(SCALE.trimEnd())],
    metadata: { language_info: { name: "python" } },
    nbformat: 4,
    nbformat_minor: 2,
  });
  const [, tasks] = fs.readFileSync("README.md", "utf8").match(/```json(.*)```/s);
  write(path.join(project, ".vscode/tasks.json"), tasks.replace('"scriptlint --', `"${installed} --`));
}

/** Returns its address. */
async function startCodeServer() {
  write(path.join(home, "data/User/settings.json"), {
    "workbench.startupEditor": "none",
    "workbench.secondarySideBar.defaultVisibility": "hidden",
    "chat.disableAIFeatures": true,
    "files.autoSave": "off",
  });
  const env = { HOME: home, PATH: `${path.dirname(CODE_SERVER)}:/usr/bin:/bin`, EXTENSIONS_GALLERY: "{}" };
  const own = ["--user-data-dir", path.join(home, "data")];
  execFileSync(CODE_SERVER, [...own, "--install-extension", path.resolve("scriptlint.vsix")], { env });
  const local = "--bind-addr 127.0.0.1:0 --auth none --disable-telemetry --disable-update-check";
  server = spawn(CODE_SERVER, [...own, ...local.split(" "), "--disable-workspace-trust"], {
    env,
    detached: true,
    stdio: ["ignore", "pipe", "inherit"],
  });
  for await (const line of createInterface(server.stdout)) {
    const address = line.match(/listening on (http:\S+)/)?.[1];
    if (address) return address;
  }
  throw new Error("code-server did not start");
}

before(async () => {
  writeProject();
  const address = await startCodeServer();
  server.stdout.resume();
  browser = await chromium.launch({ executablePath: CHROMIUM });
  page = await browser.newPage({ viewport: { width: 1200, height: 700 } });
  page.setDefaultTimeout(120_000);
  await page.route((url) => url.hostname !== "127.0.0.1", (route) => route.abort());
  await page.goto(`${address}?folder=${project}`);
});

afterEach(async ({ name }) => {
  if (SCREENSHOTS) await page.screenshot({ path: path.join(SCREENSHOTS, `${name}.png`) });
});

after(async () => {
  await browser?.close();
  if (server) process.kill(-server.pid);
  fs.rmSync(home, { recursive: true, maxRetries: 10 });
});

const open = (name) => page.locator(".explorer-item", { hasText: name }).dblclick();
const shown = (selector, text) => page.locator(selector, { hasText: text }).filter({ visible: true });
const lens = (title) => shown(".codelens-decoration", title).first().waitFor();
const underline = () => page.locator(".squiggly-error").filter({ visible: true });
const configure = (settings) => write(path.join(project, ".vscode/settings.json"), settings);

async function middleOf(locator) {
  await locator.waitFor();
  const box = await locator.boundingBox();
  return [box.x + box.width / 2, box.y + box.height / 2];
}

/** The editor draws a line again at any time, which ends a hover or a menu. So this tries again. */
async function untilShown(locator, action) {
  for (let tries = 1; ; ++tries) {
    try {
      await action();
      return await locator.first().waitFor({ timeout: 10_000 });
    } catch (error) {
      if (tries === 6) throw error;
      await page.keyboard.press("Escape");
    }
  }
}

async function hover(target, text) {
  await untilShown(shown(".monaco-hover", text), async () => {
    await page.mouse.move(0, 0);
    await page.mouse.move(...(await middleOf(target)), { steps: 5 });
  });
}

async function seeTheFaultAndFixIt() {
  await lens("scale fails: 1 error");
  await hover(underline(), "unannotated-default");
  await untilShown(shown(".action-widget .monaco-list-row", "int"), async () => {
    await page.mouse.click(...(await middleOf(underline())));
    await page.keyboard.press("Control+.");
  });
  await page.keyboard.press("Enter");
  await shown(".view-line", /gain:\sint\s=\s2/).waitFor();
  await underline().waitFor({ state: "detached" });
  await lens("scale compiles");
  await hover(shown(".view-line", "return").getByText("gain").last(), "gain: int");
}

test("with no program it says what to do, and then finds one in the environment", async () => {
  await open("scale.py");
  const notice = shown(".notification-list-item", "scriptlint was not found");
  assert.match(await notice.innerText(), /pip install/);
  fs.mkdirSync(path.dirname(installed), { recursive: true });
  fs.copyFileSync(SCRIPTLINT, installed);
  await notice.getByText("Try Again").click();
  await underline().waitFor();
});

test("in a file, a fault is underlined, explained, fixed and cleared", seeTheFaultAndFixIt);

test("the same in a notebook", async () => {
  await open("train.ipynb");
  await shown(".notebook-editor .view-line", "%pwd").waitFor();
  await seeTheFaultAndFixIt();
});

test("the settings choose the target and the release", async () => {
  await open("scale.py");
  configure({ "scriptlint.target": "lite" });
  await lens("for lite");
  configure({ "scriptlint.torchVersion": "0.4" });
  await shown(".notification-list-item", "TorchScript came with torch 1.0").waitFor();
  configure({});
});

test("a task's output goes through the problem matcher", async () => {
  await page.keyboard.press("F1");
  await page.keyboard.type("Tasks: Run Task");
  await shown(".quick-input-list-entry", "Tasks: Run Task").first().click();
  await shown(".quick-input-list-entry", "scriptlint").first().click();
  await shown(".terminal-wrapper").waitFor();
  await untilShown(shown(".markers-panel .monaco-list-row", "closed.py"), () =>
    shown(".panel .action-item", "Problems").click(),
  );
});
