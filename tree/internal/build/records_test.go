package build

import (
	"bytes"
	"context"
	"io"
	"os"
	"path/filepath"
	"slices"
	"testing"

	"eqtree/internal/testkit"
	"eqtree/invariants"
)

// separator stands between the bodies of records in a fuzzer's input, so that
// changed bodies get valid checksums and reach the code behind them.
var separator = []byte("\xfeRECORD")

var halves = []string{"T", "ET", "EE"}

// builtLedger returns a small job, and its ledger in several pieces.
func builtLedger(t testing.TB) (*Job, *Ledger) {
	net := testkit.Network(testkit.Rand(1), 2, 3, 2, 1)
	spec, err := invariants.Parse(invariants.Options{Inputs: 2, Outputs: 1})
	if err != nil {
		t.Fatal(err)
	}
	j, err := NewJob(context.Background(), net, spec, Method{Merge: true})
	if err != nil {
		t.Fatal(err)
	}
	l := NewLedger()
	complete(t, j, l, halves)
	return j, l
}

func complete(t testing.TB, j *Job, l *Ledger, prefixes []string) {
	if _, err := j.Run(context.Background(), l, prefixes, Options{Workers: 1, MaxRegions: 1000}); err != nil {
		t.Fatal(err)
	}
}

func nodesOf(j *Job, l *Ledger) ([]byte, error) {
	tree, err := j.Assemble(context.Background(), l)
	if err != nil {
		return nil, err
	}
	var nodes bytes.Buffer
	err = tree.WriteNodes(context.Background(), &nodes)
	return nodes.Bytes(), err
}

func bodiesOf(file []byte) []byte {
	var bodies [][]byte
	records := newRecordReader(bytes.NewReader(file), 0)
	for body, err := records.next(); err == nil; body, err = records.next() {
		bodies = append(bodies, slices.Clone(body))
	}
	return bytes.Join(bodies, separator)
}

func recordsOf(data []byte, seal bool) (file []byte) {
	if !seal {
		return data
	}
	for body := range bytes.SplitSeq(data, separator) {
		file = appendRecord(file, body)
	}
	return file
}

func journalAt(path string) *Ledger {
	return NewJournaledLedger(path, func() []byte { return []byte("job") })
}

func journalOf(t testing.TB, l *Ledger) []byte {
	saved := journalAt(filepath.Join(t.TempDir(), "journal"))
	defer saved.Close(false)
	for path, e := range l.entries {
		saved.entries[path] = &entry{rule: e.rule, subtree: e.subtree, data: e.data}
	}
	if err := saved.persist(); err != nil {
		t.Fatal(err)
	}
	file, err := os.ReadFile(saved.journal.path)
	if err != nil {
		t.Fatal(err)
	}
	return file
}

func resumed(t *testing.T, j *Job, path string, file []byte) (*Ledger, error) {
	if err := os.WriteFile(path, file, 0o666); err != nil {
		t.Fatal(err)
	}
	l := journalAt(path)
	return l, l.Resume(context.Background(), j)
}

func TestTornJournalResumesToTheSameNodes(t *testing.T) {
	j, l := builtLedger(t)
	file, path := journalOf(t, l), filepath.Join(t.TempDir(), "journal")
	want, _ := nodesOf(j, l)
	for size := len(file); size >= 0; size -= 7 {
		l, err := resumed(t, j, path, file[:size])
		if err != nil {
			t.Fatalf("%d bytes: %v", size, err)
		}
		complete(t, j, l, []string{""})
		if got, err := nodesOf(j, l); err != nil || len(got) == 0 || !bytes.Equal(got, want) {
			t.Fatalf("%d bytes: got %x (%v), want %x", size, got, err, want)
		}
		l.Close(false)
	}
}

func FuzzJournal(f *testing.F) {
	j, l := builtLedger(f)
	file := journalOf(f, l)
	f.Add(file, false)
	f.Add(bodiesOf(file), true)
	f.Fuzz(func(t *testing.T, data []byte, seal bool) {
		file, path := recordsOf(data, seal), filepath.Join(t.TempDir(), "journal")
		l, err := resumed(t, j, path, file)
		t.Cleanup(func() { l.Close(false) })
		if left, _ := os.ReadFile(path); !bytes.HasPrefix(file, left) || err != nil && len(left) < len(file) {
			t.Fatalf("resuming (%v) left %x of %x", err, left, file)
		}
		if err == nil && len(l.Missing([]string{""})) == 0 {
			requireAssembles(t, j, l)
		}
	})
}

func FuzzPart(f *testing.F) {
	j, l := builtLedger(f)
	var file bytes.Buffer
	if err := (&Part{Number: 1, Parts: 1, Prefixes: halves, Built: true, Header: []byte("header")}).Write(context.Background(), &file, l); err != nil {
		f.Fatal(err)
	}
	f.Add(file.Bytes()[len(PartMagic):], false)
	f.Add(bodiesOf(file.Bytes()[len(PartMagic):]), true)
	f.Fuzz(func(t *testing.T, data []byte, seal bool) {
		l := NewLedger()
		part, err := ReadPart(bytes.NewReader(append([]byte(PartMagic), recordsOf(data, seal)...)))
		if err != nil || part.ReadInto(context.Background(), l, j) != nil {
			return
		}
		if err := part.Write(context.Background(), io.Discard, l); err != nil {
			t.Fatalf("a part that was read cannot be written: %v", err)
		}
		if len(l.Missing([]string{""})) == 0 {
			requireAssembles(t, j, l)
		}
	})
}

// requireAssembles checks that a complete ledger gives the bytes that its root describes.
func requireAssembles(t *testing.T, j *Job, l *Ledger) {
	tree, err := j.Assemble(context.Background(), l)
	if err != nil {
		return
	}
	if nodes, err := nodesOf(j, l); err != nil || int64(len(nodes)) != tree.Root.Size || len(nodes) == 0 {
		t.Fatalf("got %d bytes (%v) for a root of %d", len(nodes), err, tree.Root.Size)
	}
}
