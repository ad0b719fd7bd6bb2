package testrun

import (
	"cmp"
	"os"
	"os/exec"
	"path/filepath"
	"syscall"
)

// routeBatchFile makes a process whose program is a batch file start through cmd.exe, with quoting that suits it.
// If the arguments cannot be quoted, the process fails to start.
func routeBatchFile(process *exec.Cmd) {
	if process.Err != nil {
		return
	}
	program := process.Path
	if !filepath.IsAbs(program) {
		program = filepath.Join(process.Dir, program)
	}
	script, err := exec.LookPath(program) // It adds the extension: node_modules\.bin\jest is jest.cmd.
	if err != nil || !isBatchFile(script) {
		return
	}
	line, err := batchCommandLine(script, process.Args[1:])
	process.Err = err
	process.Path = filepath.Join(cmp.Or(os.Getenv("SystemRoot"), `C:\Windows`), "System32", "cmd.exe")
	process.SysProcAttr = &syscall.SysProcAttr{CmdLine: line}
}
