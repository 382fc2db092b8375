/** The first download, from a host on this machine, and a server that crashes. The model is a tiny one. */

import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { createHash } from "node:crypto";
import { once } from "node:events";
import { readFileSync, renameSync, symlinkSync } from "node:fs";
import { createServer } from "node:http";
import { AddressInfo } from "node:net";
import { join } from "node:path";
import { after, before, test } from "node:test";
import { SHARED, Workbench } from "./workbench";

const MODEL = readFileSync(join(SHARED, "../fixtures/v1/archive.zip"));

const code = new Workbench();
let downloads = 0;
const host = createServer((_, response) => {
  downloads += 1;
  response.end(MODEL);
});

before(async () => {
  await once(host.listen(0, "127.0.0.1"), "listening");
  const { port } = host.address() as AddressInfo;
  const sha256 = createHash("sha256").update(MODEL).digest("hex");
  code.write("facts.yaml", "city: Leeds\n");
  execFileSync(join(SHARED, "make-docx"), [join(code.folder, "letter.docx"), "It is ___."]);
  symlinkSync(join(SHARED, "fresh-server"), join(code.folder, "../lacuna"));
  code.configure(
    {},
    {
      "lacuna.server.path": join(code.folder, "../lacuna"),
      "lacuna.model": `http://127.0.0.1:${String(port)}/tiny.zip#sha256=${sha256}`,
      "lacuna.notes": ["facts.yaml"],
    },
  );
  await code.start();
});

after(async () => {
  host.close();
  await code.stop();
});

test("nothing is downloaded until the user agrees, and then blanks are filled", async () => {
  await code.create("first.md", "They also have ___ which is really good.\n");
  await code.button("Not now");
  await code.sees(".notification-toast", "cannot be filled");
  await code.command("Lacuna: Show the Blanks");
  await code.sees(".panel .message", "lacuna model pull");
  await code.command("Lacuna: Fill a Word Document");
  await code.pick("letter.docx");
  await code.sees(".monaco-dialog-box", "download");
  await code.press("Escape");
  assert.equal(downloads, 0);

  await code.command("Notifications: Clear All Notifications");
  await (await code.status("no model")).click();
  await code.button("Download");
  await code.status("1 blank · tiny");
  await code.sees(".panel .monaco-list-row", "They also have ___");
  assert.equal(downloads, 1);
});

test("a crashed server comes back, and knows the unsaved notes", async () => {
  await code.goTo("facts.yaml");
  await code.press("End");
  await code.page.keyboard.insertText(" North");
  await code.create("crash.md", "We visit [City].\n");
  await code.sees(".view-line", /Leeds\sNorth/);
  const crashed = code.read("../pid");
  process.kill(Number(crashed), "SIGKILL");
  await code.until(() => code.read("../pid") !== crashed);
  await code.selectFirstBlank(/1 blank · tiny/);
  await code.press("Tab");
  await code.expectFile("crash.md", "We visit Leeds North.\n");
});

test("a server that cannot come back is reported, and a click starts it again", async () => {
  await code.create("again.md", "We visit [City].\n");
  await code.sees(".view-line", /Leeds/);
  const program = join(code.folder, "../lacuna");
  renameSync(program, `${program}.away`);
  process.kill(Number(code.read("../pid")), "SIGKILL");
  await code.sees(".notification-toast", /ENOENT|failed|couldn't/);
  renameSync(`${program}.away`, program);
  await (await code.status("server stopped")).click();
  await code.status(/1 blank · tiny/);
});
