//go:build unix

package main

import (
	"bytes"
	"cmp"
	"context"
	_ "embed"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
	"syscall"
	"time"
)

//go:embed adapter.py
var adapter []byte

// An outcome is what a tool did on one problem. Times are in seconds.
type outcome struct {
	Wall, CPU      float64 // a peer has no Wall
	Regions, Nodes int64
	Verdict        string
	peakBytes      int64
	timedOut       bool   // CPU is then the time-out
	failure        string // why there is no result, apart from a time-out
}

func timedOut(limit time.Duration) outcome {
	return outcome{CPU: limit.Seconds(), timedOut: true}
}

func (s *session) runEqtree(args ...string) (outcome, error) { return s.runProgram(s.eqtree, args...) }

// runProgram times one whole process of an eqtree. An exit code that comes with a verdict is no error.
func (s *session) runProgram(program string, args ...string) (outcome, error) {
	command := exec.CommandContext(s.ctx, program, append(slices.Clone(args), "--json")...)
	var stderr bytes.Buffer
	command.Stderr = &stderr
	start := time.Now()
	stdout, err := command.Output()
	wall := time.Since(start)
	var result struct {
		Leaves, Nodes int64
		Verdict       string
	}
	if err = errors.Join(err, json.Unmarshal(stdout, &result)); err != nil && result.Verdict == "" {
		return outcome{}, fmt.Errorf("eqtree %s: %w\n%s", strings.Join(args, " "), cmp.Or(s.ctx.Err(), err), &stderr)
	}
	state := command.ProcessState
	o := outcome{Wall: wall.Seconds(), CPU: (state.UserTime() + state.SystemTime()).Seconds(), Regions: result.Leaves, Nodes: result.Nodes, Verdict: result.Verdict}
	if o.peakBytes = int64(state.SysUsage().(*syscall.Rusage).Maxrss); runtime.GOOS != "darwin" { //nolint:unconvert // 32 bits on some CPUs
		o.peakBytes *= 1024
	}
	return o, nil
}

// enoughSeconds ends the repeats of a long command.
const enoughSeconds = 15

// medianRun returns the middle one of --runs runs, by wall time. A long command gets fewer.
func (s *session) medianRun(args ...string) (outcome, error) {
	var runs []outcome
	for spent := 0.0; len(runs) < s.runs && spent < enoughSeconds; spent += runs[len(runs)-1].Wall {
		o, err := s.runEqtree(args...)
		if err != nil {
			return o, err
		}
		runs = append(runs, o)
	}
	slices.SortFunc(runs, func(a, b outcome) int { return cmp.Compare(a.Wall, b.Wall) })
	return runs[len(runs)/2], nil
}

func (s *session) treePath() string { return filepath.Join(s.scratch, "tree.eqt") }

// build times the pruned tree, whose file is written.
func (s *session) build(workers int, args ...string) (outcome, error) {
	return s.medianRun(slices.Concat([]string{"build", "--compress", "prune", "--workers", fmt.Sprint(workers), "-o", s.treePath()}, args)...)
}

// A peer is another tool, reached through the adapter.
type peer struct {
	name, python string
	timeout      time.Duration
}

// chosenPeers applies --peers and the time-outs to the peers of a mode.
func (s *session) chosenPeers(names ...string) (peers []peer, err error) {
	known, asked := strings.Fields(strings.ToLower(strings.Join(names, " "))), slices.Clone(s.peers)
	for name := range s.peerTimeouts {
		asked = append(asked, name)
	}
	for _, name := range asked {
		if name != "none" && !slices.Contains(known, name) {
			return nil, fmt.Errorf("there is no peer %q in this mode; use %s", name, strings.Join(known, ", "))
		}
	}
	for i, name := range names {
		p := peer{name, s.python, s.timeout}
		if text, ok := s.peerTimeouts[known[i]]; ok {
			if p.timeout, err = time.ParseDuration(text); err != nil || p.timeout <= 0 {
				return nil, fmt.Errorf("--peer-timeout %s=%s: give a positive time such as 90s", known[i], text)
			}
		}
		if name == "nnenum" {
			p.python = cmp.Or(s.nnenumPython, s.python)
		}
		switch {
		case s.peers != nil && !slices.Contains(s.peers, known[i]):
		case name == "nnenum" && s.nnenum == "":
			fmt.Fprintln(os.Stderr, "nnenum is left out; --nnenum names its folder")
		default:
			peers = append(peers, p)
		}
	}
	return peers, nil
}

// runPeer gives the adapter a job. A peer's failure is an outcome, not an error.
func (s *session) runPeer(p peer, mode string, job map[string]any) (o outcome, err error) {
	folder, err := os.MkdirTemp(s.scratch, "job-")
	if err != nil {
		return o, err
	}
	script, question, answer := filepath.Join(folder, "adapter.py"), filepath.Join(folder, "job.json"), filepath.Join(folder, "answer.json")
	job["task"], job["timeout"] = p.name+" "+mode, p.timeout.Seconds()
	data, err := json.Marshal(job)
	if err = errors.Join(err, os.WriteFile(script, adapter, 0o666), os.WriteFile(question, data, 0o666)); err != nil {
		return o, err
	}
	log, err := os.Create(filepath.Join(folder, "log"))
	if err != nil {
		return o, err
	}
	defer log.Close()
	err = s.runPython(p, log, script, question, answer)
	var exit *exec.ExitError
	switch {
	case s.ctx.Err() != nil:
		return o, s.ctx.Err()
	case errors.As(err, &exit) && slices.Contains([]syscall.Signal{syscall.SIGPROF, syscall.SIGALRM}, exit.Sys().(syscall.WaitStatus).Signal()):
		return timedOut(p.timeout), nil
	case err != nil:
		text, _ := os.ReadFile(log.Name())
		text = bytes.TrimSpace(text)
		fmt.Fprintf(os.Stderr, "%s failed: %v: %s\n", p.name, err, text[bytes.LastIndexByte(text, '\n')+1:])
		return outcome{failure: "failed"}, nil
	}
	if data, err = os.ReadFile(answer); err != nil {
		return o, err
	}
	err = json.Unmarshal(data, &o)
	return o, err
}

// runPython runs a peer on one thread, and ends the helper processes that it leaves.
func (s *session) runPython(p peer, log *os.File, args ...string) error {
	// The adapter keeps the time-out itself, in CPU time. This one is for a peer that sleeps.
	ctx, cancel := context.WithTimeout(s.ctx, 20*p.timeout+2*time.Minute)
	defer cancel()
	command := exec.CommandContext(ctx, p.python, args...)
	command.Stdout, command.Stderr = log, log
	command.Env = append(os.Environ(), "OPENBLAS_NUM_THREADS=1", "OMP_NUM_THREADS=1", "TMPDIR="+s.scratch)
	if p.name == "nnenum" {
		command.Env = append(command.Env, "PYTHONPATH="+filepath.Join(s.nnenum, "src"))
	}
	command.SysProcAttr = &syscall.SysProcAttr{Setpgid: true}
	if err := command.Start(); err != nil {
		return err
	}
	defer syscall.Kill(-command.Process.Pid, syscall.SIGKILL) //nolint:errcheck // the group is usually empty by now
	return command.Wait()
}
