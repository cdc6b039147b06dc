package weights

import (
	"encoding/binary"
	"math"
	"strings"
	"testing"

	"eqtree/network"
	"eqtree/network/internal/tensor"
)

func TestEachScalingTensorNeedsItsOwnFlag(t *testing.T) {
	two := []float64{2}
	for _, c := range []struct {
		scale, bias float64
		options     network.ReadOptions
		missing     string
	}{
		{2, 0, network.ReadOptions{Scale: two}, ""},
		{1, 2, network.ReadOptions{Offset: two}, ""},
		{2, 2, network.ReadOptions{Scale: two, Offset: two}, ""},
		{2, 2, network.ReadOptions{Scale: two}, "scaled by action_bias (2)."},
		{2, 2, network.ReadOptions{Offset: two}, "scaled by action_scale (2)."},
	} {
		root := NewRoot()
		add := func(name string, value float64, shape ...int) {
			data := binary.LittleEndian.AppendUint64(nil, math.Float64bits(value))
			if err := root.AddTensor(name, &Tensor{Type: tensor.Float64, Shape: shape, Storage: Stored(data)}); err != nil {
				t.Fatal(err)
			}
		}
		add("fc.weight", 3, 1, 1)
		add("action_scale", c.scale, 1)
		add("action_bias", c.bias, 1)
		_, err := Read(t.Context(), File{Root: root}, c.options)
		if (err == nil) != (c.missing == "") || err != nil && !strings.Contains(err.Error(), c.missing) {
			t.Errorf("%+v: got %v", c, err)
		}
	}
}
