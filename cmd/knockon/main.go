// Knockon shows the knock-on effects of a change: who calls this, what imports
// it, what it breaks, what no test reaches, and which tests to run.
//
// This package holds flags, wiring and terminal output, and must never compute
// an answer.
package main

import (
	"context"
	"errors"
	"fmt"
	"os"
	"os/signal"
	"path/filepath"
	"runtime/debug"
	"slices"
	"strings"
	"sync/atomic"
	"syscall"
	"time"

	"github.com/spf13/cobra"

	"github.com/knockon-lsp/knockon/graph"
	"github.com/knockon-lsp/knockon/tools"
)

// version is set by -ldflags "-X main.version=...".
var version string

func currentVersion() string {
	if version != "" {
		return version
	}
	if info, ok := debug.ReadBuildInfo(); ok && info.Main.Version != "" {
		return info.Main.Version
	}
	return "(devel)"
}

// The exit statuses, beside 0.
const (
	gateTripped = 1
	failed      = 2
)

// grace is how long a build has to store its work once it is told to stop. One
// file's parse cannot be interrupted, and the store survives any exit.
const grace = 3 * time.Second

// exitStatus is an error that has been reported already.
type exitStatus int

func (s exitStatus) Error() string { return fmt.Sprintf("exit status %d", int(s)) }

// app holds the flags that every command takes.
type app struct {
	dir       string
	json      bool
	color     string
	timeout   time.Duration
	allowHome bool
	evidence  tools.EvidenceInput

	args []string
	bar  progressBar
}

func main() {
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM)
	context.AfterFunc(ctx, func() {
		stop() // A second signal ends the process at once.
		time.Sleep(grace)
		os.Exit(failureStatus(os.Args[1:]))
	})
	os.Exit(run(ctx, os.Args[1:]))
}

func run(ctx context.Context, args []string) int {
	a := &app{args: args}
	err := execute(ctx, a.root(), args)
	if status, ok := errors.AsType[exitStatus](err); ok || err == nil {
		return int(status)
	}
	// A bad flag ends the parsing before a later --json is seen.
	a.json = a.json || slices.Contains(args, "--json")
	return a.fail(err)
}

// execute turns a panic in any command into an error.
func execute(ctx context.Context, root *cobra.Command, args []string) (err error) {
	defer tools.Recover(&err)
	root.SetArgs(args)
	return root.ExecuteContext(ctx)
}

// fail reports an error and returns the exit status.
func (a *app) fail(err error) int {
	if !a.json {
		a.say(red, "knockon: ", strings.Join(strings.Fields(err.Error()), " "))
	} else if printJSON(tools.Failure{Error: err.Error()}) != nil {
		a.say(red, "knockon: ", err.Error())
	}
	return failureStatus(a.args)
}

func (a *app) root() *cobra.Command {
	cobra.EnableCommandSorting = false
	root := &cobra.Command{
		Use: "knockon",
		Long: "knockon shows the knock-on effects of a change: who calls this, what imports it,\n" +
			"what it breaks, what no test reaches, and which tests to run.\n\n" +
			"Start with `knockon review` in any repository. Nothing needs to be built first.",
		Version:       currentVersion(),
		SilenceErrors: true,
		SilenceUsage:  true,
		PersistentPreRunE: func(*cobra.Command, []string) error {
			if a.timeout < 0 {
				return errors.New("--timeout must be positive")
			}
			return oneOf("--color", a.color, "auto", "always", "never")
		},
	}
	root.SetVersionTemplate("knockon {{.Version}}\n")
	root.SetFlagErrorFunc(func(cmd *cobra.Command, err error) error {
		return fmt.Errorf("%w; see `%s --help`", err, cmd.CommandPath())
	})
	flags := root.PersistentFlags()
	flags.StringVarP(&a.dir, "directory", "C", ".", "start in this `folder`")
	flags.BoolVar(&a.json, "json", false, "print JSON, errors too")
	flags.StringVar(&a.color, "color", "auto", "`when` to use colour: auto, always or never")
	flags.Var((*duration)(&a.timeout), "timeout", "give up building the graph after this long, such as 30s, and keep the work")
	flags.BoolVar(&a.allowHome, "allow-home", false, "allow the home folder or / as the root")
	complete(root, "color", cobra.FixedCompletions([]string{"auto", "always", "never"}, cobra.ShellCompDirectiveNoFileComp))
	complete(root, "directory", cobra.FixedCompletions(nil, cobra.ShellCompDirectiveFilterDirs))

	group := func(title string, commands ...*cobra.Command) {
		root.AddGroup(&cobra.Group{ID: title, Title: title})
		for _, command := range commands {
			command.GroupID = title
			root.AddCommand(command)
		}
	}
	group("Questions:", a.evidenceFlags(a.review(), a.blastRadius(), a.callers(), a.dependents(), a.routes(), a.tests(), a.mutate(), a.audit())...)
	group("Finding your way:", a.evidenceFlags(a.search(), a.show(), a.path())...)
	group("Servers and hooks:", a.lsp(), a.mcp(), a.hook())
	group("The graph:", a.index(), a.status(), a.evidenceFlags(a.export())[0], a.clean())
	root.AddCommand(recorderCommand(), guardCommand())
	root.AddCommand(&cobra.Command{
		Use: "version", Short: "Print the version", Args: cobra.NoArgs,
		RunE: func(*cobra.Command, []string) error {
			return a.print(map[string]string{"version": currentVersion()}, tools.Env{}, nil, func(p *page) { p.line("knockon ", currentVersion()) })
		},
	})
	return root
}

func (a *app) graphOptions() graph.Options {
	return graph.Options{AllowHome: a.allowHome, Log: func(notice string) { a.say(dim, "knockon: ", notice) }}
}

// withGraph brings the graph up to date and passes it to use.
func (a *app) withGraph(ctx context.Context, use func(tools.Env) error) error {
	return a.withBuild(ctx, (*graph.Workspace).Refresh, use)
}

type build = func(*graph.Workspace, context.Context, func(graph.Progress)) (*graph.Snapshot, error)

func (a *app) withBuild(ctx context.Context, build build, use func(tools.Env) error) (err error) {
	if !tools.Enabled() {
		return tools.ErrDisabled
	}
	paceCollector(commandPace)
	workspace, err := graph.Open(a.dir, a.graphOptions())
	if err != nil {
		return err
	}
	defer func() { err = errors.Join(err, workspace.Close()) }()
	snapshot, err := a.build(ctx, workspace, build)
	if err != nil {
		return err
	}
	dir, err := filepath.Abs(a.dir)
	if err != nil {
		return err
	}
	return use(tools.Env{Workspace: workspace, Snapshot: snapshot, Dir: dir, Evidence: &a.evidence})
}

// build runs a build with its progress bar, and within --timeout.
func (a *app) build(ctx context.Context, workspace *graph.Workspace, build build) (*graph.Snapshot, error) {
	var latest atomic.Value
	latest.Store(graph.Progress{Phase: "parsing"})
	if a.timeout > 0 {
		cause := fmt.Errorf("the timeout of %v has passed", a.timeout)
		var cancel func()
		ctx, cancel = context.WithTimeoutCause(ctx, a.timeout, cause)
		defer cancel()
		defer time.AfterFunc(a.timeout+grace, func() {
			p := latest.Load().(graph.Progress)
			os.Exit(a.fail(fmt.Errorf("the build stopped while %s a slow file, after %d of %d (%w)", p.Phase, p.Done, p.Total, cause)))
		}).Stop()
	}
	a.bar.start()
	defer a.bar.clear()
	return build(workspace, ctx, func(p graph.Progress) {
		latest.Store(p)
		a.bar.update(p)
	})
}
