package graph_test

import (
	"fmt"
	"maps"
	"math/rand/v2"
	"os"
	"slices"
	"strings"
	"testing"

	"github.com/knockon-lsp/knockon/graph"
)

// Needs that many tests have are bundled, and equal interfaces are grouped. After each random edit, a graph that does so
// must answer as a fresh one that has an edge for each pair.
func TestSharedEdgesAnswerAsSingleOnes(t *testing.T) {
	projects := map[string]map[string]string{"requests": wideRequests(), "keys": wideKeys(), "modules": wideModules(), "interfaces": equalInterfaces()}
	for name, choices := range projects {
		for seed := range *editSeeds {
			t.Run(fmt.Sprint(name, " ", seed), func(t *testing.T) {
				sharing := usual()
				sharing.Limits.BundleSize, sharing.Limits.EqualInterfaces = 2, 2
				sharing.Limits.SharedPairs = []int{1, 20, 1}[seed%3] // With 20, edits make bundles start and stop being shared.
				if seed%2 == 1 {                                     // Every few edits make a new archive.
					sharing.Limits.UnarchivedBytes, sharing.Limits.DecodedBytes = 1500, 5000
				}
				random := rand.New(rand.NewPCG(uint64(seed), 0))
				paths := slices.Sorted(maps.Keys(choices))
				files := map[string]string{}
				for _, path := range paths {
					files[path] = expand(random, choices[path])
				}
				shared := newTreeWith(t, files, sharing)
				for step := range 12 {
					edit := shared.editAtRandom(random, choices)
					if random.IntN(3) == 0 { // Another process starts from the store.
						shared.must(shared.Close())
						shared.Workspace = shared.open()
						shared.ok(shared.Refresh(t.Context(), nil))
					}
					shared.same(fmt.Sprintf("step %d, %s", step, edit), shared.answers(name != "interfaces"), shared.singleAnswers(name != "interfaces"))
				}
			})
		}
	}
}

// singleAnswers returns the answers of a fresh graph with the usual limits, which shares no edges of so small a project.
func (w *tree) singleAnswers(withDiff bool) []string {
	cache := os.Getenv("KNOCKON_CACHE_DIR")
	w.Setenv("KNOCKON_CACHE_DIR", w.TempDir())
	defer w.Setenv("KNOCKON_CACHE_DIR", cache)
	single := *w
	single.scanning = usual()
	single.Workspace = single.open()
	defer func() { w.must(single.Close()) }()
	single.ok(single.Refresh(w.Context(), nil))
	return single.answers(withDiff)
}

// Each test below may get to the handler by a guess alone. One that guesses it in two ways is no closer for that.
func TestASenderOfSeveralBundlesIsRankedAsOneOfSingleEdges(t *testing.T) {
	const head = "from app import app\ndef test_it(page):\n    client = app.test_client()\n    client.get('/a/' + page.link)\n"
	sharing := usual()
	sharing.Limits.BundleSize, sharing.Limits.SharedPairs = 2, 1
	s := newTreeWith(t, map[string]string{
		"app.py": "from flask import Flask\napp = Flask(__name__)\n" +
			numbered("@app.route('/a/N')\ndef aN():\n    return ''\n@app.route('/b/N')\ndef bN():\n    return ''\n", 2),
		"test_1.py": head,
		"test_2.py": head + "    client.get(page.link)\n",
		"test_3.py": head,
	}, sharing).Snapshot()
	var files []string
	for _, test := range answer(s.SelectTests(t.Context(), graph.Seeds{Changed: find(s, "a0")}, graph.SelectOptions{NoFallback: true})).Tests {
		files = append(files, test.File)
	}
	if want := []string{"test_1.py", "test_2.py", "test_3.py"}; !slices.Equal(files, want) {
		t.Errorf("got %v, want %v", files, want)
	}
}

// answers describes what the edges lead to. With withDiff, it includes the code that a change has bound to something else.
func (w *tree) answers(withDiff bool) []string {
	s, ctx := w.Snapshot(), w.Context()
	lines := w.dump(w.Workspace)
	if !withDiff {
		lines = lines[2:]
	}
	var all []graph.Symbol
	for _, file := range s.Files() {
		all = append(all, s.Symbols(file)...)
	}
	for _, symbol := range all {
		var tests []string
		seeds := graph.Seeds{Changed: []graph.Symbol{symbol}}
		for _, test := range answer(s.SelectTests(ctx, seeds, graph.SelectOptions{NoFallback: true})).Tests {
			tests = append(tests, fmt.Sprint(test.ID, test.Possible))
		}
		slices.Sort(tests)
		functions, files, err := s.CountImpact(ctx, seeds)
		w.must(err)
		lines = append(lines, fmt.Sprintf("%s: %v, %d in %d, %+v %+v", symbol.ID, tests, functions, files, s.Outgoing(symbol), s.Implementations(symbol)))
	}
	return append(lines, fmt.Sprintf("%+v", answer(s.UsersOf(ctx, all))), fmt.Sprintf("%+v", answer(s.FirstUses(ctx, all, 1000))))
}

// wideKeys has tests that start an application, which loads each migration and may run each receiver, and code that sends any task.
func wideKeys() map[string]string {
	const (
		migration = "from django.db import migrations\ndef fill(apps, editor):\n    pass\n" +
			"class Migration(migrations.Migration):\n    operations = [<migrations.RunPython(fill)|>]\n"
		receiver = "<@receiver(post_save)|@receiver(post_save)|>\ndef onN(sender):\n    pass\n"
		task     = "<@app.task|@app.task|>\ndef jobN():\n    pass\n"
		sender   = "def sendN(name):\n    <app.send_task(name)|app.send_task(name)|job0.delay()>\n"
		test     = "class TN(<TestCase|TestCase|object>):\n    def test_it(self):\n        <send0('a')|Cart.objects.create()|pass>\n"
		tests    = "from django.test import TestCase\nfrom shop.models import Cart\nfrom shop.tasks import send0\n"
	)
	return map[string]string{
		"manage.py":            "import django\n",
		"shop/models.py":       "from django.db import models\nclass Cart(models.Model):\n    pass\n",
		"shop/migrations/a.py": migration, "shop/migrations/b.py": migration, "shop/migrations/c.py": migration,
		"shop/signals.py": "from django.db.models.signals import post_save\nfrom django.dispatch import receiver\n" + numbered(receiver, 3),
		"shop/tasks.py":   "from celery import Celery\napp = Celery()\n" + numbered(task, 3) + numbered(sender, 2),
		"shop/more.py":    "from shop.tasks import app, job0\n" + numbered(sender, 1),
		"shop/test_a.py":  tests + numbered(test, 2), "shop/test_b.py": tests + numbered(test, 1), "shop/test_c.py": tests + numbered(test, 2),
	}
}

// wideModules has modules that every request may run, and requests that are sure, guessed or served by no route.
func wideModules() map[string]string {
	const (
		head   = "import { Controller, Get, Module } from '@nestjs/common'\n"
		module = "@Controller('<a|a|b>N')\nexport class CN {\n  @Get()\n  list() {}\n}\n<@Module({ controllers: [CN] })|@Module({})|>\nexport class MN {}\n"
		send   = "  await request(server).get(<'/a0'|'/a1'|'/gone'|page.link|'/a' + page.link>)\n"
		tests  = "import request from 'supertest'\n"
		test   = "test('N', async () => {\n" + send + send + "})\n"
	)
	return map[string]string{
		"src/app.ts": head + numbered(module, 3), "src/more.ts": head + numbered(module, 1),
		"src/page.ts":    "export function load() { return fetch('/<a0|a1|gone>') }\n",
		"test/a.test.ts": tests + numbered(test, 3), "test/b.test.ts": tests + numbered(test, 1),
	}
}

func wideRequests() map[string]string {
	const (
		route = "<@app.route('/a/N')|@app.post('/a/N')|@app.route('/b/N')|>\ndef viewN():\n    return <''|redirect('/a/0')>\n"
		send  = "    client.<get|get|post>(<page.link|page.link|'/a/' + page.link|'/a/1'>, follow_redirects=<True|False|False>)\n"
		test  = "def <testN|testN|testN|helperN>(page):\n    client = app.test_client()\n" + send + send
	)
	return map[string]string{
		"app.py":      "from flask import Flask, redirect\napp = Flask(__name__)\n<@app.before_request|>\ndef check():\n    pass\n" + numbered(route, 4),
		"test_one.py": "from app import app\n" + numbered(test, 6),
		"test_two.py": "from app import app\n" + numbered(test, 3),
		"test_end.py": "from app import app\n" + numbered(test, 1),
		"more.py":     "from app import app, redirect\n" + strings.ReplaceAll(numbered(route, 2), "/a/", "/a/more"),
	}
}

func equalInterfaces() map[string]string {
	const store = `package pN
import "example.com/m/item"
type Store interface {
	Close() error
	<Get() item.Item|Get() item.Item|Get() item.Alias|Get() int|get() item.Item|>
}
type Disk struct{ <|||Store> }
<func (Disk) Close() error { return nil }|func (Disk) Close() error { return nil }|>
func (Disk) <Get|Get|get>() item.<Item|Alias> { panic(0) }
func Use(s Store) { s.Close(); <s.Get()|> }
`
	const test = "package pN\nimport (\n\"testing\"\n\"example.com/m/p0\"\n)\nfunc TestUse(t *testing.T) { Use(<Disk|p0.Disk>{}) }\n"
	files := map[string]string{
		"go.mod":        "module example.com/m\n",
		"item/item.go":  "package item\ntype Item struct{}\n",
		"item/alias.go": "package item\ntype Alias <= Item|struct{}>\n",
	}
	for i := range 4 {
		files[fmt.Sprintf("p%d/store.go", i)] = strings.ReplaceAll(store, "N", fmt.Sprint(i))
	}
	files["p2/store_test.go"] = strings.ReplaceAll(test, "N", "2")
	return files
}

// numbered repeats a text, with a number from 0 on for each N in it.
func numbered(text string, count int) string {
	var all strings.Builder
	for i := range count {
		all.WriteString(strings.ReplaceAll(text, "N", fmt.Sprint(i)))
	}
	return all.String()
}
