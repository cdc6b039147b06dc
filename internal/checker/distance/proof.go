package distance

import (
	"context"
	"encoding/binary"
	"math"

	"eqtree/internal/simplified"
)

// A proof is a list of unsigned varints, which docs/tree-file.md lays out. It holds only
// choices, so any bytes make a sound one.
const proofVersion = 1

// An instruction says how a proof treats one part. Those of its halves follow it.
type instruction struct {
	axis   int // or -1, to bound the part
	folds  bool
	second int // the instruction of its second half
}

// Proof returns what Replay needs to reach a bound of at least Bound quickly.
func (l *Leaf) Proof(bound float64) []byte {
	var data []byte
	put := func(n uint64) { data = binary.AppendUvarint(data, n) }
	put(proofVersion)
	put(uint64(len(l.region.pivots)))
	for _, v := range l.region.pivots {
		put(uint64(v.row))
		put(uint64(v.column))
	}
	var worst []float64
	if l.worst != nil {
		worst = l.worst.Input
	}
	put(uint64(len(worst)))
	for _, x := range worst {
		put(math.Float64bits(x))
	}
	var write func(*part)
	write = func(p *part) {
		switch {
		case p.bound <= bound || p.halves[0] == nil:
			put(0)
			return
		case p.folds:
			put(uint64(2*p.axis + 2))
		default:
			put(uint64(2*p.axis + 1))
		}
		write(p.halves[0])
		write(p.halves[1])
	}
	write(l.root)
	return data
}

// Replay is like Leaf, but follows the node's Proof for as many parts as it returns.
// Prove then bounds only the parts that the proof left whole, and goes on from there.
func (p *Prover) Replay(ctx context.Context, path []Step, node *simplified.Node) (l *Leaf, parts int) {
	data := node.Proof
	take := func() uint64 { // 0 after the end
		n, size := binary.Uvarint(data)
		if size <= 0 {
			data = nil
			return 0
		}
		data = data[size:]
		return n
	}
	takeUpTo := func(most int) int { return int(min(take(), uint64(most))) }
	if take() != proofVersion {
		return p.Leaf(ctx, path, node), 1
	}
	l = p.newLeaf(path, node)
	pivots := make([]pivot, takeUpTo(mostPivots))
	for i := range pivots {
		pivots[i] = pivot{takeUpTo(len(l.shape.Rows)), takeUpTo(len(p.box))}
	}
	worst := make([]float64, takeUpTo(len(p.inputs)))
	for i := range worst {
		worst[i] = math.Float64frombits(take())
	}
	var unfinished []int // the splits whose second half is yet to come
	for {
		code := takeUpTo(2*len(p.box) + 1)
		l.plan = append(l.plan, instruction{axis: (code+1)/2 - 1, folds: code%2 == 0})
		if code > 0 {
			unfinished = append(unfinished, len(l.plan)-1)
		} else if last := len(unfinished) - 1; last >= 0 {
			l.plan[unfinished[last]].second, unfinished = len(l.plan), unfinished[:last]
		} else {
			break
		}
	}
	l.Try(ctx, worst)
	l.start(ctx, pivots)
	return l, len(l.plan)
}

// follow returns the instruction of one half of a part, or -1.
func (l *Leaf) follow(p *part, side int) int {
	switch {
	case p.step < 0:
		return -1
	case side == 0:
		return p.step + 1
	}
	return l.plan[p.step].second
}
