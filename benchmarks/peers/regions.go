//go:build unix

package main

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	"eqtree/invariants"
	"eqtree/network"
	"eqtree/network/modelfile"
)

// regions times the enumeration of each workload's regions.
func (s *session) regions(list string) error {
	problems, err := s.chosenProblems(list)
	if err != nil {
		return err
	}
	peers, err := s.chosenPeers("Affinitree", "nnenum", "relucent")
	if err != nil {
		return err
	}
	columns := []string{"Workload", "Regions", "eqtree s"}
	for _, p := range peers {
		columns = append(columns, p.name+" s", "Regions", "Ratio")
	}
	s.table("On one core. eqtree: wall seconds of the whole process. Peers: CPU seconds (relucent: wall), without start-up and loading.", columns...)
	means := make([]geometricMean, len(peers))
	for _, problem := range problems {
		if err := s.regionsRow(problem, peers, means); err != nil {
			return fmt.Errorf("%s: %w", problem.Name, err)
		}
	}
	last := []string{"Geometric mean", "", ""}
	for i := range means {
		last = append(last, "", "", means[i].String())
	}
	s.row(last...)
	return nil
}

func (s *session) regionsRow(problem problem, peers []peer, means []geometricMean) error {
	w, err := readWorkload(problem.Args)
	if err != nil {
		return err
	}
	ours, err := s.build(1, problem.Args...)
	if err != nil {
		return err
	}
	cells := []string{problem.Name, count(ours.Regions), figure(ours.Wall)}
	for i, p := range peers {
		theirs := outcome{failure: "needs a box"}
		if w.box != nil || p.name != "nnenum" {
			if theirs, err = s.runPeer(p, "regions", map[string]any{"layers": w.layers, "box": w.box, "runs": s.runs}); err != nil {
				return err
			}
		}
		if theirs.failure != "" {
			cells = append(cells, theirs.failure, "", "")
			continue
		}
		ratio := theirs.CPU / ours.Wall
		means[i].add(ratio, theirs.timedOut)
		cells = append(cells, atLeast(theirs.CPU, theirs.timedOut), compareRegions(ours, theirs), atLeast(ratio, theirs.timedOut))
	}
	s.row(cells...)
	return nil
}

func compareRegions(ours, theirs outcome) (text string) {
	switch {
	case theirs.timedOut:
		return ""
	case theirs.Regions == ours.Regions:
		text = "same"
	default:
		text = fmt.Sprintf("%s (%+d)", count(theirs.Regions), theirs.Regions-ours.Regions)
	}
	if theirs.Nodes > 0 {
		text += ", " + count(theirs.Nodes) + " nodes"
	}
	return text
}

// A workload is a problem in the form that every peer can take.
type workload struct {
	layers []network.Layer // a ReLU follows all but the last
	box    [][2]float64    // nil for the whole space
}

func readWorkload(args []string) (*workload, error) {
	model, err := modelfile.Read(args[0], network.ReadOptions{})
	if err != nil {
		return nil, err
	}
	net := model.Network
	sources := make([]invariants.Source, len(args)-1)
	for i := range sources {
		if sources[i], err = invariants.ReadSource(args[i+1]); err != nil {
			return nil, err
		}
	}
	spec, err := invariants.Parse(invariants.Options{Inputs: net.Inputs(), Outputs: net.Outputs(), Final: string(net.Final), Lower: model.Lower, Upper: model.Upper}, sources...)
	if err != nil {
		return nil, err
	}
	plain := spec.Actions == nil
	for _, layer := range net.Layers {
		plain = plain && !slices.ContainsFunc(layer.Slopes, func(slope float64) bool { return slope != 0 })
	}
	if !plain {
		return nil, errors.New("the peers are given only chains of dense layers and ReLUs, without argmax")
	}
	box, err := boxOf(spec)
	return &workload{net.Layers, box}, err
}

// boxOf returns the inputs' bounds, if they are all that the spec assumes.
func boxOf(spec *invariants.Spec) (box [][2]float64, err error) {
	for _, v := range spec.Variables[:spec.Inputs] {
		if v.Lower != nil && v.Upper != nil && !v.Integer {
			lower, _ := v.Lower.Float64()
			upper, _ := v.Upper.Float64()
			box = append(box, [2]float64{lower, upper})
		}
	}
	hasSet := slices.ContainsFunc(spec.Assumptions, func(a invariants.Statement) bool { return strings.Contains(a.Text, "{") })
	if hasSet || len(spec.Assumptions) != len(box) || box != nil && len(box) != spec.Inputs {
		return nil, errors.New("the peers are given only a box or the whole space; bound every input once or none, and assume nothing else")
	}
	return box, nil
}
