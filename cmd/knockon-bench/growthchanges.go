package main

import "strings"

// This file has the shapes of changes that are wide, or that are not to code. Each is written for one language.

const pythonTests = "def test_a():\n    pass\ndef test_b():\n    pass\n"

// changedData returns a shape of n test files and n data files in a folder. Its edit changes all the data.
func changedData(folder string) func(*project, int) {
	return func(p *project, n int) {
		p.addBystander()
		p.add("pyproject.toml", "")
		p.addEach(n, "tests/test_{i}.py", pythonTests)
		p.addEach(n, folder+"/d{i}.json", "1")
		p.beginEdit()
		p.addEach(n, folder+"/d{i}.json", "2")
	}
}

// untestedChanges has n functions that no test runs, in a package that n tests load. Its edit changes them all.
func untestedChanges(p *project, n int) {
	p.addBystander()
	const module = "def run{i}():\n    return 1\n"
	p.add("shop/__init__.py", repeated(n, "import shop.m{i}\n"))
	p.addEach(n, "shop/m{i}.py", module)
	p.addEach(n, "tests/test_{i}.py", "import shop\n"+pythonTests)
	p.beginEdit()
	p.addEach(n, "shop/m{i}.py", strings.Replace(module, "1", "2", 1))
}

// unloadedChanges has n functions in files that no test loads, and n tests. Its edit changes them all.
func unloadedChanges(p *project, n int) {
	p.addBystander()
	p.addEach(n, "shop/m{i}.py", "def run{i}():\n    return 1\n")
	p.addEach(n, "tests/test_{i}.py", pythonTests)
	p.beginEdit()
	p.addEach(n, "shop/m{i}.py", "def run{i}():\n    return 2\n")
}

// untestedMethods has n classes, each with a test that makes one and a method that no test runs. Its edit changes all those.
func untestedMethods(p *project, n int) {
	p.addBystander()
	p.addEach(n, "shop/m{i}.py", "class C{i}:\n    def run{i}(self):\n        return 1\n")
	p.addEach(n, "tests/test_{i}.py", "from shop.m{i} import C{i}\ndef test_a():\n    C{i}()\n")
	p.beginEdit()
	p.addEach(n, "shop/m{i}.py", "class C{i}:\n    def run{i}(self):\n        return 2\n")
}

// untestedChain has n functions that no test runs, of which each calls the one before. Its edit changes them all.
func untestedChain(p *project, n int) {
	write := func(addend string) {
		p.addFunctions(ownPackage(0), "", p.returning(ownPackage(0), addend))
		for i := 1; i < n; i++ {
			imports, call := p.reach(ownPackage(i), ownPackage(i-1))
			p.addFunctions(ownPackage(i), imports, p.returning(ownPackage(i), call+" + "+addend))
		}
	}
	write("1")
	p.add("test_other.py", pythonTests)
	p.asked = ownPackage(0).name
	p.beginEdit()
	write("2")
}

// coverageNamesakes has n packages with a src/index.js, and a report of them from another machine.
func coverageNamesakes(p *project, n int) {
	p.addBystander()
	p.addEach(n, "packages/p{i}/src/index.js", "export function run() {\n  return 1\n}\n")
	p.add("lcov.info", repeated(n, "SF:/ci/packages/p{i}/src/index.js\nDA:2,1\nend_of_record\n"))
	p.reviewFlags = []string{"--coverage", "lcov.info"}
	p.beginEdit()
	p.add("packages/p0/src/index.js", "export function run() {\n  return 2\n}\n")
}

// lockFile has n files that import a library each, and five times as many libraries in chains. Its edit updates them all.
func lockFile(p *project, n int) {
	p.addBystander()
	const chain = `"node_modules/lib{i}": {"version": "1.0.0", "dependencies": {"lib{half}": "*", "a{i}": "*"}},
"node_modules/a{i}": {"version": "1.0.0", "dependencies": {"b{i}": "*"}},
"node_modules/b{i}": {"version": "1.0.0", "dependencies": {"c{i}": "*"}},
"node_modules/c{i}": {"version": "1.0.0", "dependencies": {"base": "*"}},
"node_modules/tool{i}": {"version": "1.0.0", "dependencies": {"base": "*"}},
`
	lock := `{"lockfileVersion": 3, "packages": {` + repeated(n, chain) + `"node_modules/base": {"version": "1.0.0"}}}`
	p.add("package-lock.json", lock)
	p.addEach(n, "src/use{i}.js", "const lib = require('lib{i}')\nexports.use{i} = () => lib()\n")
	p.addTest(0, ownPackage(0))
	p.beginEdit()
	p.add("package-lock.json", strings.ReplaceAll(lock, "1.0.0", "1.1.0"))
}

// changedManifests has n Go modules that require one library. Its edit raises the version in all.
func changedManifests(p *project, n int) {
	const manifest = "module example.com/m{i}\nrequire example.org/library v1.0.0\n"
	p.addBystander()
	p.addEach(n, "m{i}/go.mod", manifest)
	p.addEach(n, "m{i}/run.go", "package m{i}\nimport \"example.org/library\"\nfunc Run() { library.Run() }\n")
	p.addEach(n, "m{i}/run_test.go", "package m{i}\nimport \"testing\"\nfunc TestRun(t *testing.T) { Run() }\n")
	p.beginEdit()
	p.addEach(n, "m{i}/go.mod", strings.Replace(manifest, "v1.0.0", "v1.1.0", 1))
}

// manyOrphans has n helpers, and n files that knockon does not read and that might use them. Its edit removes each helper's only call.
func manyOrphans(p *project, n int) {
	const module = "function help{i}() { return 1 }\nexport function run{i}() { return help{i}() }\n"
	p.addBystander()
	p.addEach(n, "src/m{i}.js", module)
	p.addEach(n, "docs/p{i}.mdx", "# Page {i}\n")
	p.beginEdit()
	p.addEach(n, "src/m{i}.js", strings.Replace(module, "return help{i}()", "return 2", 1))
}

// openedRoutes has n Express routers in a file each, with a guarded route. Its edit removes all the guards.
func openedRoutes(p *project, n int) {
	const router = "const router = require('express').Router()\nconst { requireAuth } = require('./auth')\n" +
		"router.get('/:id', requireAuth, (req, res) => res.send({i}))\nmodule.exports = router\n"
	p.addBystander()
	p.add("auth.js", "exports.requireAuth = function (req, res, next) { next() }\n")
	p.add("app.js", "const app = require('express')()\n"+repeated(n, "app.use('/p{i}', require('./r{i}'))\n"))
	p.addEach(n, "r{i}.js", router)
	p.beginEdit()
	p.addEach(n, "r{i}.js", strings.Replace(router, " requireAuth,", "", 1))
}
