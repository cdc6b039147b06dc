//go:build unix

package main

import (
	"bytes"
	"encoding/csv"
	"encoding/json"
	"fmt"
	"os"
	"path"
	"path/filepath"
	"slices"
)

// A problem is a model with its SPECs.
type problem struct {
	Name    string
	Args    []string
	Verdict string // the known one, if any
	Slow    bool   // run only when --only asks for it
}

// readProblems reads a JSON list, a folder that holds one as cases.json, or a
// VNN-COMP instances.csv. The paths in a list start at its folder.
func readProblems(list string) (problems []problem, err error) {
	if info, err := os.Stat(list); err == nil && info.IsDir() {
		list = filepath.Join(list, "cases.json")
	}
	data, err := os.ReadFile(list)
	if err != nil {
		return nil, err
	}
	if filepath.Ext(list) == ".csv" {
		problems, err = parseInstances(data)
	} else {
		err = json.Unmarshal(data, &problems)
	}
	if err != nil {
		return nil, fmt.Errorf("%s: %w", list, err)
	}
	for _, p := range problems {
		if len(p.Args) == 0 {
			return nil, fmt.Errorf("%s: %q has no args; list its model and SPECs there", list, p.Name)
		}
		for i, file := range p.Args {
			if !filepath.IsAbs(file) {
				p.Args[i] = filepath.Join(filepath.Dir(list), file)
			}
		}
	}
	return problems, nil
}

func parseInstances(data []byte) (problems []problem, err error) {
	rows, err := csv.NewReader(bytes.NewReader(data)).ReadAll()
	for _, row := range rows {
		if len(row) < 2 {
			return nil, fmt.Errorf("the row %q lacks a network or a property", row[0])
		}
		problems = append(problems, problem{Name: filepath.Base(row[0]) + " " + filepath.Base(row[1]), Args: row[:2]})
	}
	return problems, err
}

// chosenProblems applies --only and --every to a list.
func (s *session) chosenProblems(list string) (chosen []problem, err error) {
	problems, err := readProblems(list)
	if err != nil {
		return nil, err
	}
	problems = slices.DeleteFunc(problems, func(p problem) bool { return !s.wants(p.Name) || p.Slow && s.only == nil })
	for i := 0; i < len(problems); i += s.every {
		chosen = append(chosen, problems[i])
	}
	if chosen == nil {
		return nil, fmt.Errorf("%s has nothing to run; check it and --only", list)
	}
	return chosen, nil
}

func (s *session) wants(name string) bool {
	return s.only == nil || slices.ContainsFunc(s.only, func(pattern string) bool {
		matches, _ := path.Match(pattern, name) // a malformed pattern matches nothing
		return matches
	})
}
