// Prints the call sites of a TypeScript repository, resolved by the compiler, as JSON Lines.
//
// Usage: node typescript.js DIR [--deps DIR_WITH_NODE_MODULES] [--only PATH_PREFIX]
//
// Needs git, and the typescript package (5.9) where node finds it, for example through NODE_PATH.
// Third-party types come from --deps, so that nothing is installed in the repository.
const { execFileSync } = require("node:child_process");
const fs = require("node:fs");
const path = require("node:path");
const { parseArgs } = require("node:util");
const ts = require("typescript");

const args = parseArgs({
  allowPositionals: true,
  options: { deps: { type: "string" }, only: { type: "string", default: "" } },
});
if (args.positionals.length !== 1) {
  console.error("usage: node typescript.js DIR [--deps DIR_WITH_NODE_MODULES] [--only PATH_PREFIX]");
  process.exit(2);
}
const root = fs.realpathSync(args.positionals[0]);
const deps = path.resolve(args.values.deps ?? root);

/** The repository's name for each of its files, by absolute path. */
const tracked = new Map(
  execFileSync("git", ["-C", root, "ls-files", "-z"], { maxBuffer: 1 << 28 })
    .toString()
    .split("\0")
    .filter(Boolean)
    .map((file) => [path.join(root, file), file]),
);

/** The folders of the repository's own packages, by name. */
const workspace = new Map();
for (const file of tracked.keys()) {
  if (path.basename(file) !== "package.json") continue;
  try {
    const { name } = JSON.parse(fs.readFileSync(file));
    if (name && !workspace.has(name)) workspace.set(name, path.dirname(file));
  } catch {
    // A manifest that cannot be read names no package.
  }
}

/** The project of files that no tsconfig.json includes. */
const looseProject = {
  options: {
    strict: true,
    target: ts.ScriptTarget.ESNext,
    module: ts.ModuleKind.ESNext,
    moduleResolution: ts.ModuleResolutionKind.Bundler,
    jsx: ts.JsxEmit.Preserve,
    esModuleInterop: true,
    types: ["node"],
  },
  fileNames: [],
};
const projects = new Map();

function readProject(config) {
  if (!projects.has(config)) {
    const parsed = ts.getParsedCommandLineOfConfigFile(
      config,
      {},
      { ...ts.sys, onUnRecoverableConfigFileDiagnostic() {} },
    );
    projects.set(config, parsed && { ...parsed, files: new Set(parsed.fileNames) });
  }
  return projects.get(config);
}

function projectOf(file) {
  for (let dir = path.dirname(file); dir.startsWith(root); dir = path.dirname(dir)) {
    const config = path.join(dir, "tsconfig.json");
    const project = tracked.has(config) && readProject(config);
    if (!project) continue;
    const references = (project.projectReferences ?? []).map((r) => readProject(ts.resolveProjectReferencePath(r)));
    const owner = [project, ...references].find((candidate) => candidate?.files.has(file));
    if (owner) return owner;
  }
  return looseProject;
}

function filesByProject() {
  const groups = new Map();
  for (const [file, name] of tracked) {
    if (!name.startsWith(args.values.only) || !/\.[cm]?tsx?$/.test(name) || /\.d\.[cm]?ts$/.test(name)) continue;
    if (!fs.existsSync(file) || fs.lstatSync(file).isSymbolicLink()) continue;
    append(groups, projectOf(file), file);
  }
  return groups;
}

function append(map, key, value) {
  if (!map.has(key)) map.set(key, []);
  map.get(key).push(value);
}

/** Files outside the repository, parsed once for all projects. */
const libraryFiles = new Map();

function createProgram(project, files) {
  const options = {
    ...project.options,
    noEmit: true,
    composite: false,
    incremental: false,
    typeRoots: [path.join(deps, "node_modules/@types")],
  };
  const host = ts.createCompilerHost(options, true);
  const read = host.getSourceFile;
  host.getSourceFile = (file, ...rest) => {
    if (tracked.has(file)) return read(file, ...rest);
    if (!libraryFiles.has(file)) libraryFiles.set(file, read(file, ...rest));
    return libraryFiles.get(file);
  };
  const cache = ts.createModuleResolutionCache(root, (name) => name, options);
  host.resolveModuleNameLiterals = (literals, importer, _redirect, settings, source) =>
    literals.map((literal) => {
      const mode = ts.getModeForUsageLocation(source, literal, settings);
      const from = (file) => ts.resolveModuleName(literal.text, file, settings, host, cache, undefined, mode);
      const result = from(importer);
      if (result.resolvedModule || literal.text.startsWith(".")) return result;
      // A workspace package resolves its own name.
      const packageName = literal.text.match(/^(@[^/]+\/)?[^/]*/)[0];
      return from(path.join(workspace.get(packageName) ?? deps, "index.ts"));
    });
  host.resolveTypeReferenceDirectiveReferences = (references, importer, _redirect, settings) =>
    references.map((reference) => {
      const from = (file) => ts.resolveTypeReferenceDirective(reference.fileName ?? reference, file, settings, host);
      const result = from(importer);
      return result.resolvedTypeReferenceDirective ? result : from(path.join(deps, "index.ts"));
    });
  return ts.createProgram([...files, ...project.fileNames.filter((file) => file.endsWith(".d.ts"))], options, host);
}

/** An expression without the parentheses and type assertions around it. */
function bare(node) {
  const wrappers = [
    ts.isParenthesizedExpression,
    ts.isAsExpression,
    ts.isSatisfiesExpression,
    ts.isNonNullExpression,
    ts.isTypeAssertionExpression,
  ];
  while (wrappers.some((is) => is(node))) node = node.expression;
  return node;
}

const isFunctionValue = (node) => !!node && (ts.isArrowFunction(bare(node)) || ts.isFunctionExpression(bare(node)));
const hasCall = (node) => ts.isCallLikeExpression(node) || ts.isFunctionLike(node) || !!ts.forEachChild(node, hasCall);
const inRepository = (node) => tracked.has(node.getSourceFile().fileName);
const lineOf = (node) => node.getSourceFile().getLineAndCharacterOfPosition(node.getStart()).line + 1;
const isTypeOnly = (node) =>
  ts.isInterfaceDeclaration(node) || ts.isTypeAliasDeclaration(node) || ts.isModuleDeclaration(node);
const isProperty = (node) =>
  ts.isPropertySignature(node) ||
  ts.isPropertyDeclaration(node) ||
  ts.isAccessor(node) ||
  ts.isIndexSignatureDeclaration(node);
const isClass = (node) =>
  ts.isClassLike(node) ||
  (ts.isVariableDeclaration(node) && node.initializer && ts.isClassExpression(bare(node.initializer)));
const isFunction = (node) =>
  ts.isFunctionDeclaration(node) ||
  ts.isFunctionExpression(node) ||
  ts.isMethodDeclaration(node) ||
  ts.isMethodSignature(node) ||
  (ts.isPropertyDeclaration(node) && isFunctionValue(node.initializer));
const isAssignment = (node) =>
  ts.isBinaryExpression(node) &&
  node.operatorToken.kind >= ts.SyntaxKind.FirstAssignment &&
  node.operatorToken.kind <= ts.SyntaxKind.LastAssignment;

/** The distinct lines on which declarations are named. */
function locations(declarations) {
  const places = new Map();
  for (const node of declarations) {
    const name =
      node.name ?? node.getChildren().find((child) => child.kind === ts.SyntaxKind.ConstructorKeyword) ?? node;
    const place = { file: tracked.get(node.getSourceFile().fileName), line: lineOf(name) };
    places.set(`${place.file}:${place.line}`, place);
  }
  return [...places.values()];
}

/** The name that a node calls, and whether it follows a dot; undefined if the node calls nothing by name. */
function calleeOf(node) {
  let callee;
  if (ts.isCallExpression(node) || ts.isNewExpression(node)) callee = node.expression;
  else if (ts.isTaggedTemplateExpression(node)) callee = node.tag;
  else if (ts.isJsxOpeningLikeElement(node)) callee = node.tagName;
  else return undefined;
  while (ts.isParenthesizedExpression(callee) || ts.isNonNullExpression(callee)) callee = callee.expression;
  const isMember = ts.isPropertyAccessExpression(callee);
  const id = isMember ? callee.name : callee;
  if (!ts.isMemberName(id)) return undefined;
  const isHtmlTag = ts.isJsxOpeningLikeElement(node) && !isMember && /^[a-z]|-/.test(id.text);
  return isHtmlTag ? undefined : { id, isMember };
}

/** Says what the calls of one program call. An answer is undefined where the compiler's is not conclusive. */
class Resolver {
  /** The values assigned after a declaration, by file and symbol. */
  #assigned = new Map();

  constructor(checker) {
    this.checker = checker;
  }

  resolve(call, { id, isMember }) {
    let symbol = this.checker.getSymbolAtLocation(id);
    if (symbol && symbol.flags & ts.SymbolFlags.Alias) symbol = this.checker.getAliasedSymbol(symbol);
    const declarations = (symbol?.declarations ?? []).filter((node) => !isTypeOnly(node));
    if (!declarations.length) return undefined;
    const own = declarations.filter(inRepository);
    if (!own.length) return this.#external(call, id, declarations);

    const [first] = own;
    if (!first.name || !ts.isMemberName(first.name)) return undefined;
    const name = first.name.text;
    if (isClass(first)) return { name, targets: locations([first, ...this.#constructors(call)]) };
    if (own.every(isFunction)) {
      const isAmbient = ts.isFunctionDeclaration(first) && !own.some((node) => node.body);
      // With declarations on both sides, the value decides whether it is the repository's or a library's.
      return isAmbient || own.length < declarations.length ? undefined : { name, targets: locations(own) };
    }
    return own.length === 1 ? this.#variable(id, isMember, symbol, first) : undefined;
  }

  #external(call, id, declarations) {
    if (declarations.some(isProperty)) {
      // A library's property may hold the repository's function.
      const signature = this.checker.getResolvedSignature(call)?.declaration;
      if (!signature || inRepository(signature)) return undefined;
    }
    const exported = this.checker.getSymbolAtLocation(id).declarations?.find(ts.isImportSpecifier)?.propertyName?.text;
    return { name: exported && exported !== "default" ? exported : id.text, targets: [] };
  }

  #constructors(call) {
    const chosen = this.checker.getResolvedSignature(call)?.declaration;
    if (!chosen || !ts.isConstructorDeclaration(chosen) || !inRepository(chosen)) return [];
    return chosen.parent.members.filter(ts.isConstructorDeclaration);
  }

  #variable(id, isMember, symbol, declaration) {
    const name = declaration.name.text;
    const top = ts.isBindingElement(declaration) ? ts.walkUpBindingElementsAndPatterns(declaration) : declaration;
    if (ts.isParameter(top)) return isMember ? undefined : { name, targets: [], kind: "local" };
    if (!ts.isVariableDeclaration(top)) return undefined;
    const isLocal = !!ts.findAncestor(top, ts.isFunctionLike);
    const later = this.#assignments(symbol, declaration);
    if (top === declaration && isFunctionValue(declaration.initializer) && !later.length) {
      return { name, targets: locations([declaration]), ...(isLocal && { kind: "closure" }) };
    }
    if (!isLocal || [top.initializer, declaration.initializer, ...later].some((value) => value && hasCall(value))) {
      return undefined;
    }
    // An alias of a function declared in the repository is no false edge.
    const type = this.checker.getNonNullableType(this.checker.getTypeAtLocation(id));
    const mayBeAlias = [...type.getCallSignatures(), ...type.getConstructSignatures()].some(
      ({ declaration: node }) => !node || (inRepository(node) && (node.body || ts.isMethodSignature(node))),
    );
    return mayBeAlias ? undefined : { name, targets: [], kind: "local" };
  }

  #assignments(symbol, declaration) {
    if (ts.getCombinedNodeFlags(declaration) & ts.NodeFlags.Const) return [];
    const source = declaration.getSourceFile();
    if (!this.#assigned.has(source)) {
      const values = new Map();
      const bind = (target, value) => {
        if (ts.isIdentifier(target)) {
          const bound = ts.isShorthandPropertyAssignment(target.parent)
            ? this.checker.getShorthandAssignmentValueSymbol(target.parent)
            : this.checker.getSymbolAtLocation(target);
          append(values, bound, value);
        } else if (!ts.isPropertyAccessExpression(target) && !ts.isElementAccessExpression(target)) {
          ts.forEachChild(target, (child) => bind(child, value));
        }
      };
      const visit = (node) => {
        if (isAssignment(node)) bind(node.left, node.right);
        ts.forEachChild(node, visit);
      };
      visit(source);
      this.#assigned.set(source, values);
    }
    return this.#assigned.get(source).get(symbol) ?? [];
  }
}

function main() {
  const groups = filesByProject();
  let leftOut = 0;
  for (const [project, files] of groups) {
    const program = createProgram(project, files);
    const resolver = new Resolver(program.getTypeChecker());
    for (const file of files) {
      const rows = [];
      const visit = (node) => {
        const callee = calleeOf(node);
        if (callee) {
          const answer = resolver.resolve(node, callee);
          if (answer) rows.push({ file: tracked.get(file), line: lineOf(callee.id), ...answer });
          else leftOut++;
        }
        ts.forEachChild(node, visit);
      };
      visit(program.getSourceFile(file));
      rows.sort((a, b) => a.line - b.line);
      process.stdout.write(rows.map((row) => JSON.stringify(row) + "\n").join(""));
    }
  }
  console.error(`typescript ${ts.version}: ${groups.size} projects, ${leftOut} sites left out`);
}

main();
