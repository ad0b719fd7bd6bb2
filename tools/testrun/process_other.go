//go:build !windows

package testrun

import "os/exec"

// routeBatchFile does nothing, because only Windows has batch files.
func routeBatchFile(*exec.Cmd) {}
