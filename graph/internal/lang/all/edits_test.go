package all_test

import (
	"cmp"
	"regexp"
	"strings"
	"testing"
)

// edits are changes that no single token shows, and rewritings that are none. «a|b» is a before the edit and b after it.
// changed lists the symbols and imports that differ.
var edits = []struct{ path, text, changed string }{
	{"a.c", "void f(int x) { if (x)«;|» g(); }", "f"},
	{"a.c", "void f(int x) { for («x;|;x»;) g(); }", "f"},
	{"a.c", "#define A «1 /* one */+2|1 + 2 // three»\n", ""},
	{"a.c", "#define A \"a« |  »b\"\n", "A"},
	{"a.c", "#ifdef A\n«void f() {}\n#endif|#endif\nvoid f() {}»\n", "f"},
	{"a.c", "#ifdef A\n«#include \"a.h\"\n#endif|#endif\n#include \"a.h\"»\n", "import *"},
	{"a.c", "int f() { return 1 +\n#if A\n2\n#else\n«3|4»\n#endif\n; }", "f"},
	{"a.c", "struct A { int a; };\n«|struct B { int b; };\nint x;\nAPI(int) f() {}»", "B, B.b, f, x"},
	{"a.cpp", "using «a|b»::C;\nauto s = R\"(a b)\";", "import C"},
	{"a.cpp", "auto s = R\"(« |  »a)\";", "s"},
	{"a.cs", "class A { int F() {\n#if «X|Y»\nreturn 1;\n#endif\n} }", "A.F"},
	{"a.cs", "class A { string F() => $\"{a}« |  »{b}\"; }", "A.F"},
	{"a.cs", "class A { string F() => $\"« |  »a{b}\" + @\"c\"; }", "A.F"},
	{"a.cs", "class A { string F() => \"\"\"« |  »a\"\"\"; }", "A.F"},
	{"a.go", "package a\nconst (\nA = iota\n«|M\n»B\n)", "B, M"},
	{"a.go", "package a\nconst (\nA = «1|2» << iota\nB\nC = 9\n)", "A, B"},
	{"a.go", "package a\nconst (\nA = 1\n«|M = 2\n»B = 3\n)", "M"},
	{"a.go", "package a\nconst (\nA = 1\n«)|»\nfunc f() {}", "file"},
	{"a.go", "package a\n«const|var» A = 1", "A"},
	{"a.go", "package a\nvar x = 1\n//go:embed «a|b».txt\nvar (\ns string\n)", "s"},
	{"a.go", "//go:build «linux|darwin»\n\npackage a\nfunc f() {}", "file"},
	{"a.go", "package a\n// #define A «1|2»\nimport \"C\"\nfunc f() {}", "file"},
	{"a.go", "package a\nfunc ExampleF() {\nf()\n// Output:\n// «1|2»\n}\nfunc f() {}", "ExampleF"},
	{"a.go", "package a\nfunc f() { return« |\n»g() }", "f"},
	{"a.go", "package a\nfunc f() { g(«a, b|\na,\nb,\n»)« |\n»}", ""},
	{"a.go", "package a\n«import \"b\"\nimport c \"a\"|import (\nc \"a\"\n\n\"b\"\n)»", ""},
	{"a.go", "package a\n«import _ \"b\"|»", "import "},
	{"a.java", "class A { void f() { while (x)«;|» g(); } }", "A.f"},
	{"a.java", "class A { String f() { return \"\"\"\n a« |  »b\"\"\"; } }", "A.f"},
	{"a.js", "function f() { return« (x)|\nx» }", "f"},
	{"a.js", "function f() { a«;|»\n(b) }", "f"},
	{"a.js", "function f() { «g(x => 'a', [1,]);|g((x) => \"a\", [1])» }", ""},
	{"a.js", "function f() { return `${a}« |  »${b}` }", "f"},
	{"a.jsx", "function f() { return <a>b« |»{c}</a> }", "f"},
	{"a.jsx", "function f() { return «<a>b c</a>|(\n<a>\n  b\n  c\n</a>\n)» }", ""},
	{"a.tsx", "function f() { return <a>{b}« |»{c}</a> }", "f"},
	{"a.tsx", "function f() { return <a>«<b/>{c}|\n  <b/>\n  {c}\n»</a> }", ""},
	{"a.js", "/** @jest-environment «node|jsdom» */\nimport a from 'a'", "file"},
	{"a.js", "«import a, {b, c as d} from 'm'|import {c as d} from \"m\";\nimport {default as a, b} from 'm'»", ""},
	{"a.js", "import a from 'a' with {type: '«json|css»'}", "import a"},
	{"a.js", "const {«a, b: c|b: c, a»} = require('m')", ""},
	{"a.js", "export {a, «b|c» as d} from 'm'", "import d"},
	{"a.js", "module.exports = {a«|, b»}", "import b"},
	{"a.js", "function f() { const a = require('«a|b»') }", "f"},
	{"a.ts", "import {«|type »A, B} from 'm'", "import A"},
	{"a.ts", "import «type {A}|{type A}» from 'm'", ""},
	{"a.ts", "interface A { a: B«,|;» c: D }", ""},
	{"a.kt", "fun f() { for (i in 0..«|<»n) g() }", "f"},
	{"a.kt", "fun f() = \"$a« |  »$b\"", "f"},
	{"a.kt", "fun f() { a« |\n»-b }", "f"},
	{"a.kt", "fun f() {\na()«;|»\nb()\n}", ""},
	{"a.kt", "fun f() { a«|\n»(b) }", "f"},
	{"a.kt", "fun f() { return« |\n»g() }", "f"},
	{"a.kt", "fun f() = \"« |  »a\" + ' '", "f"},
	{"a.kt", "fun f() = \"\"\"\n«| »a\"\"\"", "f"},
	{"a.php", "<?php class A {\n/** Adds.\n * @dataProvider «a|b»\n */\nfunction f() {} }", "A.f"},
	{"a.php", "<?php class A {\n/** «Adds|Sums».\n * @param int $a «one|two»\n */\nfunction f() {} }", ""},
	{"a.php", "<?php\nenum E { const A = «1|2»; }", "E.A"},
	{"a.php", "<?php function f() { return \"$a« |  »$b\"; }", "f"},
	{"a.php", "<?php function f() { return <<<A\n«| »$a\nA;\n}", "f"},
	{"a.php", "<?php «use A\\{B, C};|use A\\C;\nuse A\\B;»", ""},
	{"a.py", "def f():\n  for x in y:\n    a()\n«|  »  b()\n", "f"},
	{"a.py", "def f():\n  return« |\n  »x\n", "f"},
	{"a.py", "def f():\n  return '«costarring|liquid»'\n", "f"},
	{"a.py", "def f():\n  return (a«,|»)\n", "f"},
	{"a.py", "def f():\n  return f'{a}« |  »{b}'\n", "f"},
	{"a.py", "def f():\n«|  'Says.'\n»  return «['a', b]|([\"a\", b,])»\n", ""},
	{"a.py", "def f():\n  '''Says.\n\n  >>> f()\n  «1|2»\n  '''\n", "f"},
	{"a.py", "def f():\n  '''«Says|Tells».\n\n  >>> f()\n  1\n  '''\n", ""},
	{"a.py", "def f():\n  return f'{a«|  »=}'\n", "f"},
	{"a.py", "class A:\n«|  def f(): pass\n»  x = 1\n", "A.f"},
	{"a.py", "«from a import b, c|from a import (c,)\nfrom a import b»\n", ""},
	{"a.py", "if TYPE_CHECKING:\n  import a\n«|  »import b\n", "import b"},
	{"a.py", "def f():\n  import «a|b» as c\n", "f"},
	{"a.rb", "# frozen_string_literal: «true|false»\ndef f; end", "file"},
	{"a.rb", "def f\n  puts« |\n»x\nend", "f"},
	{"a.rb", "def f\n  «'a'|\"a\"»\nend", ""},
	{"a.rb", "def f\n  <<~A\n  #{a}« |  »#{b}\n  A\nend", "f"},
	{"a.rb", "def f\n  g «-|- »1\nend", "f"},
	{"a.rb", "def f\n  %w[a« |»b] + [/« |»a/]\nend", "f"},
	{"a.rb", "require«('a')| \"a\"»", ""},
	{"a.rs", "fn f() -> u8 { g()«;|» }", "f"},
	{"a.rs", "/// Says.\n/// ```\n/// f(«1|2»);\n/// ```\n#[inline]\nfn f() {}", "f, f (doctest)"},
	{"a.rs", "/// «Says|Tells».\n/// ```\n/// f(1);\n/// ```\nfn f() {}", ""},
	{"a.rs", "impl<T: «Copy|Clone»> A<T> { fn f() {} }", "A.f"},
	{"a.rs", "fn f() { g(r#\"« |  »a\"#) }", "f"},
	{"a.rs", "fn f() { m!(\"« |  »a\") }", "f"},
	{"a.rs", "macro_rules! m { ($($a:expr)«,|;»*) => {} }", "m!"},
	{"a.rs", "fn f() { g(\"a\\«|\r»\n b\") }", ""},
	{"a.rs", "impl «Eq|Ord» for A {}", "file"},
	{"a.rs", "«use a::{self, b::{C, D as E}};|use a::b::D as E;\nuse a;\nuse a::b::C;»", ""},
	{"a.rs", "«|#[cfg(test)]\n»use a::B;", "import B"},
	{"a.scala", "object K { def f = s\"«old|new».$a\" }", "K.f"},
	{"a.scala", "object K { def f = s\"$a« |  »$b\" }", "K.f"},
	{"a.scala", "object K { def f = { a«|\n»(b) } }", "K.f"},
	{"a.scala", "object K { def f = { a« |\n»-b } }", "K.f"},
	{"a.scala", "object K:\n  def f =\n    if a then\n      b()\n«|  »    c()\n", "K.f"},
	{"a.scala", "«import a.{B, C => D}|import a.{C => D}\nimport a.B»", ""},
	{"a.swift", "func f() { g(\"\\(a)« |  »\\(b)\") }", "f"},
	{"a.swift", "func f() { #«expect|require»(a) }", "f"},
	{"a.swift", "func f() { a«|\n»(b) }", "f"},
	{"a.swift", "func f() { g(\"« |  »a\") }", "f"},
	{"a.swift", "func f() {\na()«;|»\nb()\n}", ""},
	{"a.vue", "<template><p class=\"a« |»b\"/></template>", "a"},
	{"a.vue", "<template><p>{{«a+b| a + b »}}</p></template>", ""},
}

func TestEditsBeyondOneToken(t *testing.T) {
	choice := regexp.MustCompile(`«([^|]*)\|([^»]*)»`)
	for _, e := range edits {
		names := differences(t, e.path, choice.ReplaceAllString(e.text, "$1")+"\n", choice.ReplaceAllString(e.text, "$2")+"\n")
		for i, name := range names {
			names[i] = cmp.Or(name, "file")
		}
		if got := strings.Join(names, ", "); got != e.changed {
			t.Errorf("%s: %q changes %q, want %q", e.path, e.text, got, e.changed)
		}
	}
}
