// Package ruby holds what RSpec and Minitest share.
package ruby

import (
	"path"

	"github.com/knockon-lsp/knockon/graph/internal/runner"
)

// Extensions are those of Ruby's tests.
var Extensions = []string{".rb"}

// ProjectDir returns the folder of the gem or application that holds a file, or else the root.
func ProjectDir(p *runner.Project, file string) string {
	for dir := range runner.Upwards(path.Dir(file)) {
		if p.First(dir, "Gemfile", "gems.rb", "*.gemspec") != "" {
			return dir
		}
	}
	return "."
}

// Bundled returns a command that runs in dir, under Bundler if there is a Gemfile there or above.
func Bundled(p *runner.Project, dir string, argv ...string) []string {
	if p.Nearest(dir, "Gemfile", "gems.rb") == "" {
		return argv
	}
	return append([]string{"bundle", "exec"}, argv...)
}
