package lsp

import (
	"maps"
	"slices"

	"go.lsp.dev/jsonrpc2"
	"go.lsp.dev/protocol"

	"github.com/knockon-lsp/knockon/tools"
)

type phase int

const (
	created     phase = iota
	initialized       // The editor may not be called until it has read the answer to initialize.
	serving
	shutDown
)

// lifecycle handles the messages that start and end a session, and refuses the others outside one.
func (s *server) lifecycle(message *jsonrpc2.Request) (handled bool, result any, err error) {
	method := message.Method()
	switch {
	case method == protocol.MethodExit && s.phase == shutDown:
		s.exit(nil)
	case method == protocol.MethodExit:
		s.exit(ErrEarlyExit)
	case method == protocol.MethodInitialize && s.phase == created:
		result, err = s.initialize(message.Params())
	case method == protocol.MethodInitialize:
		err = jsonrpc2.NewError(jsonrpc2.InvalidRequest, "the server is already initialized")
	case s.phase == created:
		err = jsonrpc2.NewError(jsonrpc2.Code(protocol.ErrorCodesServerNotInitialized), "send initialize first")
	case s.phase == shutDown:
		err = jsonrpc2.NewError(jsonrpc2.InvalidRequest, "the server has shut down")
	case method == protocol.MethodShutdown:
		s.phase = shutDown
		s.stopWork()
	default:
		if s.phase == initialized {
			s.start()
		}
		return false, nil, nil
	}
	if !message.IsCall() {
		err = nil
	}
	return true, result, err
}

func (s *server) initialize(raw []byte) (*protocol.InitializeResult, error) {
	params, err := decode[protocol.InitializeParams](raw)
	if err != nil {
		return nil, err
	}
	s.phase = initialized
	s.editor = describeEditor(params)
	s.change(func(st *state) { st.settings = defaultSettings })
	s.configure(params.InitializationOptions)
	if params.ProcessID != nil && *params.ProcessID > 0 {
		go s.guarded(func() {
			if waitForDeath(s.session, int(*params.ProcessID)) {
				s.exit(nil)
			}
		})
	}
	return &protocol.InitializeResult{
		ServerInfo:   protocol.ServerInfo{Name: "knockon", Version: protocol.NewOptional(s.version)},
		Capabilities: s.capabilities(),
	}, nil
}

func (s *server) capabilities() protocol.ServerCapabilities {
	if !tools.Enabled() {
		return protocol.ServerCapabilities{}
	}
	return protocol.ServerCapabilities{
		PositionEncoding: s.editor.encoding,
		TextDocumentSync: &protocol.TextDocumentSyncOptions{
			OpenClose: new(true),
			Change:    new(protocol.TextDocumentSyncKindIncremental),
			Save:      &protocol.SaveOptions{IncludeText: new(false)},
		},
		CallHierarchyProvider:  protocol.Boolean(true),
		ReferencesProvider:     protocol.Boolean(true),
		CodeLensProvider:       &protocol.CodeLensOptions{ResolveProvider: new(false)},
		CodeActionProvider:     &protocol.CodeActionOptions{CodeActionKinds: []protocol.CodeActionKind{actionKind}},
		ExecuteCommandProvider: protocol.ExecuteCommandOptions{Commands: slices.Sorted(maps.Keys(commands))},
		Workspace: &protocol.WorkspaceOptions{WorkspaceFolders: &protocol.WorkspaceFoldersServerCapabilities{
			Supported:           new(true),
			ChangeNotifications: protocol.Boolean(true),
		}},
	}
}

// start begins indexing, on the first message after initialize.
func (s *server) start() {
	s.phase = serving
	if !tools.Enabled() {
		s.log(protocol.MessageTypeInfo, tools.ErrDisabled.Error())
		s.report("", stateOff, tools.ErrDisabled.Error())
	}
	for _, location := range s.editor.folders {
		s.addFolder(location)
	}
	s.background(&s.workers, s.followRoots)
}

// stopWork returns once all that was saved has reached the store.
func (s *server) stopWork() {
	s.cancel()
	s.workers.Wait()
}
