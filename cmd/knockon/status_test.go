package main

import (
	"fmt"
	"testing"

	"github.com/knockon-lsp/knockon/tools"
)

func TestStatusSaysWhatItCannotFollow(t *testing.T) {
	p := repository(t, `
-- go.mod --
module example.com/shop
-- main.go --
package main

import (
	_ "example.com/shop/gone"
	_ "example.com/other"
	_ "fmt"
)
-- web/tsconfig.json --
{"compilerOptions": {"paths": {"@lib/*": ["lib/*"]}}}
-- web/a.ts --
import "@lib/gone";
import "./lost";
import "./look.css";
import "react";
-- shop/__init__.py --
import os
from shop.gone import total
-- src/lib.rs --
use std::io;
mod lost;
-- deploy.sh --
echo
-- lib/app.dart --
void main() {}
-- vendor/other.dart --
void main() {}
`)
	status := p.status()
	p.equal(each(status.UnresolvedImports, func(i tools.UnresolvedImport) string { return fmt.Sprint(i.File, ":", i.Line) }),
		"main.go:4", "shop/__init__.py:2", "src/lib.rs:2", "web/a.ts:1", "web/a.ts:2")
	p.contains(p.run("status"), "Not read   1 dart, 1 shell", "Unresolved imports (5)", "@lib/gone", "example.com/shop/gone")
}
