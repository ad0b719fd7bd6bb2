package main

import "strings"

// This file has the shapes in which one name is declared for many types. Each is written for one language.

// These are a class with an extension toDto, which calls that of another class.
const (
	kotlinExtension = "package app\nclass D{i}\nfun D{i}.toDto(): Int { return 1 + D{half}().toDto() }\n"
	csharpExtension = "namespace App;\nclass D{i} {}\nstatic class M{i} { public static int toDto(this D{i} d) => 1 + new D{half}().toDto(); }\n"
	scalaExtension  = "package app\nclass D{i}\nimplicit class M{i}(d: D{i}) { def toDto: Int = 1 + new D{half}().toDto }\n"
)

// numberedFiles returns a shape of n files from one text, in which the callers of a name are asked for. Its edit turns the
// first 1 in the first file into a 2.
func numberedFiles(path, text, asked string) func(*project, int) {
	return func(p *project, n int) {
		p.addEach(n, path, text)
		p.asked = asked
		p.beginEdit()
		p.addEach(1, path, strings.Replace(text, " 1", " 2", 1))
	}
}

// namesakeErrors has a workspace of n crates, each with an Error whose impls are in another file.
func namesakeErrors(p *project, n int) {
	const impls = "use crate::Error;\nimpl Default for Error { fn default() -> Self { Error } }\nimpl Error { pub fn code(&self) -> u8 { 1 } }\n"
	p.add("Cargo.toml", "[workspace]\nmembers = [\"crates/*\"]\n")
	p.addEach(n, "crates/p{i}/Cargo.toml", "[package]\nname = \"p{i}\"\n")
	p.addEach(n, "crates/p{i}/src/lib.rs", "mod impls;\npub struct Error;\npub fn run() -> u8 { Error::default().code() }\n")
	p.addEach(n, "crates/p{i}/src/impls.rs", impls)
	p.asked = "code"
	p.beginEdit()
	p.addEach(1, "crates/p{i}/src/impls.rs", strings.Replace(impls, "{ 1 }", "{ 2 }", 1))
}

// manyConversions has n modules, each with an error that `?` converts to the crate's.
func manyConversions(p *project, n int) {
	const module = "use crate::Error;\npub struct E{i};\nimpl From<E{i}> for Error { fn from(_: E{i}) -> Self { Error } }\n" +
		"fn load() -> Result<u8, E{i}> { Ok(1) }\npub fn run() -> Result<u8, Error> { Ok(load()?) }\n"
	p.add("Cargo.toml", "[package]\nname = \"app\"\n")
	p.add("src/lib.rs", "pub struct Error;\n"+repeated(n, "mod m{i};\n"))
	p.addEach(n, "src/m{i}.rs", module)
	p.asked = "load"
	p.beginEdit()
	p.addEach(1, "src/m{i}.rs", strings.Replace(module, "Ok(1)", "Ok(2)", 1))
}

// namesakeImpls has a workspace of n crates, each with a struct of the same name that implements Default.
func namesakeImpls(p *project, n int) {
	const library = "pub struct S;\nimpl S { pub fn new() -> S { S } }\nimpl Default for S { fn default() -> S { S::new() } }\n" +
		"pub fn run() { p{half}::run(); let v = S::default(); v.clone(); }\n"
	p.add("Cargo.toml", "[workspace]\nmembers = [\"crates/*\"]\n")
	p.addEach(n, "crates/p{i}/Cargo.toml", "[package]\nname = \"p{i}\"\n[dependencies]\np{half} = { path = \"../p{half}\" }\n")
	p.addEach(n, "crates/p{i}/src/lib.rs", library)
	p.asked = "run"
	p.beginEdit()
	p.addEach(1, "crates/p{i}/src/lib.rs", strings.Replace(library, "{ S }", "{ let s = S; s }", 1))
}

// namesakeInterfaces has n packages, each with an interface and a type that have Close, like all others, and a method of their own.
func namesakeInterfaces(p *project, n int) { addInterfaces(p, n, "Get{i}") }

// equalInterfaces is namesakeInterfaces with the same methods in all, so that each type implements each interface.
func equalInterfaces(p *project, n int) { addInterfaces(p, n, "Get") }

func addInterfaces(p *project, n int, method string) {
	source := "package p{i}\ntype Store interface {\n\tClose() error\n\t" + method + "() error\n}\ntype Disk struct{}\n" +
		"func (Disk) Close() error { return nil }\nfunc (Disk) " + method + "() error { return nil }\nfunc Use(s Store) { s.Close() }\n"
	p.addEach(n, "p{i}/store.go", source)
	p.asked = "Close"
	p.beginEdit()
	p.addEach(1, "p{i}/store.go", strings.Replace(source, "return nil", "return error(nil)", 1))
}
