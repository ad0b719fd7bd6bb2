// Package gin follows the routes of Gin.
package gin

import (
	"github.com/knockon-lsp/knockon/graph/internal/framework"
	"github.com/knockon-lsp/knockon/graph/internal/framework/routers"
)

// Pack is Gin.
var Pack = &framework.Pack{Name: "gin", Family: "go", Libraries: []string{"github.com/gin-gonic/gin"}, Scan: style.Scan}

var style = &routers.Style{
	Routers: []string{"*/gin.New()", "*/gin.Default()", "*/gin.Engine()", "*/gin.RouterGroup()", "*/gin.IRouter()", "*/gin.IRoutes()"},
	Verbs:   routers.With(routers.Upper, "Any"), WithVerb: []string{"Handle", "Match"}, Groups: []string{"Group"}, Uses: []string{"Use"},
	Hooks: []string{"NoRoute", "NoMethod"}, Ordered: true,
}
