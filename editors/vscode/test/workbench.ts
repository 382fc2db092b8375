/** Real VS Code, with the packaged extension installed, in a headless browser. */

import { ChildProcess, execFileSync, spawn } from "node:child_process";
import { once } from "node:events";
import { mkdirSync, mkdtempSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { delimiter, dirname, join } from "node:path";
import { createInterface } from "node:readline";
import { setTimeout as sleep } from "node:timers/promises";
import { Browser, chromium, Locator, Page } from "playwright-core";

/** Only a hang takes this long, however busy the machine is. */
const HANG_MS = Number(process.env.HANG_MS ?? 120_000);

const QUIET = {
  "chat.disableAIFeatures": true,
  "editor.minimap.enabled": false,
  "extensions.autoCheckUpdates": false,
  "extensions.ignoreRecommendations": true,
  "files.autoSave": "off",
  "security.workspace.trust.banner": "never",
  "security.workspace.trust.startupPrompt": "never",
  "telemetry.telemetryLevel": "off",
  "workbench.secondarySideBar.defaultVisibility": "hidden",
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

  configure(settings: object) {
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
      const shown = await this.page.locator(selector).allInnerTexts();
      throw new Error(`no ${selector} shows ${String(hasText)}; they show ${JSON.stringify(shown)}`, { cause });
    });
    return found;
  }

  async pick(text: string | RegExp) {
    await (await this.sees(".quick-input-list .monaco-list-row", text)).click();
  }

  async command(title: string) {
    await this.press("F1");
    await this.page.locator(".quick-input-box input").fill(`>${title}`);
    await this.pick(title);
  }

  async open(name: string) {
    await (await this.sees(".explorer-folders-view .monaco-list-row", name)).dblclick();
    await this.sees(".tab.active", name);
    await this.page.locator(`.monaco-editor.focused[data-uri$="${name}"]`).waitFor();
  }

  /** Saves the open file, and gives its text once it is as expected, or as it is when waiting is of no more use. */
  async saved(name: string, expected: string) {
    for (let waited = 0; waited < HANG_MS && this.read(name) !== expected; waited += 300) {
      await this.press("Control+s");
      await sleep(300);
    }
    return this.read(name);
  }
}
