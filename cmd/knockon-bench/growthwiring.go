package main

import (
	"math"
	"slices"
	"strings"
)

// This file has the shapes that frameworks wire together: routes and requests, schemas and documents, keys and their uses.
// Each is written for one language.

// repeated joins n copies of a snippet, with {i} from 0 on and {half} as half of that.
func repeated(n int, snippet string) string {
	var text strings.Builder
	for i := range n {
		text.WriteString(withNumber(snippet, i))
	}
	return text.String()
}

func withNumber(snippet string, i int) string {
	return strings.NewReplacer("{i}", numbered("", i), "{half}", numbered("", i/2)).Replace(snippet)
}

// addEach adds n files, numbered as by repeated.
func (p *project) addEach(n int, path, text string) {
	for i := range n {
		p.add(withNumber(path, i), withNumber(text, i))
	}
}

// addBystander adds a function and its caller, for a shape that has no callers of its own to ask for.
func (p *project) addBystander() {
	p.addFunctions(ownPackage(0), "", p.returning(ownPackage(0), "1"))
	p.addCaller(ownPackage(1), ownPackage(0))
	p.asked = ownPackage(0).name
}

const (
	flaskApp   = "from flask import Flask\napp = Flask(__name__)\n"
	flaskRoute = "@app.route('/r{i}/<int:id>')\ndef r{i}(id):\n    return ''\n"
)

// oneFile, as a number of tests for each file, puts them all in one.
const oneFile = math.MaxInt

// addTests adds n tests, numbered as by repeated, with some number in each file. Each file starts with the head.
func (p *project) addTests(n, perFile int, head, test string) {
	tests := make([]string, n)
	for i := range tests {
		tests[i] = withNumber(test, i)
	}
	for i, inFile := range slices.Collect(slices.Chunk(tests, perFile)) {
		p.add(withNumber("test_{i}.py", i), head+strings.Join(inFile, ""))
	}
}

// addComputedURLs adds n tests that request a URL of which nothing is known.
func (p *project) addComputedURLs(n, perFile int) {
	p.addTests(n, perFile, "from app import app\n", "def test_{i}(page):\n    app.test_client().get(page.link)\n")
}

// computedURLs has n routes, and n tests that may request any. Its edit changes a handler.
func computedURLs(testsPerFile int) func(*project, int) {
	return func(p *project, n int) {
		p.addBystander()
		app := flaskApp + repeated(n, flaskRoute)
		p.add("app.py", app)
		p.addComputedURLs(n, testsPerFile)
		p.beginEdit()
		p.add("app.py", strings.Replace(app, "''", "'new'", 1))
	}
}

// guessedRouteAdded is computedURLs with a file for each test. Its edit adds a route, so that each of those has a new guess.
func guessedRouteAdded(p *project, n int) {
	p.addBystander()
	p.add("app.py", flaskApp+repeated(n, flaskRoute))
	p.addComputedURLs(n, 1)
	p.beginEdit()
	p.add("app.py", flaskApp+repeated(n+1, flaskRoute))
}

// guessedRouteFiles is computedURLs with a file for each test and for each route. Its edit changes a function that all handlers
// call, and adds one that nothing calls to its file, which all of theirs load.
func guessedRouteFiles(p *project, n int) {
	const page = "def page():\n    return ''\n"
	p.addBystander()
	p.add("app.py", flaskApp)
	p.add("pages.py", page)
	p.addEach(n, "routes/r{i}.py", "from app import app\nfrom pages import page\n"+strings.Replace(flaskRoute, "''", "page()", 1))
	p.addComputedURLs(n, 1)
	p.beginEdit()
	p.add("pages.py", strings.Replace(page, "''", "'new'", 1)+"def unused():\n    pass\n")
}

// followedRedirects has n pages, and a test of each that follows redirects. Its edit changes a view.
func followedRedirects(testsPerFile int) func(*project, int) {
	return func(p *project, n int) {
		p.addBystander()
		views := "from django.shortcuts import render\n" + repeated(n, "def v{i}(r):\n    return render(r, 'p{i}.html')\n")
		p.add("manage.py", "import django\n")
		p.add("views.py", views)
		p.add("urls.py", "from django.urls import path\nimport views\nurlpatterns = [\n"+repeated(n, "path('p{i}/', views.v{i}, name='p{i}'),\n")+"]\n")
		p.addEach(n, "templates/p{i}.html", "{% url 'p{half}' %}")
		p.addTests(n, testsPerFile, "from django.test import TestCase\nfrom django.urls import reverse\nclass T(TestCase):\n",
			"    def test_{i}(self):\n        self.client.get(reverse('p{i}'), follow=True)\n")
		p.beginEdit()
		p.add("views.py", strings.Replace(views, "html')", "html', {})", 1))
	}
}

// loadedMigrations has n Django migrations, and n test files that each start the application. Its edit changes a migration.
func loadedMigrations(p *project, n int) {
	const migration = "from django.db import migrations\ndef fill(apps, editor):\n    return 1\n" +
		"class Migration(migrations.Migration):\n    operations = [migrations.RunPython(fill)]\n"
	p.addBystander()
	p.add("manage.py", "import django\n")
	p.addEach(n, "shop/migrations/m{i}.py", migration)
	p.addEach(n, "shop/test_{i}.py", "from django.test import TestCase\nclass T(TestCase):\n    def test_it(self):\n        pass\n")
	p.beginEdit()
	p.addEach(1, "shop/migrations/m{i}.py", strings.Replace(migration, "1", "2", 1))
}

// startedBeans has n Spring services of one interface, and n tests that start them all and have one injected. Its edit changes a service.
func startedBeans(p *project, n int) {
	const service = "package app;\n@org.springframework.stereotype.Service\nclass S{i} implements Task { public int run() { return 1; } }\n"
	p.add("src/main/java/app/Task.java", "package app;\ninterface Task { int run(); }\n")
	p.addEach(n, "src/main/java/app/S{i}.java", service)
	p.addEach(n, "src/test/java/app/S{i}Test.java", "package app;\nimport org.junit.jupiter.api.Test;\n"+
		"import org.springframework.beans.factory.annotation.Autowired;\nimport org.springframework.boot.test.context.SpringBootTest;\n"+
		"@SpringBootTest\nclass S{i}Test { @Autowired Task task; @Test void runs() { task.run(); } }\n")
	p.asked = "S0.run"
	p.beginEdit()
	p.addEach(1, "src/main/java/app/S{i}.java", strings.Replace(service, "return 1", "return 2", 1))
}

// computedTasks has n Celery tasks, and n functions that send one by a computed name. Its edit changes a task.
func computedTasks(p *project, n int) {
	const tasks = "from worker import app\n@app.task\ndef job{i}():\n    return 1\ndef send(name):\n    app.send_task(name)\n"
	p.add("worker.py", "from celery import Celery\napp = Celery()\n")
	p.addEach(n, "a{i}/tasks.py", tasks)
	p.addEach(n, "a{i}/test_tasks.py", "from a{i}.tasks import send\ndef test_it(name):\n    send(name)\n")
	p.asked = "job0"
	p.beginEdit()
	p.addEach(1, "a{i}/tasks.py", strings.Replace(tasks, "return 1", "return 2", 1))
}

// manyRoutes has one function that adds Express routes, each with middleware for its own path. Its edit changes a handler.
func manyRoutes(p *project, n int) {
	p.addBystander()
	const route = "  app.use('/r{i}', (req, res, next) => next())\n  app.get('/r{i}/:id', (req, res) => { res.send('old') })\n"
	app := "const express = require('express')\nexports.makeApp = function () {\n  const app = express()\n" +
		repeated(n*linesPerFile/2, route) + "  return app\n}\n"
	p.add("app.js", app)
	p.beginEdit()
	p.add("app.js", strings.Replace(app, "old", "new", 1))
}

// removedRoutes has routes with a test each. Its edit takes half of the routes away, and leaves their handlers.
func removedRoutes(p *project, n int) {
	p.addBystander()
	routes := n * linesPerFile / 2
	p.add("app.py", flaskApp+repeated(routes, flaskRoute))
	p.add("test_app.py", "from app import app\n"+repeated(routes, "def test_{i}():\n    app.test_client().get('/r{i}/1')\n"))
	p.beginEdit()
	handlers := repeated(routes, "def r{i}(id):\n    return ''\n")
	p.add("app.py", flaskApp+repeated(routes/2, flaskRoute)+handlers[strings.Index(handlers, withNumber("def r{i}(", routes/2)):])
}

// graphQLFields has n types with fields of the same names, and a document for each. Its edit renames a field of all.
func graphQLFields(p *project, n int) {
	p.addBystander()
	schema := "type Query {\n" + repeated(n, "  item{i}(id: ID): Item{i}\n") + "}\n" + repeated(n, "type Item{i} {\n  id: ID\n  title: String\n}\n")
	p.add("schema.graphql", schema)
	p.addEach(n, "documents/item{i}.ts", "import { gql } from '@apollo/client'\nexport const item{i} = gql`query { item{i}(id: 1) { id title } }`\n")
	p.beginEdit()
	p.add("schema.graphql", strings.ReplaceAll(schema, "title", "heading"))
}

// translationKeys has n pages, each with a key that it spells and one that it computes. Its edit renames the first of all.
func translationKeys(p *project, n int) {
	p.addBystander()
	keys := "{\n" + repeated(n, `"page{i}": {"title": "Title", "state": {"open": "Open"}},`+"\n") + `"last": "Last"}` + "\n"
	p.add("locales/en.json", keys)
	p.addEach(n, "pages/page{i}.ts", "import { t } from 'i18next'\n"+
		"export function page{i}(state: string) { return t('page{i}.title') + t(`page{i}.state.${state}`) }\n")
	p.beginEdit()
	p.add("locales/en.json", strings.ReplaceAll(keys, "title", "heading"))
}

// nestModules has n Nest modules, each with a route and a test of it. Every request may run every module. Its edit changes a handler.
func nestModules(p *project, n int) {
	const module = "import { Controller, Get, Module } from '@nestjs/common'\n@Controller('r{i}')\n" +
		"export class C{i} {\n  @Get()\n  list() { return 1 }\n}\n@Module({ controllers: [C{i}] })\nexport class M{i} {}\n"
	p.addBystander()
	p.addEach(n, "src/m{i}.ts", module)
	p.addEach(n, "test/m{i}.test.ts", "import request from 'supertest'\ntest('lists', async () => { await request(server).get('/r{i}') })\n")
	p.beginEdit()
	p.addEach(1, "src/m{i}.ts", strings.Replace(module, "return 1", "return 2", 1))
}
