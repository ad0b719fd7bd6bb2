package main

import (
	"testing"

	"github.com/knockon-lsp/knockon/tools"
)

func kiln(t *testing.T) *project {
	p := folder(t, "")
	p.git("init", "-b", "main")
	p.write("go.mod", "module example.com/kiln\n")
	p.write("kiln.go", `package kiln

type Pot struct {
	Size   int
	Colour string
}

func Fire(hours, degrees int) {}

func Cool() int { return vent() }

func vent() int { return 1 }
`)
	p.write("use.go", `package kiln

func size(p Pot) int { return p.Size }

func colour(p Pot) string { return p.Colour }

func bake() { Fire(1, 900) }

func rest() { Cool() }
`)
	p.commit()
	return p
}

func callerNames(callers []tools.Caller) []string {
	return each(callers, func(c tools.Caller) string { return c.Name })
}

func TestFieldHasUsersOfItsOwn(t *testing.T) {
	p := kiln(t)
	p.equal(callerNames(ask[tools.CallersResult](p, "callers", "Pot.Size").References), "size")
	p.edit("kiln.go", "Size   int", "Size   int64")
	p.equal(each(p.review().Changed, func(c tools.ChangedSymbol) string { return c.ID + " " + string(c.Kind) }), "kiln.go::Pot.Size Variable")
	p.equal(each(ask[tools.BlastRadiusResult](p, "blast-radius").ImpactedFunctions, impactedID), "use.go::size")
}

func TestCallersOfARemovedName(t *testing.T) {
	p := kiln(t)
	p.edit("kiln.go", "func Cool() int { return vent() }\n", "")
	p.equal(callerNames(ask[tools.CallersResult](p, "callers", "Cool").Callers), "rest")
	p.fails("nothing is named", "callers", "Freeze")
}

func TestEveryReportShowsBreaks(t *testing.T) {
	p := kiln(t)
	p.edit("kiln.go", "hours, degrees", "degrees, hours")
	p.exits(0, "review", "--fail-on-broken", "--fail-on-api-break")
	p.edit("kiln.go", "func Cool() int { return vent() }", "func Cool() {}")
	p.contains(p.exits(1, "review", "--fail-on-api-break").stderr, "API break")
	for _, format := range []string{"text", "markdown", "sarif", "html"} {
		p.contains(p.run("review", "--format", format), "in another order", "changed its result", "vent")
	}
}
