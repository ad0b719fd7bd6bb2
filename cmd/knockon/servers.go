package main

import (
	"errors"
	"os"
	"time"

	"github.com/spf13/cobra"

	"github.com/knockon-lsp/knockon/lsp"
	"github.com/knockon-lsp/knockon/tools/mcp"
)

func (a *app) lsp() *cobra.Command {
	cmd := &cobra.Command{
		Use: "lsp", Short: "Serve an editor over standard input and output", Args: cobra.NoArgs,
		// Editors add flags of their own, such as --clientProcessId.
		FParseErrWhitelist: cobra.FParseErrWhitelist{UnknownFlags: true},
		RunE: func(cmd *cobra.Command, _ []string) error {
			paceCollector(serverPace)
			err := lsp.Serve(cmd.Context(), os.Stdin, os.Stdout, currentVersion())
			if errors.Is(err, lsp.ErrEarlyExit) {
				return exitStatus(1) // As the protocol prescribes.
			}
			return err
		},
	}
	cmd.Flags().Bool("stdio", true, "accepted for editors that pass it; there is no other transport")
	return cmd
}

func (a *app) mcp() *cobra.Command {
	cmd := &cobra.Command{Use: "mcp", Short: "Serve the questions to an agent over standard input and output", Args: cobra.NoArgs}
	wait := duration(30 * time.Second)
	cmd.Flags().Var(&wait, "wait", "how long a call waits for the graph to be built")
	compact := cmd.Flags().Bool("compact", false, "answer in compact text alone, with no JSON")
	cmd.RunE = func(cmd *cobra.Command, _ []string) error {
		options := mcp.Options{Dir: a.dir, Version: currentVersion(), Wait: time.Duration(wait), Graph: a.graphOptions(), Compact: *compact}
		if a.timeout > 0 && !cmd.Flags().Changed("wait") {
			options.Wait = a.timeout
		}
		paceCollector(serverPace)
		return mcp.Serve(cmd.Context(), os.Stdin, os.Stdout, options)
	}
	return cmd
}
