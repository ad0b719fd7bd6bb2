//go:build !linux

package main

import "os"

// Memory is measured on Linux only.
func peakMegabytes(*os.ProcessState) float64 { return 0 }
