// Makes out/extension.js, and beside it the licence notices of the packages that it takes in.
import { readdirSync, readFileSync, writeFileSync } from "node:fs";
import { build } from "esbuild";

const { metafile } = await build({
  entryPoints: ["src/extension.ts"],
  outfile: "out/extension.js",
  bundle: true,
  platform: "node",
  target: "node18",
  external: ["vscode"],
  metafile: true,
});
const folders = Object.keys(metafile.inputs).flatMap(
  (file) => file.match(/.*node_modules\/(?:@[^/]+\/)?[^/]+/) ?? [],
);
const notices = [...new Set(folders)].map((folder) => {
  const licence = readdirSync(folder).find((name) => /^licen[cs]e/i.test(name));
  return `${folder.split("node_modules/").pop()}\n\n${readFileSync(`${folder}/${licence}`)}`;
});
writeFileSync("out/THIRD-PARTY-NOTICES.txt", notices.join(`\n${"=".repeat(80)}\n`));
