/** Real VS Code, with the packaged extension installed, in a headless browser. */

import assert from "node:assert/strict";
import { ChildProcess, execFileSync, spawn } from "node:child_process";
import { once } from "node:events";
import { mkdirSync, mkdtempSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { basename, delimiter, dirname, join } from "node:path";
import { createInterface } from "node:readline";
import { setTimeout as sleep } from "node:timers/promises";
import { Browser, chromium, Locator, Page } from "playwright-core";

/** Only a hang takes this long, however busy the machine is. */
const HANG_MS = Number(process.env.HANG_MS ?? 120_000);
const RETRY_MS = 10_000;

/** The scripts that the tests of both editors use. */
export const SHARED = join(__dirname, "../../../tests/editors");

const QUIET = {
  "chat.disableAIFeatures": true,
  "editor.minimap.enabled": false,
  "extensions.autoCheckUpdates": false,
  "extensions.ignoreRecommendations": true,
  "files.autoSave": "off",
  "remote.autoForwardPorts": false,
  "security.workspace.trust.banner": "never",
  "security.workspace.trust.startupPrompt": "never",
  "telemetry.telemetryLevel": "off",
  "workbench.secondarySideBar.defaultVisibility": "hidden",
  "window.dialogStyle": "custom",
  "workbench.startupEditor": "none",
};

export class Workbench {
  private readonly home = mkdtempSync(join(tmpdir(), "lacuna-vscode-"));
  readonly folder = join(this.home, "letters");
  page!: Page;
  private server: ChildProcess | undefined;
  private browser: Browser | undefined;

  write(name: string, text: string, mode = 0o644) {
    mkdirSync(dirname(join(this.folder, name)), { recursive: true });
    writeFileSync(join(this.folder, name), text, { mode });
  }

  read(name: string) {
    return readFileSync(join(this.folder, name), "utf8");
  }

  /** In code-server, only `machine` can choose the server or the model. */
  configure(settings: object, machine: object = {}) {
    this.write("../data/Machine/settings.json", JSON.stringify(machine));
    this.write("../data/User/settings.json", JSON.stringify({ ...QUIET, ...settings }));
  }

  /** Opens the folder, which is not trusted unless `flags` turns workspace trust off. */
  async start(flags: string[] = [], viewport = { width: 1280, height: 800 }) {
    const program = process.env.CODE_SERVER ?? "code-server";
    const env = {
      ...process.env,
      PATH: [dirname(program), process.env.PATH].join(delimiter),
      EXTENSIONS_GALLERY: "{}",
      XDG_CONFIG_HOME: this.home,
      XDG_DATA_HOME: this.home,
    };
    const own = ["--user-data-dir", join(this.home, "data"), "--extensions-dir", join(this.home, "extensions")];
    execFileSync(program, [...own, "--install-extension", join(__dirname, "../lacuna.vsix")], { env });
    const local = ["--auth", "none", "--bind-addr", "127.0.0.1:0", "--disable-telemetry", "--disable-update-check"];
    const server = spawn(program, [...own, ...local, ...flags], {
      env,
      detached: true,
      stdio: ["ignore", "pipe", "ignore"],
    });
    this.server = server;
    const address = await new Promise<string>((resolve, reject) => {
      server.on("error", reject).on("exit", () => {
        reject(new Error("code-server ended"));
      });
      createInterface(server.stdout).on("line", (line) => {
        const found = /listening on (http:\S+)/.exec(line);
        if (found) {
          resolve(found[1]);
        }
      });
    });
    const args = ["--disable-gpu", "--disable-quic", "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1"];
    this.browser = await chromium.launch({ executablePath: process.env.CHROMIUM, args });
    this.page = await this.browser.newPage({ viewport });
    this.page.setDefaultTimeout(HANG_MS);
    await this.page.goto(`${address}?folder=${this.folder}`);
    await this.page.locator(".explorer-folders-view .monaco-list-row").first().waitFor();
  }

  async stop() {
    await this.browser?.close();
    if (this.server?.pid !== undefined && this.server.exitCode === null) {
      process.kill(-this.server.pid, "SIGKILL");
      await once(this.server, "exit");
    }
    rmSync(this.home, { recursive: true, force: true, maxRetries: 5 });
  }

  async press(...keys: string[]) {
    for (const key of keys) {
      await this.page.keyboard.press(key);
    }
  }

  /** Waits for an element that holds a text. */
  async sees(selector: string, hasText: string | RegExp): Promise<Locator> {
    const found = this.page.locator(selector, { hasText }).filter({ visible: true }).first();
    await found.waitFor().catch(async (cause: unknown) => {
      await this.photograph(`failure-${String(Date.now())}`);
      const shown = await this.page.locator(selector).allInnerTexts();
      throw new Error(`no ${selector} shows ${String(hasText)}; they show ${JSON.stringify(shown)}`, { cause });
    });
    return found;
  }

  async pick(text: string | RegExp) {
    await (await this.sees(".quick-input-list .monaco-list-row", text)).click();
  }

  async command(title: string) {
    await this.quickOpen(`>${title}`, title);
  }

  /** Starts again if the box closes, as it does when an earlier command moves the focus late. */
  private async quickOpen(typed: string, hasText: string) {
    const input = this.page.locator(".quick-input-box input");
    const row = this.page.locator(".quick-input-list .monaco-list-row", { hasText }).filter({ visible: true }).first();
    await this.until(async () => {
      await this.press("F1");
      const fill = input.fill(typed, { timeout: RETRY_MS });
      return fill
        .then(() => row.waitFor({ timeout: RETRY_MS }))
        .then(
          () => true,
          () => false,
        );
    });
    await row.click();
  }

  /** Waits until no element holds a text. */
  async misses(selector: string, hasText: string | RegExp) {
    await this.page.locator(selector, { hasText }).filter({ visible: true }).first().waitFor({ state: "hidden" });
  }

  async until(holds: () => boolean | Promise<boolean>) {
    const deadline = Date.now() + HANG_MS;
    while (!(await holds())) {
      assert.ok(Date.now() < deadline, `it never held that ${String(holds)}`);
      await sleep(50);
    }
  }

  /** Saves a picture for a person to look at, if `SCREENSHOTS` names a folder. */
  async photograph(name: string) {
    if (process.env.SCREENSHOTS) {
      await this.page.screenshot({ path: join(process.env.SCREENSHOTS, `${name}.png`) });
    }
  }

  status(text: string | RegExp) {
    return this.sees(".statusbar-item", text);
  }

  /** Presses a button of a notification or a dialog. */
  async button(name: string) {
    await (await this.sees(".notification-toast .monaco-button, .monaco-dialog-box .monaco-button", name)).click();
  }

  /** Writes a file and opens it, with the cursor at its start. */
  async create(name: string, text: string) {
    this.write(name, text);
    await this.goTo(name);
  }

  async goTo(name: string) {
    await this.quickOpen(join(this.folder, name), basename(name));
    await this.focused(name);
  }

  async focused(name: string) {
    await this.page.locator(`.monaco-editor.focused[data-uri$="${name}"]`).waitFor();
  }

  async selectFirstBlank(blanks: RegExp) {
    await this.sees('.statusbar-item[id$="lacuna.status"]', blanks);
    await this.press("Alt+n");
    await this.status(/selected/);
  }

  async open(name: string) {
    await (await this.sees(".explorer-folders-view .monaco-list-row", name)).dblclick();
    await this.sees(".tab.active", name);
    await this.focused(name);
  }

  /** Saves the open file until its text is as expected. */
  async expectFile(name: string, expected: string) {
    for (let waited = 0; waited < HANG_MS && this.read(name) !== expected; waited += 300) {
      await this.press("Control+s");
      await sleep(300);
    }
    assert.equal(this.read(name), expected);
  }
}
