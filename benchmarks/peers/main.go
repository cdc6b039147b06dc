//go:build unix

// Command peers times eqtree beside other tools, and against itself, and prints
// Markdown tables row by row. docs/peers.md describes it.
//
//	go run ./benchmarks/peers regions WORKLOADS [--python PATH] [--nnenum FOLDER]
//	go run ./benchmarks/peers verify INSTANCES [--python PATH] [--nnenum FOLDER]
//	go run ./benchmarks/peers scale WORKLOADS
//	go run ./benchmarks/peers earlier DATA --against PROGRAM
package main

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"os/exec"
	"os/signal"
	"path/filepath"
	"runtime"
	"syscall"
	"time"

	"github.com/spf13/pflag"
)

// A session is one run of this command.
type session struct {
	ctx     context.Context
	out     io.Writer
	scratch string

	eqtree, against, python, nnenum, nnenumPython string

	only, peers  []string
	runs, every  int
	timeout      time.Duration
	peerTimeouts map[string]string
}

func main() {
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM)
	err := run(ctx, os.Args[1:], os.Stdout)
	stop()
	if err != nil && !errors.Is(err, pflag.ErrHelp) {
		fmt.Fprintln(os.Stderr, "peers:", err)
		os.Exit(2)
	}
}

func run(ctx context.Context, args []string, out io.Writer) (err error) {
	s := &session{ctx: ctx, out: out}
	flags := s.defineFlags()
	if err := flags.Parse(args); err != nil {
		return err
	}
	mode := map[string]func(string) error{"regions": s.regions, "verify": s.verify, "scale": s.scale, "earlier": s.earlier}[flags.Arg(0)]
	if mode == nil || flags.NArg() != 2 {
		return errors.New("usage: peers regions WORKLOADS | verify INSTANCES | scale WORKLOADS | earlier DATA; --help lists the flags")
	}
	if s.runs < 1 || s.every < 1 || s.timeout <= 0 {
		return errors.New("--runs, --every and --timeout must be positive")
	}
	if s.scratch, err = os.MkdirTemp("", "eqtree-peers-"); err != nil {
		return err
	}
	defer os.RemoveAll(s.scratch)
	if err := s.compile(); err != nil {
		return err
	}
	fmt.Fprintf(out, "%s/%s, %d cores, %s\n", runtime.GOOS, runtime.GOARCH, runtime.NumCPU(), runtime.Version())
	return mode(flags.Arg(1))
}

func (s *session) defineFlags() *pflag.FlagSet {
	flags := pflag.NewFlagSet("peers", pflag.ContinueOnError)
	flags.StringVar(&s.eqtree, "eqtree", "", "time this `PROGRAM` (default: compile ./cmd/eqtree without cgo)")
	flags.StringVar(&s.against, "against", "", "under earlier, compare with this `PROGRAM`, another eqtree")
	flags.StringVar(&s.python, "python", "python3", "the `PYTHON` that has the peers")
	flags.StringVar(&s.nnenum, "nnenum", "", "the `FOLDER` of nnenum's source; without it, nnenum is left out")
	flags.StringVar(&s.nnenumPython, "nnenum-python", "", "the `PYTHON` for nnenum (default: --python)")
	flags.StringSliceVar(&s.peers, "peers", nil, "run only these `PEERS`, or none")
	flags.StringSliceVar(&s.only, "only", nil, "run only the rows, or the parts of scale, that match these `PATTERNS`")
	flags.IntVar(&s.runs, "runs", 5, "take the median of `N` runs")
	flags.IntVar(&s.every, "every", 1, "run only every `K`th row")
	flags.DurationVar(&s.timeout, "timeout", 116*time.Second, "stop a peer, or eqtree verify, after `D`")
	flags.StringToStringVar(&s.peerTimeouts, "peer-timeout", nil, "give some peers another time-out: `PEER=D,...`")
	return flags
}

func (s *session) compile() error {
	if s.eqtree != "" {
		return nil
	}
	s.eqtree = filepath.Join(s.scratch, "eqtree")
	build := exec.CommandContext(s.ctx, "go", "build", "-o", s.eqtree, "eqtree/cmd/eqtree")
	build.Env = append(os.Environ(), "CGO_ENABLED=0")
	if output, err := build.CombinedOutput(); err != nil {
		return fmt.Errorf("cannot compile eqtree: %w; run this inside the repository, or give --eqtree\n%s", err, output)
	}
	return nil
}
