package wiring

import "slices"

// globalChain returns what the hooks without a router put before a route.
func (t *Table) globalChain(r *FullRoute) Chain {
	var chain Chain
	hasRule := false
	for _, hook := range t.global {
		switch {
		case hook.Pack != r.Pack, hook.If != "" && !slices.Contains(r.Tags, hook.If):
		case hook.Rule:
			if !hasRule && hook.picks(r) {
				chain.add(hook.Chain)
				hasRule = true
			}
		case slices.Contains(r.Tags, hook.Unless), !hook.picks(r): // It may still run, to find that it has nothing to do.
			chain.Runs = append(append(chain.Runs, hook.Middleware...), hook.Runs...)
		case hook.covers(r.Path):
			chain.add(hook.Chain)
		}
	}
	return chain
}

// onlyRunsAlways reports whether a hook with no router gives each route of its pack the same, and that is only code which runs.
func (h Hook) onlyRunsAlways() bool {
	return h.If == "" && h.Prefix == "" && !h.Rule && len(h.Middleware)+len(h.Guards)+len(h.Demands) == 0
}

// covers reports whether a hook's prefix, such as /admin, may apply to a route's path.
func (h Hook) covers(routePath string) bool {
	if h.Prefix == "" {
		return true
	}
	route := parsePattern(routePath)
	for i, s := range parsePattern(h.Prefix) {
		switch {
		case s.rest:
			return true
		case i >= len(route):
			return s.optional
		case s.isLiteral() && route[i].isLiteral() && s.text != route[i].text:
			return false
		}
	}
	return true
}

func (h Hook) picks(r *FullRoute) bool {
	return (h.Only == nil || slices.ContainsFunc(h.Only, r.fits)) && !slices.ContainsFunc(h.Except, r.fits)
}

// fits reports whether a match picks the route. One for /users/me does not pick /users/{id}, since it leaves most of
// that route's requests alone.
func (r *FullRoute) fits(m Match) bool {
	switch {
	case m.Method != "" && m.Method != r.Method && r.Method != Any, m.Tag != "" && !slices.Contains(r.Tags, m.Tag):
		return false
	case m.Pattern == "":
		return true
	}
	pattern, own := parsePattern(m.Pattern), parsePattern(r.ownPath)
	for i, s := range pattern {
		switch {
		case s.rest:
			return true
		case i >= len(own), s.isLiteral() && s.text != own[i].text:
			return false
		case s.pattern != nil && s.text != own[i].text && !s.pattern.MatchString(own[i].text):
			return false
		}
	}
	return len(pattern) == len(own)
}

// before returns the chain that runs c and then inner.
func (c Chain) before(inner Chain) Chain {
	return Chain{
		Middleware: slices.Concat(c.Middleware, inner.Middleware),
		Guards:     slices.Concat(c.Guards, inner.Guards),
		Runs:       slices.Concat(c.Runs, inner.Runs),
		Demands:    slices.Concat(c.Demands, inner.Demands),
	}
}

// add puts an inner chain at the end of one that nothing else shares.
func (c *Chain) add(inner Chain) {
	c.Middleware = append(c.Middleware, inner.Middleware...)
	c.Guards = append(c.Guards, inner.Guards...)
	c.Runs = append(c.Runs, inner.Runs...)
	c.Demands = append(c.Demands, inner.Demands...)
}

// without takes what a route is exempt from out of a chain that nothing else shares.
func (c Chain) without(exempt Chain) Chain {
	c.Middleware = slices.DeleteFunc(c.Middleware, func(s Symbol) bool { return slices.Contains(exempt.Middleware, s) })
	c.Guards = slices.DeleteFunc(c.Guards, func(name string) bool { return slices.Contains(exempt.Guards, name) })
	c.Demands = slices.DeleteFunc(c.Demands, func(d Demand) bool { return slices.Contains(exempt.Guards, d.Guard) })
	return c
}
