package facts

import (
	"math"
	"slices"
	"sort"
)

// locals say where a Builder is among the scopes of a file, and how those bind names. Names are resolved when the file is finished,
// because hoisting and closures let a later statement bind an earlier name.
type locals struct {
	scope    int32
	branches []int32
	// Hoist makes a local name visible in its whole scope, rather than from its declaration on.
	Hoist bool
	// ImplicitSelf makes a bare name in a class mean the class's member, inherited ones too.
	ImplicitSelf bool
}

type scope struct {
	parent int32
	decl   DeclID
	local  bool
	binds  bool // whether any name is bound in it
	branch int  // the length of branches outside this scope
}

// A site is where a name was written.
type site struct{ scope, at int32 }

type scopedName struct{ scope, name int32 }

func (n scopedName) hash() uint64 { return uint64(n.scope)<<20 + uint64(n.name) }

// bindingsOf returns those that one scope has of a name.
func (b *Builder) bindingsOf(name scopedName) []binding {
	if !b.scopes[name.scope].binds {
		return nil
	}
	list, _ := b.bindings.Get(name.hash(), name)
	return list
}

func (b *Builder) addBinding(name scopedName, v binding) {
	list, _ := b.bindings.Put(name.hash(), name)
	*list = append(*list, v)
	b.scopes[name.scope].binds = true
}

// A binding gives a name a value from an offset on. It certainly holds up to until; past that, earlier ones may too.
type binding struct {
	from, until int32
	value       ExprID
	decl        DeclID // set if the name is a declaration's
	typed       bool
	narrows     bool // has no effect past until
}

type assignment struct {
	scopedName
	binding
}

// Enter opens a declaration: what follows belongs to it, until Leave.
func (b *Builder) Enter(id DeclID) {
	d := b.Decl(id)
	b.push(id, d.Callable() || d.Kind == Suite)
	if d.Callable() || d.Kind == Suite {
		b.branches = append(b.branches, b.spans[id].whole.End)
	}
}

// Block opens a scope for local names, until Leave.
func (b *Builder) Block() { b.push(b.Current(), true) }

func (b *Builder) push(id DeclID, local bool) {
	b.scopes = append(b.scopes, scope{parent: b.scope, decl: id, local: local, branch: len(b.branches)})
	b.scope = int32(len(b.scopes) - 1)
}

// Leave closes the innermost Enter or Block.
func (b *Builder) Leave() {
	b.branches = b.branches[:b.scopes[b.scope].branch]
	b.scope = b.scopes[b.scope].parent
}

// Branch says that the code up to end may not run, until EndBranch. Its assignments add to earlier values.
func (b *Builder) Branch(end int32) { b.branches = append(b.branches, end) }

// EndBranch closes the innermost Branch.
func (b *Builder) EndBranch() { b.branches = b.branches[:len(b.branches)-1] }

// Local reports whether a name declared now is a local one, rather than a member of a file, namespace or class.
func (b *Builder) Local() bool { return b.scopes[b.scope].local }

func (b *Builder) branchEnd() int32 {
	if len(b.branches) == 0 {
		return math.MaxInt32
	}
	return b.branches[len(b.branches)-1]
}

func (b *Builder) bind(name string, v binding) {
	v.until = b.branchEnd()
	b.addBinding(scopedName{b.scope, b.intern(name)}, v)
}

// Bind declares a local variable that holds value from the offset on.
func (b *Builder) Bind(name string, from int32, value ExprID) {
	b.bind(name, binding{from: from, value: b.Named(name, value)})
}

// BindDecl makes a declaration's name a local one from the offset on.
func (b *Builder) BindDecl(id DeclID, from int32) {
	b.bind(b.Decl(id).Name, binding{from: from, value: b.Ref(id), decl: id})
}

// BindTyped declares a local variable of a stated type, which Assign does not change.
func (b *Builder) BindTyped(name string, from int32, declared ExprID) {
	b.bind(name, binding{from: from, value: declared, typed: true})
}

// BindOuter declares a variable in the scope of the current function, whatever blocks are open.
func (b *Builder) BindOuter(name string, from int32, value ExprID) {
	inner := b.scope
	for p := b.scopes[b.scope].parent; p > 0 && b.scopes[p].decl == b.scopes[inner].decl; p = b.scopes[p].parent {
		b.scope = p
	}
	b.Bind(name, from, value)
	b.scope = inner
}

// Bound reports whether the innermost scope has the name so far.
func (b *Builder) Bound(name string) bool {
	return b.bindingsOf(scopedName{b.scope, b.intern(name)}) != nil
}

// Assign gives a new value to the variable of that name in whichever scope declares it.
func (b *Builder) Assign(name string, from int32, value ExprID) {
	b.assigns = append(b.assigns, assignment{scopedName{b.scope, b.intern(name)}, binding{from: from, until: b.branchEnd(), value: value}})
}

// Narrow says that within the span a variable is known to be of a type.
func (b *Builder) Narrow(name string, within Span, to ExprID) {
	narrowed := binding{from: within.Start, until: within.End, value: to, narrows: true}
	b.assigns = append(b.assigns, assignment{scopedName{b.scope, b.intern(name)}, narrowed})
}

// NarrowTo is Narrow for a test of the variable at the offset, which it passed or failed.
func (b *Builder) NarrowTo(name string, tested int32, passed bool, within Span, class ExprID) {
	if !passed {
		class = b.Except(b.Name(name, tested, WantAny), class)
	}
	b.Narrow(name, within, class)
}

// settle moves each assignment to the scope that declares its variable.
func (b *Builder) settle() {
	unsorted := map[scopedName]bool{}
	for _, a := range b.assigns {
		for a.scope >= 0 && b.bindingsOf(a.scopedName) == nil {
			a.scope = b.scopes[a.scope].parent
		}
		if a.scope < 0 {
			if id, ok := b.mergedIn(0, b.draft.Names[a.name]); ok && !a.narrows {
				b.values[id] = append(b.values[id], a.value)
			}
		} else if a.narrows || !b.bindingsOf(a.scopedName)[0].typed {
			b.addBinding(a.scopedName, a.binding)
			unsorted[a.scopedName] = true
		}
	}
	for key := range unsorted {
		slices.SortStableFunc(b.bindingsOf(key), func(x, y binding) int { return int(x.from - y.from) })
	}
}

// A valueBuffer has room for the values of one name, of which one more than maxUnion are gathered.
type valueBuffer [maxUnion + 1]ExprID

// resolve returns the values that a name may hold at its site, or false if it is not local.
// declared reports that the name is a declaration's own, not a variable's. The values are put in the buffer.
func (b *Builder) resolve(e Expr, buffer *valueBuffer) (values []ExprID, declared, ok bool) {
	at := b.sites[e.B-1]
	closure := int32(-1) // where the outermost function between the name and its variable starts
	for s := at.scope; s >= 0; s = b.scopes[s].parent {
		here := b.scopes[s]
		if list := b.bindingsOf(scopedName{s, e.Name}); list != nil {
			values, declared = b.reaching(buffer[:0], list, e.Want, at.at, closure)
			if len(values) > 0 {
				return values, declared, true
			}
		}
		if s > 0 && here.decl != b.scopes[here.parent].decl {
			d := b.Decl(here.decl)
			if d.Has(Sealed) {
				break
			}
			if d.Callable() {
				closure = b.spans[here.decl].whole.Start
			}
		}
	}
	return nil, false, false
}

// reaching picks the bindings of one name in one scope that may hold at the offset, and puts their values in an empty slice.
func (b *Builder) reaching(values []ExprID, list []binding, want Want, at, closure int32) (_ []ExprID, declared bool) {
	add := func(v binding) bool {
		if v.decl == 0 && (want == WantType || want == WantMethod) || v.decl != 0 && !want.Accepts(b.Decl(v.decl)) {
			return false
		}
		values, declared = append(values, v.value), declared || v.decl != 0
		return true
	}
	next := sort.Search(len(list), func(i int) bool { return list[i].from > at })
	settled := false
	for i := next - 1; i >= 0 && len(values) <= maxUnion; i-- {
		v := list[i]
		if v.narrows && at >= v.until {
			continue
		}
		added := add(v)
		if added && at < v.until {
			settled = closure < 0 || v.from >= closure || v.narrows || !b.Hoist
			break
		}
	}
	if settled || len(values) > 0 && closure < 0 {
		return values, declared
	}
	for _, v := range list[next:] { // a closure may run after them; a hoisted name means them
		if len(values) <= maxUnion && !v.narrows && (b.Hoist || v.decl != 0 && b.Decl(v.decl).Kind != Variable) {
			add(v)
		}
	}
	return values, declared
}
