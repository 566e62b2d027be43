// What each entry point exports, as users' compilers see it. No file is named, so moving one changes nothing here.
import { readFileSync } from "node:fs";
import { join, relative, sep } from "node:path";
import { root } from "../run.js";
import { nodesIn, ts } from "./sources.js";
import { report, sorted, sortedBy } from "./text.js";

const isOurs = (file) => /^packages\/[^/]+\/(src\/|package\.json)/.test(relative(root, file).replaceAll(sep, "/"));

function entryPoints() {
  const { name, exports } = JSON.parse(readFileSync(join(root, "package.json"), "utf8"));
  return Object.entries(exports)
    .filter(([, file]) => file.endsWith(".js"))
    .map(([path, file]) => [
      name + path.slice(1),
      join(root, file.replace(/^\.\/dist\/([^/]+)\/(.*)\.js$/, "packages/$1/src/$2.ts")),
    ]);
}

/** A program in which each of our files is its own declaration file. Only those that `files` lead to are emitted. */
function declarationProgram(files) {
  const config = ts.readConfigFile(join(root, "tsconfig.declarations.json"), ts.sys.readFile).config;
  const parsed = ts.parseJsonConfigFileContent(config, ts.sys, root).options;
  // Otherwise the order of an inferred union depends on which of its members the compiler met first, anywhere.
  const options = { ...parsed, stableTypeOrdering: true, removeComments: true, types: [] };
  const reader = ts.createCompilerHost(options);
  reader.jsDocParsingMode = ts.JSDocParsingMode.ParseNone;
  // Reading every package's types would double the time. They are only named, and only schemas have inferred types.
  reader.fileExists = (file) => (isOurs(file) || file.includes("/node_modules/typebox/")) && ts.sys.fileExists(file);
  const source = ts.createProgram(files, options, reader);

  const host = ts.createCompilerHost(options);
  host.fileExists = (file) => isOurs(file) && ts.sys.fileExists(file);
  host.getSourceFile = (file, version) => {
    let declared;
    source.emit(source.getSourceFile(file), (_, text) => (declared = text), undefined, true);
    if (declared === undefined) throw new Error(`Cannot write the declarations of ${file}. Run \`npm run typecheck\`.`);
    return ts.createSourceFile(file, declared, version, true);
  };
  return ts.createProgram(files, { ...options, noLib: true }, host);
}

const isTopLevel = (node) =>
  ts.isVariableDeclaration(node) || (node.parent && ts.isSourceFile(node.parent) && !ts.isImportDeclaration(node));

const textOf = (node) =>
  (ts.isVariableDeclaration(node) ? `const ${node.getText()};` : node.getText())
    .replace(/^(export )?(declare )?/, "")
    .replace(/import\("(\.|@spokewise)[^"]*"\)\./g, "")
    .replace(/^ *(#private|private (readonly )?\w+);\r?\n/gm, "")
    .replaceAll("\r\n", "\n")
    .replace(/^ +/gm, (indent) => " ".repeat(indent.length / 2));

export function exportsReport() {
  const entries = sortedBy(entryPoints(), ([name]) => name);
  const program = declarationProgram(entries.map(([, file]) => file));
  const checker = program.getTypeChecker();
  const targetOf = (symbol) => (symbol?.flags & ts.SymbolFlags.Alias ? checker.getAliasedSymbol(symbol) : symbol);
  const declarationsOf = (symbol) => targetOf(symbol)?.declarations?.filter(isTopLevel) ?? [];

  const reached = new Set();
  const lines = entries.flatMap(([name, file]) => {
    const module = checker.getSymbolAtLocation(program.getSourceFile(file));
    const exported = sortedBy(checker.getExportsOfModule(module), (symbol) => symbol.name).flatMap((symbol) => {
      const nodes = declarationsOf(symbol);
      for (const node of nodes) reached.add(node);
      const prefix = symbol.declarations.some(ts.isTypeOnlyExportDeclaration) ? "export (as a type)" : "export";
      if (nodes.length === 0) return `${prefix} ${symbol.name}, from another package`;
      const renamed = targetOf(symbol).name === symbol.name ? "" : ` (as ${symbol.name})`;
      // For an interface or an alias, how it is exported makes no difference.
      const isValue = targetOf(symbol).flags & ts.SymbolFlags.Value;
      return nodes.map((node) => `${isValue ? prefix : "export"}${renamed} ${textOf(node)}`);
    });
    return [`## ${name}`, "", ...exported, ""];
  });

  const exportedCount = reached.size;
  // A Set's iterator also visits what is added on the way.
  for (const node of reached) {
    if (nodesIn(node, ({ kind }) => kind === ts.SyntaxKind.AnyKeyword).length > 0)
      throw new Error(`The public type of ${node.name.text} holds \`any\`. Give it a type annotation.`);
    for (const name of nodesIn(node, ts.isIdentifier)) {
      for (const declaration of declarationsOf(checker.getSymbolAtLocation(name))) reached.add(declaration);
    }
  }
  const others = [...reached].slice(exportedCount).map((node) => `${node.name.text}\n${textOf(node)}`);
  lines.push(
    "## Not exported, but reached from an export",
    "",
    ...sorted(others).map((text) => text.replace(/.*\n/, "")),
  );
  return report("The exports of each entry point", lines);
}
