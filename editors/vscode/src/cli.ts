/** Runs `lacuna fill` under the editor's settings, for the files that the server cannot edit. */

import { execFile } from "node:child_process";
import { existsSync } from "node:fs";
import { homedir } from "node:os";
import { isAbsolute, relative } from "node:path";
import * as vscode from "vscode";
import { chosenNotes } from "./notes";
import { locate, serverSettings, trustedFolder } from "./settings";

interface Finished {
  failure?: string;
  stdout: string;
}

/** Without a shell, so that a name is only ever a name. */
function run(program: string, args: string[], signal?: AbortSignal): Promise<Finished> {
  const options = { cwd: trustedFolder() ?? homedir(), maxBuffer: Infinity, signal };
  return new Promise((resolve) => {
    execFile(program, args, options, (error, stdout, stderr) => {
      resolve({ stdout, failure: error ? (/^error: (.*)/ms.exec(stderr)?.[1].trim() ?? error.message) : undefined });
    });
  });
}

/** The report names a file as it was given. */
function short(path: string): string {
  const inside = relative(trustedFolder() ?? homedir(), path);
  return inside === "" || inside.startsWith("..") || isAbsolute(inside) ? path : inside;
}

function flags(...names: string[]): string[] {
  const chosen = serverSettings();
  return names.flatMap((name) => {
    const value = chosen[name];
    if (typeof value === "number") {
      return [`--${name}=${String(value)}`];
    } else if (typeof value !== "string" || value === "") {
      return [];
    }
    const isPath = name === "runtime" || (name === "model" && existsSync(locate(value)));
    return [`--${name}=${isPath ? locate(value) : value}`];
  });
}

const MODEL = ["model", "device", "threads", "runtime"];

/** What keeps a fill from running without a download, if anything. This downloads nothing. */
export async function missing(program: string): Promise<string | undefined> {
  const { stdout, failure } = await run(program, ["doctor", "--json", ...flags(...MODEL)]);
  if (stdout === "") {
    throw new Error(failure);
  }
  const checks = JSON.parse(stdout) as Partial<Record<string, { ok: boolean; message: string }>>;
  return [checks.runtime, checks.model].find((check) => check?.ok === false)?.message;
}

export interface Job {
  file: string;
  output: string;
  report: string;
  tracked: boolean;
}

/** Gives how many blanks there were and how many stay, or nothing if the user cancelled. */
export async function fill(
  program: string,
  { file, output, report, tracked }: Job,
  token: vscode.CancellationToken,
): Promise<{ blanks: number; left: number } | undefined> {
  const abort = new AbortController();
  token.onCancellationRequested(() => {
    abort.abort();
  });
  const args = [
    ...chosenNotes().map((path) => `--notes=${short(path)}`),
    ...[`--output=${output}`, `--report=${report}`, "--json"],
    ...(tracked ? ["--track-changes"] : []),
    ...flags(...MODEL, "threshold", "effort"),
  ];
  const { stdout, failure } = await run(program, ["fill", ...args, "--", short(file)], abort.signal);
  if (token.isCancellationRequested) {
    return undefined;
  } else if (failure !== undefined) {
    throw new Error(failure);
  }
  const { blanks } = JSON.parse(stdout) as { blanks: { left: string | null }[] };
  return { blanks: blanks.length, left: blanks.filter(({ left }) => left !== null).length };
}
