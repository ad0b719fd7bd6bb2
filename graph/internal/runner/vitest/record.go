package vitest

import (
	"embed"
	"path/filepath"
)

//go:embed recorder/provider.mjs
var recorderFiles embed.FS

// recorderFlags make knockon's module the coverage provider, so that the project needs no coverage package.
func recorderFlags(dir string) []string {
	return []string{
		"--no-cache", "--coverage.enabled", "--coverage.provider=custom", "--coverage.reportsDirectory=" + filepath.Join(dir, "coverage"),
		"--coverage.customProviderModule=" + filepath.Join(dir, "recorder", "provider.mjs"),
	}
}
