// Finds the scriptlint program.

import { statSync } from "node:fs";
import { homedir } from "node:os";
import * as path from "node:path";

export interface Places {
  /** The `scriptlint.path` setting, or empty. */
  configured: string;
  /** The folder of the environment that is selected in the Python extension. */
  selected: string | undefined;
  /** The workspace folders whose programs may be started. */
  folders: string[];
}

const isWindows = process.platform === "win32";

function isFile(file: string): boolean {
  try {
    return statSync(file).isFile();
  } catch {
    return false;
  }
}

function candidates({ configured, selected, folders }: Places): string[] {
  if (configured) {
    const written = configured.replace(/^~(?=[\\/])/, homedir());
    return path.isAbsolute(written) ? [written] : folders.map((each) => path.join(each, written));
  }
  const environments = [
    selected,
    ...folders.flatMap((folder) => [path.join(folder, ".venv"), path.join(folder, "venv")]),
    process.env.VIRTUAL_ENV,
    process.env.CONDA_PREFIX,
  ];
  return [
    ...environments.flatMap((each) => (each ? path.join(each, isWindows ? "Scripts" : "bin") : [])),
    ...(process.env.PATH ?? "").split(path.delimiter),
  ]
    .filter((folder) => path.isAbsolute(folder))
    .map((folder) => path.join(folder, isWindows ? "scriptlint.exe" : "scriptlint"));
}

export function findProgram(places: Places): string | undefined {
  return candidates(places).find(isFile);
}
