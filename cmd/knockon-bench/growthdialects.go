package main

import "strings"

// A dialect is the snippets from which projects are written in one language. In each, {pkg}, {file} and {name} are those
// of what is declared, imported or called. An empty snippet is one that the language does not have or need.
type dialect struct {
	name      string
	manifests map[string]string

	path, source   string // A file, with its {imports} and {code}.
	holder         string // The class around a file's {functions}, where they need one.
	testPath, test string // A test file, with its {imports} and one {call}.

	function     string // It returns {result}.
	privateMark  string // What lets many files have a function of one name.
	call         string
	importedCall string // A call from another package, if it differs.
	packageScope bool   // The files of a package see each other without imports.

	importFunction, importAll              string
	barrelPath, reexport, importFromBarrel string

	class, subclass string // They hold {methods}. A subclass extends Base.
	importClass     string // An import from the same package.
	method          string // {method} of the class {name}, which returns {result}.
	overrideMark    string
	callOwn         string // A call of {method} from another method.
	typedUser       string // A function that calls {method} on a Base.
	baseInterface   string // What typedUser takes in place of a Base, where only an interface has overrides.
	untypedUser     string // A function that calls {method} on a value whose type knockon cannot know.

	rootModule, packageModule, moduleLine string // The files that must list the modules, and an entry of them.
}

var dialects = []dialect{
	{
		name: "python",
		path: "{pkg}/{file}.py", source: "{imports}{code}",
		testPath: "test_{file}.py", test: "{imports}def test_{name}():\n    {call}\n",
		function: "def {name}():\n    return {result}\n", call: "{name}()",
		importFunction: "from {pkg}.{file} import {name}\n", importAll: "from {pkg}.{file} import *\n",
		barrelPath: "core/__init__.py", reexport: "from .{file} import *\n", importFromBarrel: "from core import {name}\n",
		class: "class {name}:\n{methods}", subclass: "class {name}(Base):\n{methods}", importClass: "from {pkg}.{file} import {name}\n",
		method: "    def {method}(self):\n        return {result}\n", callOwn: "self.{method}()",
		typedUser:   "def {name}(o: Base = None):\n    return o.{method}()\n",
		untypedUser: "def {name}(o=None):\n    return o.{method}()\n",
	},
	typeScript,
	component("vue", `<script lang="ts">`),
	component("svelte", `<script module lang="ts">`),
	{
		name: "javascript", manifests: map[string]string{"package.json": `{"private": true, "devDependencies": {"jest": "29"}}`},
		path: "{pkg}/{file}.js", source: "{imports}{code}",
		testPath: "checks/{file}.test.js", test: "{imports}test('{name}', () => { {call} })\n",
		function: "function {name}() { return {result} }\nexports.{name} = {name}\n", call: "{name}()",
		importFunction: "const { {name} } = require('../{pkg}/{file}')\n",
		class:          "class {name} {\n{methods}}\nmodule.exports = {name}\n",
		subclass:       "class {name} extends Base {\n{methods}}\nmodule.exports = {name}\n",
		importClass:    "const {name} = require('./{file}')\n",
		method:         "  {method}() { return {result} }\n", callOwn: "this.{method}()",
		typedUser:   "exports.{name} = function () { return new Base().{method}() }\n",
		untypedUser: "exports.{name} = function (o) { return o.{method}() }\n",
	},
	{
		name: "go", manifests: map[string]string{"go.mod": "module app\n"},
		path: "{pkg}/{file}.go", source: "package {pkg}\n{imports}{code}",
		testPath: "checks/{file}_test.go", test: "package checks\nimport \"testing\"\n{imports}func Test{name}(t *testing.T) { {call} }\n",
		function: "func {name}() int { return {result} }\n", call: "{name}()", importedCall: "{pkg}.{name}()", packageScope: true,
		importFunction: "import \"app/{pkg}\"\n", importAll: "import . \"app/{pkg}\"\n",
		class: "type {name} struct{}\n{methods}", subclass: "type {name} struct{ Base }\n{methods}",
		method: "func (x {name}) {method}() int { return {result} }\n", callOwn: "x.{method}()",
		typedUser:     "func {name}(o ...Shape) int { return o[0].{method}() }\n",
		baseInterface: "type Shape interface{ {method}() int }\n",
		untypedUser:   "import \"example.com/lib\"\ntype {name}Key struct{}\nfunc {name}() int { return lib.Get({name}Key{}).{method}() }\n",
	},
	{
		name: "java", manifests: map[string]string{"pom.xml": "<project><artifactId>app</artifactId></project>\n"},
		path: "src/main/java/{pkg}/{file}.java", source: "package {pkg};\n{imports}{code}", holder: "public class {file} {\n{functions}}\n",
		testPath: "src/test/java/checks/{file}Test.java", test: "package checks;\n{imports}class {file}Test { @Test void runs() { {call}; } }\n",
		function: "  public static int {name}() { return {result}; }\n", call: "{file}.{name}()", packageScope: true,
		importFunction: "import {pkg}.{file};\n", importAll: "import static {pkg}.{file}.*;\n",
		class: "public class {name} {\n{methods}}\n", subclass: "public class {name} extends Base {\n{methods}}\n",
		method: "  public int {method}() { return {result}; }\n", overrideMark: "  @Override", callOwn: "{method}()",
		typedUser:   "  public static int {name}(Base... o) { return o[0].{method}(); }\n",
		untypedUser: "  public static int {name}() { return Generated.apply(o -> o.{method}()); }\n",
	},
	{
		name: "kotlin", manifests: map[string]string{"build.gradle.kts": ""},
		path: "src/main/kotlin/{pkg}/{file}.kt", source: "package {pkg}\n{imports}{code}",
		testPath: "src/test/kotlin/checks/{file}Test.kt", test: "package checks\n{imports}class {file}Test {\n  @Test fun runs() { {call} }\n}\n",
		function: "fun {name}(): Int { return {result} }\n", call: "{name}()", packageScope: true,
		importFunction: "import {pkg}.{name}\n", importAll: "import {pkg}.*\n",
		class: "open class {name} {\n{methods}}\n", subclass: "open class {name} : Base() {\n{methods}}\n",
		method: "  open fun {method}(): Int { return {result} }\n", overrideMark: "  override", callOwn: "{method}()",
		typedUser:   "fun {name}(o: Base = Base()): Int { return o.{method}() }\n",
		untypedUser: "fun {name}(): Int { return generated { o -> o.{method}() } }\n",
	},
	{
		name: "scala", manifests: map[string]string{"build.sbt": ""},
		path: "src/main/scala/{pkg}/{file}.scala", source: "package {pkg}\n{imports}{code}", holder: "object {file} {\n{functions}}\n",
		testPath: "src/test/scala/checks/{file}Suite.scala",
		test:     "package checks\n{imports}class {file}Suite extends AnyFunSuite {\n  test(\"runs\") { {call} }\n}\n",
		function: "  def {name}(): Int = {result}\n", call: "{file}.{name}()", packageScope: true,
		importFunction: "import {pkg}.{file}\n", importAll: "import {pkg}.{file}._\n",
		class: "class {name} {\n{methods}}\n", subclass: "class {name} extends Base {\n{methods}}\n",
		method: "  def {method}(): Int = {result}\n", overrideMark: "  override", callOwn: "{method}()",
		typedUser:   "  def {name}(o: Base = null): Int = o.{method}()\n",
		untypedUser: "  def {name}(): Int = Generated.run(o => o.{method}())\n",
	},
	{
		name: "csharp", manifests: map[string]string{"App.csproj": "<Project/>\n"},
		path: "{pkg}/{file}.cs", source: "{imports}namespace {pkg};\n{code}", holder: "public static class {file} {\n{functions}}\n",
		testPath: "checks/{file}Tests.cs", test: "{imports}public class {file}Tests { [Fact] public void Runs() { {call}; } }\n",
		function: "  public static int {name}() { return {result}; }\n", call: "{file}.{name}()", packageScope: true,
		importFunction: "using {pkg};\n", importAll: "using static {pkg}.{file};\n",
		class: "public class {name} {\n{methods}}\n", subclass: "public class {name} : Base {\n{methods}}\n",
		method: "  public virtual int {method}() { return {result}; }\n", overrideMark: "  override", callOwn: "{method}()",
		typedUser:   "  public static int {name}(Base o = null) { return o.{method}(); }\n",
		untypedUser: "  public static int {name}(dynamic o = null) { return o.{method}(); }\n",
	},
	{
		name: "swift", manifests: map[string]string{"Package.swift": "import PackageDescription\n"},
		path: "Sources/{pkg}/{file}.swift", source: "{imports}{code}",
		testPath: "Tests/checks/{file}Tests.swift", test: "{imports}class {file}Tests: XCTestCase {\n  func testRuns() { {call} }\n}\n",
		function: "func {name}() -> Int { return {result} }\n", call: "{name}()", packageScope: true,
		importFunction: "import {pkg}\n", importAll: "import {pkg}\n",
		class: "class {name} {\n{methods}}\n", subclass: "class {name}: Base {\n{methods}}\n",
		method: "  func {method}() -> Int { return {result} }\n", overrideMark: "  override", callOwn: "{method}()",
		typedUser:   "func {name}(o: Base = Base()) -> Int { return o.{method}() }\n",
		untypedUser: "func {name}() -> Int { return generated { o in o.{method}() } }\n",
	},
	{
		name: "rust", manifests: map[string]string{"Cargo.toml": "[package]\nname = \"app\"\n"},
		path: "src/{pkg}/{file}.rs", source: "{imports}{code}",
		testPath: "tests/{file}.rs", test: "use app::*;\n{imports}#[test]\nfn runs() { {call}; }\n",
		function: "pub fn {name}() -> i32 { {result} }\n", call: "{name}()",
		importFunction: "use crate::{pkg}::{file}::{name};\n", importAll: "use crate::{pkg}::{file}::*;\n",
		barrelPath: "src/core/mod.rs", reexport: "pub use self::{file}::*;\n", importFromBarrel: "use super::{name};\n",
		class: "pub trait {name} {\n{methods}}\n", subclass: "pub struct {name};\nimpl Base for {name} {\n{methods}}\n",
		importClass: "use super::{file}::{name};\n",
		method:      "  fn {method}(&self) -> i32 { {result} }\n", callOwn: "self.{method}()",
		typedUser:   "pub fn {name}() -> i32 { let o: &dyn Base = generated(); o.{method}() }\n",
		untypedUser: "pub fn {name}() -> i32 { generated!().{method}() }\n",
		rootModule:  "src/lib.rs", packageModule: "src/{pkg}/mod.rs", moduleLine: "pub mod {name};\n",
	},
	{
		name: "ruby",
		path: "lib/{pkg}/{file}.rb", source: "{imports}{code}", holder: "module {file}\n{functions}end\n",
		testPath: "test/{file}_test.rb", test: "{imports}class {file}Test < Minitest::Test\n  def test_runs\n    {call}\n  end\nend\n",
		function: "  def self.{name}\n    {result}\n  end\n", call: "{file}.{name}()",
		importFunction: "require '{pkg}/{file}'\n",
		barrelPath:     "lib/core.rb", reexport: "require_relative '{pkg}/{file}'\n", importFromBarrel: "require 'core'\n",
		class: "class {name}\n{methods}end\n", subclass: "class {name} < Base\n{methods}end\n", importClass: "require_relative '{file}'\n",
		method: "  def {method}\n    {result}\n  end\n", callOwn: "{method}()",
		typedUser:   "  def self.{name}\n    Base.new.{method}()\n  end\n",
		untypedUser: "  def self.{name}(o = nil)\n    o.{method}()\n  end\n",
	},
	{
		name: "php", manifests: map[string]string{"composer.json": `{"autoload": {"classmap": ["src"]}}`},
		path: "src/{pkg}/{file}.php", source: "<?php\nnamespace {pkg};\n{imports}{code}",
		testPath: "tests/{file}Test.php", test: "<?php\n{imports}class {file}Test extends TestCase { function testRuns() { {call}; } }\n",
		function: "function {name}() { return {result}; }\n", call: "{name}()", packageScope: true,
		importFunction: "use function {pkg}\\{name};\n",
		class:          "class {name} {\n{methods}}\n", subclass: "class {name} extends Base {\n{methods}}\n",
		method: "  function {method}() { return {result}; }\n", callOwn: "$this->{method}()",
		typedUser:   "function {name}(?Base $o = null) { return $o->{method}(); }\n",
		untypedUser: "function {name}($o = null) { return $o->{method}(); }\n",
	},
	{
		name: "c",
		path: "{pkg}/{file}.h", source: "#pragma once\n{imports}{code}",
		testPath: "test/test_{file}.c", test: "{imports}void test_{name}(void) { {call}; }\n",
		function: "inline int {name}(void) { return {result}; }\n", privateMark: "static ", call: "{name}()",
		importFunction: "#include \"{pkg}/{file}.h\"\n", importAll: "#include \"{pkg}/{file}.h\"\n",
		barrelPath: "core/all.h", reexport: "#include \"{file}.h\"\n", importFromBarrel: "#include \"core/all.h\"\n",
	},
	{
		name: "cpp",
		path: "{pkg}/{file}.hpp", source: "#pragma once\n{imports}namespace {pkg} {\n{code}}\n",
		testPath: "test/{file}_test.cpp", test: "{imports}TEST({name}, Runs) { {call}; }\n",
		function: "inline int {name}() { return {result}; }\n", call: "{pkg}::{name}()",
		importFunction: "#include \"{pkg}/{file}.hpp\"\n", importAll: "#include \"{pkg}/{file}.hpp\"\nusing namespace {pkg};\n",
		barrelPath: "core/all.hpp", reexport: "#include \"{file}.hpp\"\n", importFromBarrel: "#include \"core/all.hpp\"\n",
		class: "struct {name} {\n{methods}};\n", subclass: "struct {name} : Base {\n{methods}};\n", importClass: "#include \"{file}.hpp\"\n",
		method: "  virtual int {method}() { return {result}; }\n", callOwn: "{method}()",
		typedUser:   "inline int {name}(Base *o = nullptr) { return o->{method}(); }\n",
		untypedUser: "template <class T> int {name}(T *o = nullptr) { return o->{method}(); }\n",
	},
}

var typeScript = dialect{
	name: "typescript", manifests: map[string]string{"package.json": `{"private": true, "devDependencies": {"vitest": "3"}}`},
	path: "{pkg}/{file}.ts", source: "{imports}{code}",
	testPath: "checks/{file}.test.ts", test: "{imports}test('{name}', () => { {call} })\n",
	function: "export function {name}(): number { return {result} }\n", call: "{name}()",
	importFunction: "import { {name} } from '../{pkg}/{file}'\n",
	barrelPath:     "core/index.ts", reexport: "export * from './{file}'\n", importFromBarrel: "import { {name} } from './index'\n",
	class: "export class {name} {\n{methods}}\n", subclass: "export class {name} extends Base {\n{methods}}\n",
	importClass: "import { {name} } from './{file}'\n",
	method:      "  {method}(): number { return {result} }\n", callOwn: "this.{method}()",
	typedUser:   "export function {name}(o?: Base) { return o.{method}() }\n",
	untypedUser: "export function {name}(o?: any) { return o.{method}() }\n",
}

// component is TypeScript in the script of a component, such as a Vue file. Its tests and barrels are plain TypeScript.
func component(extension, scriptTag string) dialect {
	d := typeScript
	d.name, d.path, d.source = extension, "{pkg}/{file}."+extension, scriptTag+"\n{imports}{code}</script>\n"
	for _, snippet := range []*string{&d.importFunction, &d.importClass, &d.reexport} {
		*snippet = strings.Replace(*snippet, "{file}'", "{file}."+extension+"'", 1)
	}
	return d
}
