package main

import (
	"fmt"
	"strings"
)

// A shape is a way in which real projects repeat themselves, such as many methods of one name.
type shape struct {
	name string
	// needs returns the snippet without which a language cannot have the shape. It is nil if all can.
	needs func(dialect) string
	// write writes the shape n times over, and then an edit to it.
	write func(p *project, n int)
}

var shapes = []shape{
	{name: "namesake-methods", write: namesakeMethods, needs: hasClasses},
	{name: "namesake-functions", write: namesakeFunctions},
	{name: "namesake-files", write: namesakeFiles},
	{name: "many-projects", write: manyProjects},
	{name: "many-packages", write: func(p *project, n int) { callTree(p, n, ownPackage) }},
	{name: "one-package", write: func(p *project, n int) { callTree(p, n, sharedPackage) }},
	{name: "barrel", write: barrel, needs: func(d dialect) string { return d.reexport }},
	{name: "star-imports", write: starImports, needs: func(d dialect) string { return d.importAll }},
	{name: "renamed-function", write: renamedFunction},
	{name: "all-renamed", write: allRenamed},
	{name: "all-namesakes-edited", write: allNamesakesEdited, needs: hasClasses},
	{name: "call-chain", write: callChain},
	{name: "renamed-base-method", write: renamedBaseMethod, needs: hasClasses},
	{name: "overridden-method", write: overriddenMethod, needs: hasClasses},
	{name: "huge-file", write: hugeFile},
	{name: "huge-file-renamed", write: hugeFileRenamed},
	{name: "huge-class", write: hugeClass, needs: hasClasses},
	{name: "many-stars", write: manyStars, needs: func(d dialect) string { return d.importAll }},
	{name: "global-usings", write: globalUsings, needs: only("csharp")},
	{name: "namesake-extensions", write: numberedFiles("D{i}.kt", kotlinExtension, "toDto"), needs: only("kotlin")},
	{name: "namesake-extensions", write: numberedFiles("D{i}.cs", csharpExtension, "toDto"), needs: only("csharp")},
	{name: "namesake-extensions", write: numberedFiles("D{i}.scala", scalaExtension, "toDto"), needs: only("scala")},
	{name: "namesake-errors", write: namesakeErrors, needs: only("rust")},
	{name: "many-conversions", write: manyConversions, needs: only("rust")},
	{name: "namesake-impls", write: namesakeImpls, needs: only("rust")},
	{name: "namesake-interfaces", write: namesakeInterfaces, needs: only("go")},
	{name: "equal-interfaces", write: equalInterfaces, needs: only("go")},
	{name: "many-overloads", write: convertedErrors, needs: only("rust")},
	{name: "many-overloads", write: numberedFiles("D{i}.swift", swiftOverload, "run0"), needs: only("swift")},
	{name: "many-overloads", write: numberedFiles("D{i}.kt", kotlinOverload, "run0"), needs: only("kotlin")},
	{name: "many-overloads", write: announcedOverloads, needs: only("cpp")},
	{name: "included-modules", write: numberedFiles("lib/m{i}.rb", rubyPart, "go0"), needs: only("ruby")},
	{name: "computed-urls", write: computedURLs(oneFile), needs: only("python")},
	{name: "computed-urls-20", write: computedURLs(20), needs: only("python")},
	{name: "computed-urls-5", write: computedURLs(5), needs: only("python")},
	{name: "computed-urls-1", write: computedURLs(1), needs: only("python")},
	{name: "followed-redirects", write: followedRedirects(oneFile), needs: only("python")},
	{name: "followed-redirects-20", write: followedRedirects(20), needs: only("python")},
	{name: "followed-redirects-5", write: followedRedirects(5), needs: only("python")},
	{name: "followed-redirects-1", write: followedRedirects(1), needs: only("python")},
	{name: "guessed-route-added", write: guessedRouteAdded, needs: only("python")},
	{name: "guessed-route-files", write: guessedRouteFiles, needs: only("python")},
	{name: "loaded-migrations", write: loadedMigrations, needs: only("python")},
	{name: "started-beans", write: startedBeans, needs: only("java")},
	{name: "computed-tasks", write: computedTasks, needs: only("python")},
	{name: "nest-modules", write: nestModules, needs: only("typescript")},
	{name: "many-routes", write: manyRoutes, needs: only("javascript")},
	{name: "removed-routes", write: removedRoutes, needs: only("python")},
	{name: "graphql-fields", write: graphQLFields, needs: only("typescript")},
	{name: "translation-keys", write: translationKeys, needs: only("typescript")},
	{name: "changed-test-data", write: changedData("tests/data"), needs: only("python")},
	{name: "changed-assets", write: changedData("assets"), needs: only("python")},
	{name: "untested-changes", write: untestedChanges, needs: only("python")},
	{name: "unloaded-changes", write: unloadedChanges, needs: only("python")},
	{name: "untested-methods", write: untestedMethods, needs: only("python")},
	{name: "untested-chain", write: untestedChain, needs: only("python")},
	{name: "coverage-namesakes", write: coverageNamesakes, needs: only("javascript")},
	{name: "lock-file", write: lockFile, needs: only("javascript")},
	{name: "changed-manifests", write: changedManifests, needs: only("go")},
	{name: "many-orphans", write: manyOrphans, needs: only("javascript")},
	{name: "opened-routes", write: openedRoutes, needs: only("javascript")},
}

// only is the needs of a shape that is written in one language's own words.
func only(language string) func(dialect) string {
	return func(d dialect) string {
		if d.name != language {
			return ""
		}
		return language
	}
}

func hasClasses(d dialect) string { return d.class }

func (s shape) suits(d dialect) bool { return s.needs == nil || s.needs(d) != "" }

func (s shape) generate(d dialect, n int) *project {
	p := newProject(d)
	s.write(p, n)
	p.finish()
	return p
}

func numbered(prefix string, i int) string { return fmt.Sprint(prefix, i) }

// ownPackage and sharedPackage put function i in a file of its own.
func ownPackage(i int) address    { return address{numbered("p", i), numbered("M", i), numbered("Fn", i)} }
func sharedPackage(i int) address { return address{"core", numbered("M", i), numbered("Fn", i)} }

// namesakeMethods has n classes with a method Save, and n functions that call Save on a value of unknown type.
func namesakeMethods(p *project, n int) {
	for i := range n {
		class, user := namesakeClass(i), address{numbered("p", i/20), numbered("M", i), numbered("Fn", i)}
		p.addClass(class, nil, p.method(class, "Save", "1"))
		p.addFunctions(user, "", user.fill(p.untypedUser, "method", "Save"))
		p.addTest(i, user)
	}
	first := namesakeClass(0)
	p.asked = "Save"
	p.beginEdit()
	p.addClass(first, nil, p.method(first, "Save", "2"))
}

func namesakeClass(i int) address {
	return address{numbered("p", i/20), numbered("C", i), numbered("C", i)}
}

// namesakeFunctions has n packages, each with a function Run and a caller of it.
func namesakeFunctions(p *project, n int) {
	write := func(i int, result string) {
		user := ownPackage(i)
		run := address{user.pkg, user.file, "Run"}
		p.addFunctions(user, "", run.fill(p.privateFunction(), "result", result)+p.returning(user, run.fill(p.call)))
	}
	for i := range n {
		write(i, "1")
		p.addTest(i, ownPackage(i))
	}
	p.asked = "Run"
	p.beginEdit()
	write(0, "2")
}

// namesakeFiles has n packages, each with a file Util and a user of it.
func namesakeFiles(p *project, n int) {
	util := func(i int) address { return address{numbered("p", i), "Util", numbered("Help", i)} }
	for i := range n {
		p.addFunctions(util(i), "", p.returning(util(i), "1"))
		p.addCaller(ownPackage(i), util(i))
		p.addTest(i, ownPackage(i))
	}
	p.asked = util(0).name
	p.beginEdit()
	p.addFunctions(util(0), "", p.returning(util(0), "2"))
}

// manyProjects has copies of a small project side by side, as a folder of examples does. Only their own names differ.
func manyProjects(p *project, n int) {
	small := newProject(p.dialect)
	callTree(small, 2, ownPackage)
	small.finish()
	addCopy := func(files map[string]string, i int) {
		for path, text := range files {
			p.add(numbered("app", i)+"/"+path, strings.ReplaceAll(text, "app", numbered("app", i)))
		}
	}
	clear(p.files)
	for i := range n / 2 {
		addCopy(small.files, i)
	}
	p.asked = small.asked
	p.beginEdit()
	addCopy(small.edited, 0)
}

// callTree has n functions, of which each calls the one with half its number. So all lead to the first.
func callTree(p *project, n int, at func(int) address) {
	p.addFunctions(at(0), "", p.returning(at(0), "1"))
	for i := 1; i < n; i++ {
		p.addCaller(at(i), at(i/2))
		p.addTest(i, at(i))
	}
	p.asked = at(0).name
	p.beginEdit()
	p.addFunctions(at(0), "", p.returning(at(0), "2"))
}

// barrel has n modules that one file passes on, as `export *` or an umbrella header does. Each imports from that file.
func barrel(p *project, n int) {
	var reexports strings.Builder
	for i := range n {
		own, callee := sharedPackage(i), sharedPackage(i/2)
		reexports.WriteString(own.fill(p.reexport))
		if i == 0 {
			p.addFunctions(own, "", p.returning(own, "1"))
			continue
		}
		p.addFunctions(own, callee.fill(p.importFromBarrel), p.returning(own, callee.fill(p.call)))
		p.addTest(i, own)
	}
	p.add(p.barrelPath, reexports.String())
	p.asked = "Fn0"
	p.beginEdit()
	p.addFunctions(sharedPackage(0), "", p.returning(address{name: "Renamed"}, "1"))
}

// starImports has n packages, and for every ten a file that imports all from them and calls a function of each.
func starImports(p *project, n int) { addStarImports(p, n, 10) }

// manyStars is starImports with all the imports in one file.
func manyStars(p *project, n int) { addStarImports(p, n, n) }

func addStarImports(p *project, n, starsPerFile int) {
	for first := 0; first < n; first += starsPerFile {
		var imports, functions strings.Builder
		for i := first; i < first+starsPerFile; i++ {
			callee := ownPackage(i)
			p.addFunctions(callee, "", p.returning(callee, "1"))
			imports.WriteString(callee.fill(p.importAll))
			functions.WriteString(p.returning(address{name: numbered("Use", i)}, callee.name+"()"))
		}
		user := address{"users", numbered("App", first), numbered("Use", first)}
		p.addFunctions(user, imports.String(), functions.String())
		p.addTest(first, user)
	}
	p.asked = "Fn0"
	p.beginEdit()
	p.addFunctions(ownPackage(0), "", p.returning(address{name: "Renamed"}, "1"))
}

// renamedFunction has a function that n packages call, and renames it.
func renamedFunction(p *project, n int) {
	hub := address{"core", "Hub", "Old"}
	p.addFunctions(hub, "", p.returning(hub, "1"))
	for i := range n {
		p.addCaller(ownPackage(i), hub)
		p.addTest(i, ownPackage(i))
	}
	p.asked = hub.name
	p.beginEdit()
	p.addFunctions(hub, "", p.returning(address{name: "Renamed"}, "1"))
}

// allRenamed has n packages with a function and a caller of it in another file. Its edit renames every function.
func allRenamed(p *project, n int) {
	callee := func(i int) address { return address{numbered("p", i), numbered("Lib", i), numbered("OldName", i)} }
	for i := range n {
		p.addFunctions(callee(i), "", p.returning(callee(i), fmt.Sprint(i)))
		p.addCaller(ownPackage(i), callee(i))
		p.addTest(i, ownPackage(i))
	}
	p.asked = callee(0).name
	p.beginEdit()
	for i := range n {
		p.addFunctions(callee(i), "", p.returning(address{name: numbered("NewName", i)}, fmt.Sprint(i)))
	}
}

// allNamesakesEdited is namesakeMethods with an edit to every method.
func allNamesakesEdited(p *project, n int) {
	namesakeMethods(p, n)
	for i := range n {
		p.addClass(namesakeClass(i), nil, p.method(namesakeClass(i), "Save", "2"))
	}
}

// callChain has n files, of which each calls the one before.
func callChain(p *project, n int) {
	p.addFunctions(ownPackage(0), "", p.returning(ownPackage(0), "1"))
	for i := 1; i < n; i++ {
		p.addCaller(ownPackage(i), ownPackage(i-1))
		p.addTest(i, ownPackage(i))
	}
	p.asked = "Fn0"
	p.beginEdit()
	p.addFunctions(ownPackage(0), "", p.returning(ownPackage(0), "2"))
}

var baseClass = address{"core", "Base", "Base"}

// renamedBaseMethod has a method that n subclasses call, and renames it.
func renamedBaseMethod(p *project, n int) {
	p.addClass(baseClass, nil, p.method(baseClass, "Old", "1"))
	for i := range n {
		class := address{"core", numbered("C", i), numbered("C", i)}
		p.addClass(class, &baseClass, p.method(class, numbered("Go", i), class.fill(p.callOwn, "method", "Old")))
	}
	p.asked = "Old"
	p.beginEdit()
	p.addClass(baseClass, nil, p.method(baseClass, "Renamed", "1"))
}

// overriddenMethod has a method that n subclasses override and n functions call by the base's name, and edits it.
func overriddenMethod(p *project, n int) {
	p.addClass(baseClass, nil, p.method(baseClass, "Area", "1"))
	if p.baseInterface != "" {
		p.addSource(address{"core", "Shape", ""}, "", baseClass.fill(p.baseInterface, "method", "Area"))
	}
	for i := range n {
		class, user := address{"core", numbered("C", i), numbered("C", i)}, sharedPackage(i)
		p.addClass(class, &baseClass, p.overrideMark+p.method(class, "Area", "1"))
		p.addFunctions(user, baseClass.fill(p.importClass), user.fill(p.typedUser, "method", "Area"))
		p.addTest(i, user)
	}
	p.asked = "Area"
	p.beginEdit()
	p.addClass(baseClass, nil, p.method(baseClass, "Area", "2"))
}

// linesPerFile scales the shapes that repeat a line and not a file, so that they take as long to measure as the others.
const linesPerFile = 10

// hugeFile has one file of functions, of which each calls the one with half its number.
func hugeFile(p *project, n int) {
	at := func(i int) address { return address{"core", "Huge", numbered("Fn", i)} }
	var callers strings.Builder
	for i := 1; i < n*linesPerFile; i++ {
		callers.WriteString(p.returning(at(i), at(i/2).fill(p.call)))
	}
	p.addFunctions(at(0), "", p.returning(at(0), "1")+callers.String())
	p.addTest(0, at(n))
	p.asked = "Fn0"
	p.beginEdit()
	p.addFunctions(at(0), "", p.returning(at(0), "2")+callers.String())
}

// hugeFileRenamed has one file of functions and one of their callers. Its edit renames every function.
func hugeFileRenamed(p *project, n int) {
	library, app := address{"core", "Huge", ""}, address{"core", "App", ""}
	var before, after, imports, callers strings.Builder
	seen := map[string]bool{}
	for i := range n * linesPerFile {
		library.name = numbered("OldName", i)
		before.WriteString(p.returning(library, fmt.Sprint(i)))
		after.WriteString(p.returning(address{name: numbered("NewName", i)}, fmt.Sprint(i)))
		line, call := p.reach(app, library)
		if !seen[line] {
			imports.WriteString(line)
		}
		seen[line] = true
		callers.WriteString(p.returning(address{name: numbered("Use", i)}, call))
	}
	p.addFunctions(library, "", before.String())
	p.addFunctions(app, imports.String(), callers.String())
	p.addTest(0, address{app.pkg, app.file, "Use0"})
	p.asked = library.name
	p.beginEdit()
	p.addFunctions(library, "", after.String())
}

// hugeClass is hugeFile with the methods of one class. Its edit renames the first.
func hugeClass(p *project, n int) {
	var callers strings.Builder
	for i := 1; i < n*linesPerFile; i++ {
		callers.WriteString(p.method(baseClass, numbered("Fn", i), baseClass.fill(p.callOwn, "method", numbered("Fn", i/2))))
	}
	p.addClass(baseClass, nil, p.method(baseClass, "Fn0", "1")+callers.String())
	p.asked = "Fn0"
	p.beginEdit()
	p.addClass(baseClass, nil, p.method(baseClass, "Renamed", "1")+callers.String())
}

// globalUsings has n namespaces that one file imports for all, and in each a class that calls another's.
func globalUsings(p *project, n int) {
	const class = "namespace N{i};\npublic class C{i} {\n  public static int Run{i}() { return C{half}.Run{half}(); }\n}\n"
	p.add("Usings.cs", repeated(n, "global using N{i};\n"))
	p.addEach(n, "C{i}.cs", class)
	p.asked = "Run0"
	p.beginEdit()
	p.addEach(1, "C{i}.cs", strings.Replace(class, "return", "return 1 +", 1))
}
