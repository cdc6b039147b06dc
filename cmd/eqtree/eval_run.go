package main

import (
	"context"
	"fmt"
	"slices"

	"eqtree"
	"eqtree/internal/fault"
	"eqtree/internal/notation"
	"eqtree/internal/parallel"
	"eqtree/internal/points"
	"eqtree/internal/stream"
	"eqtree/invariants"
	"eqtree/tree"
)

const (
	// maxTreeEvaluators bounds eval's memory, since each has its own cache of nodes.
	maxTreeEvaluators = 4
	// evalShare is how many points a worker takes at a time.
	evalShare = 64
)

// An evalRun answers points in batches on all workers, and prints them in order.
type evalRun struct {
	in         *invocation
	patience   context.Context // ends the wait for a batch, which is then lost
	src        *eqtree.Policy
	explain    bool
	printer    evalPrinter
	evaluators []*tree.Evaluator // made as they are needed

	name         string // of the points' file; empty for --at
	pending      []evalPoint
	begun        bool
	answered     int
	outside      int
	firstOutside string // its file and line
}

// An evalPoint is a point and, once it is answered, its answer.
type evalPoint struct {
	line  int
	texts []string
	tree.Explanation
	values []float64 // the nearest floats, under --json
	err    error
}

func newEvalRun(in *invocation, src *eqtree.Policy, explain bool) *evalRun {
	workers := in.workers
	if src.Tree() != nil {
		workers = min(workers, maxTreeEvaluators)
	}
	return &evalRun{in: in, patience: in.ctx, src: src, explain: explain, printer: newEvalPrinter(in, src, explain), evaluators: make([]*tree.Evaluator, workers)}
}

func (r *evalRun) inputs() []invariants.Variable { return r.src.Spec().Variables[:r.src.Spec().Inputs] }

func (r *evalRun) add(row *points.Row) {
	r.pending = slices.Grow(r.pending, 1)[:len(r.pending)+1]
	p := &r.pending[len(r.pending)-1] // its slices are an earlier batch's
	*p = evalPoint{line: row.Line, texts: p.texts[:0], values: p.values[:0]}
	for i := range row.Values {
		p.texts = append(p.texts, row.Text(i))
	}
	if r.in.json {
		p.values = append(p.values, row.Values...)
	}
}

// answerPending prints the answers to the points that were added since its last call.
func (r *evalRun) answerPending() error {
	batch := r.pending
	r.pending = batch[:0]
	if err := stream.Do(r.patience, func() error { r.answer(batch); return nil }); err != nil {
		return err
	}
	for i := range batch {
		p := &batch[i]
		if p.err != nil {
			return p.err
		}
		if err := r.begin(); err != nil {
			return err
		}
		if err := r.printer.point(p, r.answered); err != nil {
			return err
		}
		if r.answered++; !p.Inside {
			if r.outside++; r.outside == 1 && r.name != "" {
				r.firstOutside = fmt.Sprintf("%s:%d", r.name, p.line)
			}
		}
	}
	return r.in.stdout.Flush()
}

func (r *evalRun) answer(batch []evalPoint) {
	shares := slices.Collect(slices.Chunk(batch, evalShare))
	parallel.For(len(r.evaluators), len(shares), func(t parallel.Task) bool {
		e, share := &r.evaluators[t.Worker], shares[t.Index]
		if *e == nil {
			if *e, share[0].err = r.src.Evaluator(r.in.ctx); *e == nil {
				return true
			}
		}
		for i := range share {
			r.answerOne(*e, &share[i])
		}
		return true
	})
}

func (r *evalRun) answerOne(e *tree.Evaluator, p *evalPoint) {
	if !r.explain {
		p.Answer, p.err = e.AtDecimals(r.in.ctx, p.texts)
		return
	}
	var why *tree.Explanation
	if why, p.err = e.Explain(r.in.ctx, p.texts); p.err == nil {
		p.Explanation = *why
	}
}

func (r *evalRun) begin() error {
	if r.begun {
		return nil
	}
	r.begun = true
	return r.printer.begin()
}

// finish answers what is left, also before a bad row, and ends the output.
func (r *evalRun) finish(readErr error) error {
	err := readErr
	if !fault.IsNoAnswer(readErr) {
		if err = r.answerPending(); err == nil {
			err = readErr
		}
	}
	if err == nil {
		err = r.begin()
	}
	if r.begun {
		r.printer.end(r.outside, err)
	}
	r.in.stdout.Flush() // the warning comes last; conclude reports a failure
	if r.outside > 0 && err == nil {
		r.in.warn(notation.Outside(r.src.Spec(), isSimplified(r.src), r.outside, r.answered, r.firstOutside))
	}
	return err
}
