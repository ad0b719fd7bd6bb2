// Package trpc follows tRPC: the procedures of routers at their whole paths, and the clients, hooks and callers that use them.
package trpc

import (
	"slices"
	"strings"

	"github.com/knockon-lsp/knockon/graph/internal/facts"
	"github.com/knockon-lsp/knockon/graph/internal/framework"
	"github.com/knockon-lsp/knockon/graph/internal/lang"
	"github.com/knockon-lsp/knockon/graph/internal/wiring"
	"github.com/knockon-lsp/knockon/internal/lazy"
)

// Pack is tRPC.
var Pack = &framework.Pack{Name: "trpc", Family: "javascript", Libraries: []string{"@trpc"}, Scan: scan}

var methods = map[string]string{"query": wiring.Query, "mutation": wiring.Mutation, "subscription": wiring.Subscription}

func scan(f *framework.File) {
	for c := range f.AllCalls {
		if isRouter(c) {
			scanRouter(f, c)
		} else {
			scanClientCall(f, c)
		}
	}
	for url, at := range f.Strings(func(text string) bool { return strings.Contains(text, "trpc/") }) {
		if match := inURL().FindStringSubmatch(url); match != nil {
			require(f, at, match[1], false)
		}
	}
}

var inURL = lazy.Regexp(`^[/*].*trpc/([\w.]+)(?:\?|$)`)

// builderSteps returns the calls that build a procedure, also those behind variables such as protectedProcedure.
func builderSteps(c framework.Call) []framework.Call {
	steps := []framework.Call{c}
	for len(steps) < maxSteps {
		earlier, ok := steps[0].Receiver().Result().Call()
		if !ok {
			break
		}
		steps = slices.Insert(steps, 0, earlier)
	}
	return steps
}

// maxSteps bounds the calls that build one procedure.
const maxSteps = 30

func isProcedure(c framework.Call) bool {
	return methods[c.Name()] != "" && len(c.Args()) == 1 && slices.ContainsFunc(builderSteps(c), func(step framework.Call) bool {
		return slices.ContainsFunc(step.Receiver().Origins(), func(origin framework.Value) bool {
			return strings.HasSuffix(strings.ToLower(origin.Name()), "procedure")
		})
	})
}

func isRouter(c framework.Call) bool {
	if name := c.Name(); !strings.Contains(name, "outer") || !c.HasArguments() {
		return false
	}
	return c.Is("@trpc/server*.router", "@trpc/server*.mergeRouters") || routerNames[c.Name()] && c.Arg(0).IsObject() && !c.Is("vue-router*", "@tanstack*")
}

var routerNames = lang.Words("router createTRPCRouter createRouter")

func scanRouter(f *framework.File, c framework.Call) {
	router := c.Identity()
	for _, arg := range c.Args() {
		if merged, ok := arg.Result().Call(); ok && isRouter(merged) {
			f.Mount(c.Site, framework.Mount{Parent: router, Child: merged.Identity()})
		}
		scanRecord(f, c.Site, router, nil, arg)
	}
}

// scanRecord reads an object of procedures, routers and further such objects, which stands inside some properties.
func scanRecord(f *framework.File, at framework.Site, router string, around []framework.Property, record framework.Value) {
	for _, p := range record.Properties() {
		if p.Decl.OK() && slices.ContainsFunc(around, func(outer framework.Property) bool { return outer.Decl.Parent() == p.Decl.Parent() }) {
			return // It holds itself.
		}
		path := ""
		for _, step := range append(slices.Clip(around), p) {
			path = wiring.JoinPaths(path, step.Name)
		}
		holder, procedure := procedureOf(p)
		switch made, isCall := p.Value.Result().Call(); {
		case procedure.OK():
			addRoute(f, p.Site(at), framework.Route{Router: router, Path: path, Handler: holder}, procedure)
		case isCall && isRouter(made):
			f.Mount(p.Site(at), framework.Mount{Parent: router, Child: made.Identity(), Prefix: path})
		case p.Decl.OK():
			scanRecord(f, at, router, append(slices.Clip(around), p), p.Value)
		}
	}
}

// procedureOf returns the call that ends a property's procedure, and the method or variable that holds nothing else.
func procedureOf(p framework.Property) (holder framework.Decl, procedure framework.Call) {
	holders := p.Value.Decls()
	if p.Decl.OK() && p.Decl.Kind() == facts.Method {
		holders = []framework.Decl{p.Decl}
	}
	for _, holder := range holders {
		for _, c := range holder.Calls("query", "mutation", "subscription") {
			if isProcedure(c) && len(c.Around()) == 0 {
				return holder, c
			}
		}
	}
	if made, ok := p.Value.Result().Call(); ok && isProcedure(made) {
		return framework.Decl{}, made
	}
	return framework.Decl{}, framework.Call{}
}

func addRoute(f *framework.File, at framework.Site, route framework.Route, procedure framework.Call) {
	route.Methods = []string{methods[procedure.Name()]}
	for _, step := range builderSteps(procedure) {
		if step.Name() != "use" {
			continue
		}
		for _, function := range step.Arg(0).Functions() {
			route.Middleware = append(route.Middleware, function.Holder())
		}
	}
	if route.Handler.OK() {
		f.Serve(at, framework.Promise{Key: resolvers, By: at.Owner}, false, route.Handler)
	}
	f.Route(at, route)
}

// resolvers is a key that nothing needs. Its offers only say which router holds each procedure.
var resolvers = framework.Key("trpc resolver", "")

var (
	// hooks are what a client's proxy has at the end of a procedure's path.
	hooks = lang.Words(`useQuery useSuspenseQuery useInfiniteQuery useSuspenseInfiniteQuery useMutation useSubscription usePrefetchQuery
		useLazyQuery createQuery createMutation queryOptions infiniteQueryOptions mutationOptions subscriptionOptions query mutate subscribe`)
	// helpers are the same, and also exist on a router's path.
	helpers = lang.Words(`invalidate fetch fetchInfinite prefetch prefetchInfinite ensureData refetch reset cancel setData getData
		setInfiniteData getInfiniteData queryKey queryFilter infiniteQueryKey mutationKey`)
	clientMakers = lang.Words("useUtils useContext createServerSideHelpers createHydrationHelpers createClient")
)

func makesClient(name string) bool { return strings.Contains(name, "TRPC") || clientMakers[name] }

func makesCaller(name string) bool {
	return strings.HasPrefix(name, "createCaller") || strings.HasPrefix(name, "createHydrationHelpers")
}

// scanClientCall reads `trpc.cart.addItem.useMutation()` and `caller.cart.addItem(item)`.
func scanClientCall(f *framework.File, c framework.Call) {
	isHook := hooks[c.Name()] || helpers[c.Name()]
	if !c.Callee().IsMember() || !isHook && c.Callee().IsOwn() {
		return
	}
	names, root := []string{c.Name()}, c.Receiver()
	for root.IsMember() && !root.IsOwn() && !isMadeBy(root, makesClient) && root.Name() != "trpc" && root.Name() != "caller" {
		names, root = slices.Insert(names, 0, root.Name()), root.Receiver()
	}
	switch path := strings.Join(names[:len(names)-1], "."); {
	case isHook && path != "" && isMadeBy(root, makesClient):
		require(f, c.Site, path, false)
	case isMadeBy(root, makesCaller), root.Name() == "caller":
		require(f, c.Site, strings.Join(names, "."), !isMadeBy(root, makesCaller))
	case hooks[c.Name()] && path != "":
		require(f, c.Site, path, true)
	}
}

// isMadeBy reports whether a value comes from a function or has a type whose name passes.
func isMadeBy(v framework.Value, isMaker func(name string) bool) bool {
	return slices.ContainsFunc(v.Origins(), func(origin framework.Value) bool {
		made, isCall := origin.AsCall()
		if !isCall {
			made, isCall = origin.Receiver().AsCall() // const { trpc: api } = createHydrationHelpers(…)
			isCall = isCall && origin.Name() == "trpc"
		}
		if !isCall {
			return origin.IsInstance() && isMaker(origin.Name())
		}
		factory, _ := made.Callee().Result().Call()
		return isMaker(made.Name()) || factory.OK() && isMaker(factory.Name())
	})
}

// require adds the need for a procedure. A caller may be made of a router that is mounted in another, so the path may be
// only the end of the procedure's.
func require(f *framework.File, at framework.Site, path string, isGuess bool) {
	contract := framework.Contract{Key: framework.Key(wiring.Procedures, path), Origin: framework.ByProcedure, Unmet: wiring.Fails, Possible: isGuess}
	contract.Otherwise = framework.Key(wiring.Procedures, facts.Hole+"."+path)
	f.Require(at, contract)
	if !isGuess {
		f.CallsProcedure(at)
	}
}
