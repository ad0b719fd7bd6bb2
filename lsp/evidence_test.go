package lsp_test

import (
	"strings"
	"testing"
	"time"
)

func TestAReportIsPickedUpAsItIsWritten(t *testing.T) {
	t.Parallel()
	p := newProject(t, shop)
	p.write(".knockon.toml", `coverage = ["out/cover.out"]`)
	p.write(".gitignore", "out\n")
	p.commit()
	s := p.start()
	s.open(prices)
	s.edit(prices, "/ 10", "/ 20")
	s.save(prices)
	s.awaitProblems(discountGap)

	time.Sleep(20 * time.Millisecond) // The report must be the later file, however coarse the clock.
	const profile = "mode: set\nexample.com/shop/price/price.go:3.23,5.2 1 1\nexample.com/shop/price/price.go:7.28,9.2 1 0\n"
	p.write("out/cover.out", profile)
	s.awaitProblems(discountGap, "uncovered price/price.go:8:1-16")
	if lenses := strings.Join(s.lensLines(prices), "\n"); !strings.Contains(lenses, "never ran in the tests") {
		t.Errorf("the lenses are %s", lenses)
	}

	s.edit(prices, "func Tax", "// Tax is a fifth.\nfunc Tax")
	const movedGap = "test-gap price/price.go:8:5-13"
	s.awaitProblems(movedGap, "uncovered price/price.go:9:1-16")
	s.edit(prices, "/ 20", "/ 30")
	s.awaitProblems(movedGap)
	s.edit(prices, "/ 30", "/ 20")
	s.configure(object{"severity": object{"uncovered": "off"}})
	s.settle()
	s.expect(s.problems(), movedGap)

	s.edit(prices, "// Tax is a fifth.\n", "")
	p.write("out/cover.out", strings.Replace(profile, "1 0\n", "1 1\n", 1))
	s.awaitProblems()
}
