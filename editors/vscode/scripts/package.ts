/** Writes lacuna.vsix for this machine, with the server and ONNX Runtime inside. */

import { execFileSync } from "node:child_process";
import { copyFileSync, existsSync, mkdirSync, readdirSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { basename, dirname, join, resolve } from "node:path";
import { createVSIX } from "@vscode/vsce";

const repository = resolve(__dirname, "../../..");
const executable = process.platform === "win32" ? "lacuna.exe" : "lacuna";
const given = process.argv.at(2);
const server = given ? resolve(process.env.INIT_CWD ?? "", given) : join(repository, "target/release", executable);

function runtimeLibrary(): string {
  execFileSync(server, ["model", "pull"], { stdio: "inherit" });
  const doctor = JSON.parse(execFileSync(server, ["doctor", "--json"], { encoding: "utf8" })) as {
    runtime: { path: string };
  };
  return doctor.runtime.path;
}

function licences(folder: string): string[] {
  const names = readdirSync(folder).filter((name) => /^(LICENSE|ThirdPartyNotices)/.test(name));
  return names.map((name) => join(folder, name));
}

async function main(): Promise<void> {
  if (!existsSync(server)) {
    throw new Error(`${server} is missing; run \`cargo build --release\`, or give the server's path`);
  }
  const library = runtimeLibrary();
  rmSync("server", { recursive: true, force: true });
  mkdirSync("server");
  copyFileSync(server, join("server", executable));
  for (const file of [library, ...licences(dirname(library))]) {
    copyFileSync(file, join("server", basename(file)));
  }
  const texts = licences(repository).map((file) => readFileSync(file, "utf8"));
  writeFileSync("LICENSE.txt", ["Lacuna is licensed under MIT or Apache-2.0, as you choose.\n", ...texts].join("\n"));
  await createVSIX({
    packagePath: "lacuna.vsix",
    target: `${process.platform}-${process.arch}`,
    dependencies: false,
    allowMissingRepository: true,
  });
}

main().catch((error: unknown) => {
  console.error(`error: ${error instanceof Error ? error.message : String(error)}`);
  process.exitCode = 1;
});
