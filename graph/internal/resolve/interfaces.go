package resolve

import (
	"fmt"
	"slices"
	"strings"
	"sync"

	"github.com/knockon-lsp/knockon/graph/internal/facts"
	"github.com/knockon-lsp/knockon/graph/internal/filter"
	"github.com/knockon-lsp/knockon/graph/internal/lang"
)

// An interfaceTable holds the implicitly satisfied interfaces that start with one method, where those are many. It keeps a
// type from being compared with them all, in two ways.
//
// Equal interfaces are a group, and only the first of them, its leader, is compared. For example, a thousand packages may each
// declare `interface { Close() error }`. A type then gets one override that stands for the whole group.
//
// Each other interface, and each leader, is filed under its rarest method, which a type must have too.
type interfaceTable struct {
	distinct []container             // All but those that follow a leader, in the order of their paths.
	byRarest map[string][]int        // Places in distinct.
	leaders  map[container]container // By each interface of a group, the leader too.
	keeping                          // For the types of the methods. Their names follow from the table's key.
}

// interfacesFor returns the interfaces that start with one of a type's methods, and that it may satisfy. It leaves out
// those that follow a leader. With unseen, the type also has a library type's methods.
func (e *Resolver) interfacesFor(first string, methods []string, unseen bool) []Ref {
	table, few := e.interfaceTable(first)
	if table == nil {
		return few
	}
	candidates := table.distinct
	if !unseen {
		var places []int
		for _, method := range methods {
			places = append(places, table.byRarest[method]...)
		}
		slices.Sort(places)
		candidates = nil
		for _, place := range places {
			candidates = append(candidates, table.distinct[place])
		}
	}
	var found []Ref
	for _, c := range candidates {
		found = append(found, Ref{e.world.Unit(c.path), c.decl})
	}
	return found
}

// Leader returns the first of the interfaces that equal one, if they are many. That may be the interface itself.
func (e *Resolver) Leader(iface Ref) (Ref, bool) {
	methods := ownMethods(iface)
	if !iface.Decl().Has(facts.Structural) || methods == nil {
		return Ref{}, false
	}
	table, _ := e.interfaceTable(methods[0].Decl().Name)
	if table == nil {
		return Ref{}, false
	}
	leader, ok := table.leaders[containerOf(iface)]
	if !ok {
		return Ref{}, false
	}
	return e.dependOn(Ref{e.world.Unit(leader.path), leader.decl}), true
}

// interfaceTable returns the table of the interfaces that start with a method, or else those few themselves.
func (e *Resolver) interfaceTable(first string) (*interfaceTable, []Ref) {
	key := SpaceKey(e.self.Lang, structural, first)
	e.read(key)
	get, known := e.world.Tables().interfaces.Load(key)
	if !known {
		var found []Ref
		for _, method := range e.published(e.self.Lang, structural, first) {
			found = append(found, method.Parent())
		}
		if len(found) < e.world.Limits().EqualInterfaces || !e.world.Has(key) {
			return nil, found
		}
		world := e.world
		get, _ = world.Tables().interfaces.LoadOrStore(key, sync.OnceValue(func() *interfaceTable { return newInterfaceTable(world, found) }))
	}
	table := get.(func() *interfaceTable)()
	e.dependOnTable(table.keeping)
	return table, nil
}

func newInterfaceTable(w World, all []Ref) *interfaceTable {
	keeper, least := all[0].Unit, w.Limits().EqualInterfaces
	builder := newTableBuilder(w, keeper)
	t := &interfaceTable{byRarest: map[string][]int{}, leaders: map[container]container{}}
	for _, alike := range groupsOf(all, least, methodNames) { // Most interfaces differ here already, and no type is read.
		plain := filter.Keep(alike, func(iface Ref) bool { return builder.dependOn(iface).Decl().Supers == nil })
		for _, equal := range groupsOf(plain, least, builder.methodSet) {
			for _, iface := range equal {
				t.leaders[containerOf(iface)] = containerOf(equal[0])
			}
		}
	}
	distinct := filter.Keep(all, func(iface Ref) bool {
		leader, isInGroup := t.leaders[containerOf(iface)]
		return !isInGroup || leader == containerOf(iface)
	})
	counts := map[string]int{}
	for _, iface := range distinct {
		for _, method := range ownMethods(iface) {
			counts[method.Decl().Name]++
		}
	}
	for place, iface := range distinct {
		rarest := slices.MinFunc(ownMethods(iface), func(a, b Ref) int { return counts[a.Decl().Name] - counts[b.Decl().Name] }).Decl().Name
		t.distinct = append(t.distinct, containerOf(iface))
		t.byRarest[rarest] = append(t.byRarest[rarest], place)
	}
	t.keeping = keeping{keeper.Path, builder.readSoFar()}
	return t
}

// groupsOf returns the groups of interfaces that have the same text, and at least some number of members.
func groupsOf(all []Ref, least int, textOf func(Ref) string) [][]Ref {
	var groups [][]Ref
	places := map[string]int{}
	for _, iface := range all {
		text := textOf(iface)
		if _, known := places[text]; !known {
			places[text] = len(groups)
			groups = append(groups, nil)
		}
		groups[places[text]] = append(groups[places[text]], iface)
	}
	return slices.DeleteFunc(groups, func(group []Ref) bool { return len(group) < least })
}

func containerOf(ref Ref) container { return container{ref.Unit.Path, ref.ID} }

// ownMethods returns the methods that are written in an interface. It records no read.
func ownMethods(iface Ref) []Ref {
	return iface.Unit.filed(nil, iface.Unit.memberKey(iface.ID, EveryMethod))
}

func methodNames(iface Ref) string {
	var names []string
	for _, method := range ownMethods(iface) {
		names = append(names, method.Decl().Name)
	}
	slices.Sort(names)
	return strings.Join(names, " ")
}

// methodSet returns a text that two interfaces share only if the same types satisfy them.
func (e *Resolver) methodSet(iface Ref) string {
	var methods []string
	for _, method := range e.Children(iface, EveryMethod) {
		d := method.Decl()
		text := d.Name
		if !lang.Capitalised(d.Name) { // Only its own package can have it.
			text += " " + iface.Unit.Decls[0].Inner
		}
		for i := range d.Params {
			text += " " + typeText(e.ParamType(e.DenoteDecl(method), i))
		}
		methods = append(methods, text+": "+typeText(e.TypeOf(method)))
	}
	slices.Sort(methods)
	return strings.Join(methods, "\n")
}

// typeText spells all of a type that sameType may look at.
func typeText(v *Value) string {
	switch {
	case v.vague() || v.Kind == kindTypeVar || v.Kind == kindUnion:
		return "?"
	case v.Kind == KindFunction:
		return "function"
	}
	text := fmt.Sprintf("%d %q", v.Kind, v.Name)
	if v.Ref.Unit != nil {
		text += fmt.Sprintf(" %q %d", v.Ref.Unit.Path, v.Ref.ID)
	}
	for _, arg := range v.args {
		text += "(" + typeText(arg) + ")"
	}
	return text
}
