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
  "lacuna.toml": `[values]
company = 'Acme Ltd'
venue = 'The Old Corn Exchange'
speaker = 'Dr Priyanka Raghunathan'
topic = 'Safe Ladders'
`,
};

const code = new Workbench();
const planted = join(code.folder, "planted.sh");

async function openAtFirstBlank(name: string, blanks: RegExp) {
  await code.open(name);
  await code.selectFirstBlank(blanks);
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
  await code.expectFile("accept.md", `${THANKED}\nWe look forward to hearing from you.\n`);
});

test("an untrusted folder cannot choose the executable", async () => {
  await code.status("Restricted Mode");
  assert.equal(existsSync(`${planted}.ran`), false);
});

test("the start of a word opens the narrowed list, though Markdown has suggestions off", async () => {
  await openAtFirstBlank("narrow.md", /1 blank /);
  await code.press("ArrowLeft", "m");
  await code.sees(".suggest-widget .monaco-list-row.focused", /^much.*%/);
  await code.press("Enter");
  await code.expectFile("narrow.md", THANKED);
});

test("ghost text replaces its blank, in one undo step", async () => {
  await openAtFirstBlank("ghost.md", /1 blank /);
  await code.press("ArrowLeft");
  await code.command("Trigger Inline Suggestion");
  await code.sees(".ghost-text-decoration, .ghost-text", "much");
  await code.press("Tab");
  await code.sees(".statusbar", /^(?!.*1 blank)/s);
  await code.expectFile("ghost.md", THANKED);
  await code.press("Control+z");
  await code.expectFile("ghost.md", THANKS);
});

test("the picker writes the chosen fill", async () => {
  await openAtFirstBlank("picker.md", /1 blank /);
  await code.press("Alt+Enter");
  await code.sees(".quick-input-list .monaco-list-row", /^much.*%/);
  const second = code.page.locator(".quick-input-list .monaco-list-row .label-name").nth(1);
  const fill = await second.innerText();
  await second.click();
  await code.expectFile("picker.md", THANKS.replace("___", fill));
});

test("a code action fills the document", async () => {
  await openAtFirstBlank("action.md", /1 blank /);
  await code.press("Control+.");
  const action = await code.sees(".action-widget .monaco-list-row", "Fill all blanks in the document");
  await action.hover({ force: true });
  await action.click({ force: true });
  await code.expectFile("action.md", THANKED);
  await code.misses(".statusbar-item", "selected");
});

test("filling the document copies facts, lists the missing ones, and is one undo step", async () => {
  await openAtFirstBlank("contract.md", /4 blanks/);
  await code.sees(".view-line", /very\s___\s*much.*Acme/);
  await code.press("Control+k", "Control+i");
  await code.sees(".monaco-hover", /Acme Ltd \(copied from .*lacuna\.toml/);
  await code.command("Lacuna: Fill the Document");
  await code.expectFile(
    "contract.md",
    "We hire Acme Ltd from [Start Date].\n\nThank you very much for choosing Acme Ltd.\n",
  );
  await code.sees(".notification-toast", /Still needed: \[Start Date\]/);
  await code.press("Control+z");
  await code.expectFile("contract.md", CONTRACT);
});

test("Tab on an unknown fact writes no guess, and a typed value goes to every copy", async () => {
  await openAtFirstBlank("value.md", /2 blanks/);
  await code.press("Tab");
  await code.sees(".quick-input-list .monaco-list-row", /guess|perhaps/);
  await code.pick("Type a value");
  await code.sees(".quick-input-title", "Value for [Supplier]");
  await code.page.keyboard.type("Globex");
  await code.press("Enter");
  await code.expectFile("value.md", "We hire Globex today.\n\nWe pay Globex monthly.\n");
});

test("Rename Symbol gives every copy of a placeholder its value", async () => {
  await openAtFirstBlank("rename.md", /2 blanks/);
  await code.press("F2");
  await code.page.locator(".rename-box input").fill("Globex");
  await code.press("Enter");
  await code.expectFile("rename.md", "We hire Globex today.\n\nWe pay Globex monthly.\n");
});

test("a value is copied from prose notes, which have no keys", async () => {
  await openAtFirstBlank("booking.md", /1 blank /);
  await code.command("Lacuna: Choose Notes Files");
  await code.pick("call.txt");
  await code.sees(".view-line", /\[Client\sName\]\s*Imogen\sHartley/);
  await code.press("Tab");
  await code.expectFile("booking.md", BOOKING.replace("[Client Name]", "Imogen Hartley"));
});

test("a notes file that the user picks is copied from", async () => {
  await openAtFirstBlank("picked.md", /1 blank /);
  await code.command("Lacuna: Choose Notes Files");
  await code.pick("facts.txt");
  await code.sees(".view-line", /\[Customer\]\s*Initech/);
  await code.press("Tab");
  await code.expectFile("picked.md", "We write to Initech today.\n");
});

test("after the last blank, one more Tab leaves the fill alone", async () => {
  await code.create("last.md", THANKS);
  await code.selectFirstBlank(/1 blank /);
  await code.press("Tab");
  await code.expectFile("last.md", THANKED);
  await code.misses(".statusbar-item", /1 blank |selected/);
  await code.press("Tab", "!");
  await code.sees(".view-line", /Thank\syou\svery\smuch\s*!\sfor/);
});

for (const way of ["the list", "ghost text"]) {
  test(`a fill from ${way} after a typed letter advances, and is undone whole`, async () => {
    const [name, rest] = [`${way.replace(" ", "-")}.md`, "\nWe look ___ to hearing from you.\n"];
    await code.create(name, THANKS + rest);
    await code.selectFirstBlank(/2 blanks/);
    await code.press("ArrowLeft", "m");
    await code.sees(".suggest-widget .monaco-list-row.focused", /^much/);
    if (way === "ghost text") {
      await code.press("Escape");
      await code.command("Trigger Inline Suggestion");
      await code.sees(".ghost-text-decoration, .ghost-text", "uch");
    }
    await code.press("Tab");
    await code.status("Ln 3, Col 9 (3 selected)");
    await code.expectFile(name, THANKED + rest);
    await code.press("Control+z");
    await code.expectFile(name, THANKS.replace("___", "m___") + rest);
    await code.sees(".view-line", /very\sm___/);
  });
}

test("Tab inside a blank with no preview opens the picker, which keeps what is typed", async () => {
  await code.create("badge.txt", "Show [Badge Number] at the desk.\n");
  await code.selectFirstBlank(/1 blank /);
  await code.press("Control+g");
  await code.page.locator(".quick-input-box input").fill(":1:9");
  await code.pick("9");
  await code.status(/Col 9$/);
  await code.press("Tab");
  await code.sees(".quick-input-title", "Replace [Badge Number]");
  await code.page.keyboard.type("$(zap) B-7741");
  await code.sees(".quick-input-list .monaco-list-row.focused", /Use “\$.?\(zap\) B-7741”/);
  await code.press("Enter");
  await code.expectFile("badge.txt", "Show $(zap) B-7741 at the desk.\n");
});

test("the picker lists a known value once and without guesses, and can fill one copy", async () => {
  await code.create("once.md", "We hire [Company] today.\n\nWe pay [Company] monthly.\n");
  await code.selectFirstBlank(/2 blanks/);
  await code.press("Alt+Enter");
  await code.sees(".quick-input-title", "Replace [Company] in all 2 places");
  await code.sees(".quick-input-list .monaco-list-row", "Skip this blank");
  const rows = await code.page.locator(".quick-input-list .label-name").allInnerTexts();
  assert.deepEqual(
    rows.map((row) => row.trim()),
    ["Acme Ltd", "Type a value…", "Only in this place…", "Skip this blank"],
  );
  await code.pick("Only in this place");
  await code.sees(".quick-input-title", /\[Company\]$/);
  await code.pick("Acme Ltd");
  await code.expectFile("once.md", "We hire Acme Ltd today.\n\nWe pay [Company] monthly.\n");
});

test("every preview of a line is shown in full", async () => {
  await code.create("long.md", "[Venue] [Speaker] [Topic] [Company]\n");
  await code.sees(".view-lines", /Old\sCorn\sExchange.*Priyanka\sRaghunathan.*Safe\sLadders.*Acme\sLtd/);
});

test("Alt+Enter rewords selected bold words, and stays there", async () => {
  await code.create("bold.md", "This is a **good**\nidea.\n\nThank you very ___.\n");
  await code.status(/1 blank /);
  await code.press("End", ...Array<string>(8).fill("Shift+ArrowLeft"));
  await code.status("8 selected");
  await code.press("Alt+Enter");
  await code.sees(".quick-input-title", "Replace good");
  const words = await (await code.sees(".quick-input-list .label-name", /\w/)).innerText();
  await code.press("Enter");
  await code.expectFile("bold.md", `This is a **${words}**\nidea.\n\nThank you very ___.\n`);
  await code.status(/Ln 1, Col \d+$/);
});

test("the room after a label and an empty cell are marked, reached and filled", async () => {
  const form = "Company:\nPhone:\nColour: red\n\n| Field | Value |\n|---|---|\n| Locker |  |\n| Desk |  |\n";
  await code.create("form.md", form);
  await code.status(/4 blanks/);
  await code.sees(".view-line", /Company:\s*Acme/);
  await code.page.locator('.view-line [class*="TextEditorDecorationType"]').nth(3).waitFor({ state: "attached" });
  for (const [key, place] of [
    ["n", "Ln 1, Col 9"],
    ["n", "Ln 2, Col 7"],
    ["p", "Ln 1, Col 9"],
  ]) {
    await code.press(`Alt+${key}`);
    await code.status(place);
  }
  await code.photograph("form");
  await code.press("Tab");
  await code.status("Ln 2, Col 7");
  await code.press("Tab");
  await code.sees(".quick-input-title", "Replace the blank");
  await code.page.keyboard.type("555 0142");
  await code.pick("Use “555 0142”");
  await code.status("Ln 7");
  await code.command("Lacuna: Pick a Fill");
  await code.sees(".quick-input-title", "Replace the blank");
  await code.page.keyboard.type("12");
  await code.pick("Use “12”");
  await code.sees(".view-lines", /Company:\sAcme\sLtdPhone:\s555\s0142/);
  await code.sees(".view-line", /^\|\sLocker\s\|\s12\s\|$/);
});

test("with several cursors, Tab and filling the selection serve each", async () => {
  const text = "[Topic] by [Company]\n[Venue]\n\n[Speaker]\n";
  await code.create("cursors.md", text);
  await code.sees(".view-lines", /Safe\sLadders.*Corn\sExchange/);
  await code.press("ArrowRight");
  await code.command("Add Cursor Below");
  await code.status("2 selections");
  await code.press("Tab");
  await code.expectFile("cursors.md", "Safe Ladders by [Company]\nThe Old Corn Exchange\n\n[Speaker]\n");
  await code.press("Control+z");
  await code.expectFile("cursors.md", text);
  await code.press("Control+Home", "ArrowDown");
  await code.command("Add Cursor Below");
  await code.command("Add Cursor Below");
  await code.status("3 selections");
  await code.command("Lacuna: Fill the Selection or Paragraph");
  await code.expectFile("cursors.md", "Safe Ladders by Acme Ltd\nThe Old Corn Exchange\n\nDr Priyanka Raghunathan\n");
});

test("Typst is filled with no Typst extension, and its comments are not", async () => {
  await code.create("letter.typ", "// [Topic]\n= Offer\nWe hire [Company] today.\n");
  await code.status(/^\s*Typst\s*$/);
  await code.selectFirstBlank(/1 blank /);
  await code.press("Tab");
  await code.expectFile("letter.typ", "// [Topic]\n= Offer\nWe hire Acme Ltd today.\n");
});

test("an untitled document takes Tab and the picker", async () => {
  await code.command("File: New Untitled Text File");
  await code.page.locator('.monaco-editor.focused[data-uri^="untitled:"]').waitFor();
  await code.page.keyboard.insertText("We hire [Company] for [Badge Number].");
  await code.selectFirstBlank(/2 blanks/);
  await code.press("Tab", "Tab");
  await code.sees(".quick-input-title", "Replace [Badge Number]");
  await code.page.keyboard.type("B-7741");
  await code.pick("Use “B-7741”");
  await code.sees(".view-line", /^We\shire\sAcme\sLtd\sfor\sB-7741\.$/);
  await code.command("View: Revert and Close Editor");
  await code.focused("letter.typ");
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
