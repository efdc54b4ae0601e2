// Keeps one `scriptlint --server` running, and starts it again when what it depends on changes.

import * as vscode from "vscode";
import { LanguageClient } from "vscode-languageclient/node";
import { findProgram } from "./program";

/** What we use of the API of Microsoft's Python extension. */
interface PythonEnvironments {
  getActiveEnvironmentPath(): { path: string };
  resolveEnvironment(active: {
    path: string;
  }): Promise<{ executable: { sysPrefix: string } } | undefined>;
  onDidChangeActiveEnvironmentPath: vscode.Event<unknown>;
}

let client: LanguageClient | undefined;
/** Restarts take turns, so that two servers never run. */
let lastRestart = Promise.resolve();

async function pythonEnvironments(): Promise<PythonEnvironments | undefined> {
  try {
    return (await vscode.extensions.getExtension("ms-python.python")?.activate())?.environments;
  } catch {
    return undefined; // We do without it, as when it is not installed.
  }
}

async function selectedEnvironment(): Promise<string | undefined> {
  const python = vscode.workspace.isTrusted ? await pythonEnvironments() : undefined;
  const environment = await python?.resolveEnvironment(python.getActiveEnvironmentPath());
  return environment?.executable.sysPrefix;
}

async function sayWhatToDo(configured: string): Promise<void> {
  const untrusted = vscode.workspace.isTrusted ? "" : " This folder is not searched until you trust it.";
  const message = configured
    ? `scriptlint.path is set to ${configured}, and there is no such program.`
    : "scriptlint was not found in this project's environment or on the PATH. Install it there " +
      "with `pip install` and the path of its wheel or its clone, or set scriptlint.path.";
  const choice = await vscode.window.showWarningMessage(
    message + untrusted,
    "Try Again",
    "Open Settings",
  );
  if (choice === "Try Again") {
    await vscode.commands.executeCommand("scriptlint.restart");
  } else if (choice === "Open Settings") {
    await vscode.commands.executeCommand("workbench.action.openSettings", "scriptlint.path");
  }
}

async function start(output: vscode.OutputChannel): Promise<void> {
  const settings = vscode.workspace.getConfiguration("scriptlint");
  const configured = settings.get("path", "");
  const selected = await selectedEnvironment();
  const folders = vscode.workspace.isTrusted ? (vscode.workspace.workspaceFolders ?? []) : [];
  const command = findProgram({ configured, selected, folders: folders.map((f) => f.uri.fsPath) });
  if (!command) {
    void sayWhatToDo(configured);
    return;
  }

  const args = ["--server"];
  for (const [key, option] of [
    ["torchVersion", "--torch-version"],
    ["target", "--target"],
  ]) {
    if (settings.get(key)) args.push(`${option}=${settings.get(key)}`);
  }
  // As if it were activated: unlike --python, this leaves the project's own setting in force.
  const env = selected ? { ...process.env, VIRTUAL_ENV: selected } : process.env;
  output.appendLine(`Starting ${command} ${args.join(" ")}`);
  client = new LanguageClient(
    "scriptlint",
    { command, args, options: { env } },
    {
      documentSelector: ["file", "vscode-notebook-cell"].map((scheme) => ({
        scheme,
        language: "python",
      })),
      outputChannel: output,
    },
  );
  await client.start();
}

export async function deactivate(): Promise<void> {
  const old = client;
  client = undefined;
  // One that is deep in a check does not answer in time, and its process is then ended.
  await old?.dispose().catch(() => undefined);
}

export async function activate(context: vscode.ExtensionContext): Promise<void> {
  const output = vscode.window.createOutputChannel("scriptlint");
  const restart = () =>
    (lastRestart = lastRestart
      .then(deactivate)
      .then(() => start(output))
      .catch((error) => output.appendLine(`The server did not start: ${error}`)));
  context.subscriptions.push(
    output,
    vscode.commands.registerCommand("scriptlint.restart", restart),
    vscode.workspace.onDidGrantWorkspaceTrust(restart),
    vscode.workspace.onDidChangeConfiguration((change) => {
      if (change.affectsConfiguration("scriptlint")) void restart();
    }),
  );
  await restart();
  const python = await pythonEnvironments();
  if (python) context.subscriptions.push(python.onDidChangeActiveEnvironmentPath(restart));
}
