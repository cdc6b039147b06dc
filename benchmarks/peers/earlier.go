//go:build unix

package main

import (
	"bytes"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
)

// earlierBuilds are the trees that earlier times: a model, and the rest of the command.
var earlierBuilds = []struct{ name, model, args string }{
	{"cartpole", "workloads/cartpole.onnx", "workloads/cartpole.inv --compress=prune"},
	{"acas-p3", "workloads/acas.onnx", "workloads/acas-p3.inv --compress=prune"},
	{"acrobot-prune", "zoo/dqn-Acrobot-v1.zip", acrobotBox + " --compress=prune"},
	{"acrobot-merge", "zoo/dqn-Acrobot-v1.zip", acrobotBox},
	{"cartpole-merge", "zoo/dqn-CartPole-v1.zip", "--box=-2.4:2.4,-1:1,-0.2:0.2,-1:1"},
}

const acrobotBox = "--box=0.8:1,0.2:0.5,0.5:0.8,0.5:0.8,2:2.5,1:1.5"

// earlier times eqtree beside another binary of it, on the data in a folder.
func (s *session) earlier(folder string) error {
	if s.against == "" {
		return errors.New("earlier needs --against, the eqtree to compare with")
	}
	s.table("CPU seconds of the whole process on one worker. Trees and verdicts are equal.", "Case", "Size", "--against", "eqtree", "Ratio")
	for _, b := range earlierBuilds {
		if !s.wants(b.name) {
			continue
		}
		args := []string{"build", filepath.Join(folder, b.model), "-o", s.treePath()}
		for arg := range strings.FieldsSeq(b.args) {
			if !strings.HasPrefix(arg, "-") {
				arg = filepath.Join(folder, arg)
			}
			args = append(args, arg)
		}
		seconds, last, err := s.inTurns(s.runs, args...)
		if err != nil {
			return fmt.Errorf("%s: %w", b.name, err)
		}
		s.row(b.name, count(last.Regions)+" leaves", figure(seconds[0]), figure(seconds[1]), figure(seconds[0]/seconds[1]))
	}
	if !s.wants("acasxu") {
		return nil
	}
	instances, err := readProblems(filepath.Join(folder, "acasxu"))
	if err != nil {
		return err
	}
	var before, now float64
	for _, instance := range instances {
		seconds, _, err := s.inTurns(1, append([]string{"verify"}, instance.Args...)...)
		if err != nil {
			return fmt.Errorf("%s: %w", instance.Name, err)
		}
		before, now = before+seconds[0], now+seconds[1]
	}
	s.row("acasxu", fmt.Sprint(len(instances), " instances"), figure(before), figure(now), figure(before/now))
	return nil
}

// inTurns runs a command with --against and with eqtree in turn, so that a change in the
// machine's speed hits both. It returns their median CPU times, and requires one answer.
func (s *session) inTurns(runs int, args ...string) (medians [2]float64, last outcome, err error) {
	var seconds [2][]float64
	var trees [2][]byte
	for spent := 0.0; len(seconds[0]) < runs && spent < 2*enoughSeconds; {
		var verdicts [2]string
		for i, program := range []string{s.against, s.eqtree} {
			if last, err = s.runProgram(program, append(slices.Clip(args), "--workers=1")...); err == nil && args[0] == "build" {
				trees[i], err = os.ReadFile(s.treePath())
			}
			if err != nil {
				return medians, last, err
			}
			seconds[i], verdicts[i], spent = append(seconds[i], last.CPU), last.Verdict, spent+last.Wall
		}
		if verdicts[0] != verdicts[1] || !bytes.Equal(trees[0], trees[1]) {
			return medians, last, errors.New("the two programs give different answers")
		}
	}
	for i, runs := range seconds {
		slices.Sort(runs)
		medians[i] = runs[len(runs)/2]
	}
	return medians, last, nil
}
