package graph_test

import (
	"strings"
	"testing"
)

func TestRunnerConfigurationDecidesWhatIsTestCode(t *testing.T) {
	w := newTree(t, map[string]string{
		"pytest.ini":    "[pytest]\n",
		"check_a.py":    "def test_a(): pass\n",
		"package.json":  `{"scripts": {"test": "jest -c conf/unit.js"}}`,
		"conf/unit.js":  "module.exports = {rootDir: '..'}\n",
		"src/a.unit.js": "it('works', () => {})\n",
	})
	inTest := func(file string) bool { return w.Snapshot().Symbols(file)[0].InTest }
	for _, edit := range []struct{ config, text, file string }{
		{"pytest.ini", "\ufeff[pytest]\r\npython_files =\r\n  check_*.py\r\n", "check_a.py"},
		{"conf/unit.js", "module.exports = {rootDir: '..', testRegex: '\\\\.unit\\\\.js$'}\n", "src/a.unit.js"},
	} {
		before := inTest(edit.file)
		w.write(edit.config, edit.text)
		w.ok(w.Update(t.Context(), edit.config))
		during := inTest(edit.file)
		w.git("checkout", edit.config)
		w.ok(w.Update(t.Context(), edit.config))
		if after := inTest(edit.file); before || !during || after {
			t.Errorf("%s is test code: %v before %s names it, %v then, and %v after", edit.file, before, edit.config, during, after)
		}
	}
}

func TestGoverned(t *testing.T) {
	s := newTree(t, map[string]string{
		"py/tox.ini":            "[pytest]\naddopts = -p plugins.db\n",
		"lint/tox.ini":          "[flake8]\n",
		"jest/package.json":     `{"jest": {"setupFilesAfterEnv": ["<rootDir>/../common/setup"]}}`,
		"vite/vite.config.ts":   "export default defineConfig({test: {setupFiles: path.resolve(__dirname, 'boot.ts')}})\n",
		"mocha/.mocharc.yml":    "require:\n  - ./hooks.js\n",
		"rb/.rspec":             "--require spec_helper\n",
		"php/phpunit.xml.dist":  `<phpunit bootstrap="tests/boot.php"/>`,
		"web/vitest.config.mjs": "export default {{{",
	}).Snapshot()
	candidates := strings.Fields("py/test_a.py py/a.test.js gone/test_a.py jest/a.test.js vite/a.test.ts mocha/test/a.js " +
		"rb/spec/a_spec.rb php/tests/ATest.php web/a.test.js")
	for changed, want := range map[string]string{
		"py/tox.ini":             "py/test_a.py",
		"py/plugins/db.py":       "py/test_a.py",
		"gone/pytest.ini":        "gone/test_a.py",
		"common/setup.ts":        "jest/a.test.js",
		"vite/vite.config.ts":    "vite/a.test.ts",
		"vite/boot.ts":           "vite/a.test.ts",
		"mocha/hooks.js":         "mocha/test/a.js",
		"rb/.rspec":              "rb/spec/a_spec.rb",
		"rb/spec/spec_helper.rb": "rb/spec/a_spec.rb",
		"php/tests/boot.php":     "php/tests/ATest.php",
		"web/vitest.config.mjs":  "web/a.test.js",
		"lint/tox.ini":           "",
		"jest/package.json":      "",
	} {
		governs, ok := s.Governed(changed)
		var got []string
		for _, file := range candidates {
			if governs(file) {
				got = append(got, file)
			}
		}
		if strings.Join(got, " ") != want || ok != (want != "") {
			t.Errorf("%s governs %q (%v), want %q", changed, got, ok, want)
		}
	}
}
