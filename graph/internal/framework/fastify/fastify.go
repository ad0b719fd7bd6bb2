// Package fastify follows the routes, plugins and hooks of Fastify.
package fastify

import (
	"slices"
	"strings"

	"github.com/knockon-lsp/knockon/graph/internal/framework"
	"github.com/knockon-lsp/knockon/graph/internal/framework/routers"
)

// Pack is Fastify.
var Pack = &framework.Pack{Name: "fastify", Family: "javascript", Libraries: []string{"fastify", "fastify-plugin", "@fastify"}, Scan: scan}

var style = &routers.Style{
	Routers: []string{"fastify()", "fastify.fastify()", "fastify.Fastify()", "fastify.FastifyInstance()"},
	Verbs:   routers.With(routers.Lower, "all"), Hooks: []string{"setErrorHandler", "setNotFoundHandler"}, Untyped: true,
	Options: strings.Fields("onRequest preParsing preValidation preHandler preSerialization onSend onResponse handler"),
}

func scan(f *framework.File) {
	style.Scan(f)
	for _, c := range f.Calls("register", "addHook", "route") {
		if !style.IsRouter(c.Receiver()) && !c.Receiver().IsParameter() {
			continue
		}
		router := style.RouterOf(c.Receiver())
		switch options := c.Arg(0); {
		case c.Name() == "register": // A plugin gets a router of its own as its first parameter.
			for _, plugin := range c.Arg(0).Functions() {
				f.Mount(c.Site, framework.Mount{Parent: router, Child: framework.ParamIdentity(plugin, 0), Prefix: c.Arg(1).Key("prefix").Paths()[0]})
			}
		case c.Name() == "addHook" && slices.Contains(style.Options, c.Arg(0).Text()):
			// fastify-plugin lifts a hook out of its plugin, so that it may be any route's.
			var chain framework.Chain
			chain.Add(c.Arg(1))
			f.Hook(c.Site, framework.Hook{Router: router, Chain: chain})
			f.Hook(c.Site, framework.Hook{Chain: framework.Chain{Runs: chain.Middleware}})
		case c.Name() == "route" && options.Key("handler").OK():
			route := framework.Route{Router: router, Methods: options.Key("method").ItemTexts(), Path: options.Key("url").Paths()[0]}
			route.Handle(style.Spread(options)...)
			f.Route(c.Site, route)
		}
	}
}
