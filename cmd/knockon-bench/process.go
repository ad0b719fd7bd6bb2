package main

import (
	"fmt"
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"strconv"
	"strings"
	"time"
)

// A cost is what one run of a program took.
type cost struct{ seconds, megabytes float64 }

// measure runs a program to its end, and returns its output.
func measure(dir string, env []string, argv ...string) (string, cost, error) {
	command := exec.Command(argv[0], argv[1:]...)
	var output, complaints strings.Builder
	command.Dir, command.Env = dir, append(os.Environ(), env...)
	command.Stdout, command.Stderr = &output, &complaints
	start := time.Now()
	var took cost
	err := command.Start()
	if err == nil {
		peak := watchPeak(command.Process.Pid)
		err = command.Wait()
		took = cost{time.Since(start).Seconds(), peak()}
	}
	if err == nil && peakMegabytes(command.ProcessState) > procField(os.Getpid(), "status", "VmHWM:", 0)/1024 {
		took.megabytes = peakMegabytes(command.ProcessState) // This covers the command's own children too.
	}
	if err != nil {
		return "", cost{}, fmt.Errorf("%s: %w: %s", strings.Join(argv, " "), err, complaints.String())
	}
	return output.String(), took, nil
}

// watchPeak follows a process's peak memory in megabytes, until the function that it returns is called. The figure that
// Linux gives when a child ends will not always do: it is never below the peak of its parent, which here holds a whole graph.
func watchPeak(pid int) func() float64 {
	result := make(chan float64)
	go func() {
		ticks := time.NewTicker(5 * time.Millisecond)
		defer ticks.Stop()
		for peak := 0.0; ; {
			select {
			case <-ticks.C:
				peak = max(peak, procField(pid, "status", "VmHWM:", 0)/1024)
			case result <- peak:
				return
			}
		}
	}()
	return func() float64 { return <-result }
}

// procField reads a number from Linux's /proc: the one after a label, or the sum of those at positions.
func procField(pid int, file, label string, positions ...int) float64 {
	text, _ := os.ReadFile(fmt.Sprintf("/proc/%d/%s", pid, file))
	_, rest, _ := strings.Cut(string(text), label)
	fields, sum := strings.Fields(rest), 0.0
	for _, at := range positions {
		if at < len(fields) {
			n, _ := strconv.ParseFloat(fields[at], 64)
			sum += n
		}
	}
	return sum
}

func residentMegabytes(pid int) float64 { return procField(pid, "status", "VmRSS:", 0) / 1024 }

func cpuSeconds(pid int) float64 { return procField(pid, "stat", ") ", 11, 12) / 100 }

func folderMegabytes(dir string) float64 {
	size := int64(0)
	_ = filepath.WalkDir(dir, func(_ string, entry fs.DirEntry, err error) error { // what cannot be read takes no room
		if err == nil && !entry.IsDir() {
			if info, err := entry.Info(); err == nil {
				size += info.Size()
			}
		}
		return nil
	})
	return float64(size) / 1e6
}
