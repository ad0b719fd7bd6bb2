// Package celery follows the tasks of Celery, and of the queues that copy its manner: Dramatiq, Huey and RQ.
package celery

import (
	"cmp"
	"slices"
	"strings"

	"github.com/knockon-lsp/knockon/graph/internal/framework"
)

// Pack is Celery.
var Pack = &framework.Pack{Name: "celery", Family: "python", Libraries: []string{"celery", "dramatiq", "huey", "rq", "django_rq"}, Scan: scan}

const channel = "celery task"

func scan(f *framework.File) {
	for _, c := range f.Calls("task", "shared_task", "actor", "job", "db_task") {
		if !c.Annotates() {
			continue
		}
		f.Register(c.Site, c.Owner)
		dotted := strings.ReplaceAll(strings.TrimSuffix(f.Path(), ".py"), "/", ".") + "." + c.Owner.Name()
		f.Offer(framework.Key(channel, cmp.Or(c.Keyword("name").Text(), dotted)), framework.Calls, c.Owner)
	}
	for _, c := range f.Calls("delay", "apply_async", "apply", "delay_on_commit", "s", "si", "signature", "send", "schedule") {
		tasks := slices.DeleteFunc(c.Receiver().Decls(), func(d framework.Decl) bool { return !d.IsFunction() })
		f.Link(c.Site, framework.Calls, framework.ByEvent, tasks...)
	}
	for _, c := range f.Calls("send_task") {
		for _, name := range c.Arg(0, "name").Patterns() {
			f.Need(c.Site, framework.ByEvent, framework.Key(channel, name))
		}
	}
}
