package graph_test

import (
	"fmt"
	"testing"
)

func TestTheReasonForAReachDoesNotDependOnTheOrderOfFiles(t *testing.T) {
	const handedJob = "import pool, shared\nclass Job(pool.Task):\n    def execute(self):\n        shared.work()\n"
	const namedJob = "import shared\ndef named_job():\n    shared.work()\n"
	for _, modules := range [][2]string{{"a", "b"}, {"b", "a"}} {
		handed, named := modules[0], modules[1]
		w := newTree(t, map[string]string{
			"shared.py":    "def work():\n    pass\n",
			handed + ".py": handedJob,
			named + ".py":  namedJob,
			"test_jobs.py": fmt.Sprintf("import %s, %s, pool\ndef test_jobs():\n    pool.submit(%[1]s.Job())\n    pool.call(%[2]s, 'named_job')\n", handed, named),
		})
		s := w.Snapshot()
		_, reasons, err := s.ExplainReach(t.Context(), s.Symbols("shared.py"))
		if err != nil {
			t.Fatal(err)
		}
		if got, want := reasons["shared.py::work"], "a name in a string may mean it, or code that leads to it"; got != want {
			t.Errorf("with %q, the reason is %q, want %q", modules, got, want)
		}
	}
}
