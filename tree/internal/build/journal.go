package build

import (
	"context"
	"errors"
	"io"
	"io/fs"
	"maps"
	"os"
	"slices"

	"eqtree/internal/fault"
)

// A journal is a ledger's file: a record that names the job, then one record per
// entry. Any prefix of it is a valid state of the build, so it survives a kill or
// a full disk. It is made at the first checkpoint, so short builds have none.
// It must have one writer, which the caller sees to.
type journal struct {
	path string
	job  func() []byte
	file *os.File
	size int64
	err  error
}

// ErrOtherJob means that a journal is from another model, domain or method.
var ErrOtherJob = errors.New("it is from another build")

// NewJournaledLedger returns an empty ledger that will move to the file at path
// if the build lasts. The job gives any bytes that identify the tree.
func NewJournaledLedger(path string, job func() []byte) *Ledger {
	l := NewLedger()
	l.journal = &journal{path: path, job: job}
	return l
}

// Resume loads what the ledger's file holds, if there is one, and drops a torn end.
func (l *Ledger) Resume(ctx context.Context, j *Job) error {
	file, err := os.OpenFile(l.journal.path, os.O_RDWR, 0)
	if errors.Is(err, fs.ErrNotExist) {
		return nil
	} else if err != nil {
		return err
	}
	records := newRecordReader(file, 0)
	job, err := records.next()
	if err != nil || string(job) != string(l.journal.job()) {
		file.Close()
		if errors.Is(err, io.EOF) || errors.Is(err, io.ErrUnexpectedEOF) { // killed before its first record was whole
			return nil
		}
		return ErrOtherJob
	}
	end := records.offset
	for body, err := records.next(); err == nil && records.addEntry(body, j, l) == nil; body, err = records.next() {
		if end = records.offset; ctx.Err() != nil {
			file.Close()
			return ctx.Err()
		}
	}
	l.journal.file, l.journal.size = file, end
	return fault.NoAnswer(file.Truncate(end))
}

// persist moves the ledger to its file, if it has one and is not there yet.
func (l *Ledger) persist() error {
	l.mutex.Lock()
	defer l.mutex.Unlock()
	j := l.journal
	if l.closed || j == nil || j.file != nil || j.err != nil {
		return nil
	}
	os.Remove(j.path) // not truncated, as it may be a link to another file
	file, err := os.OpenFile(j.path, os.O_RDWR|os.O_CREATE|os.O_EXCL, 0o666)
	if err != nil {
		return j.failed(err)
	}
	j.file = file
	if err := j.write(appendRecord(nil, j.job())); err != nil {
		return err
	}
	for _, path := range slices.Sorted(maps.Keys(l.entries)) { // parents first
		if err := j.append(path, l.entries[path]); err != nil {
			return err
		}
	}
	return nil
}

// append writes an entry, and releases the memory of its bytes.
func (j *journal) append(path string, e *entry) error {
	if j == nil || j.file == nil {
		return nil
	}
	if err := j.write(appendRecord(nil, appendEntry(nil, path, e), e.data)); err != nil {
		return err
	}
	size := int64(len(e.data))
	e.data, e.stored = nil, io.NewSectionReader(j.file, j.size-size, size)
	return nil
}

func (j *journal) write(record []byte) error {
	if j.err != nil {
		return j.err
	}
	if _, err := j.file.WriteAt(record, j.size); err != nil {
		return j.failed(err)
	}
	j.size += int64(len(record))
	return nil
}

func (j *journal) failed(err error) error {
	j.err = fault.Unwritable(j.path, err)
	return j.err
}

// Close closes the ledger's file, if it has one, and removes it unless it is to be
// kept. It reports whether there is a file to resume from.
func (l *Ledger) Close(keep bool) (saved bool) {
	l.mutex.Lock()
	defer l.mutex.Unlock()
	if l.closed = true; l.journal == nil || l.journal.file == nil {
		return false
	}
	if l.journal.file.Close(); !keep {
		os.Remove(l.journal.path)
	}
	return keep
}
