package main

import (
	"fmt"
	"os"
	"strings"
	"testing"

	"github.com/knockon-lsp/knockon/tools"
)

// orderDesk has two ways from a route to an implementation, and one that is a guess.
const orderDesk = `
-- app.py --
from flask import Flask

from orders import place

app = Flask(__name__)


@app.post("/orders/<int:number>")
def order(number):
    return place(number)


@app.get("/orders/<int:number>")
def read(number):
    return "bun"


@app.get("/users/me")
def me():
    return "me"


@app.get("/users/<name>")
def user(name):
    return name


@app.get("/<page>")
def page(page):
    return page
-- orders.py --
from db.stores import Store


# Places an order.
def place(number, store: Store = None):
    check(number)
    return store.save(number)


def check(number):
    return log(number)


def log(text):
    return text


def anything(thing):
    return thing.flush()
-- db/stores.py --
class Store:
    def save(self, item):
        raise NotImplementedError


class Disk(Store):
    def save(self, item):
        return self.flush()

    def flush(self):
        return 1


class Cached(Disk):
    def save(self, item):
        return 2
-- test_orders.py --
from orders import check


def test_check():
    assert check(1)
`

func (p *project) show(args ...string) tools.ShowResult {
	p.Helper()
	return ask[tools.ShowResult](p, append([]string{"show"}, args...)...)
}

func useAt(u tools.Use) string { return fmt.Sprint(u.ID, u.CallLines) }

func idOf(s tools.Symbol) string { return s.ID }

func TestShow(t *testing.T) {
	p := repository(t, orderDesk)
	place := p.show("place")
	p.equal([]string{place.Source}, "# Places an order.\ndef place(number, store: Store = None):\n    check(number)\n    return store.save(number)")
	p.equal(each(place.Callers, useAt), "app.py::order[10]")
	p.equal(each(place.Callees, useAt), "orders.py::check[6]", "db/stores.py::Store.save[7]")

	log := p.show("orders.py:15")
	p.equal([]string{log.Symbol.ID, string(log.Reach), fmt.Sprint(log.ImpactedFunctions)}, "orders.py::log", "indirect", "3")
	p.equal(each(log.Tests, func(t tools.Test) string { return t.ID }), "test_orders.py::test_check")
	p.equal(each(log.Routes, func(r tools.ReachedRoute) string { return fmt.Sprint(r.Method, " ", r.Path, " ", r.Depth) }), "POST /orders/{number} 3")

	save := p.show("save")
	p.equal([]string{save.Symbol.ID}, "db/stores.py::Store.save")
	p.equal(each(save.Implementations, idOf), "db/stores.py::Disk.save", "db/stores.py::Cached.save")
	p.equal(each(save.OtherDefinitions, func(s tools.FoundSymbol) string { return s.ID }), "db/stores.py::Disk.save", "db/stores.py::Cached.save")
	p.equal(each(p.show("Disk.save").Overrides, idOf), "db/stores.py::Store.save")
	p.equal(each(p.show("Store").Implementations, idOf), "db/stores.py::Disk", "db/stores.py::Cached")
	p.equal(each(p.show("flush").PossibleCallers, useAt), "orders.py::anything[19]")
	p.contains(p.show("order").Source, `@app.post("/orders/<int:number>")`)
	p.contains(p.run("show", "place"), "6      check(number)", "Callers (1)", "app.py:10", "POST  /orders/{number}")

	p.edit("app.py", "    return name\n", "    return name.flush()\n")
	flush := p.show("flush")
	p.equal(each(flush.Routes, func(r tools.ReachedRoute) string { return r.Path + " " + r.Confidence }), "/orders/{number} resolved", "/users/{name} possible")
	p.equal([]string{fmt.Sprint(flush.ImpactedFunctions, flush.PossiblyImpacted)}, "3 2")

	outline := p.at("db").show("stores.py").Outline
	p.equal(each(outline[:3], func(d tools.Declaration) string { return fmt.Sprint(d.Name, d.Line, d.EndLine) }), "Store1 3", "save2 3", "Disk6 11")
}

func TestANameMayBeQualifiedAsInCode(t *testing.T) {
	p := repository(t, orderDesk)
	for _, name := range []string{"Disk#save", "Disk->save", "Disk::save", "stores.Disk.save", "db.stores.Disk.save()", "db::Disk::save", `\Db\Stores\Disk::save`} {
		p.equal([]string{p.show(name).Symbol.ID}, "db/stores.py::Disk.save")
	}
	p.equal(p.callers("orders.place"), "app.py::order")
	p.fails("nothing is named", "show", "orders.Disk")
	p.fails("nothing is named", "show", "Orders.place") // That would be a class.
}

func TestShowFindsImplicitImplementations(t *testing.T) {
	p := repository(t, `
-- go.mod --
module shop
-- shop.go --
package shop

/*
A Saver saves.
*/
type Saver interface{ Save() }

type Disk struct{}

func (Disk) Save() {}

type Tape struct{}

func (Tape) Save(twice bool) {}
`)
	p.equal(each(p.show("Saver").Implementations, idOf), "shop.go::Disk")
	p.equal([]string{p.show("Saver").Source}, "/*\nA Saver saves.\n*/\ntype Saver interface{ Save() }")
}

func TestShowReadsOnlyWhatIsInTheGraph(t *testing.T) {
	const secret = "def secret():\n    return 'hunter2'\n"
	p, outside := repository(t, orderDesk+"-- .gitignore --\nlocal.py\n-- keys.env --\nKEY=hunter2\n"), folder(t, "-- far.py --\n"+secret)
	p.write("local.py", secret)
	p.must(os.Symlink(outside.path("far.py"), p.path("link.py")))
	for name, why := range map[string]string{
		"local.py": "git ignores it", "local.py:2": "git ignores it", "local.py::secret": "git ignores it", "secret": "nothing is named",
		"keys.env": "not source code", "keys.env:1": "not source code", "link.py": "symbolic link", "link.py:2": "symbolic link",
		outside.path("far.py"): "outside the root", "../far.py": "outside the root", "orders.py:99": "no line 99", "plcae": "orders.py::place",
	} {
		p.fails(why, "show", name)
		p.fails(why, "path", name, "place")
	}
}

func TestShowGivesTheSameSourceHoweverAFileIsSaved(t *testing.T) {
	const clean = "def menu():\n\treturn 'café'\n"
	p := folder(t, "")
	for _, saved := range []string{clean, strings.ReplaceAll(clean, "\n", "\r\n"), "\ufeff" + clean, strings.ReplaceAll(clean, "é", "\xe9")} {
		p.write("menu.py", saved)
		p.equal([]string{p.show("menu").Source}, strings.TrimSpace(clean))
	}
	p.write("menu.py", "def menu():\n    return '\x1b[2J'\n")
	p.contains(p.run("show", "menu"), `\x1b[2J`)
	p.contains(p.agent().call("get_symbol", `{"name": "menu"}`), `\x1b[2J`)
}

func (p *project) way(from, to string) []string {
	p.Helper()
	return each(ask[tools.PathResult](p, "path", from, to).Path, func(s tools.Step) string {
		return strings.TrimSpace(fmt.Sprint(s.ID, " ", s.CallLine, " ", s.Confidence))
	})
}

func TestPath(t *testing.T) {
	p := repository(t, orderDesk)
	p.equal(p.way("order", "flush"), "app.py::order 10 resolved", "orders.py::place 7 resolved", "db/stores.py::Disk.save 8 resolved", "db/stores.py::Disk.flush 0")
	p.equal(p.way("order", "db"), "app.py::order 10 resolved", "orders.py::place 7 resolved", "db/stores.py::Store.save 0")
	p.equal(p.way("Store.save", "flush"), "db/stores.py::Store.save 2 resolved", "db/stores.py::Disk.save 8 resolved", "db/stores.py::Disk.flush 0")
	p.equal(p.way("Disk", "flush"), "db/stores.py::Disk.save 8 resolved", "db/stores.py::Disk.flush 0")
	p.equal(p.way("anything", "flush"), "orders.py::anything 19 possible", "db/stores.py::Disk.flush 0")
	p.equal(p.way("test_check", "log"), "test_orders.py::test_check 5 resolved", "orders.py::check 11 resolved", "orders.py::log 0")
	p.equal(p.way("log", "log"), "orders.py::log 0")
	p.contains(p.run("path", "log", "order", "--json"), `"path": []`)
	p.contains(p.run("path", "order", "log"), "orders.py:6", "check(number)")
	p.fails("to: nothing is named", "path", "order", "banana")
	p.fails("two arguments", "path", "order")

	// A shorter way wins, unless it is a guess. A cycle ends.
	p.edit("orders.py", "    check(number)\n", "    check(number); number.flush(); log(place(0))\n")
	p.equal(p.way("place", "log"), "orders.py::place 6 resolved", "orders.py::log 0")
	p.equal(p.way("place", "flush"), "orders.py::place 7 resolved", "db/stores.py::Disk.save 8 resolved", "db/stores.py::Disk.flush 0")
	p.equal(p.way("me", "place"))
}

func TestAPathLeadsThroughTheValueOfAVariable(t *testing.T) {
	p := repository(t, `
-- limits.py --
def load(): return 1
LIMIT = load()
def fits(size): return size < LIMIT
-- main.py --
import limits
`)
	p.equal(p.way("fits", "load"), "limits.py::fits 3 resolved", "limits.py::LIMIT 2 resolved", "limits.py::load 0")
	p.equal(p.way("main.py", "load"), "main.py 1 resolved", "limits.py 2 resolved", "limits.py::load 0")
}

func TestRoutesThatMatchAText(t *testing.T) {
	p := repository(t, orderDesk)
	for text, want := range map[string][]string{
		"ORDERS":                             {"read", "order"},
		"/orders/7":                          {"read", "order"},
		"post /orders/7/":                    {"order"},
		"https://shop.example/orders/7?a=/b": {"read", "order"},
		"GET /orders/:id":                    {"read"},
		"/orders/seven":                      nil,
		"/users/me":                          {"me"},
		"/users/ann":                         {"user"},
		"/users":                             {"page", "me", "user"},
		"POST":                               {"order"},
		"localhost:3000/users/me":            {"me"},
		"banana":                             nil,
	} {
		p.equal(each(ask[tools.RoutesResult](p, "routes", text).Routes, func(r tools.Route) string { return r.Handler.Name }), want...)
	}
	p.contains(p.run("routes", "DELETE", "/orders/7"), "No route matches DELETE /orders/7.")
}
