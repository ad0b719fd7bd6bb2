package main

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
	numberedFiles("src/d{i}.rs", rustOverload, "run0")(p, n)
}

// announcedOverloads has n C++ types, each with a header that announces an overload for it.
func announcedOverloads(p *project, n int) {
	p.addEach(n, "d{i}.hpp", "struct D{i} {};\nvoid show(const D{i}& d);\nint run{i}();\n")
	numberedFiles("d{i}.cpp", "#include \"d{i}.hpp\"\n#include \"d{half}.hpp\"\nvoid show(const D{i}& d) {}\n"+
		"int run{i}() { D{half} d; show(d); run{half}(); return 1; }\n", "run0")(p, n)
}

// rubyPart opens a class that all files share, to include a module of its own.
const rubyPart = "module M{i}\n  def run{i}\n    1\n  end\nend\nclass Shop\n  include M{i}\n  def go{i}\n    go{half}\n  end\nend\n"
