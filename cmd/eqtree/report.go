package main

import (
	"bytes"
	"crypto/sha256"
	"encoding/hex"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"os"
	"slices"

	"eqtree/internal/describe"
	"eqtree/internal/fault"
	"eqtree/internal/notation"
	"eqtree/internal/stream"
	"eqtree/invariants"
)

// schema rises only when a JSON field changes its meaning or goes away.
const schema = 1

// An inputFile is a file that the result depends on.
type inputFile struct {
	Path   string `json:"path"`
	SHA256 string `json:"sha256,omitempty"`
}

// noteInput records a file for the JSON envelope and for checkOutput. Its data
// may be nil; a regular file is then read again if its digest is needed.
func (in *invocation) noteInput(path string, data []byte) {
	if slices.ContainsFunc(in.files, func(f inputFile) bool { return f.Path == path }) {
		return
	}
	file := inputFile{Path: path}
	if in.json && data != nil {
		file.SHA256 = fmt.Sprintf("%x", sha256.Sum256(data))
	}
	in.files = append(in.files, file)
}

// report prints a command's result: under --json the fields of result, which
// must encode as an object, and otherwise whatever text writes to in.stdout.
func (in *invocation) report(result any, text func()) error {
	in.stderr.clearBar()
	if in.json {
		return in.writeJSON(result)
	}
	text()
	return nil
}

func (in *invocation) writeJSON(result any) error {
	if err := in.beginJSON(result); err != nil {
		return err
	}
	in.stdout.WriteString("}\n")
	return nil
}

// beginJSON prints the envelope and the fields of head, which may be nil, and
// leaves the object open. A command that streams goes on with `,"name":...`, and
// ends with "}\n".
func (in *invocation) beginJSON(head any) error {
	members, err := in.envelope()
	if err != nil {
		return err
	}
	if head != nil {
		own, err := jsonMembers(head)
		if err != nil {
			return err
		}
		if len(own) > 0 {
			members = slices.Concat(members, []byte(","), own)
		}
	}
	in.reported = true
	in.stdout.WriteString("{")
	in.stdout.Write(members)
	return nil
}

// envelope returns the members that every JSON result has.
func (in *invocation) envelope() ([]byte, error) {
	files, err := stream.CallLast(in.ctx, func() ([]inputFile, error) { return withDigests(in.files) })
	if err != nil && errors.Is(err, in.ctx.Err()) {
		files = in.files // the result matters more than the digest of a huge file
	} else if err != nil {
		return nil, err
	}
	return jsonMembers(struct {
		Schema     int               `json:"schema"`
		Version    string            `json:"version"`
		Command    string            `json:"command"`
		Files      []inputFile       `json:"files"`
		Assumed    []string          `json:"assumed"`
		Names      *jsonNames        `json:"names,omitempty"`
		Simplified *describe.Summary `json:"simplified,omitempty"`
		Enclosed   []string          `json:"enclosed,omitempty"`
	}{schema, version, in.command.name, orEmpty(files), orEmpty(in.assumed), namesOf(in.named), in.simplified, in.enclosed})
}

// jsonNames tell what the indices and the lists of numbers in a result stand for.
type jsonNames struct {
	Inputs  []string `json:"inputs"`
	Outputs []string `json:"outputs"`
	Actions []string `json:"actions,omitempty"`
}

// namesOf returns nil for nil.
func namesOf(spec *invariants.Spec) *jsonNames {
	if spec == nil {
		return nil
	}
	return &jsonNames{notation.InputNames(spec), notation.OutputNames(spec), spec.Actions}
}

func withDigests(files []inputFile) ([]inputFile, error) {
	files = slices.Clone(files)
	for i := range files {
		if err := files[i].digest(); err != nil {
			return nil, fault.NoAnswer(fmt.Errorf("cannot read %s: %w", files[i].Path, fault.WithoutPath(err)))
		}
	}
	return files, nil
}

func (f *inputFile) digest() error {
	if f.SHA256 != "" || !stream.IsRegular(f.Path) { // a pipe cannot be read again
		return nil
	}
	file, err := os.Open(f.Path)
	if err != nil {
		return err
	}
	defer file.Close()
	hash := sha256.New()
	if _, err := io.Copy(hash, file); err != nil {
		return err
	}
	f.SHA256 = hex.EncodeToString(hash.Sum(nil))
	return nil
}

// jsonMembers encodes an object without its braces, and with < and > as they are.
func jsonMembers(object any) ([]byte, error) {
	var buffer bytes.Buffer
	encoder := json.NewEncoder(&buffer)
	encoder.SetEscapeHTML(false)
	if err := encoder.Encode(object); err != nil {
		return nil, fault.NoAnswer(fmt.Errorf("the result has no JSON form: %w", err))
	}
	return buffer.Bytes()[1 : buffer.Len()-len("}\n")], nil
}

// orEmpty makes a nil slice encode as [] and not as null.
func orEmpty[T any](list []T) []T {
	if list == nil {
		return []T{}
	}
	return list
}
