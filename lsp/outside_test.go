package lsp_test

// These tests change the disk behind the editor's back, and wait for the server to notice by itself.

import (
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
)

const (
	extra    = "package extra\n\nfunc Extra() {}\n"
	extraGap = "test-gap extra/extra.go:3:5-10"
)

// watchingAndPolling runs a test with a server that gets events, and with one that polls.
func watchingAndPolling(t *testing.T, test func(t *testing.T, start func(p project, env ...string) *session)) {
	t.Parallel()
	for _, mode := range []string{"events", "poll"} {
		t.Run(mode, func(t *testing.T) {
			t.Parallel()
			test(t, func(p project, env ...string) *session {
				s := p.launch(append(env, "KNOCKON_WATCH="+mode)...)
				s.initialize()
				s.settle()
				return s
			})
		})
	}
}

// outwaitFirstScans returns when the server has seen two edits, by which time the scans that start a watch are over.
// What it notices afterwards, it does not notice by luck.
func (s *session) outwaitFirstScans() {
	s.Helper()
	s.write(prices, strings.Replace(shop[prices], "/ 10", "/ 20", 1))
	s.awaitProblems(discountGap)
	s.write(prices, shop[prices])
	s.awaitProblems()
}

type analysis struct {
	Error   string
	Changed []struct{ ID string }
	Summary struct {
		ChangedFiles int `json:"changed_files"`
	}
	ReadingPlan struct{ Read []string } `json:"reading_plan"`
}

func (s *session) analysis() analysis {
	return execute[analysis](s, "knockon.changeAnalysis", object{})
}

func TestSettingsBrokenOutsideTheEditor(t *testing.T) {
	watchingAndPolling(t, func(t *testing.T, start func(project, ...string) *session) {
		s := start(newProject(t, shop))
		s.outwaitFirstScans()
		s.write(".knockon.toml", "exclude = [")
		s.awaitMessage("window/showMessage", ".knockon.toml")
		if got := s.analysis(); !strings.Contains(got.Error, ".knockon.toml") {
			t.Errorf("an old answer: %+v", got)
		}
		s.write("extra/extra.go", extra)
		s.check(os.Remove(filepath.Join(s.root, ".knockon.toml")))
		s.awaitProblems(extraGap)
		s.write(".knockon.toml", `exclude = ["extra/**"]`)
		s.awaitProblems()
	})
}

func TestSettingsBrokenFromTheStartAndMendedOutside(t *testing.T) {
	watchingAndPolling(t, func(t *testing.T, start func(project, ...string) *session) {
		p := newProject(t, shop)
		p.write(".knockon.toml", "exclude = [")
		p.write("extra/extra.go", extra)
		s := start(p)
		s.awaitMessage("window/showMessage", ".knockon.toml")
		s.write(".knockon.toml", "exclude = []")
		s.awaitProblems(extraGap)
	})
}

func TestGitInitIsNoticed(t *testing.T) {
	for name, opened := range map[string]string{"in the open folder": "", "above it": "price"} {
		t.Run(name, func(t *testing.T) {
			watchingAndPolling(t, func(t *testing.T, start func(project, ...string) *session) {
				p := project{t, t.TempDir()}
				for file, content := range shop {
					p.write(file, content)
				}
				s := start(project{t, filepath.Join(p.root, opened)})
				s.project = p
				s.open(prices)
				s.edit(prices, "/ 10", "/ 20")
				s.git("init", "-b", "main")
				s.commit()
				s.awaitProblems(discountGap)

				s.check(os.RemoveAll(filepath.Join(s.root, ".git")))
				s.awaitProblems()
			})
		})
	}
}

func TestIgnoreRulesAreNoticed(t *testing.T) {
	watchingAndPolling(t, func(t *testing.T, start func(project, ...string) *session) {
		user := project{t, t.TempDir()}
		s := start(newProject(t, shop), "XDG_CONFIG_HOME="+user.root, "GIT_CONFIG_GLOBAL="+os.DevNull)
		s.outwaitFirstScans()
		s.write("extra/extra.go", extra)
		for file, owner := range map[string]project{
			".gitignore": s.project, "extra/.gitignore": s.project, ".git/info/exclude": s.project, "git/ignore": user,
		} {
			t.Log(file)
			s.awaitProblems(extraGap)
			owner.write(file, "extra.go\n")
			s.awaitProblems()
			s.check(os.Remove(filepath.Join(owner.root, file)))
		}
		s.awaitProblems(extraGap)
	})
}

func TestFirstSourceFileInAFolderIsNoticed(t *testing.T) {
	watchingAndPolling(t, func(t *testing.T, start func(project, ...string) *session) {
		p := newProject(t, shop)
		p.write("docs/guide.md", "A guide.\n")
		p.write(".gitignore", "*.log\n")
		p.commit()
		p.write("logs/today.log", "")
		p.check(os.MkdirAll(filepath.Join(p.root, "empty", "too"), 0o755))
		s := start(p)
		s.outwaitFirstScans()
		var gaps []string
		for _, dir := range []string{"docs", "empty/too", "logs"} {
			s.write(dir+"/extra.go", extra)
			gaps = append(gaps, "test-gap "+dir+"/extra.go:3:5-10")
			s.awaitProblems(gaps...)
		}
	})
}

func TestFolderReplacedByAnotherOfItsName(t *testing.T) {
	t.Parallel()
	s := newProject(t, shop).start()
	s.write("extra/deep/extra.go", extra)
	s.awaitProblems("test-gap extra/deep/extra.go:3:5-10")
	s.check(os.Rename(filepath.Join(s.root, "extra"), filepath.Join(t.TempDir(), "old")))
	for _, blank := range []string{"\n", "\n\n", "\n\n\n"} {
		s.write("extra/deep/extra.go", blank+extra)
		s.awaitProblems(fmt.Sprintf("test-gap extra/deep/extra.go:%d:5-10", 3+len(blank)))
	}
}

func TestEditOfAFileThatIsNotCodeIsNoticed(t *testing.T) {
	watchingAndPolling(t, func(t *testing.T, start func(project, ...string) *session) {
		p := newProject(t, shop)
		p.write("data/rates.csv", "5\n")
		p.commit()
		s := start(p)
		s.outwaitFirstScans()
		for _, step := range []struct {
			content string
			changed []string
		}{{"6\n", []string{"data/rates.csv"}}, {"5\n", nil}} {
			s.write("data/rates.csv", step.content)
			eventually(func() bool { return slices.Equal(s.analysis().ReadingPlan.Read, step.changed) })
			s.expect(s.analysis().ReadingPlan.Read, step.changed...)
		}
	})
}
