package jest

import (
	"embed"
	"path/filepath"
)

//go:embed recorder/reporter.cjs
var recorderFiles embed.FS

// recorderFlags switch on the coverage that comes with jest, and give it to knockon's reporter in place of a report.
func recorderFlags(dir string) []string {
	return []string{
		"--coverage", "--coverageProvider=babel", "--coverageReporters=none", "--coverageThreshold={}",
		"--coverageDirectory=" + filepath.Join(dir, "coverage"),
		"--reporters=default", "--reporters=" + filepath.Join(dir, "recorder", "reporter.cjs"),
	}
}
