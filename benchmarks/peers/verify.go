//go:build unix

package main

import (
	"cmp"
	"fmt"
	"slices"
)

// A score sums up one tool over the instances.
type score struct {
	cpu             float64
	solved, wrong   int
	timeOuts, fails int
}

// verify times each tool on each instance of a list.
func (s *session) verify(list string) error {
	problems, err := s.chosenProblems(list)
	if err != nil {
		return err
	}
	peers, err := s.chosenPeers("nnenum", "Marabou")
	if err != nil {
		return err
	}
	tools := []string{"eqtree"}
	for _, p := range peers {
		tools = append(tools, p.name)
	}
	s.table("CPU seconds on one core: eqtree as a whole process, the peers without start-up.", slices.Concat([]string{"Instance", "Verdict"}, tools)...)
	scores := make([]score, len(tools))
	for _, problem := range problems {
		outcomes, err := s.verifyWithAll(problem, peers)
		if err != nil {
			return fmt.Errorf("%s: %w", problem.Name, err)
		}
		verdict := agreedVerdict(problem.Verdict, outcomes)
		cells := []string{problem.Name, verdict}
		for i, o := range outcomes {
			cells = append(cells, scores[i].add(o, verdict))
		}
		s.row(cells...)
	}
	s.table(fmt.Sprintf("Totals over %d instances. A time-out counts as its limit, and a failure as nothing.", len(problems)),
		"Tool", "Agree", "Disagree", "Time-outs", "No verdict", "CPU s", "Ratio")
	for i, t := range scores {
		s.row(tools[i], fmt.Sprint(t.solved), fmt.Sprint(t.wrong), fmt.Sprint(t.timeOuts), fmt.Sprint(t.fails), atLeast(t.cpu, t.timeOuts > 0), figure(t.cpu/scores[0].cpu))
	}
	return nil
}

// verifyWithAll returns eqtree's outcome, then each peer's.
func (s *session) verifyWithAll(problem problem, peers []peer) ([]outcome, error) {
	if len(problem.Args) != 2 {
		return nil, fmt.Errorf("an instance is one ONNX file and one VNN-LIB file, not %q", problem.Args)
	}
	model, property := problem.Args[0], problem.Args[1]
	ours, err := s.runEqtree("verify", "--workers", "1", "--timeout", s.timeout.String(), model, property)
	if err != nil {
		return nil, err
	}
	if !decided(ours.Verdict) && ours.Wall >= s.timeout.Seconds() {
		ours = timedOut(s.timeout)
	}
	outcomes := []outcome{ours}
	for _, p := range peers {
		theirs, err := s.runPeer(p, "verify", map[string]any{"model": model, "property": property, "runs": 1})
		if err != nil {
			return nil, err
		}
		if theirs.Verdict == "timeout" {
			theirs = timedOut(p.timeout)
		}
		outcomes = append(outcomes, theirs)
	}
	return outcomes, nil
}

func decided(verdict string) bool { return verdict == "holds" || verdict == "violated" }

// agreedVerdict returns the known verdict, or else the first that a tool reached.
func agreedVerdict(known string, outcomes []outcome) string {
	if i := slices.IndexFunc(outcomes, func(o outcome) bool { return decided(o.Verdict) }); i >= 0 {
		return cmp.Or(known, outcomes[i].Verdict)
	}
	return cmp.Or(known, "unknown")
}

// add counts an outcome, and returns its cell.
func (t *score) add(o outcome, verdict string) string {
	t.cpu += o.CPU
	switch {
	case o.timedOut:
		t.timeOuts++
		return atLeast(o.CPU, true)
	case !decided(o.Verdict):
		t.fails++
		return cmp.Or(o.failure, figure(o.CPU)+", "+o.Verdict)
	case o.Verdict != verdict:
		t.wrong++
		return figure(o.CPU) + ", says " + o.Verdict
	}
	t.solved++
	return figure(o.CPU)
}
