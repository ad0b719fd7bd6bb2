package main

import "strings"

// This file has the shapes in which many files add to one type or namespace. Each is written for one language.

// Each of these is a type with an overload for it, and a function that calls that of another type.
const (
	rustOverload = "use crate::Error;\npub struct D{i};\nimpl From<D{i}> for Error { fn from(_: D{i}) -> Self { Error } }\n" +
		"pub fn run{i}(d: crate::d{half}::D{half}) -> u8 { Error::from(d); 1 }\n"
	swiftOverload = "struct D{i} {}\nextension Array where Element == D{i} { func total() {} }\n" +
		"func run{i}(all: [D{half}]) -> Int { all.total(); run{half}(all: []); return 1 }\n"
	kotlinOverload = "package app\nclass D{i}\nfun show(d: D{i}) {}\nfun run{i}(): Int { show(D{half}()); run{half}(); return 1 }\n"
)

// convertedErrors has n modules that each add a `from` to the crate's Error, and call one.
func convertedErrors(p *project, n int) {
	p.add("Cargo.toml", "[package]\nname = \"app\"\n")
	p.add("src/lib.rs", "pub struct Error;\n"+repeated(n, "mod d{i};\n")+"fn main() { d0::run0(d0::D0); }\n")
	manyOverloads("src/d{i}.rs", rustOverload)(p, n)
}

// manyOverloads returns a shape of n files that each have an overload of one name. Its edit changes a caller.
func manyOverloads(path, text string) func(*project, int) {
	return func(p *project, n int) {
		p.addEach(n, path, text)
		p.asked = "run0"
		p.beginEdit()
		p.addEach(1, path, strings.Replace(text, " 1", " 2", 1))
	}
}

// announcedOverloads has n C++ types, each with a header that announces an overload for it.
func announcedOverloads(p *project, n int) {
	p.addEach(n, "d{i}.hpp", "struct D{i} {};\nvoid show(const D{i}& d);\nint run{i}();\n")
	manyOverloads("d{i}.cpp", "#include \"d{i}.hpp\"\n#include \"d{half}.hpp\"\nvoid show(const D{i}& d) {}\n"+
		"int run{i}() { D{half} d; show(d); run{half}(); return 1; }\n")(p, n)
}

// includedModules has n Ruby files that each open one class to include a module of their own.
func includedModules(p *project, n int) {
	const part = "module M{i}\n  def run{i}\n    1\n  end\nend\nclass Shop\n  include M{i}\n  def go{i}\n    go{half}\n  end\nend\n"
	p.addEach(n, "lib/m{i}.rb", part)
	p.asked = "go0"
	p.beginEdit()
	p.addEach(1, "lib/m{i}.rb", strings.Replace(part, "    1\n", "    2\n", 1))
}
