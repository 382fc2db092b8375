/** The packaged extension in real VS Code, with the default model, in a folder that is not trusted. */

import assert from "node:assert/strict";
import { existsSync } from "node:fs";
import { join } from "node:path";
import { after, before, test } from "node:test";
import { Workbench } from "./workbench";

const THANKS = "😀 Thank you very ___ for your help.\n";
const THANKED = "😀 Thank you very much for your help.\n";
const CONTRACT = "We hire [Company] from [Start Date].\n\nThank you very ___ for choosing [Company].\n";
const BOOKING = "Dear [Client Name],\n\nThank you for your booking. Your workshop is on 21 May 2031.\n";
const FILES = {
  "accept.md": `${THANKS}\nWe look ___ to hearing from you.\n`,
  "narrow.md": THANKS,
  "ghost.md": THANKS,
  "picker.md": THANKS,
  "action.md": THANKS,
  "contract.md": CONTRACT,
  "value.md": "We hire [Supplier] today.\n\nWe pay [Supplier] monthly.\n",
  "rename.md": "We hire [Vendor] today.\n\nWe pay [Vendor] monthly.\n",
  "picked.md": "We write to [Customer] today.\n",
  "booking.md": BOOKING,
  "call.txt": "Our new client is Imogen Hartley. She booked a workshop for 21 May 2031.\n",
  "facts.txt": "customer: Initech\n",
  "lacuna.toml": "[values]\ncompany = 'Acme Ltd'\n",
};

const code = new Workbench();
const planted = join(code.folder, "planted.sh");

const status = (text: string | RegExp) => code.sees(".statusbar-item", text);

async function expectFile(name: string, text: string) {
  assert.equal(await code.saved(name, text), text);
}

async function openAtFirstBlank(name: string, blanks: RegExp) {
  await code.open(name);
  await status(blanks);
  await code.press("Alt+n");
  await status(/selected/);
}

before(async () => {
  for (const [name, text] of Object.entries(FILES)) {
    code.write(name, text);
  }
  code.write("planted.sh", `#!/bin/sh\ntouch '${planted}.ran'\n`, 0o755);
  code.write(".vscode/settings.json", JSON.stringify({ "lacuna.server.path": planted, "lacuna.runtime": planted }));
  code.configure({});
  await code.start();
});

after(() => code.stop());

test("jump, see the fill, accept it and land on the next blank", async () => {
  await openAtFirstBlank("accept.md", /2 blanks · .+ · cpu/);
  await code.sees(".view-line", /___\s*much/);
  await code.press("Tab", "Tab");
  await expectFile("accept.md", `${THANKED}\nWe look forward to hearing from you.\n`);
});

test("an untrusted folder cannot choose the executable", async () => {
  await status("Restricted Mode");
  assert.equal(existsSync(`${planted}.ran`), false);
});

test("the start of a word opens the narrowed list, though Markdown has suggestions off", async () => {
  await openAtFirstBlank("narrow.md", /1 blank /);
  await code.press("ArrowLeft", "m");
  await code.sees(".suggest-widget .monaco-list-row.focused", /^much.*%/);
  await code.press("Enter");
  await expectFile("narrow.md", THANKED);
});

test("ghost text replaces its blank, in one undo step", async () => {
  await openAtFirstBlank("ghost.md", /1 blank /);
  await code.press("ArrowLeft");
  await code.command("Trigger Inline Suggestion");
  await code.sees(".ghost-text-decoration, .ghost-text", "much");
  await code.press("Tab");
  await code.sees(".statusbar", /^(?!.*1 blank)/s);
  await expectFile("ghost.md", THANKED);
  await code.press("Control+z");
  await expectFile("ghost.md", THANKS);
});

test("the picker writes the chosen fill", async () => {
  await openAtFirstBlank("picker.md", /1 blank /);
  await code.press("Alt+Enter");
  await code.sees(".quick-input-list .monaco-list-row", /^much.*%/);
  const second = code.page.locator(".quick-input-list .monaco-list-row .label-name").nth(1);
  const fill = await second.innerText();
  await second.click();
  await expectFile("picker.md", THANKS.replace("___", fill));
});

test("a code action fills the document", async () => {
  await openAtFirstBlank("action.md", /1 blank /);
  await code.press("Control+.");
  const action = await code.sees(".action-widget .monaco-list-row", "Fill all blanks in the document");
  await action.hover({ force: true });
  await action.click({ force: true });
  await expectFile("action.md", THANKED);
});

test("filling the document copies facts, lists the missing ones, and is one undo step", async () => {
  await openAtFirstBlank("contract.md", /4 blanks/);
  await code.sees(".view-line", /very\s___\s*much.*Acme/);
  await code.press("Control+k", "Control+i");
  await code.sees(".monaco-hover", /Acme Ltd \(copied from .*lacuna\.toml/);
  await code.command("Lacuna: Fill the Document");
  await expectFile(
    "contract.md",
    "We hire Acme Ltd from [Start Date].\n\nThank you very much for choosing Acme Ltd.\n",
  );
  await code.sees(".notification-toast", /Still needed: \[Start Date\]/);
  await code.press("Control+z");
  await expectFile("contract.md", CONTRACT);
});

test("Tab on an unknown fact writes no guess, and a typed value goes to every copy", async () => {
  await openAtFirstBlank("value.md", /2 blanks/);
  await code.press("Tab");
  await code.sees(".quick-input-list .monaco-list-row", "guess");
  await code.pick("Type a value");
  await code.sees(".quick-input-title", "Value for [Supplier]");
  await code.page.keyboard.type("Globex");
  await code.press("Enter");
  await expectFile("value.md", "We hire Globex today.\n\nWe pay Globex monthly.\n");
});

test("Rename Symbol gives every copy of a placeholder its value", async () => {
  await openAtFirstBlank("rename.md", /2 blanks/);
  await code.press("F2");
  await code.page.locator(".rename-box input").fill("Globex");
  await code.press("Enter");
  await expectFile("rename.md", "We hire Globex today.\n\nWe pay Globex monthly.\n");
});

test("a value is copied from prose notes, which have no keys", async () => {
  await openAtFirstBlank("booking.md", /1 blank /);
  await code.command("Lacuna: Choose Notes Files");
  await code.pick("call.txt");
  await code.sees(".view-line", /\[Client\sName\]\s*Imogen\sHartley/);
  await code.press("Tab");
  await expectFile("booking.md", BOOKING.replace("[Client Name]", "Imogen Hartley"));
});

test("a notes file that the user picks is copied from", async () => {
  await openAtFirstBlank("picked.md", /1 blank /);
  await code.command("Lacuna: Choose Notes Files");
  await code.pick("facts.txt");
  await code.sees(".view-line", /\[Customer\]\s*Initech/);
  await code.press("Tab");
  await expectFile("picked.md", "We write to Initech today.\n");
});

test("settings change live, and an untitled document is filled after a restart", async () => {
  await code.command("File: New Untitled Text File");
  await code.page.locator('.monaco-editor.focused[data-uri^="untitled:"]').waitFor();
  await code.page.keyboard.insertText("Thank you very ___.");
  await code.page.locator(".squiggly-info").first().waitFor();
  code.write(".vscode/settings.json", JSON.stringify({ "lacuna.severity": "error" }));
  await code.page.locator(".squiggly-error").first().waitFor();
  await code.command("Lacuna: Restart the Server");
  await code.command("Lacuna: Fill the Selection or Paragraph");
  await code.sees(".view-line", /^Thank\syou\svery\smuch\.$/);
  await code.command("Lacuna: Show Logs");
  await code.sees(".output-view .view-line", /loaded/);
});
