package framework

import (
	"slices"

	"github.com/knockon-lsp/knockon/graph/internal/facts"
	"github.com/knockon-lsp/knockon/graph/internal/resolve"
)

// A Call is a call, a decorator or an annotation. One that was reached through a Value has a Site only in the file being linked.
type Call struct {
	Value
	Site
}

func isCall(u *resolve.Unit, use facts.Use) bool {
	written := use.Kind == facts.UseCall || use.Kind == facts.UseDecorate || use.Kind == facts.UseAnnotate
	return written && u.Exprs[use.Expr].Op == facts.OpCall
}

// calleeOf returns the callee of a call, without its type arguments.
func calleeOf(u *resolve.Unit, call facts.ExprID) facts.Expr {
	e := u.Exprs[u.Exprs[call].A]
	for e.Op == facts.OpGeneric || e.Op == facts.OpTypeOf || e.Op == facts.OpInstance {
		e = u.Exprs[e.A]
	}
	if e.Op == facts.OpFirst { // Ruby and Kotlin look for one name in two ways.
		e = u.Exprs[u.List(e)[0]]
	}
	if e.Op != facts.OpName && e.Op != facts.OpMember {
		e.Name = 0
	}
	return e
}

func (f *File) callOf(u *resolve.Unit, use facts.Use) Call {
	return Call{
		Value: Value{file: f, unit: u, id: use.Expr, owner: max(use.Owner, use.Closure)},
		Site:  Site{Decl{f, resolve.Ref{Unit: u, ID: use.Owner}}, use.Pos, use.Closure, use.Kind == facts.UseDecorate || use.Kind == facts.UseAnnotate},
	}
}

// Annotates reports whether the call is a decorator or an annotation of its Owner.
func (c Call) Annotates() bool { return c.annotates }

// Decorated returns the function that a decorator stands on, or else those of the call's last argument. So
// `@app.before_request` and `app.before_request(check)` are read alike.
func (c Call) Decorated() []Decl {
	if c.annotates {
		return []Decl{c.Owner}
	}
	return c.Arg(len(c.Args()) - 1).Functions()
}

// Callee returns what is called.
func (c Call) Callee() Value { return c.operand() }

// Name returns the callee's last name.
func (c Call) Name() string { return c.unit.Name(calleeOf(c.unit, c.id)) }

// Receiver returns the a of `a.b()`.
func (c Call) Receiver() Value { return c.Callee().Receiver() }

// Is reports whether the callee's Library fits one of the patterns.
func (c Call) Is(patterns ...string) bool { return c.Callee().Is(patterns...) }

// Args returns the arguments that have no keyword.
func (c Call) Args() []Value { return c.arguments(false) }

// HasArguments reports, at no cost, whether the call passes anything.
func (c Call) HasArguments() bool { return len(c.unit.List(c.expr())) > 0 }

// Keywords returns the arguments that have one. It is their Name.
func (c Call) Keywords() []Value { return c.arguments(true) }

func (c Call) arguments(withKeyword bool) []Value {
	ids := c.unit.List(c.expr())
	var args []Value
	for i, id := range ids {
		if (c.unit.Exprs[id].Op == facts.OpKeyword) == withKeyword {
			args = append(slices.Grow(args, len(ids)-i), c.at(id))
		}
	}
	return args
}

// Keyword returns the argument that is passed under one of the names.
func (c Call) Keyword(names ...string) Value { return c.Arg(-1, names...) }

// Arg returns an argument by one of its keywords, or else by its position.
func (c Call) Arg(i int, keywords ...string) Value {
	var found Value
	for _, id := range c.unit.List(c.expr()) {
		e := c.unit.Exprs[id]
		if e.Op == facts.OpKeyword && slices.Contains(keywords, c.unit.Name(e)) {
			return c.at(facts.ExprID(e.A))
		}
		if e.Op != facts.OpKeyword {
			if i == 0 {
				found = c.at(id)
			}
			i--
		}
	}
	return found
}

// bind ties a function's parameters to the call's arguments.
func (c Call) bind(function Decl) *binding {
	var env *binding
	for i, p := range function.facts().Params {
		if arg := c.Arg(i, p.Name); arg.OK() {
			env = &binding{function.ref.Unit, facts.Expr{Op: facts.OpParam, A: int32(function.ref.ID), B: int32(i)}, arg, env}
		}
	}
	return env
}

// Cases returns the call once for each element of the literal table that a loop around it runs over, or else alone.
// So `for (const r of [a, b]) app.use(r.path, r.router)` is two calls, and no path goes with the other's router.
func (c Call) Cases() []Call {
	for _, arg := range c.list() {
		element, table := arg.loopElement()
		if !table.OK() {
			continue
		}
		var cases []Call
		for _, item := range table.Items() {
			one := c
			one.env = &binding{c.unit, element, item, c.env}
			cases = append(cases, one)
		}
		return cases
	}
	return []Call{c}
}

// loopElement finds the element of a loop that a value is taken from, and what the loop runs over.
func (v Value) loopElement() (facts.Expr, Value) {
	for ; v.expr().Op.HasOperand(); v = v.operand() {
		if v.expr().Op == facts.OpElement {
			return v.expr(), v.operand()
		}
	}
	if e := v.expr(); e.Op == facts.OpParam && e.B == 0 {
		context := v.at(v.unit.Decls[e.A].Context)
		if loop := (Call{Value: context.operand()}); context.expr().Op == facts.OpExpected && slices.Contains(loops, loop.Name()) {
			return e, loop.Receiver()
		}
	}
	return facts.Expr{}, Value{}
}

// loops are the methods that call a function literal for each element.
var loops = []string{"forEach", "map", "each"}
