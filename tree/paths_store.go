package tree

import (
	"math"
	"sync/atomic"
	"unsafe"

	"golang.org/x/sys/cpu"

	"eqtree/internal/kernel"
	"eqtree/internal/pattern"
	"eqtree/internal/treefile"
	"eqtree/network"
	"eqtree/tree/internal/ball"
)

// maxStoreBytes bounds the nodes of a store, and again its formulas. Memory is touched only as it fills.
const maxStoreBytes = 128 << 20

// A pathStore holds the nodes that points have passed, for all evaluators of a tree. A walk
// through a large tree waits mostly for memory, so they lie in a few flat arrays. Those never
// move, and an entry is complete before an atomic store points to it, so readers take no lock.
type pathStore struct {
	size, outputs, words int // of a form, of a formula, and of a pattern
	root                 atomic.Int32

	records    []uint64 // for each rule, as a kernel.Walk reads them
	rulePlaces []int32
	places     []place  // the root, and then both children of each rule
	signs      []uint64 // of each place
	formulas   []ball.Ball

	_                       cpu.CacheLinePad
	ruleCount, formulaCount atomic.Int64 // may pass the room that there is
}

// A link is 1 plus the number of a rule, or the complement of a leaf's place. It is 0 until a
// point has gone there.
type link = int32

// A place is a Ref without its signs, and what is known of a leaf there.
type place struct {
	start, end      int64
	depth           int32
	action          atomic.Int32
	visits, formula atomic.Int32 // that is 1 plus its number, or 0
}

// newPathStore has room for at least so many rules.
func newPathStore(t *Tree, least int) *pathStore {
	root := t.file.Root
	s := &pathStore{size: t.spec.Inputs + 1, outputs: t.net.Outputs(), words: len(root.Signs)}
	const spare = 1024 // for nodes that two evaluators read at once
	most := int(min(max(t.leaves, 0), 1<<30)) + spare
	ruleBytes, formulaBytes := 8*(s.stride()+2*s.words)+2*int(unsafe.Sizeof(place{})), s.outputs*s.size*int(unsafe.Sizeof(ball.Ball{}))
	rules := max(min(most, maxStoreBytes/ruleBytes), least)
	s.records, s.rulePlaces = make([]uint64, rules*s.stride()), make([]int32, rules)
	s.places, s.signs = make([]place, 1+2*rules), make([]uint64, (1+2*rules)*s.words)
	if t.net.Final != network.Argmax {
		s.formulas = make([]ball.Ball, min(most, maxStoreBytes/formulaBytes)*s.outputs*s.size)
	}
	s.setPlace(0, root)
	return s
}

func (s *pathStore) stride() int { return kernel.Padded(kernel.FormField + s.size) }

func (s *pathStore) record(l link) []uint64 {
	return s.records[int(l-1)*s.stride():][:kernel.FormField+s.size]
}

func (s *pathStore) signsAt(at int32) pattern.Signs {
	return s.signs[int(at)*s.words:][:s.words:s.words]
}

func (s *pathStore) refAt(at int32) treefile.Ref {
	p := &s.places[at]
	return treefile.Ref{Start: p.start, End: p.end, Signs: s.signsAt(at), Depth: int(p.depth)}
}

func (s *pathStore) setPlace(at int32, ref treefile.Ref) {
	p := &s.places[at]
	p.start, p.end, p.depth = ref.Start, ref.End, int32(ref.Depth)
	copy(s.signsAt(at), ref.Signs)
}

// placeOf returns that of a node, and childOf that of one side of a rule: 0 for then, and 1 for else.
func (s *pathStore) placeOf(l link) int32 {
	if l < 0 {
		return ^l
	}
	return s.rulePlaces[l-1]
}

func childOf(rule link, side int) int32 { return 2*rule - 1 + int32(side) }

// addRule returns 0 if there is no room.
func (s *pathStore) addRule(at int32, n *treefile.Node, form []float64, margin float64) link {
	const manyRules = 1 << 13
	count := s.ruleCount.Add(1)
	if count > int64(len(s.rulePlaces)) {
		return 0
	} else if count == manyRules {
		kernel.UseLargePages(s.records)
		kernel.UseLargePages(s.places)
		kernel.UseLargePages(s.signs)
		kernel.UseLargePages(s.formulas)
	}
	l := link(count)
	record := s.record(l)
	s.rulePlaces[l-1], record[kernel.MarginField] = at, math.Float64bits(margin)
	for i, c := range form {
		record[kernel.FormField+i] = math.Float64bits(c)
	}
	s.setPlace(childOf(l, 0), n.Then)
	s.setPlace(childOf(l, 1), n.Else)
	return l
}

// attach makes child one side of a rule, unless another evaluator was first, and returns that side.
func (s *pathStore) attach(rule link, side int, child link) link {
	for field := &s.record(rule)[kernel.LinksField]; ; {
		links := atomic.LoadUint64(field)
		if first := link(links >> (32 * side)); first != 0 {
			return first
		} else if atomic.CompareAndSwapUint64(field, links, links|uint64(uint32(child))<<(32*side)) {
			return child
		}
	}
}

// formula returns the forms of all outputs, one after another, by 1 plus their number.
func (s *pathStore) formula(number int32) []ball.Ball {
	return s.formulas[int(number-1)*s.outputs*s.size:][:s.outputs*s.size]
}

// addFormula returns 0 if there is no room.
func (s *pathStore) addFormula() int32 {
	if count := s.formulaCount.Add(1); count <= int64(len(s.formulas)/(s.outputs*s.size)) {
		return int32(count)
	}
	return 0
}
