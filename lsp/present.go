package lsp

// The plugins take over knockon.show and knockon.runTests. This file is what
// those commands do in an editor that has no plugin.

import (
	"bytes"
	"context"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"time"

	"go.lsp.dev/protocol"
	"go.lsp.dev/uri"
)

// show goes to a list's only entry, or opens a report of them all.
func (c call) show(ctx context.Context) (any, error) {
	l, err := c.buildList(ctx)
	if err != nil {
		return nil, err
	}
	switch len(l.Entries) {
	case 0:
		c.server.tell(protocol.MessageTypeInfo, join(" ", l.Title+": none.", strings.Join(l.Warnings, " ")))
	case 1:
		only := l.Entries[0]
		c.server.open(&protocol.ShowDocumentParams{URI: only.URI, Selection: &only.Range}, fmt.Sprintf("%s: %s", l.Title, only))
	default:
		var report bytes.Buffer
		fmt.Fprintf(&report, "%s\n\n", l.Title)
		for _, e := range l.Entries {
			fmt.Fprintln(&report, e)
		}
		for _, warning := range l.Warnings {
			fmt.Fprintln(&report, "warning:", warning)
		}
		err = c.server.openReport(l.Title, report.Bytes())
	}
	return l, err
}

func (e entry) String() string {
	return fmt.Sprintf("%s:%d: %s", e.File, e.Range.Start.Line+1, e.Label)
}

// runTests starts the tests and returns, because editors give a request only seconds.
func (c call) runTests(ctx context.Context) (any, error) {
	l, err := c.buildList(ctx)
	if err != nil {
		return nil, err
	}
	for _, warning := range l.Warnings {
		c.server.tell(protocol.MessageTypeWarning, warning)
	}
	if len(l.Commands) == 0 {
		c.server.tell(protocol.MessageTypeInfo, "no tests to run")
		return l, nil
	}
	c.server.background(&c.server.workers, func() {
		title := "Running " + counted(len(l.Entries), "test")
		defer c.server.beginProgress(c.folder.ctx, title).end()
		var output bytes.Buffer
		failed := false
		for _, command := range l.Commands {
			fmt.Fprintf(&output, "$ %s\n", strings.Join(command.Argv, " "))
			process := exec.CommandContext(c.folder.ctx, command.Argv[0], command.Argv[1:]...)
			process.Dir, process.Stdout, process.Stderr, process.WaitDelay = command.Dir, &output, &output, time.Second
			if err := process.Run(); err != nil {
				failed = true
				fmt.Fprintln(&output, err)
			}
		}
		if !failed {
			c.server.tell(protocol.MessageTypeInfo, counted(len(l.Entries), "test")+" passed")
		} else if err := c.server.openReport("Tests failed", output.Bytes()); err != nil {
			c.server.tell(protocol.MessageTypeError, err.Error())
		}
	})
	return l, nil
}

// openReport writes a report to a file that lasts as long as the server, and shows it.
func (s *server) openReport(title string, report []byte) error {
	dir, err := os.MkdirTemp("", "knockon-")
	if err != nil {
		return err
	}
	s.background(&s.workers, func() {
		<-s.ctx.Done()
		_ = os.RemoveAll(dir) // The system clears what this leaves.
	})
	path := filepath.Join(dir, "knockon.txt")
	if err := os.WriteFile(path, report, 0o600); err != nil {
		return err
	}
	s.open(&protocol.ShowDocumentParams{URI: uri.File(path)}, fmt.Sprintf("%s: see %s", title, path))
	return nil
}

// open asks the editor to show a document, and gives a message if it will not.
// Capabilities are not consulted: Helix shows documents without saying that it can.
func (s *server) open(params *protocol.ShowDocumentParams, otherwise string) {
	params.TakeFocus = new(true)
	go s.guarded(func() {
		ctx, cancel := context.WithTimeout(s.ctx, replyLimit)
		defer cancel()
		if result, err := s.client.ShowDocument(ctx, params); err != nil || result == nil || !result.Success {
			s.tell(protocol.MessageTypeInfo, otherwise)
		}
	})
}
