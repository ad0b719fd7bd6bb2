package link

import "github.com/knockon-lsp/knockon/graph/internal/facts"

// An includeTable holds all that an umbrella header includes, by any number of steps. See Tables.
type includeTable struct {
	paths map[string]bool
	reads map[uint32]struct{}
}

func (e *evaluator) includeTable(umbrella *Unit) *includeTable {
	return tableOf(e, &e.tables.includes, Ref{Unit: umbrella}, func(builder *evaluator) *includeTable {
		return &includeTable{paths: builder.followIncludes()[0], reads: builder.reads}
	})
}

// followIncludes returns the paths of all that the file being linked includes: first those that it found itself, and then
// those of each umbrella header on the way.
func (e *evaluator) followIncludes() []map[string]bool {
	found := map[string]bool{e.self.Path: true}
	all := []map[string]bool{found}
	for queue := []*Unit{e.self}; len(queue) > 0; queue = queue[1:] {
		if queue[0].isUmbrella && e.mayUseTables(queue[0]) {
			all = append(all, e.includeTable(queue[0]).paths)
			continue
		}
		for _, include := range e.children(Ref{Unit: queue[0]}, facts.IncludeName) {
			if v := e.typeOf(include); v.kind == kModule && !found[v.ref.Unit.Path] {
				found[v.ref.Unit.Path] = true
				queue = append(queue, v.ref.Unit)
			}
		}
	}
	return all
}
