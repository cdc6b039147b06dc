package build

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"io"
	"maps"
	"slices"
)

// PartMagic starts the file of a part, built or not. Records follow: its Part as
// JSON, the tree's header, a built part's ledger, and an empty one at the end.
const PartMagic = "\x89EQP\r\n\x1a\n"

// ErrDamagedPart means that a part's file is not as it was written.
var ErrDamagedPart = errors.New("the part is damaged or cut short")

// A Part is a share of a build that needs no other file.
type Part struct {
	Format   string   `json:"format"`
	Split    string   `json:"split"` // the same for all parts that belong together
	Number   int      `json:"number"`
	Parts    int      `json:"parts"`
	Strategy string   `json:"strategy"`
	Compress string   `json:"compress"`
	Prefixes []string `json:"prefixes"`
	Built    bool     `json:"built"`

	Header  []byte `json:"-"` // from treefile.Header.Encode
	records *recordReader
}

// Write writes the part, and the ledger of a built one.
func (p *Part) Write(ctx context.Context, out io.Writer, l *Ledger) error {
	description, _ := json.Marshal(p) // strings and integers always encode
	if _, err := out.Write(appendRecord(appendRecord([]byte(PartMagic), description), p.Header)); err != nil {
		return err
	}
	for _, path := range slices.Sorted(maps.Keys(l.entries)) {
		if err := ctx.Err(); err != nil {
			return err
		}
		e := l.entries[path]
		data, err := io.ReadAll(e.reader())
		if err == nil {
			_, err = out.Write(appendRecord(nil, appendEntry(nil, path, e), data))
		}
		if err != nil {
			return err
		}
	}
	_, err := out.Write(appendRecord(nil))
	return err
}

// ReadPart reads the start of a file that begins with PartMagic.
func ReadPart(file io.ReaderAt) (*Part, error) {
	p := &Part{records: newRecordReader(file, int64(len(PartMagic)))}
	description, err := p.records.next()
	if err != nil || json.Unmarshal(description, p) != nil {
		return nil, ErrDamagedPart
	}
	header, err := p.records.next()
	if err != nil || p.Number < 1 || p.Number > p.Parts || slices.ContainsFunc(p.Prefixes, func(s string) bool { return !isPath(s) }) {
		return nil, ErrDamagedPart
	}
	p.Header, p.records.body = header, bytes.Buffer{}
	return p, nil
}

// ReadInto reads the rest of the file, which must stay open while the ledger is used.
func (p *Part) ReadInto(ctx context.Context, l *Ledger, j *Job) error {
	for ctx.Err() == nil {
		body, err := p.records.next()
		switch {
		case err == nil && len(body) == 0 && (!p.Built || len(l.Missing(p.Prefixes)) == 0):
			return nil
		case err != nil || p.records.addEntry(body, j, l) != nil:
			return ErrDamagedPart
		}
	}
	return ctx.Err()
}
