//go:build unix

package main

import (
	"bytes"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"syscall"
	"testing"
	"time"

	"eqtree/internal/testkit"
)

// TestAsCommand is the command itself when child starts the test binary.
func TestAsCommand(t *testing.T) {
	args := os.Getenv("EQTREE_TEST_ARGS")
	if args == "" {
		t.Skip("it runs only as the child process of another test")
	}
	os.Exit(run(strings.Split(args, "\n"), os.Stdin, os.Stdout, os.Stderr))
}

// child returns a shell script in which "$@" is eqtree with these arguments.
func child(script string, args ...string) *exec.Cmd {
	self, _ := os.Executable() // the shell says so if there is none
	command := exec.Command("sh", "-c", script, "sh", self, "-test.run", "^TestAsCommand$")
	command.Env = append(os.Environ(), "EQTREE_TEST_ARGS="+strings.Join(args, "\n"))
	return command
}

// crawl runs a command in short bursts, so that a modest build passes checkpoints
// on any machine. It calls poke before each burst, and returns the exit code.
func crawl(t *testing.T, shell string, args []string, poke func(*os.Process)) (code int, stderr string) {
	command := child(shell+`exec "$@"`, args...)
	var messages bytes.Buffer
	command.Stderr = &messages
	if err := command.Start(); err != nil {
		t.Fatal(err)
	}
	done := make(chan error)
	go func() { done <- command.Wait() }()
	for {
		select {
		case <-done:
			return command.ProcessState.ExitCode(), messages.String()
		case <-time.After(5 * time.Millisecond):
			_ = command.Process.Signal(syscall.SIGSTOP) // it may just have ended
			time.Sleep(95 * time.Millisecond)
			poke(command.Process)
			_ = command.Process.Signal(syscall.SIGCONT)
		}
	}
}

func TestResumeGivesTheSameFile(t *testing.T) {
	model := saveWeights(t, testkit.Network(testkit.Rand(1), 3, 56, 56, 1).Layers...)
	build := []string{"build", model, "--box", "-2:2,-2:2,-2:2", "--strategy", "simplex", "--workers", "2", "-o"}
	whole := filepath.Join(t.TempDir(), "whole.eqt")
	cli(t, append(slices.Clone(build), whole, "--strategy", "auto")...).want(0)

	for name, c := range map[string]struct {
		shell   string
		signal  os.Signal
		code    int
		message string
	}{
		"kill":      {"", syscall.SIGKILL, -1, ""},
		"interrupt": {"", os.Interrupt, exitNoAnswer, "--resume"},
		"full disk": {"ulimit -f 8; ", nil, exitNoAnswer, "cannot write"},
	} {
		t.Run(name, func(t *testing.T) {
			path := writeFile(t, "a.eqt", "older")
			args := append(slices.Clone(build), path)
			sent := c.signal == nil
			code, stderr := crawl(t, c.shell, args, func(p *os.Process) {
				if info, err := os.Stat(path + ".partial"); err == nil && info.Size() > 2000 && !sent {
					sent = p.Signal(c.signal) == nil
				}
			})
			if code != c.code || !strings.Contains(stderr, c.message) || readWhole(t, path) != "older" {
				t.Fatalf("exit %d, want %d with the older file intact: %s", code, c.code, stderr)
			}
			cli(t, append(slices.Clone(args), "--resume", "--compress", "prune")...).want(2, "another model, domain or --compress")
			if resumed := cli(t, append(args, "--resume", "--strategy", "auto")...).want(0); strings.Contains(resumed.stderr, "warning") {
				t.Errorf("the resumed build warns: %s", resumed.stderr)
			}
			if files, _ := os.ReadDir(filepath.Dir(path)); readWhole(t, path) != readWhole(t, whole) || len(files) != 1 {
				t.Errorf("the resumed tree differs, or more is left than it: %v", files)
			}
		})
	}
}
