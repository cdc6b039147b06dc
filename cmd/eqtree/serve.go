package main

// The commands here are the Python package's private line to the engine, and may
// change in any release. attached and serve end when stdin does, so neither outlives
// its parent, and both frame each write to stderr as one line with a JSON string.

import (
	"bufio"
	"cmp"
	"context"
	"encoding/binary"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"math"
	"strconv"
	"strings"

	"github.com/spf13/pflag"

	"eqtree/internal/notation"
	"eqtree/internal/points"
	"eqtree/invariants"
)

func init() {
	register(&command{
		name: "attached", usage: "-- COMMAND...", summary: "run a command for a parent process", minArgs: 1, hidden: true,
		setup: func(*pflag.FlagSet) func(*invocation) error { return runAttached },
	})
	register(&command{
		name: "serve", usage: "SOURCE [SPEC...]", summary: "answer a parent process's points", minArgs: 1, hidden: true,
		groups: modelFlags | specFlags | againstFlag | otherFlags, setup: withAsDiff(runServe),
	})
	register(&command{
		name: "labels", usage: "SOURCE [SPEC...]", summary: "give a parent process the names for its results", minArgs: 1, hidden: true,
		groups: modelFlags | specFlags | againstFlag | otherFlags | jsonFlag, setup: withAsDiff(runLabels),
	})
}

// withAsDiff adds the flag that loads two sources as diff does.
func withAsDiff(run func(*invocation) error) func(*pflag.FlagSet) func(*invocation) error {
	return func(flags *pflag.FlagSet) func(*invocation) error {
		asDiff := flags.Bool("as-diff", false, "give a model the names and domain of the tree of --against")
		return func(in *invocation) error {
			in.options.AgainstDomain = *asDiff
			return run(in)
		}
	}
}

// runLabels adds those of a closed loop to the names that every result has. It only loads,
// where info also examines the domain and reads a whole tree.
func runLabels(in *invocation) error {
	src, err := in.loadAsWritten(in.args)
	if err != nil {
		return err
	}
	return in.writeJSON(map[string]map[string][]string{"loop": {
		"states":   notation.StateNames(src.Spec()),
		"counters": {ownColumn(src, "run"), ownColumn(src, "step"), ownColumn(src, "time")},
	}})
}

// A framer keeps messages and progress bars, which begin with "\r", apart.
type framer struct{ out io.Writer }

func (f framer) Write(data []byte) (int, error) {
	return len(data), json.NewEncoder(f.out).Encode(string(data))
}

func runAttached(in *invocation) error {
	const anyBar = 200 // columns; the parent cuts the bar to its own width
	in.stderr.out, in.stderr.columns = framer{in.stderr.out}, anyBar
	ctx, interrupt := context.WithCancel(in.ctx)
	in.narrow(ctx, interrupt)
	go func() {
		_, _ = io.Copy(io.Discard, in.stdin) // an error also means that the parent is gone
		interrupt()
	}()
	in.sections = nil
	return in.dispatch(in.args)
}

// A serveRequest starts each message to serve. An error ends the process.
//
// A request for points goes on with a byte for each input, which is 1 if its values
// were float32s, and then the points as little-endian float64s. The reply to Explain
// is each point as `eval --explain --json` gives it, between line ends. Otherwise it
// is float64s: each point's outputs or action, any Scores, then 1 if it is inside the
// domain and 0 if not. The reply to Decimals is instead a line of CSV for each point,
// with the exact values that it means.
//
// A request for Columns goes on with their names, and the reply is the place of each
// input among them. Both are a line of JSON.
type serveRequest struct {
	Points                             uint16
	Explain, Columns, Scores, Decimals bool
}

func runServe(in *invocation) error {
	in.stderr.out = framer{in.stderr.out}
	src, err := in.load(in.args)
	if err != nil {
		return err
	}
	run := newEvalRun(in, src, evalExtras{})
	run.printer = servePrinter{evalJSON{evalFormat{in, src, bookOf(src, 0), evalExtras{explain: true}}}, run}
	// The parent is waiting, and a goroutine for each answer or reply would delay it.
	run.patience = context.Background()
	in.stdout.Reset(in.rawStdout)
	singles := points.NewFloat32s(run.inputs())
	requests := bufio.NewReaderSize(in.stdin, 1<<16)
	isFloat32 := make([]bool, len(singles))
	for {
		var request serveRequest
		if err := binary.Read(requests, binary.LittleEndian, &request); errors.Is(err, io.EOF) {
			return nil
		} else if err != nil {
			return fmt.Errorf("cannot read a request: %w", err)
		}
		if request.Columns {
			if err := serveColumns(requests, in.stdout, run.inputs()); err != nil {
				return err
			}
			continue
		}
		if err := binary.Read(requests, binary.LittleEndian, isFloat32); err != nil {
			return fmt.Errorf("cannot read a request: %w", err)
		}
		var decimals strings.Builder // the parent reads nothing until it has written all
		for range request.Points {
			point, err := readServedPoint(requests, isFloat32, singles)
			if err != nil {
				return err
			}
			if request.Decimals {
				decimals.WriteString(strings.Join(point.texts, ",") + "\n")
			} else {
				run.add(0, point.texts, point.values)
			}
		}
		in.stdout.WriteString(decimals.String())
		run.explain, run.scores = request.Explain, request.Scores
		if err := run.answerPending(); err != nil {
			return err
		}
	}
}

func serveColumns(from *bufio.Reader, to *bufio.Writer, inputs []invariants.Variable) error {
	var names []string
	line, err := from.ReadBytes('\n')
	if err = cmp.Or(err, json.Unmarshal(line, &names)); err != nil {
		return fmt.Errorf("cannot read the names of columns: %w", err)
	}
	columns, err := points.Columns(names, inputs)
	if err != nil {
		return err
	}
	return cmp.Or(json.NewEncoder(to).Encode(columns), to.Flush())
}

// readServedPoint takes each value as the shortest decimal of its own type.
func readServedPoint(from io.Reader, isFloat32 []bool, singles points.Float32s) (evalPoint, error) {
	p := evalPoint{values: make([]float64, len(singles)), texts: make([]string, len(singles))}
	if err := binary.Read(from, binary.LittleEndian, p.values); err != nil {
		return p, fmt.Errorf("cannot read a point: %w", err)
	}
	for i, v := range p.values {
		if isFloat32[i] {
			p.texts[i] = singles.Text(i, float32(v))
		} else {
			p.texts[i] = strconv.FormatFloat(v, 'e', -1, 64)
		}
	}
	return p, nil
}

type servePrinter struct {
	evalJSON
	run *evalRun
}

func (servePrinter) begin() error { return nil }

func (s servePrinter) share(share *evalShare, _ int) error {
	for k := range share.answers {
		if err := s.point(share.point(k)); err != nil {
			return err
		}
	}
	return nil
}

func (s servePrinter) point(p *evalPoint) error {
	if s.run.explain {
		return errors.Join(s.evalJSON.point(p, 0), s.in.stdout.WriteByte('\n'))
	}
	reply := s.in.stdout.AvailableBuffer()
	add := func(v float64) { reply = binary.LittleEndian.AppendUint64(reply, math.Float64bits(v)) }
	if p.Action >= 0 {
		add(float64(p.Action))
	}
	for _, y := range p.Outputs {
		add(y)
	}
	for _, score := range p.scores {
		add(score)
	}
	if p.Inside {
		add(1)
	} else {
		add(0)
	}
	_, err := s.in.stdout.Write(reply)
	return err
}
