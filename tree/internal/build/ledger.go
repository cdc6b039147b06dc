package build

import (
	"bytes"
	"cmp"
	"context"
	"fmt"
	"io"
	"slices"
	"sync"

	"eqtree/internal/treefile"
)

// A Ledger holds a tree in pieces, by path: the rules near the root, and whole
// subtrees below them. How a tree is cut into pieces depends on the scheduling,
// and the assembled tree does not.
type Ledger struct {
	mutex   sync.Mutex
	entries map[string]*entry
	journal *journal // nil where the pieces stay in memory
	closed  bool     // so a worker that was abandoned must leave the file alone
}

// An entry is a rule, or else a subtree.
type entry struct {
	rule    *rule
	subtree subtree
	data    []byte            // the subtree's bytes, while they are in memory
	stored  *io.SectionReader // and where they are otherwise
}

func (e *entry) reader() io.Reader {
	if e.stored != nil {
		return io.NewSectionReader(e.stored, 0, e.stored.Size())
	}
	return bytes.NewReader(e.data)
}

// NewLedger returns an empty ledger in memory.
func NewLedger() *Ledger { return &Ledger{entries: map[string]*entry{}} }

func (l *Ledger) add(path string, e *entry) error {
	l.mutex.Lock()
	defer l.mutex.Unlock()
	if l.closed {
		return nil
	}
	l.entries[path] = e
	return l.journal.append(path, e)
}

func (l *Ledger) has(path []byte) bool {
	l.mutex.Lock()
	defer l.mutex.Unlock()
	return l.entries[string(path)] != nil
}

// Missing returns the subtrees, at or below the prefixes, that are yet to be built.
func (l *Ledger) Missing(prefixes []string) (missing []string) {
	for _, prefix := range prefixes {
		if e := l.entries[prefix]; e == nil {
			missing = append(missing, prefix)
		} else if e.rule != nil {
			missing = append(missing, l.Missing(children(prefix))...)
		}
	}
	return missing
}

func children(prefix string) []string {
	return []string{prefix + string(thenSide), prefix + string(elseSide)}
}

// Regions returns how many regions the subtrees hold.
func (l *Ledger) Regions() (regions int64) {
	for _, e := range l.entries {
		regions += e.subtree.Regions
	}
	return regions
}

// A Tree is the nodes of a whole tree, ready to be written.
type Tree struct {
	Root   treefile.Subtree
	Tally  Tally
	pieces []*entry
}

// Assemble joins the pieces of a complete ledger, exactly as one walker would
// have. It returns ErrEmpty if nothing is left.
func (j *Job) Assemble(ctx context.Context, l *Ledger) (*Tree, error) {
	a := assembler{joiner: j.newJoiner(ctx), ledger: l}
	root, err := a.assemble("")
	if err = cmp.Or(ctx.Err(), err); err != nil {
		return nil, err
	}
	if root.state == empty {
		return &Tree{Tally: root.Tally}, ErrEmpty
	}
	return &Tree{root.Subtree, root.Tally, a.pieces}, nil
}

type assembler struct {
	joiner
	ledger *Ledger
	pieces []*entry
}

func (a *assembler) assemble(path string) (*subtree, error) {
	e := a.ledger.entries[path]
	if e == nil {
		return nil, fmt.Errorf("the subtree at %q has not been built", path)
	}
	if e.rule == nil {
		a.pieces = append(a.pieces, e)
		s := e.subtree
		s.Signs = slices.Clone(s.Signs)
		return &s, nil
	}
	start := len(a.pieces)
	then, err := a.assemble(path + string(thenSide))
	if err != nil {
		return nil, err
	}
	middle := len(a.pieces)
	otherwise, err := a.assemble(path + string(elseSide))
	if err != nil {
		return nil, err
	}
	if a.mayCollapse(then, otherwise) {
		var both bytes.Buffer
		if err := (&Tree{pieces: a.pieces[start:]}).WriteNodes(a.ctx, &both); err != nil {
			return nil, err
		}
		if a.equal(both.Bytes(), then, otherwise) {
			a.pieces, otherwise.state = a.pieces[:middle], empty
		}
	}
	result := new(subtree)
	a.pieces = append(a.pieces, &entry{data: a.top(nil, e.rule, then, otherwise, result)})
	return result, nil
}

// WriteNodes writes the tree's encoded nodes.
func (t *Tree) WriteNodes(ctx context.Context, out io.Writer) error {
	for _, e := range t.pieces {
		if err := ctx.Err(); err != nil {
			return err
		}
		if _, err := io.Copy(out, e.reader()); err != nil {
			return err
		}
	}
	return nil
}
