//go:build unix

package main

import (
	_ "embed"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
)

//go:embed pendulum.inv
var booleanInvariant []byte

// scale measures eqtree against itself. Each part needs one workload of the list.
func (s *session) scale(list string) error {
	problems, err := readProblems(list)
	if err != nil {
		return err
	}
	measured := false
	for _, part := range []struct {
		name, workload string
		measure        func(problem) error
	}{
		{"paper", "car", s.paper},
		{"workers", "cartpole", s.workers},
		{"boolean", "sac-pendulum", s.boolean},
		{"growth", "ddpg-pendulum", s.growth},
	} {
		if !s.wants(part.name) {
			continue
		}
		i := slices.IndexFunc(problems, func(p problem) bool { return p.Name == part.workload })
		if i < 0 {
			return fmt.Errorf("%s has no workload %s, which the part %s needs; --only chooses the parts", list, part.workload, part.name)
		}
		if err := part.measure(problems[i]); err != nil {
			return err
		}
		measured = true
	}
	if !measured {
		return fmt.Errorf("--only %s matches none of paper, workers, boolean and growth", strings.Join(s.only, ","))
	}
	return nil
}

func megabytes(bytes int64) string { return figure(float64(bytes) / 1e6) }

func (o outcome) microsecondsPerLeaf() float64 { return 1e6 * o.Wall / float64(o.Regions) }

func (s *session) paper(p problem) error {
	s.table("The paper's example as a whole process, on one worker.", "Strategy", "Nodes", "Wall ms", "Peak MB")
	for _, strategy := range []string{"auto", "none"} {
		o, err := s.build(1, append([]string{"--strategy", strategy}, p.Args...)...)
		if err != nil {
			return err
		}
		s.row(strategy, count(o.Nodes), figure(1e3*o.Wall), megabytes(o.peakBytes))
	}
	return nil
}

func (s *session) workers(p problem) error {
	s.table("Two workers against one on "+p.Name+".", "Workers", "Wall s", "CPU s", "Speed-up")
	var alone float64
	for workers := 1; workers <= 2; workers++ {
		o, err := s.build(workers, p.Args...)
		if err != nil {
			return err
		}
		if workers == 1 {
			alone = o.Wall
		}
		s.row(fmt.Sprint(workers), figure(o.Wall), figure(o.CPU), figure(alone/o.Wall))
	}
	return nil
}

func (s *session) boolean(p problem) error {
	invariant := filepath.Join(s.scratch, "pendulum.inv")
	if err := os.WriteFile(invariant, booleanInvariant, 0o666); err != nil {
		return err
	}
	s.table("A Boolean invariant against the box on "+p.Name+", on one worker.", "Domain", "Leaves", "Wall s", "µs per leaf", "Ratio")
	var onBox float64
	for i, args := range [][]string{p.Args, {p.Args[0], invariant}} {
		o, err := s.build(1, args...)
		if err != nil {
			return err
		}
		if i == 0 {
			onBox = o.microsecondsPerLeaf()
		}
		s.row([]string{"box", "pendulum.inv"}[i], count(o.Regions), figure(o.Wall), figure(o.microsecondsPerLeaf()), figure(o.microsecondsPerLeaf()/onBox))
	}
	return nil
}

// growth builds on the workload's box, shrunk about its centre, and asks each tree about that point.
func (s *session) growth(p problem) error {
	w, err := readWorkload(p.Args)
	if err != nil {
		return err
	}
	s.table("Growing boxes of "+p.Name+", on one worker, and `eval --at` on each tree.",
		"Share of each side", "Leaves", "Wall s", "µs per leaf", "Peak MB", "File MB", "eval ms", "eval peak MB")
	for _, share := range []float64{0.05, 0.11, 0.25, 1} { // each has about ten times the leaves of the one before
		var sides, centre []string
		for _, side := range w.box {
			middle, reach := (side[0]+side[1])/2, share*(side[1]-side[0])/2
			sides, centre = append(sides, fmt.Sprintf("%.9g:%.9g", middle-reach, middle+reach)), append(centre, fmt.Sprint(middle))
		}
		built, err := s.build(1, p.Args[0], "--box="+strings.Join(sides, ","))
		if err != nil {
			return err
		}
		file, err := os.Stat(s.treePath())
		if err != nil {
			return err
		}
		asked, err := s.medianRun("eval", s.treePath(), "--at="+strings.Join(centre, ","))
		if err != nil {
			return err
		}
		s.row(fmt.Sprint(share), count(built.Regions), figure(built.Wall), figure(built.microsecondsPerLeaf()), megabytes(built.peakBytes),
			megabytes(file.Size()), figure(1e3*asked.Wall), megabytes(asked.peakBytes))
	}
	return nil
}
