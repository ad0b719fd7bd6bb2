package python

import (
	"embed"
	"os"
	"path/filepath"
	"slices"

	"github.com/knockon-lsp/knockon/graph/internal/runner"
)

//go:embed recorder/*.py
var recorderFiles embed.FS

// UnittestRecorder records unittest's own runner, and Django's, which is built on it.
var UnittestRecorder = &runner.Recorder{Files: recorderFiles, Sees: ".py", Attach: attachToUnittest}

func attachToUnittest(s runner.Session, argv []string) (attached, env []string) {
	return argv, append(environment(s), "KNOCKON_RECORD_UNITTEST=1")
}

// PytestRecorder records pytest, through a plugin.
var PytestRecorder = &runner.Recorder{Files: recorderFiles, Sees: ".py", Attach: attachToPytest}

func attachToPytest(s runner.Session, argv []string) (attached, env []string) {
	argv = slices.Concat(argv, []string{"-p", "knockon_pytest"})
	if !s.Updates {
		return argv, append(environment(s), "PYTEST_ADDOPTS="+os.Getenv("PYTEST_ADDOPTS")+" -o 'cache_dir="+filepath.Join(s.Dir, "pytest")+"'")
	}
	return argv, environment(s)
}

// environment makes each Python process start the recorder before any of the project's code.
func environment(s runner.Session) []string {
	search := filepath.Join(s.Dir, "recorder")
	if own := os.Getenv("PYTHONPATH"); own != "" {
		search += string(os.PathListSeparator) + own
	}
	if s.Updates {
		return []string{"PYTHONPATH=" + search}
	}
	return []string{"PYTHONPATH=" + search, "PYTHONDONTWRITEBYTECODE=1"}
}
