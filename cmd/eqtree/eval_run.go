package main

import (
	"cmp"
	"context"
	"fmt"
	"slices"

	"eqtree"
	"eqtree/internal/fault"
	"eqtree/internal/notation"
	"eqtree/internal/parallel"
	"eqtree/internal/stream"
	"eqtree/invariants"
	"eqtree/tree"
	"eqtree/verify"
)

const pointsPerShare = 128

// An evalRun answers points in batches on all workers, and prints them in order.
type evalRun struct {
	in       *invocation
	patience context.Context // ends the wait for a batch, which is then lost
	src      *eqtree.Policy
	evalExtras
	printer evalPrinter
	workers []evalWorker

	name         string       // of the points' file; empty for --at
	pending      []*evalShare // those past its length are an earlier batch's
	ahead        []*evalShare // the batch before, which may still be in work
	working      chan error   // if it is
	begun        bool
	answered     int
	outside      int
	firstOutside string // its file and line
}

// An evalShare is the points that a worker takes at a time and, once it has, their answers.
type evalShare struct {
	lines  []int
	texts  []string  // of all points, as are
	values []float64 // the nearest floats, where JSON needs them

	answers []tree.Answer // up to the first error
	details []evalDetails // if there are extras
	err     error
	rows    []byte // the answers, where workers can write them
}

// An evalPoint is one point of a share.
type evalPoint struct {
	texts  []string
	values []float64
	evalDetails
}

type evalDetails struct {
	tree.Explanation
	scores  []float64
	nearest *verify.Neighbour
}

func (s *evalShare) point(k int) *evalPoint {
	n, m := len(s.texts)/len(s.lines), len(s.values)/len(s.lines)
	p := &evalPoint{texts: s.texts[k*n:][:n], values: s.values[k*m:][:m]}
	if p.Answer = s.answers[k]; len(s.details) > 0 {
		p.evalDetails = s.details[k]
	}
	return p
}

type evalWorker struct {
	evaluator *tree.Evaluator // made when it is needed
	points    [][]string
}

func newEvalRun(in *invocation, src *eqtree.Policy, extras evalExtras) *evalRun {
	return &evalRun{in: in, patience: in.ctx, src: src, evalExtras: extras, printer: newEvalPrinter(in, src, extras), workers: make([]evalWorker, in.workers)}
}

func (r *evalRun) inputs() []invariants.Variable { return r.src.Spec().Variables[:r.src.Spec().Inputs] }

// add reports whether the point is the first of its batch.
func (r *evalRun) add(line int, texts []string, values []float64) (first bool) {
	n := len(r.pending)
	if n == 0 || len(r.pending[n-1].lines) == pointsPerShare {
		r.pending = slices.Grow(r.pending, 1)[:n+1]
		old := cmp.Or(r.pending[n], new(evalShare))
		r.pending[n] = &evalShare{lines: old.lines[:0], texts: old.texts[:0], values: old.values[:0], answers: old.answers[:0], rows: old.rows[:0]}
	}
	s := r.pending[len(r.pending)-1]
	s.lines, s.texts, s.values = append(s.lines, line), append(s.texts, texts...), append(s.values, values...)
	return n == 0
}

// answerPending prints the answers to the points that were added since its last call.
func (r *evalRun) answerPending() error {
	if err := r.wait(); err != nil {
		return err
	}
	batch := r.pending
	r.pending = batch[:0]
	return r.answerBatch(batch)
}

// startPending is answerPending for a caller that reads on meanwhile.
func (r *evalRun) startPending() error {
	if err := r.wait(); err != nil {
		return err
	}
	batch, done := r.pending, make(chan error, 1)
	r.pending, r.ahead, r.working = r.ahead[:0], batch, done
	go func() { done <- r.answerBatch(batch) }()
	return nil
}

// wait returns the error of the batch in work. After one, no later point may be answered.
func (r *evalRun) wait() (err error) {
	if r.working != nil {
		err, r.working = <-r.working, nil
	}
	if err != nil {
		r.pending = nil
	}
	return err
}

func (r *evalRun) answerBatch(batch []*evalShare) error {
	if err := stream.Do(r.patience, func() error {
		parallel.For(len(r.workers), len(batch), func(t parallel.Task) bool {
			s := batch[t.Index]
			s.err = r.answer(&r.workers[t.Worker], s)
			r.printer.prepare(s)
			return s.err == nil
		})
		return nil
	}); err != nil {
		return err
	}
	for _, s := range batch {
		if err := cmp.Or(r.print(s), s.err); err != nil {
			return err
		}
	}
	return r.in.stdout.Flush()
}

func (r *evalRun) answer(w *evalWorker, s *evalShare) (err error) {
	if w.evaluator == nil {
		if w.evaluator, err = r.src.Evaluator(r.in.ctx); err != nil {
			return err
		}
	}
	w.points = slices.AppendSeq(w.points[:0], slices.Chunk(s.texts, len(r.inputs())))
	if !r.any() {
		s.answers, err = w.evaluator.AtEach(r.in.ctx, s.answers, w.points)
		return err
	}
	for _, x := range w.points {
		details, err := r.detail(w.evaluator, x)
		if err == nil || details.nearest != nil { // a search that ran out of time has still proved something
			s.answers, s.details = append(s.answers, details.Answer), append(s.details, details)
		}
		if err != nil {
			return err
		}
	}
	return nil
}

func (r *evalRun) detail(evaluator *tree.Evaluator, x []string) (d evalDetails, err error) {
	if r.explain && hasRegions(r.src) {
		why, err := evaluator.Explain(r.in.ctx, x)
		if err != nil {
			return d, err
		}
		d.Explanation = *why
	} else {
		d.Answer, err = evaluator.AtDecimals(r.in.ctx, x)
	}
	if r.scores && err == nil {
		d.scores, err = evaluator.Scores(x)
	}
	if r.nearest && err == nil {
		d.nearest, err = r.nearestTo(x)
	}
	return d, err
}

func hasRegions(src *eqtree.Policy) bool {
	return src.Tree() != nil || src.Model().Network.Curved == nil
}

func (r *evalRun) print(s *evalShare) error {
	if len(s.answers) == 0 {
		return nil
	}
	if err := r.begin(); err != nil {
		return err
	}
	if err := r.printer.share(s, r.answered); err != nil {
		return err
	}
	r.answered += len(s.answers)
	for k := range s.answers {
		if !s.answers[k].Inside {
			if r.outside++; r.outside == 1 && r.name != "" {
				r.firstOutside = fmt.Sprintf("%s:%d", r.name, s.lines[k])
			}
		}
	}
	return nil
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
	err := cmp.Or(r.wait(), readErr)
	if !fault.IsNoAnswer(err) {
		readErr = err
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
