package slice

import (
	"context"

	"eqtree/network"
)

// Scores returns a slice whose pieces hold all raw outputs: those of the network's own
// regions, or of samples if it is curved.
func Scores(ctx context.Context, net *network.Network, view *View, inside []Shape) (*Slice, error) {
	if net.Curved != nil {
		return sample(ctx, view, inside, definedRaw(net), false)
	}
	s := &Slice{Window: view.Window(), Inside: inside}
	for _, shape := range inside {
		linearPieces(ctx, net.Layers, s.inputs(), shape, func(part Shape, scores []Line) {
			s.Pieces = append(s.Pieces, Piece{Shape: part, Action: -1, Outputs: scores})
		})
	}
	s.Leaves = len(s.Pieces)
	return s, ctx.Err()
}
